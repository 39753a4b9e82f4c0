"""Calendar arithmetic: lead times, overlapping forecast windows, and the place of a time in its season."""

import numpy as np

from evalreport.sample import Ints, Labels
from evalreport.support.phrases import count
from evalreport.tables.parsing.times import DAY, HOUR, SECOND, Kind, Times

_WEEK = 7 * DAY


def overlapping_origins(origins: Ints, origin_of_case: Ints, times: Ints) -> int:
    """The most origins, counting itself, whose windows overlap that of any one origin."""
    first, last = np.full(len(origins), times.max()), np.full(len(origins), times.min())
    np.minimum.at(first, origin_of_case, times)
    np.maximum.at(last, origin_of_case, times)
    # A window starts just after its origin, or at it where forecasts are made for the origin's own period.
    reach = np.searchsorted(origins, last, side="right" if (first == origins).any() else "left")
    return max(1, int((reach - np.arange(len(origins))).max()))


def lead_times(time: Times, origin: Times) -> Labels:
    """How far ahead each forecast was made, in the largest unit that suits the data."""
    ahead, unit = time.values - origin.values, None
    if time.kind != "whole numbers":
        spacings = np.diff(time.distinct) if len(time.distinct) > 1 else ahead[:1]
        if _is_monthly(spacings):
            ahead, unit = _months(time.distinct)[time.codes] - _months(origin.distinct)[origin.codes], "month"
        elif spacings.min() >= 23 * HOUR:
            ahead, unit = -((HOUR - ahead) // DAY), "day"  # the hour allows for a change of the clocks
            if not (ahead % 7).any():
                ahead, unit = ahead // 7, "week"
        else:
            units = (("hour", HOUR), ("minute", 60 * SECOND), ("second", SECOND))
            unit, size = next((pair for pair in units if spacings.min() >= pair[1]), units[-1])
            ahead = -(-ahead // size)
    leads = np.unique(ahead)
    names = [count(lead, unit) if unit else str(lead) for lead in leads.tolist()]
    return Labels(np.searchsorted(leads, ahead).astype(np.int32), names)


def period_numbers(times: Ints, spacings: Ints, kind: Kind, season: int) -> Ints:
    """Counts periods, so that a row missing from a series does not shift its season.

    `times` are distinct and ascending, and `spacings` are the gaps within series. The count may rise by a constant
    step other than 1.
    """
    if kind == "whole numbers":
        # Numbers such as 202612 jump at each new year.
        year_and_period = times[0] > 190000 and times[-1] < 220000 and np.isin(times % 100, np.arange(1, 54)).all()
        return np.arange(len(times)) if year_and_period else times
    if not len(spacings):
        return np.arange(len(times))
    if _is_monthly(spacings):
        return _months(times)
    elapsed, step = times - times[0], int(spacings.min())
    if step >= 23 * HOUR:
        elapsed, step = (elapsed + DAY // 2) // DAY * DAY, (step + DAY // 2) // DAY * DAY
    if season * step % (_WEEK if step >= DAY else DAY) == 0:
        return elapsed
    # Weekends or nights that never occur in the data are not periods.
    slots, slot = np.unique(elapsed % _WEEK, return_inverse=True)
    return np.asarray(elapsed // _WEEK * len(slots) + slot)


def _is_monthly(spacings: Ints) -> bool:
    days = (spacings + DAY // 2) // DAY
    near_whole_months = np.abs(days - np.round(days / 30.44) * 30.44) < 3.5
    return bool(days.min() >= 28 and near_whole_months.all() and (days % 7).any())


def _months(times: Ints) -> Ints:
    # Midnight on the first of a month in the east is still the month before in UTC.
    return (times + 14 * HOUR).astype("datetime64[us]").astype("datetime64[M]").astype(np.int64)
