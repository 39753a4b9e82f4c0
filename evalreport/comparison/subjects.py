"""From aligned cases to what is analysed: each dataset's own cases and each of its levels."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from evalreport.analysis.dataset import Subject
from evalreport.analysis.decision.guardrails import hold_to
from evalreport.analysis.inference.scorer import Scorer
from evalreport.analysis.scores import offenders, undefined_scores
from evalreport.analysis.study import Study
from evalreport.cases.model import Cases
from evalreport.errors import DataError, Problem
from evalreport.metrics.of_points import MAE, WAPE
from evalreport.metrics.restrictions import OVERFLOW
from evalreport.plan.model import Axis, CostColumn, Plan
from evalreport.results.guardrails import GuardrailResult
from evalreport.sample import Sample
from evalreport.support.phrases import sentences


@dataclass(frozen=True)
class DatasetSubjects:
    as_given: Subject
    levels: Mapping[str, Subject]

    def at(self, level: str | None) -> Subject:
        return self.as_given if level is None else self.levels[level]

    def adds_nothing(self, level: str, cases: Cases) -> bool:
        """Whether the level's sums are the very cases, scored in the same way."""
        first, second = self.as_given.study, self.levels[level].study
        return cases.levels[level].adds_nothing and (first.design, first.settings) == (second.design, second.settings)


def subjects_of(plan: Plan, cases: Sequence[Cases]) -> dict[str, DatasetSubjects]:
    """Stops if the primary metric is undefined on any dataset."""
    problems: list[Problem] = []
    subjects = {}
    for one in cases:
        try:
            levels = {name: _subject(plan, one, name) for name in one.levels}
            subjects[one.dataset] = DatasetSubjects(_subject(plan, one, None), levels)
        except DataError as error:
            problems += error.problems
    if problems:
        raise DataError(*problems)
    return subjects


def guardrail_results(plan: Plan, subjects: Mapping[str, DatasetSubjects]) -> list[GuardrailResult]:
    return [
        hold_to(guardrail, plan, {name: one.at(guardrail.level).study for name, one in subjects.items()})
        for guardrail in plan.decision.guardrails
    ]


def _subject(plan: Plan, cases: Cases, level: str | None) -> Subject:
    samples = cases.samples(level)
    axes = samples.shared(partial(_axes, plan.datasets[cases.dataset].axes))
    settings, costs = plan.settings_of(cases.dataset), plan.costs
    if level and costs and CostColumn in (type(costs.over), type(costs.under)):  # a sum of cases has no one price
        settings = replace(settings, costs=None, available=settings.available - {"prices"})
    study = Study.of(samples, list(plan.models), settings, axes, plan.decision.confidence)

    decides = level == plan.decision.level
    if level is None or decides:
        primary = _primary(plan, study, cases, level)
    else:
        metrics = (metric for metric in (plan.metric, WAPE, MAE) if not any(undefined_scores(study, metric)))
        primary = study.scorer(next(metrics))
    decision = plan.decision if decides else plan.decision.carried_over(primary.metric is plan.metric)
    describe = cases.describe if plan.name_cases and level is None else None
    return Subject(study, primary, decision, plan.models, plan.name_cases, decides, describe)


def _axes(declared: Sequence[Axis], sample: Sample) -> list[Axis]:
    """A total has no groups left. Its sums are no more independent for that, so time takes their place."""
    labels = {"time": sample.period, "group": sample.group}
    kept = [axis for axis in declared if labels[axis]]
    return ["time"] if declared and not kept and sample.period else kept


def _primary(plan: Plan, study: Study, cases: Cases, level: str | None) -> Scorer:
    metric, reasons = plan.metric, list(_why_undefined(plan, study))
    if not reasons:
        scorer = study.scorer(metric)
        if np.isfinite(scorer.values).all():
            return scorer
    messages = (f"the primary metric, {metric.term}, is undefined: {reason}" for reason in reasons or [OVERFLOW])
    place, remedy = f"dataset {cases.dataset!r}", metric.words.remedy
    if level:
        lacking = [note.message for note in cases.levels[level].notes]
        place, remedy = (
            f"{place}, level {level!r}",
            sentences(*lacking, "Decide by another metric, or at another level."),
        )
    raise DataError(*(Problem(message, place, remedy) for message in messages))


def _why_undefined(plan: Plan, study: Study) -> Iterator[str]:
    for undefined in filter(None, undefined_scores(study, plan.metric)):
        yield undefined.reason + _example_group(plan, study)


def _example_group(plan: Plan, study: Study) -> str:
    """The results name no group, but an error on the terminal may."""
    for restriction in plan.metric.restrictions:
        if restriction.of_groups and study.shape.group and (groups := offenders(study, restriction).groups).size:
            return f", as in the group “{study.shape.group.names[int(groups[0])]}”"
    return ""
