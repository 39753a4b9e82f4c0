"""Naive forecasts, each from only what was known when its forecast was made."""

from dataclasses import replace

import numpy as np

from evalreport.cases.forecasting.history import History, first_times, in_order, series_periods
from evalreport.cases.forecasting.observed import Observed
from evalreport.sample import Floats, Ints
from evalreport.support.phrases import count
from evalreport.tables.arrays import ranked
from evalreport.tables.parsing.times import UNKNOWN

_RULES = {
    "mean": "the mean of the outcomes",
    "median": "the median of the outcomes",
    "last": "the last of the outcomes",
    "seasonal": "the latest outcome at the same point of the season, among those",
}


def naive_rule(kind: str, outcomes: Observed, season: int, horizon: int | None) -> str:
    if kind == "zero":
        return "always 0"
    rule = _RULES[kind].replace("season", f"season of {season:,} periods")
    whose = "its group's" if outcomes.group is not None else "the"
    if outcomes.origin:
        return f"{rule} known at each origin, from {whose} history and earlier cases"
    if horizon:
        return f"{rule} known {count(horizon, 'period')} before each case, from {whose} history and earlier cases"
    return f"{rule} in {whose} history" + (" before the first case" if outcomes.history_time else "")


def rolling_horizon(declared: int | None, history: History | None) -> int | None:
    """With a declared horizon, a naive model must know what the others knew, or beating it would mean too little."""
    return declared if history and history.kind and not history.repeat else None


def naive_forecast(kind: str, known: History | None, outcomes: Observed, season: int, horizon: int | None) -> Floats:
    """`known` comes from `known_outcomes`. A case with no past to go by gets NaN."""
    if kind == "zero" or known is None:
        return np.zeros(len(outcomes))
    group, cutoff = outcomes.series, _cutoffs(outcomes, horizon)
    if not len(known.value):
        return np.full(len(outcomes), np.nan)
    if kind == "seasonal":
        known, group = _by_phase(known, outcomes, season)
    start, stop = known.before(group, cutoff)
    some = stop > start
    forecast = np.full(len(outcomes), np.nan)
    if kind in ("last", "seasonal"):
        forecast[some] = known.value[stop[some] - 1]
    elif some.any():
        stops, ranks = ranked(stop[some])
        starts = np.searchsorted(known.group, known.group[stops - 1])
        values = _means(known, starts, stops) if kind == "mean" else _medians(known.value, starts, stops)
        forecast[some] = values[ranks]
    return forecast


def _cutoffs(outcomes: Observed, horizon: int | None) -> Ints:
    """For each case, the first time whose outcome its forecast may not use."""
    if not (outcomes.origin and outcomes.time):
        first = first_times(outcomes)[outcomes.series]
        if not (horizon and outcomes.time):
            return first
        periods, places = ranked(outcomes.time.values)
        return np.maximum(first, periods[np.maximum(places - (horizon - 1), 0)])
    origins = outcomes.origin.values
    # Where forecasts are made for the origin's own period, that period was not yet known.
    return origins if ((origins == outcomes.time.values) & (origins != UNKNOWN)).any() else origins + 1


def known_outcomes(history: History, outcomes: Observed, horizon: int | None) -> History:
    """The history without its blanks. With origins or a horizon, earlier cases fill in where it stops."""
    filled = ~np.isnan(history.value)
    group, time, value = history.group[filled], history.time[filled], history.value[filled]
    if (outcomes.origin or horizon) and outcomes.time:
        cases = ~np.isnan(outcomes.actual)
        is_case = np.repeat([False, True], [len(value), cases.sum()])
        group = np.append(group, outcomes.series[cases])
        time, value = np.append(time, outcomes.time.values[cases]), np.append(value, outcomes.actual[cases])
        order = in_order(group, time)
        again = np.append(False, (np.diff(group[order]) == 0) & (np.diff(time[order]) == 0))
        order = order[~(again & is_case[order])]
        group, time, value = group[order], time[order], value[order]
    return replace(history, group=group, time=time, value=value)


def _by_phase(known: History, outcomes: Observed, season: int) -> tuple[History, Ints]:
    """Splits each series by the point of the season, so that the seasonal forecast is the last value of its part."""
    assert outcomes.history_time is not None
    targets = outcomes.history_time.values  # a case without an outcome may have no time
    past, future = series_periods(known, np.where(targets == UNKNOWN, known.time[0], targets), season)
    groups = np.append(known.group, outcomes.series).astype(np.int64)
    parts = ranked(groups * season + np.append(past, future) % season)[1]
    order = np.argsort(parts[: len(past)], kind="stable")
    return replace(known, group=parts[order], time=known.time[order], value=known.value[order]), parts[len(past) :]


def _means(known: History, starts: Ints, stops: Ints) -> Floats:
    """Each sum adds only its own rows, in an order that the file's order cannot change."""
    values = known.value
    if known.repeat or known.kind is None:
        values = values[np.lexsort((values, known.time if known.kind else known.group, known.group))]
    follows = np.append(False, starts[1:] == starts[:-1])
    edges = np.column_stack([np.where(follows, np.roll(stops, 1), starts), stops]).ravel()
    sums = np.add.reduceat(np.append(values, 0.0), edges)[::2]
    shift = 1
    while (same := starts[shift:] == starts[:-shift]).any():  # a running sum within each series, by doubling
        sums[shift:] += np.where(same, sums[:-shift], 0.0)
        shift *= 2
    return np.asarray(sums / (stops - starts))


def _medians(values: Floats, starts: Ints, stops: Ints) -> Floats:
    """The medians of many ranges at once, by a wavelet matrix: each pass settles one bit of their ranks."""
    distinct, ranks = np.unique(values, return_inverse=True)
    low, high = np.tile(starts, 2), np.tile(stops, 2)
    wanted = np.append((stops - starts - 1) // 2, (stops - starts) // 2)
    found = np.zeros(len(wanted), np.intp)
    for bit in reversed(range(len(distinct).bit_length())):
        is_one = (ranks >> bit & 1).astype(bool)
        zeros = np.append(0, np.cumsum(~is_one))
        smaller = zeros[high] - zeros[low]
        up = wanted >= smaller
        found += up << bit
        wanted -= up * smaller
        low, high = (np.where(up, zeros[-1] + edge - zeros[edge], zeros[edge]) for edge in (low, high))
        ranks = np.append(ranks[~is_one], ranks[is_one])
    return np.asarray(distinct[found].reshape(2, -1).mean(axis=0))
