"""Whole numbers that stand for periods, such as 202301, and the dates that they stand for."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

import numpy as np

from evalreport.cases.forecasting.grids import MONDAY, first_days
from evalreport.sample import Flags, Ints
from evalreport.tables.parsing.dates import PLAIN_NUMBERS
from evalreport.tables.parsing.times import DAY, HOUR, MINUTE, SECOND


@dataclass(frozen=True)
class Reading:
    """One way to take a column's distinct whole numbers."""

    date_format: str
    meaning: str
    dates: Ints | None = None  # None for a plain count
    per_year: int | None = None


_UNEVENNESS = 4 * DAY  # months differ in length, and weekends may be absent
_SERIAL_OF_1970 = 25_569
_EPOCH_UNITS = {"seconds": 1, "milliseconds": 10**3, "microseconds": 10**6}
_COUNT = Reading(PLAIN_NUMBERS, "a plain count")


def readings(values: Ints, season: int) -> list[Reading]:
    """The readings that the evidence leaves open. `values` are distinct and ascending."""
    if values[0] < 100:
        return [_COUNT]
    codes, days = _period_codes(values), _day_code(values)
    has_century = values[0] >= 10_000
    if days and (not codes or _rolls_over(values // 100, days.dates)):
        return [days]
    if not codes:
        return [_COUNT]
    years = values // (10 if 10_000 <= values[0] < 100_000 else 100)
    declared = [code for code in codes if code.per_year == season]
    if years[0] == years[-1]:  # every reading then counts alike, and only the name is at stake
        named = codes if len(codes) == 1 else [code for code in declared if season in (12, 52)]
        return named if named and values[0] >= 100_000 else [_COUNT]
    if _rolls_over(years, values, allowance=0) or (len(values) > 2 and not np.diff(values, 2).any()):
        return [_COUNT]
    # Periods 01 to 04 of each year may as well be its first months.
    confirmed = [code for code in codes if "0%q" not in code.date_format and _rolls_over(years, code.dates)]
    if values[0] < 1000:
        return confirmed[:1] or [_COUNT]
    return declared or confirmed[:1] or (codes if has_century else [*codes, _COUNT])


def elapsed_readings(values: Ints) -> list[Reading]:
    """The dates, if the numbers are of the size of a spreadsheet's day serials or of a time since 1970."""
    if _within(values, 10_000, 80_000):
        return [Reading("day serials", "dates", (values - _SERIAL_OF_1970) * DAY)]
    return [
        Reading(f"{unit} since 1970", "dates", values // per_second * SECOND)
        for unit, per_second in _EPOCH_UNITS.items()
        if 10**8 <= int(values[-1]) // per_second <= 5 * 10**9 and int(values[0]) // per_second > -5 * 10**9
    ]


def _rolls_over(cycles: Ints, times: Ints | None, allowance: int = _UNEVENNESS) -> bool:
    """Whether the step into some new year or month is no longer than the steps within them."""
    crosses = np.diff(cycles) > 0
    if times is None or crosses.all() or not crosses.any():
        return False
    steps = np.diff(times)
    return bool(steps[crosses].min() <= np.median(steps[~crosses]) + allowance)


def _period_codes(values: Ints) -> list[Reading]:
    """The codes of a year and a period that fit, the shortest year first."""
    if _within(values, 19_000, 20_999):
        years, periods = np.divmod(values, 10)
        year, per_year = "%Y", {2: "%h", 4: "%q"}
    elif _within(values, 190_000, 209_999):
        years, periods = np.divmod(values, 100)
        year, per_year = "%Y", {4: "0%q", 12: "%m", 13: "%P", 52: "%V"}
    elif _within(values, 100, 9_999):
        years, periods = np.divmod(values, 100)
        years = years + (2000 if years[-1] < 69 else 1900)
        year, per_year = "%y", {12: "%m", 13: "%P", 52: "%V"}
    else:
        return []
    found = []
    for size, directive in per_year.items():
        if size == 52:
            first = 0 if year == "%Y" and (periods > 13).any() else 1  # some calendars have a week 0
            if _within(periods, first, 53):
                iso_year = "%G" if year == "%Y" else "%g"
                found.append(Reading(iso_year + directive, "weeks", _weeks(years, periods), size))
        elif _within(periods, 1, size):
            if size == 13:
                dates = (_new_year(years[:1]) + 28 * ((years - years[0]) * 13 + periods - 1)) * DAY
            else:
                dates = _month_starts(years, (periods - 1) * (12 // size) + 1) * DAY
            meaning = {2: "half-years", 4: "quarters", 12: "months", 13: "13 periods a year"}[size]
            found.append(Reading(year + directive, meaning, dates, size))
    return found


def _weeks(years: Ints, weeks: Ints) -> Ints:
    """Fiscal calendars put their 53rd weeks in other years than ISO does, so the data decides wherever it can."""
    span = np.arange(years[0], years[-1] + 1)

    def has(week: int, year: Ints = span) -> Flags:
        return np.isin(year, years[weeks == week])

    long_in_iso = np.array([date(year, 12, 28).isocalendar().week == 53 for year in span.tolist()])
    is_long = has(53)
    if not (is_long & ~long_in_iso).any():
        is_long |= long_in_iso & ~(has(52) & has(1, span + 1))
    lengths = 52 + is_long + has(0, span + 1)
    elapsed = (lengths.cumsum() - lengths)[years - years[0]] + weeks - 1
    first_monday = (_new_year(years[:1]) + 3 - MONDAY) // 7 * 7 + MONDAY
    return np.asarray((first_monday + 7 * elapsed) * DAY)


def _day_code(values: Ints) -> Reading | None:
    """A day of the year, a date with a short year, or a date with its time of day."""
    forms: list[tuple[int, int, str, Callable[[Ints], Ints | None]]] = [
        (1_900_001, 2_099_366, "%Y%j", _ordinal_days),
        (10_001, 68_366, "%y%j", lambda values: _ordinal_days(values + 2_000_000)),
        (100_101, 681_231, "%y%m%d", lambda values: _days(values + 20_000_000)),
        (1900_01_01_00, 2099_12_31_24, "%Y%m%d%H", lambda values: _instants(values, [HOUR])),
        (1900_01_01_0000, 2099_12_31_2400, "%Y%m%d%H%M", lambda values: _instants(values, [MINUTE, HOUR])),
        (
            1900_01_01_000000,
            2099_12_31_240000,
            "%Y%m%d%H%M%S",
            lambda values: _instants(values, [SECOND, MINUTE, HOUR]),
        ),
    ]
    for least, most, date_format, decode in forms:
        if _within(values, least, most) and (dates := decode(values)) is not None and (np.diff(dates) > 0).all():
            reading = Reading(date_format, "dates", dates)
            # Without a century, a short run of a plain count fits too.
            if date_format == "%y%j" and not _rolls_over(values // 1000, dates):
                return None
            return None if date_format == "%y%m%d" and values[-1] // 100 == values[0] // 100 else reading
    return None


def _ordinal_days(values: Ints) -> Ints | None:
    years, days = np.divmod(values, 1000)
    return (_new_year(years) + days - 1) * DAY if _within(days, 1, 366) else None


def _days(values: Ints) -> Ints | None:
    years, months, days = values // 10_000, values // 100 % 100, values % 100
    valid = _within(months, 1, 12) and _within(days, 1, 31)
    return (_month_starts(years, months) + days - 1) * DAY if valid else None


def _instants(values: Ints, units: list[int]) -> Ints | None:
    time_of_day = np.zeros_like(values)
    for unit in units:
        values, digits = np.divmod(values, 100)
        if digits.max() > (24 if unit == HOUR else 59):
            return None
        time_of_day += digits * unit
    days = _days(values)
    return None if days is None else days + time_of_day


def _month_starts(years: Ints, months: Ints | int) -> Ints:
    """In days since 1970."""
    return first_days((years - 1970) * 12 + months - 1)


def _new_year(years: Ints) -> Ints:
    return _month_starts(years, 1)


def _within(values: Ints, least: int, most: int) -> bool:
    return bool(least <= values.min() and values.max() <= most)
