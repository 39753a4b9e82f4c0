"""What the report does not show, above the place to sign it."""

from collections.abc import Sequence

from evalreport.report.layout.blocks import Bullets, Chapter, Text
from evalreport.report.view import DatasetView, Report
from evalreport.report.words.catch import Catch
from evalreport.report.words.certainty import scope
from evalreport.report.words.findings import perfect_scores
from evalreport.report.words.front import FURTHER_TITLE
from evalreport.support.phrases import count, listing, sentences

_MOST_DATASET_LIMITS = 8


def section(report: Report, further: Sequence[Catch]) -> Chapter:
    """`further` are the catches that found no room on page one."""
    places: dict[str, list[str]] = {}
    for dataset in report.deciding:
        for text in filter(None, (*(limit.message for limit in dataset.scoring.limits), scope(dataset))):
            places.setdefault(report.shortened(text), []).append(dataset.name)
    particular = [text if report.main else f"In {listing(names)}: {text}" for text, names in places.items()]
    if hidden := len(particular[_MOST_DATASET_LIMITS:]):
        particular[_MOST_DATASET_LIMITS:] = [f"results.json holds {hidden:,} more limits of single datasets."]
    has_intervals = not report.verdict.shortfalls
    general = [
        perfect_scores(report),
        *_independence_of(report.deciding if has_intervals else []),
        _for_these_periods(report.main) if report.main else "",
        "The findings cover these predictions. They do not cover retraining a model, or a future that differs from "
        "these cases.",
        "Nothing here can tell whether a model saw these outcomes while it was being built.",
        "No method allows for a kind of miss that is too rare to have occurred here: among n independent cases, "
        "rarer than about 3 in n.",
    ]
    if has_intervals and any("time" in dataset.scoring.design.dependence for dataset in report.deciding):
        general.append(
            "If the gap between models drifts slowly under noise, "
            "the intervals can be far too narrow, and the data may not show it."
        )
    told = {"scope", *(limit.code for dataset in report.deciding for limit in dataset.scoring.limits)}
    points = [Text(catch.text, catch.lead) for catch in further if catch.code not in told]
    # Page one points to these, so they stand out like the others that it had no room for.
    leads = {catch.code: catch.lead for catch in further}
    limits = report.main.scoring.limits if report.main else []
    lead_of = {report.shortened(limit.message): leads.get(limit.code, "") for limit in limits}
    points += [Text(text, lead_of.get(text, "")) for text in (*particular, *general) if text]
    return Chapter(FURTHER_TITLE, "What this comparison cannot show", [Bullets(points)], "sections/sign_off.html.j2")


def _for_these_periods(dataset: DatasetView) -> str:
    design, verdict = dataset.scoring.design, dataset.verdict
    if design.dependence != ["time", "group"] or verdict.status != "too_close":
        return ""
    return (
        f"The verdict is about future {dataset.period}s, which is the harder question. A config with "
        f"“dependence: group” asks only which model was better in these {dataset.period}s, across {dataset.groups}."
    )


def _independence_of(datasets: list[DatasetView]) -> list[str]:
    by_sentence: dict[str, list[str]] = {}
    for dataset in datasets:
        by_sentence.setdefault(independence(dataset), []).append(dataset.name)
    if len(by_sentence) <= 1:
        return list(by_sentence)
    return [f"In {listing(names)}: {text}" for text, names in by_sentence.items()][:_MOST_DATASET_LIMITS]


def independence(dataset: DatasetView) -> str:
    design = dataset.scoring.design
    allowed = {
        "time": f"neighbouring {dataset.period}s being alike ({count(design.periods or 0, dataset.period)})",
        "group": f"the cases within each of the {design.groups or 0:,} {dataset.groups} being alike",
    }
    if not design.dependence:
        return sentences(
            "The intervals treat the cases as independent.",
            "If they share a day, a place or a customer that the config does not name, the intervals are too narrow.",
        )
    return f"The intervals allow for {', and for '.join(allowed[axis] for axis in design.dependence)}."
