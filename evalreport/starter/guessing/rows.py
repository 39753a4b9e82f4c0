"""Narrows each file to the rows that are scored, and to one row for each forecast that stands in several."""

from collections.abc import Iterator

import numpy as np

from evalreport.errors import ConfigError, DataError, Problem
from evalreport.plan.rules import nearest
from evalreport.plan.sources import conditions_of
from evalreport.starter.dialogue.asking import choose, listed, undecided
from evalreport.starter.guessing import names
from evalreport.starter.guessing.columns import Allowed, File, RowLabel, without
from evalreport.starter.guessing.names import named
from evalreport.starter.guessing.roles import Files, named_actual
from evalreport.starter.options import Given
from evalreport.tables.wording import quoted

# A hub's kinds of output that can be scored, the most telling first.
_OUTPUT_TYPES = ("quantile", "sample", "median", "mean", "point")
_MOST_LEVELS = 200
_MOST_TARGETS = 100


def narrow(files: Files, given: Given, remarks: list[str]) -> Files:
    """Without the files of predictions that are left with no row."""
    own, others = files.outcomes, files.predictions
    _apply_where([own, *others], files.attributes, given)
    _choose_target(own, others)
    for file in [own, *others]:
        remarks += _choose_output_type(file)
    if any(_output_column(file) for file in others):
        remarks += _keep_latest_version(own)
    if not len(own.table) or (others and not any(len(file.table) for file in others)):
        raise DataError(Problem("no forecasts are left to score", str(own.path), "Loosen --where, or check the files."))
    if empty := [file.stem for file in others if not len(file.table)]:
        remarks.append(f"Left out, with no quantiles, samples or points among the chosen rows: {listed(empty)}.")
    others = [file for file in others if len(file.table)]
    for file in [*others, own]:
        _fold_rows(file, own, given)
        if file.row_label:
            remarks += _leave_out_the_past(file)
    return files._replace(predictions=others)


def _keep(file: File, column: str, allowed: Allowed) -> None:
    values = allowed if isinstance(allowed, dict) else tuple(allowed)
    if len(file.table):
        file.keep(file.table.select(conditions_of({column: values}, "")))
    file.where[column] = allowed


def _apply_where(files: list[File], attributes: File | None, given: Given) -> None:
    wanted: dict[str, list[str]] = {}
    for name, value in given.where or ():
        wanted.setdefault(name, []).append(value)
    for name, values in wanted.items():
        holders = [(file, column) for file in files if (column := file.find(name))]
        if attributes and (column := attributes.find(name)):
            holders.append((attributes, column))
        if not holders:
            columns = without((column for file in files for column in file.cells), [])
            raise ConfigError(Problem(f"no file has a column {name!r}", "--where", nearest(name, columns)))
        known = without((value for file, column in holders for value in file.values(column)), [])
        allowed = _allowed(values, known)
        for file, column in holders:
            _keep(file, column, allowed)
            if column in file.amounts and file.variety(column) == 1:
                file.hide([column])
        if not any(len(file.table) for file, _ in holders):
            message = f"no row has {listed(values)} in the column {name!r}"
            raise ConfigError(Problem(message, "--where", nearest(values[0], known)))


def _allowed(values: list[str], known: list[str]) -> Allowed:
    """Commas and dots have their meaning only in what is not itself one of the column's values."""
    if len(values) == 1 and values[0] not in known and ".." in values[0]:
        low, high = values[0].split("..", 1)
        if low and high:
            return {"from": low, "to": high}
        return {"from": low} if low else {"to": high}
    return [part for value in values for part in ([value] if value in known else value.split(","))]


def _output_column(file: File) -> str | None:
    if found := file.find("output_type"):
        return found
    found = file.find("type") if named(names.QUANTILE_LEVEL, file.cells) else None
    return found if found and "quantile" in file.values(found) else None


def _choose_target(own: File, others: list[File]) -> None:
    """Errors in deaths and in cases must not be added up."""
    holders = [
        (file, column)
        for file in [own, *others]
        for column in named(names.TARGET, file.labels)[:1]
        if column not in file.where and file.variety(column) <= _MOST_TARGETS
    ]
    forecast = [(file, column) for file, column in holders if file is not own or not others] or holders
    targets = sorted({target for file, column in forecast for target in _scorable_targets(file, column)})
    if observed := [column for file, column in holders if file is own]:
        targets = [target for target in targets if target in own.values(observed[0])]
    if not targets or not any(file.dates or named(names.ROW_LABEL, file.cells) for file, _ in holders):
        return
    target = targets[0] if len(targets) == 1 else _ask_target(forecast[0][1], targets)
    for file, column in holders:
        if file.values(column) != [target] or _output_column(file):  # a hub's next round may add a target
            _keep(file, column, [target])


def _ask_target(column: str, targets: list[str]) -> str:
    question = f"The column {quoted(column)} names several targets. Which one is to be scored?"
    if (position := choose(question, [quoted(target) for target in targets])) is None:
        raise undecided(question, f"Say which with --where {column}=VALUE. The choices are {listed(targets)}.")
    return targets[position]


def _scorable_targets(file: File, column: str) -> list[str]:
    output = _output_column(file)
    return file.values(column, file.table.select([(output, _OUTPUT_TYPES)]) if output else None)


def _choose_output_type(file: File) -> Iterator[str]:
    if not (column := _output_column(file)) or not len(file.table):
        return
    models = named(names.MODEL, file.labels)[:1]
    before = file.values(models[0]) if models else []
    best = next((kind for kind in _OUTPUT_TYPES if kind in file.values(column)), _OUTPUT_TYPES[0])
    _keep(file, column, [best])
    if models and (lost := without(before, file.values(models[0]))):
        yield f"Left out, with no rows of the type {quoted(best)}: {listed(lost)}."
    if best not in ("quantile", "sample") or file.find("oracle_value"):
        file.hide(named(names.ROW_LABEL, file.cells))


def _keep_latest_version(own: File) -> Iterator[str]:
    if (column := own.find("as_of")) and column in own.dates:
        (latest,) = own.values(column, own.table.times(column).values.argmax(0, keepdims=True))
        _keep(own, column, [latest])
        own.hide([column])
        yield f"The outcomes are those of one version, {quoted(latest)}. --where {column}=DATE chooses another."


def _leave_out_the_past(file: File) -> Iterator[str]:
    for column in without(named(names.LEAD, file.whole_numbers), file.where):
        if (file.table.numbers(column).values < 0).any():
            file.where[column] = {"from": "0"}
            yield f"Rows with a negative {quoted(column)} are left out: they are about times before their origin."


def _fold_rows(file: File, own: File, given: Given) -> None:
    output = _output_column(file)
    for column in named(names.ROW_LABEL, file.cells):
        if column in map(file.find, given.id or ()):
            continue
        is_draw = file.values(output) == ["sample"] if output else bool(named(names.DRAW, [column]))
        stated = [file.find(name) for name in (*(given.id or ()), given.actual, given.time, given.group) if name]
        describing = without(file.cells, [*file.amounts, *file.row_numbers, *file.serials])
        describing = without([*describing, *named_actual(file), *filter(None, stated)], [column])
        forecasts, size = file.combinations(describing)
        if output or (size <= len(file.table) / 2 and _recurs(file, column, is_draw, own)):
            _, first, inverse = np.unique(forecasts, return_index=True, return_inverse=True)
            row_of = np.searchsorted(np.sort(first), first)[inverse]
            file.row_label = RowLabel.of(file.table, column, is_draw, row_of)
            file.keep(np.sort(first))
            file.hide([column])
            return


def _recurs(file: File, column: str, is_draw: bool, own: File) -> bool:
    """Whether it numbers rows within a case. A `sample_id` may as well be the case's own id."""
    if file is not own and own.find(column) and not named_actual(file):
        return False
    if not is_draw:
        return 1 < file.variety(column) <= _MOST_LEVELS and column in file.numbers
    models = named(names.MODEL, file.cells)
    return file.combinations([column, *models])[1] <= len(file.table) / 2
