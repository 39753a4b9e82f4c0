"""The cases: which were scored, which were not, and what was done to them."""

from collections.abc import Sequence

from evalreport.report.layout.blocks import (
    Block,
    Cell,
    Chapter,
    Header,
    Heading,
    NumberHeader,
    TableBlock,
    Text,
    bullets,
    cells,
)
from evalreport.report.view import DatasetView
from evalreport.report.words.questions import difficulty
from evalreport.results.dataset import Remark
from evalreport.support.phrases import agree, count, listing, sentences, shorten

_MOST_OF_A_KIND = 10


def section(dataset: DatasetView) -> Chapter:
    result, report = dataset.result, dataset.report
    who = "Every model was" if len(dataset.ranking) > 1 else "The model was"
    left_out = f", and {result.excluded:,} {agree(result.excluded, 'was', 'were')} left out" if result.excluded else ""
    same = "the same " if len(dataset.ranking) > 1 and dataset.cases > 1 else ""
    heading = f"{who} scored on {same}{count(dataset.cases, 'case')}{left_out}"
    blocks: list[Block] = [Text(sentences(*_declared(dataset))), _coverage(dataset)]
    if result.exclusions:
        blocks.append(
            Text(sentences(*(report.shortened(note.message) for note in result.exclusions), difficulty(dataset)))
        )
    for title, notes in (("declared adjustment", result.adjustments), ("point", dataset.notices)):
        if notes:
            messages = [report.shortened(note.message) for note in _first_of_each_kind(notes)]
            more = [f"results.json holds {len(notes) - len(messages):,} more."] if len(notes) > len(messages) else []
            ending = " to note" if title == "point" else ""
            blocks += [
                Heading(f"There {agree(notes, 'is', 'are')} {count(len(notes), title)}{ending}"),
                *bullets(messages + more),
            ]
    return Chapter("The cases", heading, blocks)


def _first_of_each_kind(notes: Sequence[Remark]) -> list[Remark]:
    by_code: dict[str, list[Remark]] = {}
    for note in notes:
        by_code.setdefault(note.code, []).append(note)
    return [note for kind in by_code.values() for note in kind[:_MOST_OF_A_KIND]]


def _declared(dataset: DatasetView) -> list[str]:
    declared = dataset.result.declared
    if declared.match == "position":
        parts = ["As declared, predictions were matched to outcomes by their row's position, which cannot be checked."]
    elif declared.id:
        parts = [f"Predictions were matched to outcomes by {listing(declared.id, 6)}."]
    else:
        parts = ["Each prediction stands in the same row as its outcome."]
    filters = [f"{column} is {_any_of(values)}" for column, values in declared.where.items()]
    if filters:
        parts.append(f"Only rows where {' and '.join(filters)} count as cases.")
    if calendar := dataset.result.calendar:
        parts.append(f"The calendar is {calendar.description}.")
    if season := dataset.result.season:
        parts.append(
            f"The season is {count(season, dataset.step)}." if season > 1 else "No season is used (“season: 1”)."
        )
    if declared.weight:
        parts.append(f"Cases are weighted by {declared.weight}.")
    if declared.average == "per_group":
        parts.append(f"Each of the {dataset.groups} counts the same, however many cases it has.")
    return parts


def _any_of(values: list[str]) -> str:
    shown = [shorten(value, 40) or "blank" for value in values[:6]]
    return " or ".join([*shown, "…"] if values[6:] else shown)


def _coverage(dataset: DatasetView) -> TableBlock:
    report, hard = dataset.report, dataset.result.excluded_difficulty
    descriptions = {model: report.results.models[model].description or "" for model in dataset.ranking}
    rows = []
    for model in dataset.ranking:
        coverage = dataset.result.coverage[model]
        in_full = "" if report.name(model) == model else f"In full: {model}."
        row = [Cell(report.name(model), sentences(in_full, descriptions[model]), colour=report.colour(model))]
        row += cells(*(f"{number:,}" for number in (coverage.matched, coverage.missing, coverage.extra)))
        if hard:
            own = hard.get(model)
            row += cells(*map(dataset.outcome_digits, (own.mae_scored, own.mae_excluded) if own else (None, None)))
        rows.append(row)
    headers = [Header("Model"), *map(NumberHeader, ("Matched", "Missing", "Extra"))]
    if hard:
        headers += [NumberHeader("Average miss", "scored cases"), NumberHeader("Average miss", "excluded cases")]
    note = "Extra predictions have no outcome; they are counted and never scored."
    has_extra = any(coverage.extra for coverage in dataset.result.coverage.values())
    return TableBlock("Each model's predictions", headers, rows, note if has_extra else "")
