"""Naive forecasts, each from only what was known when its forecast was made."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from evalreport.cases.forecasting.history import PastOutcomes, first_in_series, in_order
from evalreport.cases.forecasting.observed import Observed
from evalreport.cases.forecasting.series import Past, rows_before
from evalreport.sample import Floats, Ints
from evalreport.support import overall
from evalreport.support.phrases import count
from evalreport.tables.arrays import ranked

_RULES = {
    "mean": "the mean of the outcomes",
    "median": "the median of the outcomes",
    "last": "the last of the outcomes",
    "seasonal": "the latest outcome at the same point of the season, among those",
}


@dataclass(frozen=True)
class NaiveForecast:
    values: Floats  # NaN for a case with no past to go by
    rule: str


def naive_forecasts(
    kinds: Collection[str], cases: Observed, past: Past | None, horizon: int | None
) -> dict[str, NaiveForecast]:
    """By kind. There is no seasonal one for cases without a time."""
    forecasts = {"zero": NaiveForecast(np.zeros(len(cases)), "always 0")} if "zero" in kinds else {}
    wanted = [kind for kind in _RULES if kind in kinds and (kind != "seasonal" or cases.history_time)]
    if past is None or not wanted:
        return forecasts
    # With a declared horizon, a naive model must know what the others knew, or beating it would mean too little.
    horizon = horizon if past.history.kind and not past.history.repeat else None
    known = _known_outcomes(past, rolling=bool(cases.origin or horizon))
    stops = _first_unknown(known, past, horizon)
    for kind in wanted:
        forecasts[kind] = NaiveForecast(_forecast(kind, known, past, stops), _rule(kind, cases, past.season, horizon))
    return forecasts


def _rule(kind: str, cases: Observed, season: int, horizon: int | None) -> str:
    rule = _RULES[kind].replace("season", f"season of {season:,} periods")
    whose = "the" if cases.group is None else "its group's"
    if cases.origin:
        return f"{rule} known at each origin, from {whose} history and earlier cases"
    if horizon:
        return f"{rule} known {count(horizon, 'period')} before each case, from {whose} history and earlier cases"
    return f"{rule} in {whose} history" + (" before the first case" if cases.history_time else "")


def _known_outcomes(past: Past, rolling: bool) -> PastOutcomes:
    """The history without its blanks. For forecasts that roll forward, cases fill in the periods that it lacks."""
    history, cases, calendar = past.history, past.cases, past.calendar
    filled = ~np.isnan(history.value)
    group, time, value = history.group[filled], history.time[filled], history.value[filled]
    if rolling and cases.time and calendar and history.times:
        observed = ~np.isnan(cases.actual)
        is_case = np.repeat([False, True], [len(value), observed.sum()])
        periods = calendar.steps(history.group, history.times)[filled]
        periods = np.append(periods, calendar.steps(cases.series, cases.time)[observed])
        group = np.append(group, cases.series[observed])
        time, value = np.append(time, cases.time.values[observed]), np.append(value, cases.actual[observed])
        order = in_order(group, periods)
        again = np.append(False, (np.diff(group[order]) == 0) & (np.diff(periods[order]) == 0))
        order = order[~(again & is_case[order])]
        group, time, value = group[order], time[order], value[order]
    return replace(history, group=group, time=time, value=value)


def _first_unknown(known: PastOutcomes, past: Past, horizon: int | None) -> Ints:
    """For each case, the first row of `known` that its forecast may not use."""
    cases, calendar, series = past.cases, past.calendar, past.cases.series
    if not (calendar and known.times and cases.history_time):
        return np.searchsorted(known.group, series, side="right")
    own = calendar.steps(series, cases.history_time)
    first = first_in_series(series, own, int(series.max()) + 1)[series]
    if cases.origin:
        limit = own
    elif not horizon:
        limit = first
    elif _are_spaced_out(own - first):
        limit = own - horizon + 1
    else:  # the forecasts for the first periods were made together, just before them
        limit = np.maximum(first, own - horizon + 1)
    stops = rows_before(known.group, calendar.steps(known.group, known.times), series, limit)
    if cases.origin:
        # Where forecasts are made for the origin's own period, that period was not yet known.
        is_nowcast = overall.some("nowcast", (cases.origin.values == cases.history_time.values).any())
        unknown_from = cases.origin.distinct if is_nowcast else calendar.known_before(cases.origin.distinct)
        stops = np.minimum(stops, rows_before(known.group, known.time, series, unknown_from[cases.origin.codes]))
    return stops


def _are_spaced_out(periods: Ints) -> bool:
    """Whether the cases are a sample of the periods, such as Mondays only, with no two in a row."""
    gaps = np.diff(overall.distinct("periods since the first", ranked(periods)[0]))
    return bool(len(gaps) and gaps.min() > 1)


def _forecast(kind: str, known: PastOutcomes, past: Past, stops: Ints) -> Floats:
    series = past.cases.series
    if kind == "seasonal" and len(known.value):
        known, series, stops = _by_phase(known, past, stops)
    starts = np.searchsorted(known.group, np.arange(int(series.max()) + 1))
    some = stops > starts[series]
    forecast = np.full(len(series), np.nan)
    if kind in ("last", "seasonal"):
        forecast[some] = known.value[stops[some] - 1]
    elif some.any():
        stops, ranks = ranked(stops[some])
        starts = starts[known.group[stops - 1]]
        values = _means(known, starts, stops) if kind == "mean" else _medians(known, starts, stops)
        forecast[some] = values[ranks]
    return forecast


def _by_phase(known: PastOutcomes, past: Past, stops: Ints) -> tuple[PastOutcomes, Ints, Ints]:
    """Splits each series by the point of the season, so that the seasonal forecast is the last value of its part."""
    cases, calendar, season = past.cases, past.calendar, past.season
    assert calendar and known.times and cases.history_time
    series = np.append(known.group, cases.series).astype(np.int64)
    periods = np.append(
        calendar.seasons(known.group, known.times, season), calendar.seasons(cases.series, cases.history_time, season)
    )
    part_of_row, part_of_case = np.split(ranked(series * season + periods % season)[1], [len(known.value)])
    order = np.argsort(part_of_row, kind="stable")
    parts = replace(known, group=part_of_row[order], time=known.time[order], value=known.value[order])
    keys = parts.group * (len(order) + 1) + order
    return parts, part_of_case, np.searchsorted(keys, part_of_case * (len(order) + 1) + stops)


def _means(known: PastOutcomes, starts: Ints, stops: Ints) -> Floats:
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


def _medians(known: PastOutcomes, starts: Ints, stops: Ints) -> Floats:
    if np.diff(starts).all():  # one for each series, which takes a sort and spares importing pandas
        limits = np.zeros(int(known.group[-1]) + 1, np.intp)
        limits[known.group[starts]] = stops
        values = np.where(np.arange(len(known.value)) < limits[known.group], known.value, np.inf)
        ascending = values[np.lexsort((values, known.group))]
        return np.asarray((ascending[(starts + stops - 1) // 2] + ascending[(starts + stops) // 2]) / 2)
    import pandas as pd

    running = pd.Series(known.value).groupby(known.group).expanding().median()
    return np.asarray(running.to_numpy()[stops - 1])
