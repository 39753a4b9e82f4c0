"""Sentences on what would change the ranking, used on page one and again in the sections."""

from collections.abc import Mapping

from evalreport.metrics.catalogue import METRICS
from evalreport.report.view import DatasetView, Report
from evalreport.results.verdict import Verdict
from evalreport.support.phrases import agree, listing, shorten


def dissenting(leaders: Mapping[str, list[str]], primary: str) -> list[str]:
    """The metrics under which some leader of the primary metric does not lead."""
    return [key for key, ahead in leaders.items() if not set(leaders[primary]) <= set(ahead)]


def under_metric(dataset: DatasetView, key: str) -> str:
    report, leaders = dataset.report, dataset.leaders
    ahead, metric = leaders[key], dataset.metrics[key]
    behind = next(model for model in leaders[report.metric.key] if model not in ahead)
    return (
        f"If {metric.words.stance} ({dataset.term(metric)}), {report.names(ahead)} {agree(ahead, 'leads', 'lead')}, "
        f"with {dataset.score(ahead[0], metric)} against {dataset.score(behind, metric)} for {report.name(behind)}."
    )


def change(verdict: Verdict, also: str = "") -> str:
    """What a dissenting metric does: where the best models tie, there is no lead to change."""
    return f"The tie is {also}broken" if verdict.tied else f"The lead {also}changes"


def labels(keys: list[str], most: int = 4) -> str:
    return listing((METRICS[key].term for key in keys), most)


def flip(dataset: DatasetView, opening: str = "Removing") -> str:
    cases, found = dataset.sensitivity.cases_to_flip, dataset.sensitivity.flip
    if cases is None or found is None:
        return ""
    rival = dataset.report.name(found.rival)
    which = "the one case" if cases == 1 else f"the {cases:,} cases"
    return (
        f"{opening} {which}, out of {dataset.cases:,}, that most {agree(cases, 'favours', 'favour')} "
        f"{dataset.report.name(dataset.leader)} would put {rival} ahead."
    )


def agreement(report: Report, leaders: Mapping[str, list[str]], which: str = "") -> str:
    """Where no metric dissents."""
    ahead = leaders[report.metric.key]
    shared = sum(len(others) > len(ahead) for others in leaders.values())
    lead = f"{report.names(ahead)} {agree(ahead, 'leads', 'share the lead')}"
    if shared:
        return f"{lead} under {len(leaders) - shared} of the {len(leaders)} metrics, and others tie under the rest"
    return f"{lead} under all {len(leaders)} metrics{which}"


def perfect_scores(report: Report) -> str:
    """A ratio to a perfect score has no size, so the verdict across datasets puts another in its place."""
    if report.main:
        return ""
    metric = METRICS[report.metric.family]  # R² can round to 1 where RMSE is not 0
    best = metric.limits[1] if metric.higher_is_better else 0
    found = []
    for dataset in report.deciding:
        perfect = [model for model in dataset.ranking if dataset.entry(model, metric).value == best]
        if 0 < len(perfect) < len(dataset.ranking):
            found.append(f"{report.names(perfect, 2)} in {dataset.name}")
    if not found:
        return ""
    return f"In the average over datasets, a perfect score ({listing(found, 3)}) counts as half of the next best error."


def segment_name(name: str) -> str:
    return shorten(name, 40) or "(blank)"
