"""The cases and the models: what was scored, what was not, and what was done to it."""

from collections.abc import Sequence

from evalreport.report.layout.blocks import (
    Block,
    Cell,
    Chapter,
    Header,
    NumberHeader,
    TableBlock,
    bullets,
    cells,
    paragraph,
)
from evalreport.report.sections.parts import foremost, left_out
from evalreport.report.view import DatasetView, Report
from evalreport.report.words.questions import difficulty
from evalreport.results.dataset import Remark
from evalreport.support.phrases import agree, count, listing, marked, sentences, shorten

_MOST_OF_A_KIND = 4
_MOST_NOTES = 16
_MOST_MODELS = 20


def section(report: Report) -> Chapter:
    datasets, several = [dataset.at(None) for dataset in report.deciding], len(report.verdict.ranking) > 1
    cases, excluded = sum(one.cases for one in datasets), sum(one.result.excluded for one in datasets)
    who = "Every model was" if several else "The model was"
    same = "the same " if several and cases > 1 else ""
    rest = f", and {excluded:,} {agree(excluded, 'was', 'were')} left out" if excluded else ""
    blocks = account(datasets[0]) if report.main else _notes_of_each(datasets)
    heading = f"{who} scored on {same}{count(cases, 'case')}{rest}"
    return Chapter("The cases and the models", heading, [*blocks, *_models(report, datasets)])


def account(dataset: DatasetView) -> list[Block]:
    return [*paragraph(*_declared(dataset)), *bullets(_at_most(_notes(dataset)))]


def _notes(dataset: DatasetView) -> list[str]:
    report, result = dataset.report, dataset.result
    excluded = sentences(*(_exclusion(dataset, note) for note in result.exclusions), difficulty(dataset))
    made = [note for note in result.adjustments if not (note.code == "floor" and note.cases == 0)]
    return list(filter(None, [excluded, *_first_of_each_kind(report, [*made, *dataset.notices])]))


def _exclusion(dataset: DatasetView, note: Remark) -> str:
    if note.code != "missing_prediction" or not note.cases:
        return dataset.report.shortened(note.message)
    lacking = [model for model in dataset.ranking if dataset.result.coverage[model].missing]
    whose = dataset.report.names(lacking, last="or")
    cases = f"{count(note.cases, 'case')} {agree(note.cases, 'was', 'were')}"
    return f"{cases} left out for want of a prediction from {whose}."


def _notes_of_each(datasets: list[DatasetView]) -> list[Block]:
    places: dict[str, list[str]] = {}
    for dataset in datasets:
        for text in (sentences(*_declared(dataset)), *_notes(dataset)):
            places.setdefault(text, []).append(dataset.name)
    notes = [text if len(names) == len(datasets) else f"In {listing(names)}: {text}" for text, names in places.items()]
    return bullets(_at_most(notes))


def _at_most(notes: list[str]) -> list[str]:
    more = [f"results.json holds {len(notes) - _MOST_NOTES:,} more notes."] if notes[_MOST_NOTES:] else []
    return notes[:_MOST_NOTES] + more


def _first_of_each_kind(report: Report, notes: Sequence[Remark]) -> list[str]:
    by_code: dict[str, list[str]] = {}
    for note in notes:
        by_code.setdefault(note.code, []).append(report.quoted(note.message, note.model))
    kept = []
    for messages in by_code.values():
        kept += messages[:_MOST_OF_A_KIND]
        if hidden := len(messages[_MOST_OF_A_KIND:]):
            kept[-1] += f" results.json holds {hidden:,} more of this kind."
    return kept


def _declared(dataset: DatasetView) -> list[str]:
    declared = dataset.result.declared
    if declared.match == "position":
        parts = ["As declared, predictions were matched to outcomes by their row's position, which cannot be checked."]
    elif declared.id:
        parts = [f"Predictions were matched to outcomes by {listing(map(_column, declared.id), 6)}."]
    else:
        parts = ["Each prediction stands in the same row as its outcome."]
    filters = [f"{_column(column)} is {_any_of(values)}" for column, values in declared.where.items()]
    if filters:
        parts.append(f"Only rows where {' and '.join(filters)} count as cases.")
    if calendar := dataset.result.calendar:
        is_numbered = calendar.description.startswith("numbered")
        parts.append(f"{'Time is counted in' if is_numbered else 'The calendar is'} {calendar.description}.")
    if season := dataset.result.season:
        parts.append(
            f"The season is {count(season, dataset.step)}." if season > 1 else "No season is used (“season: 1”)."
        )
    if declared.weight:
        parts.append(f"Cases are weighted by {_column(declared.weight)}.")
    if declared.average == "per_group":
        parts.append(f"Each of the {dataset.groups} counts the same, however many cases it has.")
    return parts


def _any_of(values: list[str] | dict[str, str]) -> str:
    if isinstance(values, dict):
        if len(values) == 2:
            return f"from {values['from']} to {values['to']}"
        return f"at least {values['from']}" if "from" in values else f"at most {values['to']}"
    return listing((marked(shorten(value, 40)) if value else "blank" for value in values), 7, "or")


def _column(name: str) -> str:
    return marked(shorten(name, 40))


def _models(report: Report, datasets: list[DatasetView]) -> list[Block]:
    """Only the columns that have something to say."""
    models = foremost(report, report.verdict, _MOST_MODELS)
    declared = [report.results.models[model] for model in models]
    descriptions = [
        sentences(f"In the config: {marked(model)}." if report.name(model) != marked(model) else "", own.description)
        for model, own in zip(models, declared, strict=True)
    ]
    facts = [
        "; ".join(f"{name}: {marked(shorten(value, 60))}" for name, value in own.facts.items()) for own in declared
    ]
    columns: list[tuple[Header, list[str]]] = [
        (Header("Description"), descriptions),
        (Header("Facts", "declared, not measured"), facts),
    ]
    counts = [[dataset.result.coverage[model] for dataset in datasets] for model in models]
    for header, numbers in (
        (NumberHeader("Missing", "predictions"), [sum(one.missing for one in own) for own in counts]),
        (NumberHeader("Filled", "by its fallback"), [sum(one.filled for one in own) for own in counts]),
        (NumberHeader("Extra", "with no outcome"), [sum(one.extra for one in own) for own in counts]),
    ):
        if any(numbers):
            columns.append((header, [f"{number:,}" for number in numbers]))
    columns = [(header, texts) for header, texts in columns if any(texts)]
    lacking = [own for own in counts if any(one.missing or one.filled for one in own)]
    if not columns or (len(columns) == len(lacking) == 1):  # then a sentence has said it
        return []
    rows = [
        [Cell(report.name(model), colour=report.colour(model)), *cells(*(texts[row] for _, texts in columns))]
        for row, model in enumerate(models)
    ]
    headers = [Header("Model"), *(header for header, _ in columns)]
    return [TableBlock("The models", headers, rows, left_out(models, report.verdict))]
