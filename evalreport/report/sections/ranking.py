"""What would change the ranking of any kind of forecast: the metric, or a few cases."""

from evalreport.metrics.catalogue import METRICS
from evalreport.report.layout.blocks import (
    Block,
    Cell,
    Chapter,
    Header,
    Heading,
    NumberHeader,
    TableBlock,
    Text,
)
from evalreport.report.sections.parts import model_cell
from evalreport.report.view import DatasetView, known
from evalreport.report.words import findings
from evalreport.support.phrases import agree, count, listing, sentences, shorten


def section(dataset: DatasetView, blocks: list[Block]) -> Chapter:
    report, leaders = dataset.report, dataset.leaders
    dissent = findings.dissenting(leaders, report.metric.key)
    if dissent:
        ahead = leaders[dissent[0]]
        heading = (
            f"{report.names(ahead, 2)} {agree(ahead, 'leads', 'lead')} if {dataset.metrics[dissent[0]].words.stance}"
        )
    else:
        heading = findings.agreement(report, leaders)
    change = f"{findings.change(dataset.verdict)} under {findings.labels(dissent, 16)}."
    changes = change if dissent else "No metric changes the lead."
    first = findings.under_metric(dataset, dissent[0]) if dissent else ""
    descriptive = "This section describes these cases; only the primary metric has a verdict."
    opening = Text(sentences(changes, first, descriptive))
    return Chapter("What would change the ranking", heading, [opening, *blocks])


def rank_table(dataset: DatasetView) -> TableBlock:
    report, ranks = dataset.report, dataset.sensitivity.ranks
    headers = [Header("Model"), *(NumberHeader(METRICS[key].label) for key in ranks)]
    rows = [
        [model_cell(report, model), *(Cell(str(rank[model]), strong=rank[model] == 1) for rank in ranks.values())]
        for model in dataset.ranking
    ]
    return TableBlock("Each model's rank under each metric", headers, rows)


def by_cases(dataset: DatasetView) -> list[Block]:
    report, cases = dataset.report, dataset.sensitivity.cases_to_flip
    if report.metric.quantile:
        return []
    if cases is None:
        text = f"No rival does better than {report.name(dataset.leader)} on any case, by {report.metric.term}."
        return [Heading("No removal of cases changes the lead"), Text(text)]
    first = [f"“{shorten(case, 60)}”" for case in known(dataset.sensitivity.flip).first_cases]
    which = agree(first, "That case is", "They are" if len(first) == cases else "The first are")
    listed = f"{which} {listing(first, 5)}." if first else ""
    context = (
        "These are picked after the fact, and even for equal models the count grows only like the square root of the "
        "number of cases, so a small share of a large set is no sign of fragility."
    )
    return [
        Heading(f"Removing {count(cases, 'case')} {'breaks the tie' if dataset.verdict.tied else 'changes the lead'}"),
        Text(sentences(findings.flip(dataset), listed, context if dataset.cases >= 100 else "")),
    ]
