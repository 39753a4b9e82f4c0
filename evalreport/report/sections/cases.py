"""The cases: which were scored, which were not, and what was done to them."""

from evalreport.report.blocks import Block, Cell, Heading, Section, Table, Text, bullets, cells
from evalreport.report.view import Dataset, Json
from evalreport.report.words.questions import difficulty
from evalreport.support.phrases import agree, count, listing, sentences, shorten

_MOST_OF_A_KIND = 10


def section(dataset: Dataset) -> Section:
    data, report = dataset.data, dataset.report
    who = "Every model was" if len(dataset.ranking) > 1 else "The model was"
    left_out = (
        f", and {data['excluded']:,} {agree(data['excluded'], 'was', 'were')} left out" if data["excluded"] else ""
    )
    same = "the same " * (len(dataset.ranking) > 1 and dataset.cases > 1)
    heading = f"{who} scored on {same}{count(dataset.cases, 'case')}{left_out}"
    blocks: list[Block] = [Text(sentences(*_declared(dataset))), _coverage(dataset)]
    if data["exclusions"]:
        blocks.append(
            Text(sentences(*(report.shortened(note["message"]) for note in data["exclusions"]), difficulty(dataset)))
        )
    for title, notes in (("declared adjustment", data["adjustments"]), ("point", dataset.notices)):
        if notes:
            messages = [report.shortened(note["message"]) for note in _first_of_each_kind(notes)]
            more = [f"results.json holds {len(notes) - len(messages):,} more."] * (len(notes) > len(messages))
            ending = " to note" if title == "point" else ""
            blocks += [
                Heading(f"There {agree(notes, 'is', 'are')} {count(len(notes), title)}{ending}"),
                *bullets(messages + more),
            ]
    return Section("The cases", heading, blocks)


def _first_of_each_kind(notes: list[Json]) -> list[Json]:
    by_code: dict[str, list[Json]] = {}
    for note in notes:
        by_code.setdefault(note["code"], []).append(note)
    return [note for kind in by_code.values() for note in kind[:_MOST_OF_A_KIND]]


def _declared(dataset: Dataset) -> list[str]:
    declared = dataset.data["declared"]
    if declared["match"] == "position":
        parts = ["As declared, predictions were matched to outcomes by their row's position, which cannot be checked."]
    elif declared["id"]:
        parts = [f"Predictions were matched to outcomes by {listing(declared['id'], 6)}."]
    else:
        parts = ["Each prediction stands in the same row as its outcome."]
    filters = [
        f"{column} is {' or '.join(shorten(value, 40) or 'blank' for value in values[:6])}{' or …' * (len(values) > 6)}"
        for column, values in declared["where"].items()
    ]
    if filters:
        parts.append(f"Only rows where {' and '.join(filters)} count as cases.")
    if declared["weight"]:
        parts.append(f"Cases are weighted by {declared['weight']}.")
    if declared["average"] == "per_group":
        parts.append(f"Each of the {dataset.groups} counts the same, however many cases it has.")
    return parts


def _coverage(dataset: Dataset) -> Table:
    report, hard = dataset.report, dataset.data["excluded_difficulty"]
    descriptions = {model: report.results["models"][model]["description"] or "" for model in dataset.ranking}
    rows = []
    for model in dataset.ranking:
        coverage = dataset.data["coverage"][model]
        in_full = "" if report.name(model) == model else f"In full: {model}."
        row = [Cell(report.name(model), sentences(in_full, descriptions[model]), colour=report.colour(model))]
        row += cells(*(f"{coverage[key]:,}" for key in ("matched", "missing", "extra")))
        if hard:
            row += cells(
                *(dataset.digits("bias")(hard.get(model, {}).get(key)) for key in ("mae_scored", "mae_excluded"))
            )
        rows.append(row)
    headers = cells("Model", "Matched", "Missing", "Extra")
    if hard:
        headers += [Cell("Average miss", "scored cases"), Cell("Average miss", "excluded cases")]
    note = "Extra predictions have no outcome; they are counted and never scored."
    has_extra = any(coverage["extra"] for coverage in dataset.data["coverage"].values())
    return Table("Each model's predictions", "t" + "n" * (len(headers) - 1), headers, rows, note * has_extra)
