"""With several datasets: who leads in each, and the verdict across them."""

from evalreport.report.layout.blocks import Block, Cell, Chapter, Header, NumberHeader, TableBlock, Text, cells
from evalreport.report.sections.scores import verdict_table
from evalreport.report.view import Report
from evalreport.report.words.findings import perfect_scores
from evalreport.report.words.questions import without_a_dataset
from evalreport.support.phrases import out_of, sentences

_STATUS = {
    "clear": "clear",
    "too_close": "too close to call",
    "too_few": "too little data",
    "single_model": "one model",
}


def section(report: Report, detailed: int) -> Chapter:
    leader, across = report.verdict.leader, report.results.across
    several = len(report.verdict.ranking) > 1
    rows = []
    for key, dataset in report.datasets.items():
        ahead = dataset.leaders[report.metric.key]
        row = [Cell(dataset.name, "decides" if dataset is report.main else ""), Cell(f"{dataset.cases:,}")]
        season = dataset.season_of(report.metric)
        score = Cell(dataset.score(dataset.leader), f"season {season}" if season else "")
        row += [Cell(report.names(ahead, 2)), score, Cell(_STATUS[dataset.verdict.status])]
        if several:
            row += cells(str(dataset.sensitivity.ranks[report.metric.key][leader]))
        if across and several:
            row += cells(", ".join(map(report.name, across.without[key].ranking[:3])))
        rows.append(row)
    headers = [Header("Dataset"), NumberHeader("Cases"), Header("Leader")]
    headers += [NumberHeader(f"Its {report.metric.term}"), Header("Lead")]
    if several:
        headers.append(NumberHeader(f"Rank of {report.name(leader)}"))
    if across and several:
        headers.append(Header("Best three overall", "if this dataset is left out"))
    table = TableBlock("Each dataset on its own", headers, rows)

    if report.main:
        text = f"Only {report.main.name} decides. The others are shown for comparison, and errors are never pooled."
    else:
        combined = (
            "Errors are never pooled, since units may differ: each dataset counts the same, through ratios of scores."
        )
        text = sentences(combined, perfect_scores(report), without_a_dataset(report) if several else "")
    if detailed < len(rows):
        text += f" The first {detailed} datasets follow in full; results.json and metrics.csv hold them all."
    blocks: list[Block] = [Text(text), table]
    if across and several:
        blocks.append(verdict_table(report, report.verdict, None))
    led = sum(leader in dataset.leaders[report.metric.key] for dataset in report.datasets.values())
    finding = f"leads in {out_of(led, len(rows), 'dataset')}" if several else f"was scored on {len(rows)} datasets"
    return Chapter("Overview", f"{report.name(leader)} {finding}", blocks)
