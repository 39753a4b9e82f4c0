"""A model that gives quantiles. Those that cross are kept as given."""

import numpy as np

from evalreport.cases.alignment.values import ModelValues
from evalreport.cases.distributions.layouts import WHOLE_OR_NOTHING, LongRows, from_columns
from evalreport.cases.distributions.quantile_levels import Levels, after_scale, levels_by_code, spelled_levels
from evalreport.cases.distributions.record import Distribution
from evalreport.errors import DataError, Problem
from evalreport.sample import Floats
from evalreport.support import overall
from evalreport.support.phrases import count
from evalreport.tables.parsing.numbers import Fault
from evalreport.tables.wording import quoted

MOST_LEVELS = 999


def read_quantiles(reader: ModelValues) -> Distribution:
    source, point = reader.own.source, None
    if source.quantile_column:
        written, values = _from_rows(reader, source.quantile_column)
    else:
        written = tuple(level for level, _ in source.quantiles)
        values, point = from_columns(reader, [column for _, column in source.quantiles], "quantile")
    scale = reader.model.scale
    levels = after_scale(written, scale)
    if scale is not None and scale < 0:
        values = values[::-1]
    floored = reader.raise_to_floor(values)
    if not levels:  # every value is blank
        lacking = np.full(len(floored), np.nan)
        return Distribution(lambda shared: np.tile(lacking, (len(shared), 1)), lacking, floored)
    if point is not None:
        return Distribution(lambda shared: values, point, floored | reader.raise_to_floor(point), levels=levels)
    place = float(np.interp(0.5, levels, range(len(levels))))
    below, above = values[int(np.floor(place))], values[int(np.ceil(place))]
    centre = below + (above - below) * (place % 1)
    centre_level = min(max(0.5, levels[0]), levels[-1])
    return Distribution(lambda shared: values, centre, floored, 0.5 in levels, centre_level, levels)


def _from_rows(reader: ModelValues, column: str) -> tuple[Levels, Floats]:
    long = LongRows.read(reader, column, "quantile level")
    of_code = levels_by_code(reader.own.table, column)
    levels = np.unique(of_code[np.flatnonzero(np.bincount(long.labels))])
    _refuse_other_values(long, column, of_code, levels)
    levels = overall.distinct((reader.own.name, "levels"), levels)
    size = len(reader.own.outcomes)
    cells = (np.searchsorted(levels, of_code) * size)[long.labels] + long.cases
    values = np.full((len(levels), size), np.nan)
    values.put(cells, long.values)
    is_given = ~np.isnan(values)
    if np.count_nonzero(is_given) < len(cells):
        raise DataError(long.repeats(cells, np.flatnonzero(np.bincount(cells) > 1), column, "quantile level"))
    # A level that only cases without an outcome have is none of the model's.
    in_use = overall.largest((reader.own.name, "levels in use"), (is_given & reader.needed).any(axis=1))
    if in_use.any() and not in_use.all():
        levels, values, is_given = levels[in_use], values[in_use], is_given[in_use]
    partial = is_given.any(axis=0) & ~is_given.all(axis=0)
    if (refused := partial & reader.needed).any():
        is_shared = is_given[:, refused].all(axis=1)
        place, examples = long.examples(refused)
        message = (
            f"{reader.own.name!r} lacks some of its quantile levels ({spelled_levels(levels[~is_shared])}) in "
            f"{count(int(refused.sum()), 'case')}: {examples}"
        )
        remedy = f"Add the rows. {WHOLE_OR_NOTHING}"
        if is_shared.any():
            shared = f"{{{column}: [{spelled_levels(levels[is_shared])}]}}"
            remedy += f" To score the levels that all its cases have, add `where: {shared}` to the predictions."
        raise DataError(Problem(message, place, remedy))
    values[:, partial] = np.nan
    return tuple(levels.tolist()), values


def _refuse_other_values(long: LongRows, column: str, of_code: Floats, levels: Floats) -> None:
    table = long.reader.own.table
    if ((levels > 0) & (levels < 1)).all():
        if len(levels) > MOST_LEVELS:
            message = f"the column {quoted(column)} has {len(levels):,} levels, and the limit is {MOST_LEVELS}"
            raise DataError(Problem(message, table.place, "Check `quantile_column`. For draws, use `sample_column`."))
        return
    rows = long.rows[~((of_code > 0) & (of_code < 1))[long.labels]]
    names = table.categories(column).names
    has_percent_sign = names[int(table.categories(column).codes[rows[0]])].as_py().endswith("%")
    if has_percent_sign or (levels[0] >= 0 and 1 < levels[-1] <= 100):
        remedy = "Write 0.1 for 10%. If the column numbers draws, name it as `sample_column`."
        fault = Fault(rows, "looks like a level in percent, but a quantile level lies between 0 and 1", remedy)
    else:
        remedy = "Leave out rows of other kinds, such as means, with `where`: it can list the levels to keep."
        fault = Fault(rows, "is not a quantile level, which lies strictly between 0 and 1", remedy)
    raise DataError(*table.faulty(column, [fault], None))
