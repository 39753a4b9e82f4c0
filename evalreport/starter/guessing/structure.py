"""How the cases are laid out: their ids, time, origin, group and segments, and a long table's column of models."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evalreport.cases.checks.copies import case_column, repeat_like_copies
from evalreport.cases.forecasting.calendar import usual_season
from evalreport.plan.model import MAX_MODELS
from evalreport.sample import Ints
from evalreport.starter.dialogue.asking import settle, undecided
from evalreport.starter.draft import AS_GIVEN, Setting
from evalreport.starter.guessing import names
from evalreport.starter.guessing.columns import File, without
from evalreport.starter.guessing.names import named
from evalreport.starter.options import Given
from evalreport.tables.table import Rows, at_rows

NONE = "none"
_FEWEST_GROUPS = 5  # fewer are kinds of case, not a sample of them
_MOST_SEGMENT_VALUES = 20
_MOST_SEGMENTS = 4
_NEARLY_ALL = 0.75
_MOST_ID_COLUMNS = 12  # that are tried


class TimeColumns(NamedTuple):
    time: str | None
    origin: str | None


def stated(file: File, name: str, option: str) -> str | None:
    return None if name == NONE and not file.find(name) else file.require(name, option)


def clock(file: File, actual: str, given: Given) -> TimeColumns:
    periods = without([*file.dates, *file.whole_numbers], [actual])
    origins = named(names.ORIGIN, periods)
    if given.time:
        time = stated(file, given.time, "--time")
    else:
        dates = without(file.dates, origins)
        found = dates or without(file.coded_periods, origins) or named(names.TIME, periods)
        found = found or [name for name in origins if name in file.dates]
        # One date on every row is the day of the export, unless there are origins to count from.
        found = [name for name in found if origins or len(set(file.cells[name])) > 1 or file.variety(name) > 1]
        if len(found) > 1 and len(plainly := named(names.TIME, found)) == 1:
            found = plainly
        if len(found) > 1:
            question = f"Which column of {file.path} is the time that each prediction is for?"
            found = [settle(question, [*found, NONE], "--time")]
        time = stated(file, found[0], "--time") if found else None
    alike = [name for name in without(origins, [time]) if time and (name in file.dates) == (time in file.dates)]
    return TimeColumns(time, alike[0] if alike else None)


def with_origin_of(forecasts: Sequence[File], own: File, when: TimeColumns) -> TimeColumns:
    """Outcomes that are stored once lack the origin, which all the forecasts then have."""
    if when.origin or not when.time or not forecasts:
        return when
    first = forecasts[0]
    origins = named(names.ORIGIN, first.dates if when.time in own.dates else first.whole_numbers)
    shared = (name for name in origins if not own.find(name) and all(file.find(name) for file in forecasts))
    return TimeColumns(when.time, next(shared, None))


def time_column(file: File, when: TimeColumns) -> str | None:
    """A hub's `target_end_date` may be the `date` of its outcomes."""
    if not when.time or file.find(when.time):
        return file.find(when.time or "")
    dates = names.unnamed(names.ORIGIN, file.dates)
    return dates[0] if len(dates) == 1 else None


def id_candidates(file: File, when: TimeColumns, taken: Sequence[str | None]) -> list[str]:
    """The likeliest first. A number with no telling name may be a prediction, so it is not among them."""
    discrete = without(file.cells, without(file.numbers, file.whole_numbers))
    ordered = (
        *named(names.ID, discrete),
        *named(names.GROUP, discrete),
        *filter(None, when),
        *named(names.LEAD, discrete),
        *file.serials,
        *file.labels,
        *file.dates,
        *file.folds,
    )
    return without(ordered, [*taken, *file.row_numbers])[:_MOST_ID_COLUMNS]


def nearly_a_key(file: File, when: TimeColumns) -> list[str]:
    """An id with a few repeats is still the id: left out, its repeated rows would be scored twice."""
    ids = named(names.ID, without(file.cells, file.amounts))
    key = without([*ids, *filter(None, when)], [])
    return key if ids and file.combinations(key)[1] >= _NEARLY_ALL * len(file.table) else []


def horizon(file: File) -> int | None:
    """The furthest step ahead, where a column counts the steps."""
    for name in named(names.LEAD, file.whole_numbers):
        furthest = np.nanmax(file.table.numbers(name).values, initial=0)
        if furthest > 1 and file.variety(name) < len(file.table):
            return int(furthest)
    return None


def filled_rows(file: File, column: str | None) -> Rows:
    blank = file.blank(column) if column else np.zeros(0, bool)
    return np.flatnonzero(~blank) if blank.any() else None


def rows_with(file: File, column: str, value: str) -> Ints:
    found = file.table.categories(column)
    return np.flatnonzero(found.codes == found.names.to_pylist().index(value))


class Repeats(NamedTuple):
    case: str | None  # the column that says which case a row is a repeat of
    are_evident: bool  # from the outcomes alone


def repeats(file: File, actual: str, when: TimeColumns, model_column: str | None) -> Repeats:
    """As in repeated cross-validation. A backtest repeats its outcomes too, but its origin accounts for that."""
    if when.origin or horizon(file):
        return Repeats(None, False)
    outcomes = file.table.numbers(actual).values
    rows: Ints = np.flatnonzero(~np.isnan(outcomes))
    if model_column:
        rows = np.intersect1d(rows, rows_with(file, model_column, file.values(model_column)[0]))
    if not len(rows):
        return Repeats(None, False)
    are_evident = repeat_like_copies(outcomes[rows])
    if not are_evident and not file.folds:
        return Repeats(None, False)
    taken = [actual, model_column, *when, *file.folds, *file.dates]
    for columns in (without(file.cells, file.amounts), file.whole_numbers if are_evident else []):
        codes = {name: at_rows(file.table.categories(name).codes, rows) for name in without(columns, taken)}
        if case := case_column(outcomes[rows], codes):
            return Repeats(case, True)
    return Repeats(None, are_evident)


def season(history: File, time: str | None, group: str | None) -> int | None:
    """The calendar's usual season, where most series are longer than it."""
    if not time or not history.find(time):
        return None
    series = history.table.categories(group).codes if group and history.find(group) else None
    length = len(history.table) if series is None else np.median(np.bincount(series))
    usual = usual_season(history.table.times(time), series)
    return usual if 1 < usual < length else None


def long_table(file: File, actual: str, candidates: list[str], given: Given) -> str | None:
    """The column that names the model: the one whose values repeat each case with the same outcome."""
    if given.model_column:
        return stated(file, given.model_column, "--model-column")
    telling = named(names.MODEL, file.cells)
    for column in without([*telling, *file.labels], [*file.folds, *named(names.LEAD, file.labels)])[:_MOST_ID_COLUMNS]:
        if not 1 < file.variety(column) <= MAX_MODELS + 1:
            continue
        rows = filled_rows(file, column)
        if key := file.key(without(candidates, [column]), rows, beside=[column]):
            codes, cases = file.combinations(key, rows)
            # Outcomes that disagree under a column called `model` are a fault, which `check` will name.
            if cases <= 0.75 * len(codes) and (
                column in telling or file.combinations([*key, actual], rows)[1] == cases
            ):
                return column
        elif column in telling and len(file.amounts) == 2:
            question = f"Does {column!r} name the model on each row? No columns were found that identify a case."
            raise undecided(question, "If so, give --model-column and --id. If not, give --model-column none.")
    return None


def group(file: File, ids: list[str], when: TimeColumns, taken: Sequence[str | None], given: Given) -> Setting:
    if given.group:
        return Setting(stated(file, given.group, "--group"), AS_GIVEN)
    free = without(file.cells, [*when, *taken, *file.dates, *without(file.numbers, file.whole_numbers)])
    if len(ids) > 1:
        parts = names.unnamed(names.LEAD, [name for name in without(ids, file.folds) if name in free])
        if parts := named(names.GROUP, parts) or sorted(parts, key=file.variety, reverse=True):
            return Setting(parts[0], "guessed: part of the id, so its cases are not independent")
    fewest = 2 if when.time else _FEWEST_GROUPS
    for name in named(names.GROUP, without(free, ids)):
        if fewest <= file.variety(name) < len(file.table):
            return Setting(name, "guessed from its name; cases in one group are not independent")
    return Setting(None)


def segments(file: File, ids: list[str], taken: Sequence[str | None]) -> list[str]:
    columns = without([*file.labels, *named(names.FOLD, file.whole_numbers)], [*taken, *(ids if len(ids) == 1 else ())])
    return coarse(file, columns, len(file.table) // 2)[:_MOST_SEGMENTS]


def coarse(file: File, columns: list[str], most: int) -> list[str]:
    """Those with few enough values for a table."""
    found: list[str] = []
    for name in columns:
        if len(set(file.cells[name])) > _MOST_SEGMENT_VALUES:
            continue
        values = file.variety(name)
        if 1 < values <= min(_MOST_SEGMENT_VALUES, most):
            # A code and its name would give the same table twice.
            twin = any(file.variety(other) == values == file.combinations([other, name])[1] for other in found)
            found += [] if twin else [name]
    return found
