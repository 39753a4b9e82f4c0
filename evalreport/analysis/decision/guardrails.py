"""Holds every model to a guardrail: on a declared fact, or on a metric in each of its segments."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from evalreport.analysis.inference.design import groups_of
from evalreport.analysis.inference.intervals import level_for
from evalreport.analysis.inference.percent import error_in
from evalreport.analysis.inference.scorer import Scorer
from evalreport.analysis.ranking import TIE, tied
from evalreport.analysis.scores import undefined_scores
from evalreport.analysis.sensitivity.segments import may_be_named, segments_of
from evalreport.analysis.study import Study
from evalreport.analysis.summaries.losses import LabelsOf, totals_by
from evalreport.metrics.catalogue import METRICS
from evalreport.metrics.record import Metric
from evalreport.plan.guardrails import Guardrail
from evalreport.plan.model import Plan
from evalreport.results.guardrails import GuardrailCheck, GuardrailResult
from evalreport.sample import Flags, Floats

_NO_VALUE = "it has no value on these cases"


@dataclass(frozen=True)
class _Measured:
    """A row for each model and a column for each segment. What cannot be given is NaN."""

    values: Floats
    lows: Floats
    highs: Floats
    places: Sequence[tuple[str | None, str | None]]  # each column's dataset and segment, as far as they are named
    reasons: Sequence[str | None]  # for each model, why it has no value

    def __add__(self, other: "_Measured") -> "_Measured":
        return _Measured(
            np.hstack([self.values, other.values]),
            np.hstack([self.lows, other.lows]),
            np.hstack([self.highs, other.highs]),
            [*self.places, *other.places],
            [ours or theirs for ours, theirs in zip(self.reasons, other.reasons, strict=True)],
        )


def hold_to(guardrail: Guardrail, plan: Plan, studies: Mapping[str, Study]) -> GuardrailResult:
    """`studies` are the datasets in which it must hold, at the guardrail's level."""
    level = None
    if guardrail.fact:
        measured = _declared(guardrail, guardrail.fact, plan)
    else:
        if guardrail.evidence != "observed":
            # To hold in every segment needs no allowance for their number, but to fail in any one does.
            segments = sum(len(_segment_names(study, guardrail, plan)) for study in studies.values())
            level = level_for(plan.decision.confidence, segments if guardrail.evidence == "not_refuted" else 1)
        first, *others = (
            _measure(guardrail, plan, study, level, name if len(studies) > 1 else None)
            for name, study in studies.items()
        )
        measured = sum(others, first)
    failing = _failing(guardrail, measured)
    checks = {name: _worst(guardrail, measured, failing, model) for model, name in enumerate(plan.models)}
    failed = [name for name, check in checks.items() if not check.passed]
    return GuardrailResult(
        guardrail=guardrail, segments=len(measured.places), level=level, failed=failed, checks=checks
    )


def _failing(guardrail: Guardrail, measured: _Measured) -> Flags:
    least, most = guardrail.allowed
    least, most = least - TIE * abs(least), most + TIE * abs(most)
    within = {
        "observed": (measured.values >= least) & (measured.values <= most),
        "shown": ((measured.lows >= least) | (least == -np.inf)) & ((measured.highs <= most) | (most == np.inf)),
        "not_refuted": ~((measured.highs < least) | (measured.lows > most)),
    }
    return ~within[guardrail.evidence] | np.isnan(measured.values)


def _worst(guardrail: Guardrail, measured: _Measured, failing: Flags, model: int) -> GuardrailCheck:
    (least, most), values = guardrail.allowed, measured.values[model]
    with np.errstate(invalid="ignore"):
        excess = np.nan_to_num(np.fmax(least - values, values - most), nan=np.inf)
    worst = int(np.lexsort((excess, failing[model]))[-1])
    dataset, segment = measured.places[worst]
    return GuardrailCheck(
        passed=not failing[model].any(),
        value=values[worst],
        low=measured.lows[model, worst],
        high=measured.highs[model, worst],
        dataset=dataset,
        segment=segment,
        failing_segments=int(failing[model].sum()),
        reason=measured.reasons[model] or _NO_VALUE if np.isnan(values[worst]) else None,
    )


def _declared(guardrail: Guardrail, fact: str, plan: Plan) -> _Measured:
    values = np.array([[model.fact(fact)] for model in plan.models.values()])
    reasons = [None if fact in model.facts else f"{name} declares no {fact}" for name, model in plan.models.items()]
    if guardrail.allowance:
        values = _worse_by(guardrail, plan, values)
        reasons = _with_the_baselines(reasons, plan)
    return _Measured(values, values * np.nan, values * np.nan, [(None, None)], reasons)


def _with_the_baselines(reasons: list[str | None], plan: Plan) -> list[str | None]:
    return [reason or reasons[list(plan.models).index(str(plan.decision.baseline))] for reason in reasons]


@np.errstate(all="ignore")
def _worse_by(guardrail: Guardrail, plan: Plan, scores: Floats, metric: Metric | None = None) -> Floats:
    """Without a metric the scores are facts, of which more is worse."""
    assert guardrail.allowance is not None
    baseline = scores[list(plan.models).index(str(plan.decision.baseline))]
    worse = baseline - scores if metric and metric.higher_is_better else scores - baseline
    if guardrail.allowance.is_percent:
        worse = 100 * worse / (error_in(baseline, metric) if metric else np.abs(baseline))
    return np.where(tied(scores, baseline), 0, worse)


def _labels_of(study: Study, column: str) -> LabelsOf:
    return segments_of(column) if column in study.shape.segments else groups_of


def _segment_names(study: Study, guardrail: Guardrail, plan: Plan) -> list[str | None]:
    if guardrail.by is None:
        return [None]
    labels_of = _labels_of(study, guardrail.by)
    if (labels := labels_of(study.shape)) is None:  # too many lead times to be segments, or a level with one series
        return [None]
    sizes = totals_by(study.parts, labels_of, weighted=False).tolist()
    is_segment = guardrail.by in study.shape.segments
    return [
        name if plan.name_cases or (is_segment and may_be_named(guardrail.by, size)) else None
        for name, size in zip(labels.names, sizes, strict=True)
    ]


def _measure(guardrail: Guardrail, plan: Plan, study: Study, level: float | None, dataset: str | None) -> _Measured:
    metric, names = METRICS[str(guardrail.metric)], _segment_names(study, guardrail, plan)
    # A metric that is undefined on all the cases is so in some segment too.
    reasons = [undefined.reason if undefined else None for undefined in undefined_scores(study, metric)]
    scores, lows, highs = np.full((3, len(study.models), len(names)), np.nan)
    labels_of = _labels_of(study, guardrail.by) if guardrail.by and len(names) > 1 else None
    if all(reasons):
        pass
    elif labels_of and level is None and metric.is_additive:
        scorer = study.scorer(metric)
        scores = scorer.score(scorer.table.by(labels_of))
    else:
        study_of = study.split_by(labels_of) if labels_of else lambda label: study
        for label in range(len(names)):
            scorer = study_of(label).scorer(metric)
            scores[:, label] = scorer.values
            if level is not None:
                lows[:, label], highs[:, label] = _bounds(guardrail, plan, scorer, level)
    scores = np.where(np.isfinite(scores) & np.array([[reason is None] for reason in reasons]), scores, np.nan)
    if guardrail.allowance:
        scores, reasons = _worse_by(guardrail, plan, scores, metric), _with_the_baselines(reasons, plan)
    return _Measured(scores, lows, highs, [(dataset, name) for name in names], reasons)


def _bounds(guardrail: Guardrail, plan: Plan, scorer: Scorer, level: float) -> tuple[Floats, Floats]:
    if guardrail.allowance is None:
        return scorer.own_bounds(level)
    baseline = list(plan.models).index(str(plan.decision.baseline))
    others = np.delete(np.arange(len(plan.models)), baseline)
    lows, highs = np.zeros((2, len(plan.models)))
    if others.size:
        gains = scorer.percent_gaps(others, baseline)
        least, most = gains.bounds(level) if guardrail.allowance.is_percent else gains.in_units.bounds(level)
        lows[others], highs[others] = -most, -least
    return lows, highs
