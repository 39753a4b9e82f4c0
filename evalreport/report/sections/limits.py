"""What the report does not show, above the place to sign it."""

from evalreport.report.blocks import Section, bullets
from evalreport.report.phrases import count, sentences
from evalreport.report.view import Dataset, Report
from evalreport.report.words.certainty import scope

_MOST_DATASET_LIMITS = 20


def section(report: Report) -> Section:
    particular = [
        report.shortened(text if len(report.datasets) == 1 else f"In {dataset.name}: {text}")
        for dataset in report.datasets.values()
        for text in (*(limit["message"] for limit in dataset.data.get("limits", ())), scope(dataset))
        if text
    ]
    if hidden := len(particular[_MOST_DATASET_LIMITS:]):
        particular[_MOST_DATASET_LIMITS:] = [f"results.json holds {hidden:,} more limits of single datasets."]
    fewest = min(dataset.cases for dataset in report.deciding)
    general = [
        "The scores and intervals cover these predictions. They do not cover retraining a model, or a future that "
        "differs from these cases.",
        "Nothing here can tell whether a model saw these outcomes while it was being built.",
    ]
    if fewest >= 20:
        general.append(
            f"A kind of miss rarer than about 3 in {fewest:,} may not be in the data, and no method allows for it."
        )
    if any("time" in dataset.data["design"]["dependence"] for dataset in report.deciding):
        general.append("If the gap between models drifts slowly under noise, the intervals are somewhat too narrow.")
    if report.main and not report.verdict["shortfalls"]:
        general.insert(0, independence(report.main))
    heading = "The findings cover these predictions, not future ones"
    return Section("Limits and sign-off", heading, bullets(particular + general), "sections/sign_off.html.j2")


def independence(dataset: Dataset) -> str:
    design = dataset.data["design"]
    allowed = {
        "time": f"neighbouring {dataset.period}s being alike ({count(design['periods'] or 0, dataset.period)})",
        "group": f"the cases within each of the {design['groups'] or 0:,} {dataset.groups} being alike",
    }
    if not design["dependence"]:
        return sentences(
            "The intervals treat the cases as independent.",
            "If they share a day, a place or a customer that the config does not name, the intervals are too narrow.",
        )
    return f"The intervals allow for {', and for '.join(allowed[axis] for axis in design['dependence'])}."
