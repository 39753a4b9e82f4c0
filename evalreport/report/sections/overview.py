"""With several datasets: each one's scores and verdict, and what stands out in any."""

from evalreport.metrics.of_distributions import coverage
from evalreport.report.layout.blocks import Block, Cell, Chapter, Header, NumberHeader, TableBlock, bullets, paragraph
from evalreport.report.sections import over_time, segments
from evalreport.report.sections.parts import Lean, foremost, lead_in_words, model_headers, rivals
from evalreport.report.view import DatasetView, Report
from evalreport.report.words.digits import exact
from evalreport.report.words.findings import perfect_scores
from evalreport.report.words.metrics import season_of
from evalreport.report.words.questions import without_a_dataset
from evalreport.support.phrases import listing, out_of, sentences

_MOST_ROWS = 40
_MOST_NOTES = 12
_MOST_CHARTS = 4


def section(report: Report) -> Chapter | None:
    if len(report.datasets) == 1:
        return None
    leader, several = report.verdict.leader, len(report.verdict.ranking) > 1
    datasets = list({**report.datasets, **{dataset.key: dataset for dataset in report.deciding}}.values())
    if report.main:
        blocks = paragraph(f"Only {report.main.name} decides. The others are shown for comparison.")
    else:
        combined = (
            "Errors are never pooled, since units may differ: each dataset counts the same, through ratios of scores."
        )
        blocks = paragraph(combined, perfect_scores(report), without_a_dataset(report) if several else "")
    blocks.append(_table(report, datasets))
    notes = [f"In {one.name}: {text}" for one in datasets if one is not report.main and (text := _notable(one))]
    more = [f"results.json holds the like for {len(notes) - _MOST_NOTES} more datasets."] if notes[_MOST_NOTES:] else []
    blocks += bullets(notes[:_MOST_NOTES] + more)
    if report.main is None:
        blocks += _over_time(datasets)
    led = sum(leader in (dataset.leader, *dataset.verdict.tied) for dataset in datasets)
    finding = (
        f"has the best score in {out_of(led, len(datasets), 'dataset')}"
        if several
        else f"was scored on {len(datasets)} datasets"
    )
    return Chapter("Each dataset", f"{report.name(leader)} {finding}", blocks)


def _table(report: Report, datasets: list[DatasetView]) -> TableBlock:
    models, several = foremost(report, report.verdict, 4), len(report.verdict.ranking) > 1
    subject = rivals(report, report.verdict)[0]
    headers = [Header("Dataset"), NumberHeader("Cases"), *model_headers(report, models)]
    if several:
        headers.append(Header("Best of all"))
    headers.append(NumberHeader("Bias", report.name(subject)))
    rows = []
    for dataset in sorted(datasets, key=lambda one: one is not report.main)[:_MOST_ROWS]:
        season, lean = season_of(dataset, dataset.metric), Lean(dataset)
        notes = [
            "decides" if dataset is report.main else "",
            dataset.added_up,
            dataset.unit(),
            f"season {season}" if season else "",
        ]
        row = [Cell(dataset.name, ", ".join(filter(None, notes))), Cell(f"{dataset.cases:,}")]
        ahead = sorted([dataset.leader, *dataset.verdict.tied])
        row += [Cell(dataset.figure(model), strong=several and model in ahead) for model in models]
        if several:
            row.append(Cell(report.names(ahead, 2), lead_in_words(dataset.verdict)))
        bias = lean.overall(subject)
        rows.append([*row, Cell("–" if bias is None else dataset.with_unit(lean.signed(bias), lean.metric))])
    note = sentences(
        "A bias above 0 is too high.",
        f"{_MOST_ROWS} of the {len(datasets)} datasets are shown." if datasets[_MOST_ROWS:] else "",
        "metrics.csv has every score of every model in every dataset.",
    )
    return TableBlock(f"{report.metric.label} in each dataset", headers, rows, note)


def _notable(dataset: DatasetView) -> str:
    """What would have earned a section, had the dataset stood alone."""
    report, as_given, said = dataset.report, dataset.at(None), []
    if any(row.segment.beat_leader for row in segments.every_segment(as_given)):
        said.append(segments.reversals(as_given))
    said.append(segments.strongest_lean(as_given))
    changed = [
        f"{report.name(view.leader)} when {view.added_up}" for view in dataset.levels if view.leader != dataset.leader
    ]
    if changed:
        said.append(f"The best score is that of {listing(changed, 3)}.")
    ranges, model = dataset.result.ranges, rivals(report, report.verdict)[0]
    if ranges and ranges.intervals and model in ranges.models:
        promised = min(ranges.intervals, key=lambda percent: abs(percent - 95))
        held = as_given.score(model, coverage(promised))
        said.append(f"The {exact(promised)}% range of {report.name(model)} holds {held} of the outcomes.")
    return sentences(*said)


def _over_time(datasets: list[DatasetView]) -> list[Block]:
    traced = [dataset for dataset in datasets if dataset.scoring.traces and dataset.scoring.traces[0].series is None]
    if not (largest := sorted(traced, key=lambda dataset: -dataset.cases)[:_MOST_CHARTS]):
        return []
    which = f", in the {len(largest)} largest datasets" if len(largest) < len(traced) else ""
    titles = [dataset.titled(f"{dataset.name}, on average") for dataset in largest]
    traces = [(dataset, dataset.scoring.traces[0]) for dataset in largest]
    return over_time.against_outcomes(f"Forecasts against outcomes{which}", traces, titles)
