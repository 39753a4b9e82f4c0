"""From a plan and its aligned cases to the results: everything in results.json but the audit's keys."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict

import numpy as np

from evalreport.analysis.across import AllDatasets, geometric_means, on_log_scale
from evalreport.analysis.dataset import OVERFLOW, analyse
from evalreport.analysis.notices import excluded_difficulty, notices
from evalreport.analysis.plain import Json
from evalreport.analysis.ranking import leaders
from evalreport.analysis.scorer import Scorer
from evalreport.analysis.study import Study
from evalreport.analysis.verdict import OneDataset, verdict
from evalreport.cases.model import Cases
from evalreport.errors import DataError, Problem
from evalreport.metrics.batch import Settings
from evalreport.metrics.catalogue import METRICS
from evalreport.metrics.choice import objection, suggestion_for
from evalreport.plan.model import Decision, Plan

FORMAT = 1

_REMEDIES = {
    "rmsle": "If a negative prediction means 0, give that model `floor: 0`. Otherwise choose another metric.",
    "mase": "Add `flat: exclude` under `history` to leave out, and count, the groups that cannot be scaled.",
    "mape": "WAPE gives a percentage that allows zeros.",
}


def compare(plan: Plan, cases: Sequence[Cases], progress: Callable[[str], None] = lambda step: None) -> Json:
    require_defined(plan, cases)
    studies = {one.dataset: _study(plan, one) for one in cases}
    datasets, remarks = {}, []
    naive = [name for name, model in plan.models.items() if model.naive in ("mean", "median", "zero")]
    for one in cases:
        progress(f"Scoring {one.dataset}")
        study, decision = studies[one.dataset], _decision_for(plan, one.dataset)
        analysis = analyse(study, _primary(plan, one.dataset, study), decision, one.describe)
        datasets[one.dataset] = _account(plan, one, study, analysis) | analysis
        found = [*map(asdict, one.notices), *notices(study, analysis, decision.primary_metric, naive)]
        remarks += [{"cases": None, **notice, "dataset": one.dataset} for notice in found]

    deciding = _deciding(plan, studies)
    across = None
    if len(deciding) == 1:
        overall = datasets[deciding[0]]["verdict"]
        metric_leaders = datasets[deciding[0]]["sensitivity"]["leaders"]
    else:
        evidence = _all_datasets(plan, studies)
        overall = verdict(evidence, list(plan.models), plan.decision)
        metric_leaders = _leaders_across(list(plan.models), datasets)
        across = evidence.overview(list(plan.models)) | {"leaders": metric_leaders}
    return {
        "format": FORMAT,
        "title": plan.title,
        "primary_metric": plan.decision.primary_metric,
        "decision": overall,
        "deciding": deciding,
        "is_final": tuple(deciding) == plan.deciding,
        "across": across,
        "metric_choice": _metric_choice(plan, metric_leaders),
        "notices": remarks,
        "declared": plan.model_dump(mode="json", include={"decision", "costs", "metrics"}),
        "models": {
            name: model.model_dump(include={"description", "naive", "unit"}) for name, model in plan.models.items()
        },
        "datasets": datasets,
    }


def decide(plan: Plan, cases: Sequence[Cases]) -> Json:
    """The decision alone."""
    require_defined(plan, cases)
    studies = {one.dataset: _study(plan, one) for one in cases}
    name, *others = _deciding(plan, studies)
    if others:
        return verdict(_all_datasets(plan, studies), list(plan.models), plan.decision)
    return verdict(OneDataset(_primary(plan, name, studies[name])), list(plan.models), _decision_for(plan, name))


def require_defined(plan: Plan, cases: Sequence[Cases]) -> None:
    metric, problems = METRICS[plan.decision.primary_metric], []
    for one in cases:
        if not metric.applies(Settings.of(plan, one.dataset)):
            problems.append(_undefined(plan, one.dataset, "the config lacks its setting"))
        elif metric.domain:
            for reason, _ in filter(None, metric.domain(one.sample, list(plan.models))):
                problems.append(_undefined(plan, one.dataset, reason))
    if problems:
        raise DataError(*problems)


def _undefined(plan: Plan, dataset: str, reason: str) -> Problem:
    key = plan.decision.primary_metric
    remedy = _REMEDIES.get(key, "Choose a metric that suits this data; `evalreport metrics` describes them.")
    return Problem(f"the primary metric, {METRICS[key].term}, is undefined: {reason}", f"dataset {dataset!r}", remedy)


def _study(plan: Plan, cases: Cases) -> Study:
    settings, axes = Settings.of(plan, cases.dataset), plan.datasets[cases.dataset].axes
    return Study.of(cases.sample, list(plan.models), settings, axes, plan.decision.confidence)


def _primary(plan: Plan, dataset: str, study: Study) -> Scorer:
    scorer = study.scorer(METRICS[plan.decision.primary_metric])
    if not np.isfinite(scorer.values).all():
        raise DataError(_undefined(plan, dataset, OVERFLOW))
    return scorer


def _deciding(plan: Plan, studies: Mapping[str, Study]) -> list[str]:
    """A run on one dataset alone gives that dataset's verdict."""
    return [name for name in plan.deciding if name in studies] or list(studies)


def _decision_for(plan: Plan, dataset: str) -> Decision:
    """A target or a margin in one outcome's unit says nothing about another outcome."""
    decision = plan.decision
    if plan.outcome_of(dataset) == plan.outcome_of(plan.deciding[0]):
        return decision
    return decision.model_copy(
        update={"target": None, "margin": decision.margin if decision.margin_is_percent else "0"}
    )


def _all_datasets(plan: Plan, studies: Mapping[str, Study]) -> AllDatasets:
    metric = on_log_scale(METRICS[plan.decision.primary_metric])
    scorers = {name: study.scorer(metric) for name, study in studies.items()}
    remedy = "Name the one dataset that decides in `decision.dataset`."
    problems = [
        Problem(f"{model} has a perfect score, and datasets are combined by ratios", f"dataset {name!r}", remedy)
        for name, scorer in scorers.items()
        for model, loss in zip(plan.models, scorer.losses, strict=True)
        if loss == 0
    ]
    if problems:
        raise DataError(*problems)
    return AllDatasets(scorers)


def _leaders_across(models: Sequence[str], datasets: Json) -> Json:
    found = {}
    for key, metric in METRICS.items():
        if all(key in dataset["sensitivity"]["leaders"] for dataset in datasets.values()):
            scores = np.array([[one["scores"][model][key]["value"] for model in models] for one in datasets.values()])
            losses = metric.limits[1] - scores if metric.higher_is_better else scores
            if (losses > 0).all():
                found[key] = [models[model] for model in leaders(geometric_means(losses))]
    return found


def _metric_choice(plan: Plan, metric_leaders: Json) -> Json:
    suggestion = suggestion_for(plan)
    if suggestion is None:
        return {"suggested": [], "consistent": None, "because": None, "objection": None, "would_lead": None}
    return {
        "suggested": list(suggestion.metrics),
        "consistent": plan.decision.primary_metric in suggestion.metrics,
        "because": suggestion.because,
        "objection": objection(plan),
        "would_lead": metric_leaders.get(suggestion.metrics[0]),
    }


def _account(plan: Plan, cases: Cases, study: Study, analysis: Json) -> Json:
    """Which cases were scored, and what was done to them."""
    incomplete, dataset = cases.incomplete, plan.datasets[cases.dataset]
    return {
        "cases": len(cases.sample),
        "excluded": cases.excluded,
        "outcome": plan.outcome_of(cases.dataset).model_dump(),
        "declared": dataset.model_dump(
            mode="json", include={"id", "match", "where", "time", "origin", "group", "weight", "average"}
        ),
        "coverage": {model: asdict(coverage) for model, coverage in cases.coverage.items()},
        "exclusions": list(map(asdict, cases.exclusions)),
        "excluded_difficulty": incomplete
        and excluded_difficulty(study, incomplete.actual, incomplete.predictions, analysis["scores"]),
        "adjustments": list(map(asdict, cases.adjustments)),
    }
