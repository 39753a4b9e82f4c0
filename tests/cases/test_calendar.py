"""Every form of calendar gives what pandas gives by shifting the rows of a complete series."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.tseries.holiday import USFederalHolidayCalendar

from evalreport.cases.forecasting.calendar import find_calendars, usual_season
from evalreport.cases.load import load_cases
from evalreport.errors import ConfigError, DataError
from evalreport.plan.load import plan_from_mapping
from evalreport.tables.parsing.times import read_times
from tests.cases.files import says
from tests.support import with_arrays

KINDS = ["last", "seasonal", "mean", "median"]
TESTED, AHEAD = 30, 3


def dates(frequency, start="2018-01-01", periods=200, **options):
    return pd.date_range(start, periods=periods, freq=frequency, **options)


def coded(times, pattern):
    return times.strftime(pattern).astype("int64")


def numbered(lengths, base=100):
    return pd.Index([year * base + period for year, length in lengths.items() for period in range(1, length + 1)])


def fiscal(weeks, long_years=(2, 8)):
    """The last days of periods of so many weeks, with a 53rd week in some years."""
    lengths = np.tile(weeks, (10, 52 // sum(weeks)))
    lengths[list(long_years), -1] += 1
    return pd.Timestamp("2014-12-27") + pd.to_timedelta(7 * lengths.cumsum(), "D")


def sessions(days, *clock_times, zone=None):
    return pd.DatetimeIndex([f"{day.date()} {time}" for day in days for time in clock_times], tz=zone)


def jittered(times, seconds):
    return times + pd.to_timedelta(np.random.default_rng(0).integers(-seconds, seconds, len(times)), "s")


HOURS = [f"{hour}:30" for hour in range(9, 16)]
DEKADS = dates("MS", periods=60).repeat(3) + pd.to_timedelta([0, 10, 20] * 60, "D")
NEW_YORK = sessions(dates("B", "2023-02-01", 30), *HOURS, zone="America/New_York")
WORKDAY = pd.offsets.CustomBusinessDay(calendar=USFederalHolidayCalendar())

# The times, the usual season, the start of the description, and the first lead time.
FORMS = {
    "days": (dates("D"), 7, "daily", "1 day"),
    "days in London": (dates("D", tz="Europe/London", periods=320), 7, "daily", "1 day"),
    "days in Auckland": (dates("D", tz="Pacific/Auckland", periods=290), 7, "daily", "1 day"),
    "days read around midnight": (jittered(dates("D"), 900), 7, "daily", "1 day"),
    "business days": (dates("B"), 5, "business days, Monday to Friday", "1 business day"),
    "Sunday to Thursday": (dates(pd.offsets.CDay(weekmask="Sun Mon Tue Wed Thu")), 5, "business", "1 business day"),
    "closed on Sundays": (dates(pd.offsets.CDay(weekmask="1111110")), 6, "business", "1 business day"),
    "three days a week": (dates(pd.offsets.CDay(weekmask="Mon Wed Fri")), 3, "business", "1 business day"),
    "weeks": (dates("W-SAT"), 52, "weekly, on Saturdays", "1 week"),
    "weeks to their last workday": (dates("W-FRI").map(WORKDAY.rollback), 52, "weekly", "1 week"),
    "fortnights": (dates("2W"), 26, "every 2 weeks", "2 weeks"),
    "the 1st and 15th": (dates("SMS"), 24, "twice a month", "1 half-month"),
    "the 15th and last": (dates("SME"), 24, "twice a month", "1 half-month"),
    "paydays": (dates("SME").map(pd.offsets.BDay().rollback), 24, "twice a month", "1 half-month"),
    "dekads": (DEKADS, 36, "three", "1 ten-day period"),
    "month starts": (dates("MS"), 12, "monthly", "1 month"),
    "month starts in Tokyo": (dates("MS", tz="Asia/Tokyo"), 12, "monthly", "1 month"),
    "month ends": (dates("ME"), 12, "monthly", "1 month"),
    "last business days": (dates("BME"), 12, "monthly", "1 month"),
    "third Fridays": (dates("WOM-3FRI"), 12, "monthly", "1 month"),
    "4-4-5": (fiscal([4, 4, 5]), 12, "monthly", "1 month"),
    "5-4-4": (fiscal([5, 4, 4]), 12, "monthly", "1 month"),
    "13 periods": (fiscal([4]), 13, "every 4 weeks", "4 weeks"),
    "quarter ends": (dates("QE", periods=60), 4, "quarterly", "3 months"),
    "quarters from February": (dates("QS-FEB", periods=60), 4, "quarterly", "3 months"),
    "years": (dates("YE", "1950", 60), 1, "yearly", "12 months"),
    "hours across a change of the clocks": (dates("h", "2023-03-18 12:00", tz="Europe/Paris"), 24, "hourly", "1 hour"),
    "hours, give or take": (jittered(dates("h"), 40), 24, "hourly", "1 hour"),
    "quarter hours": (dates("15min", periods=300), 96, "every 15 minutes", "15 minutes"),
    "trading hours": (sessions(dates("B", periods=30), *HOURS), 7, "hourly, in opening", "1 open period"),
    "trading hours across a change of the clocks": (NEW_YORK, 7, "hourly, in opening", "1 open period"),
    "three shifts": (sessions(dates("D", periods=60), "8:00", "12:00", "18:00"), 3, "every 2 hours", "1 open period"),
    "YYYYWW with a 53rd week": (coded(dates("W-MON", periods=170), "%G%V"), 52, "weekly, read from", "1 week"),
    "YYYYWW, fiscal": (numbered({2020: 52, 2021: 52, 2022: 52, 2023: 53, 2024: 12}), 52, "weekly", "1 week"),
    "YYWW": (coded(dates("W-MON", periods=170), "%g%V"), 52, "weekly", "1 week"),
    "YYYYMM": (coded(dates("MS"), "%Y%m"), 12, "monthly", "1 month"),
    "YYMM": (coded(dates("MS", "2005"), "%y%m"), 12, "monthly", "1 month"),
    "YYYYQ": (numbered(dict.fromkeys(range(2005, 2020), 4), 10), 4, "quarterly", "3 months"),
    "YYYYPP": (numbered(dict.fromkeys(range(2015, 2022), 13)), 13, "every 4 weeks", "4 weeks"),
    "YYYYMMDD": (coded(dates("D", "2019-07-01"), "%Y%m%d"), 7, "daily", "1 day"),
    "YYMMDD": (coded(dates("D", "2019-07-01"), "%y%m%d"), 7, "daily", "1 day"),
    "YYYYDDD": (coded(dates("D", "2020-07-01"), "%Y%j"), 7, "daily", "1 day"),
    "YYYYDDD, business days": (coded(dates("B", "2020-04-13"), "%Y%j"), 5, "business", "1 business day"),
    "YYYYMMDDHH": (coded(dates("h", "2020-12-24 12:00"), "%Y%m%d%H"), 24, "hourly", "1 hour"),
    "a count": (pd.RangeIndex(1, 501), 1, "numbered", "1"),
    "a count in the thousands": (pd.RangeIndex(2201, 2500), 1, "numbered", "1"),
    "a count in tens": (pd.RangeIndex(100, 1000, 10), 1, "numbered", "10"),
    "years as numbers": (pd.RangeIndex(1950, 2021), 1, "numbered", "1"),
    "Jan-23": (dates("MS").strftime("%b-%y"), 12, "monthly", "1 month"),
    "pandas quarters": (dates("QS", periods=60).to_period("Q").astype(str), 4, "quarterly", "3 months"),
    "pandas weeks": (dates("W").to_period("W").astype(str), 52, "weekly", "1 week"),
}


def panel(*times_of_series):
    rng = np.random.default_rng(1)
    return pd.concat(
        (
            pd.DataFrame({"g": f"s{number}", "t": times, "n": range(len(times)), "y": rng.normal(size=len(times))})
            for number, times in enumerate(times_of_series)
        ),
        ignore_index=True,
    )


def split(frame, tested=TESTED):
    is_case = frame.n > frame.groupby("g").n.transform("max") - tested
    return frame[is_case], frame[~is_case]


def backtest(frame):
    origins = [frame.assign(o=frame.groupby("g").t.shift(lead), lead=lead) for lead in range(1, AHEAD + 1)]
    cases = pd.concat(origins)
    return cases[cases.n - cases.lead >= cases.n.max() - TESTED].astype({"o": frame.t.dtype})


def load(cases, history=None, season=1, **settings):
    dataset = {"path": "y", "actual": "y", "time": "t", "group": "g", **settings}
    models = {"zero": {"naive": "zero"}}
    frames = {"y": cases}
    if history is not None:
        dataset["history"] = {"path": "past", "season": season}
        models = {kind: {"naive": kind} for kind in KINDS}
        frames["past"] = history
    config = {"decision": {"primary_metric": "mae"}, "datasets": {"data": dataset}, "models": models}
    return with_arrays(*load_cases(plan_from_mapping(config), ["data"], Path(), frames))


def by_shifting(frame, cases, last_known, season):
    """The naive forecasts and MASE's scale, from a frame with a row for every period."""
    values = {name: rows.set_index("n").y for name, rows in frame.groupby("g")}
    first = cases.groupby("g").n.min()
    expected = []
    for case, last in zip(cases.itertuples(), last_known, strict=True):
        known = values[case.g].loc[:last].dropna()
        in_phase = known[(case.n - known.index) % season == 0]
        scale = values[case.g].loc[: first[case.g] - 1].diff(season).abs().mean()
        expected.append([known.iloc[-1], in_phase.iloc[-1], known.mean(), known.median(), scale])
    return np.transpose(expected)


def last_known(cases, horizon):
    return np.maximum(cases.n - horizon, cases.groupby("g").n.transform("min") - 1)


def forecasts(found):
    return np.vstack([found.sample.predictions, found.sample.mase_scale])


def leads(found):
    labels = found.sample.segments["lead time"]
    return labels.names, (labels.codes + 1).tolist()


@pytest.mark.parametrize("form", FORMS)
def test_absent_rows_are_as_blank_cells(form):
    times, season, description, _ = FORMS[form]
    frame = panel(times)
    absent = frame.n.isin([11, 12, 20, len(times) - TESTED - 3, len(times) - 10])
    cases, history = split(frame[~absent])
    found = load(cases, history.sample(frac=1, random_state=0), season, horizon=1)
    expected = by_shifting(frame.assign(y=frame.y.mask(absent)), cases, cases.n - 1, season)
    np.testing.assert_allclose(forecasts(found), expected)
    assert found.calendar.description.startswith(description)
    assert (found.season, len(found.sample.period.names)) == (season, len(cases))


@pytest.mark.parametrize("form", FORMS)
def test_a_backtest_counts_steps(form):
    times, season, _, first_lead = FORMS[form]
    frame = panel(times)
    cases = backtest(frame)
    found = load(cases, split(frame)[1], season, origin="o")
    np.testing.assert_allclose(forecasts(found), by_shifting(frame, cases, cases.n - cases.lead, season))
    # Without a history, three days a week look like a few lead times picked from a daily calendar.
    for result in [found] if form == "three days a week" else [found, load(cases, origin="o")]:
        assert leads(result)[1] == cases.lead.tolist()
        assert (result.sample.horizon, len(result.sample.period.names)) == (AHEAD, TESTED)
    assert leads(found)[0][0] == first_lead


@pytest.mark.parametrize("form", FORMS)
def test_the_usual_season(form):
    times, season, *_ = FORMS[form]
    assert usual_season(read_times(pa.array(times))) == season


STAGGERED = {
    "by weekday": ([dates("W-MON") + pd.Timedelta(days=day) for day in range(5)], 52),
    "over the whole week": ([dates("W-THU") + pd.Timedelta(days=day) for day in range(7)], 52),
    "by seconds": ([dates("h") + pd.Timedelta(seconds=second) for second in (-2, 0, 5)], 24),
    "by hours of the day": ([dates("D") + pd.Timedelta(hours=hour) for hour in (0, 9, 17)], 7),
    "by day of the month": ([dates("MS"), dates("MS") + pd.Timedelta(days=14), dates("ME")], 12),
}


@pytest.mark.parametrize("form", STAGGERED)
def test_staggered_series_share_their_periods(form):
    times, season = STAGGERED[form]
    frame = panel(*times)
    cases, history = split(frame)
    found = load(cases, history, season, horizon=4)
    np.testing.assert_allclose(forecasts(found), by_shifting(frame, cases, last_known(cases, 4), season))
    for result in (found, load(cases, horizon=4)):
        assert (result.sample.period.codes.tolist(), result.sample.horizon) == ((cases.n - cases.n.min()).tolist(), 4)
    cases = backtest(frame)
    found = load(cases, history, season, origin="o")
    assert (leads(found)[1], found.sample.horizon, len(found.sample.period.names)) == (cases.lead.tolist(), 3, TESTED)


@pytest.mark.parametrize("times", [dates(WORKDAY, periods=270), sessions(dates(WORKDAY, "2018-10-01", 40), *HOURS)])
def test_a_holiday_is_no_step_ahead(times):
    frame = panel(times)
    cases = backtest(frame)
    assert leads(load(cases, origin="o"))[1] == cases.lead.tolist()
    cases, history = split(frame)
    expected = by_shifting(frame, cases, last_known(cases, 3), 1)
    np.testing.assert_allclose(forecasts(load(cases, history, horizon=3))[0], expected[0])


@pytest.mark.parametrize("season", [5, 7])
def test_a_holiday_keeps_its_place_in_the_week(season):
    frame = panel(dates("B", periods=280))
    is_open = frame.t.isin(dates(WORKDAY, periods=280))
    cases, history = split(frame[is_open])
    expected = by_shifting(frame.assign(y=frame.y.where(is_open)), cases, cases.n - 1, 5)
    np.testing.assert_allclose(forecasts(load(cases, history, season, horizon=1)), expected)


def test_a_test_set_of_mondays_is_forecast_a_horizon_ahead():
    frame = panel(dates("D"))
    cases = frame[(frame.n > 50) & (frame.t.dt.day_of_week == 0)]
    found = load(cases, frame, 7, horizon=10)
    np.testing.assert_allclose(forecasts(found), by_shifting(frame, cases, cases.n - 10, 7))
    assert found.sample.horizon == 2


def test_a_stray_row_leaves_the_calendar_alone():
    frame = panel(dates("h"))
    cases, history = split(frame)
    stray = pd.DataFrame({"g": ["s0"], "t": history.t[40] + pd.Timedelta(minutes=30), "y": np.nan})
    found = load(cases, pd.concat([history, stray]), 24, horizon=2)
    np.testing.assert_allclose(forecasts(found), by_shifting(frame, cases, last_known(cases, 2), 24))


def test_a_slower_series_counts_its_own_periods():
    frame = panel(dates("MS"), dates("QS", periods=60))
    cases, history = split(frame)
    found = load(cases, history, horizon=2)
    np.testing.assert_allclose(forecasts(found), by_shifting(frame, cases, last_known(cases, 2), 1))


@pytest.mark.parametrize(("unit", "longest"), [("s", 10_000), ("D", 30)])
def test_irregular_times_count_the_rows_of_each_series(unit, longest):
    elapsed = np.random.default_rng(0).integers(1, longest, (3, 100)).cumsum(axis=1)
    frame = panel(*(pd.Timestamp("2020") + pd.to_timedelta(row, unit) for row in elapsed))
    cases, history = split(frame)
    found = load(cases, history, horizon=3)
    np.testing.assert_allclose(forecasts(found), by_shifting(frame, cases, last_known(cases, 3), 1))
    assert found.calendar.description.startswith("irregular")
    cases = backtest(frame)
    assert leads(load(cases, history, origin="o")) == (["1 step", "2 steps", "3 steps"], cases.lead.tolist())


SPACINGS = ["MS", "ME", "BME", "WOM-3FRI", "SMS", "SME", "QS", "QE", "6MS", "YS", "YE", "W", "2W"]
SPACINGS += ["10D", "15D", "28D", "30D", "31D", "91D", "365D"]


@pytest.mark.parametrize("spacing", SPACINGS)
@pytest.mark.parametrize("size", [20, 48])
def test_whichever_periods_are_absent_the_others_keep_their_numbers(spacing, size):
    rng = np.random.default_rng(0)
    times = dates(spacing, periods=size + 12)
    singles = [(0, [position]) for position in range(size)]
    several = [(rng.integers(12), rng.choice(size, rng.integers(2, size // 4), replace=False)) for _ in range(40)]
    for start, absent in singles + several:
        kept = np.delete(np.arange(size), absent)
        column, series = read_times(pa.array(times[start + kept])), np.zeros(len(kept), np.int32)
        (calendar,) = find_calendars([(series, column)])
        assert np.diff(calendar.steps(series, column)).tolist() == np.diff(kept).tolist(), (start, absent)
        if spacing in ("MS", "ME", "BME"):
            assert calendar.frequency.description == "monthly"


WRITTEN = {
    "dates": lambda times: times,
    "day serials": lambda times: (times - pd.Timestamp("1899-12-30")).days,
    "seconds": lambda times: times.as_unit("s").astype("int64"),
    "milliseconds": lambda times: times.as_unit("ms").astype("int64"),
}


@pytest.mark.parametrize("written", WRITTEN)
@pytest.mark.parametrize(("spacing", "season"), [("MS", 12), ("ME", 12), ("QS", 4)])
def test_an_absent_month_is_as_a_blank_cell_however_it_is_written(written, spacing, season):
    frame = panel(WRITTEN[written](dates(spacing, periods=48)))
    for absent in (frame.n == 7, frame.n == 25, frame.n.isin([14, 15, 30])):
        cases, history = split(frame[~absent], 6)
        expected = by_shifting(frame.assign(y=frame.y.mask(absent)), cases, last_known(cases, 6), season)
        np.testing.assert_allclose(forecasts(load(cases, history, season)), expected)


@pytest.mark.parametrize(
    ("pattern", "date_format"),
    [("%b%Y", None), ("%Y%b", None), ("%Y.%m", None), ("%Y_%m", None), (float, None), ("FY%y-P%m", "FY%y-P%m")],
)
def test_months_in_other_spellings_stop_for_time_and_are_read(pattern, date_format):
    months = dates("MS", periods=48)
    frame = panel(months.strftime("%Y.%m").astype(float) if pattern is float else months.strftime(pattern).str.upper())
    with pytest.raises(ConfigError) as stop:
        load(frame[["t", "y"]].rename(columns={"t": "month"}), time=None, group=None)
    says(str(stop.value), "time: month")
    cases, history = split(frame)
    if date_format:
        with pytest.raises(DataError, match="date_format"):
            load(cases)
    found = load(cases, history, 12, horizon=1, format={"date_format": date_format})
    np.testing.assert_allclose(forecasts(found), by_shifting(frame, cases, cases.n - 1, 12))
    assert found.calendar.description == "monthly"


def test_a_season_is_not_counted_in_irregular_rows():
    cases, history = split(panel(np.random.default_rng(0).integers(5, 1000, 100).cumsum()))
    with pytest.raises(DataError) as stop:
        load(cases, history, 12)
    says(str(stop.value), "no calendar", "`season: 1`")


def test_a_fixed_timetable_has_its_season():
    frame = panel(np.tile([170, 230, 611], 40).cumsum())
    cases, history = split(frame)
    found = load(cases, history, 3, horizon=1)
    np.testing.assert_allclose(forecasts(found), by_shifting(frame, cases, cases.n - 1, 3))
    assert found.calendar.description.startswith("irregular")


def test_the_visits_of_patients_are_not_series():
    frame = panel(*(dates("28D", start, 2) for start in dates("D", periods=300)))
    assert len(load(frame).sample.period.names) == frame.t.nunique()


def test_a_month_that_is_under_way_is_not_known():
    frame = panel(dates("MS"))
    cases = split(frame)[0]
    for days_before, lag in [(1, 1), (10, 2)]:
        found = load(cases.assign(o=cases.t - pd.Timedelta(days=days_before)), frame, origin="o")
        assert found.sample.predictions[0].tolist() == frame.y.shift(lag)[cases.index].tolist()


def test_a_history_dated_by_month_starts_does_not_give_away_cases_dated_by_month_ends():
    frame = panel(dates("MS"))
    cases = split(frame)[0]
    found = load(cases.assign(t=cases.t + pd.offsets.MonthEnd()), frame, 12, horizon=1)
    np.testing.assert_allclose(forecasts(found), by_shifting(frame, cases, cases.n - 1, 12))


def test_codes_that_disagree_stop_for_a_date_format():
    frame = panel(numbered({2021: 10, 2022: 10, 2023: 10}))
    cases, history = split(frame, 10)
    with pytest.raises(DataError) as raised:
        load(cases, history, 3)
    says(str(raised.value), "months", "weeks", "date_format", "%G%V", "%Y%m", "%Y%P")
    for date_format, per_year in {"%Y%m": 12, "%Y%P": 13, "%G%V": 52, "%Y%W": 52, "number": 100}.items():
        found = load(cases, history, per_year, format={"date_format": date_format})
        assert found.sample.predictions[1].tolist() == history.y[10:].tolist()
    assert load(cases, history, 12).sample.predictions[1].tolist() == history.y[10:].tolist()
    assert load(frame).calendar.description == load(cases, history).calendar.description == "numbered periods"


@pytest.mark.parametrize(
    ("cells", "cause", "date_format"),
    [
        (dates("MS").strftime("%m%Y").astype(int), "end in its year", "%m%Y"),
        (dates("D").strftime("%d%m%Y").astype(int), "end in its year", "%d%m%Y"),
        (dates("W", periods=20).strftime("%b-%d"), "without its year", None),
        (dates("D", periods=90).strftime("%b %d"), "without its year", None),
        (dates("W").strftime("%G-%V"), "is not a date", "%G-%V"),
    ],
)
def test_times_that_would_stand_in_the_wrong_order_stop(cells, cause, date_format):
    frame = panel(cells)
    with pytest.raises(DataError, match=cause):
        load(frame)
    if date_format:
        assert load(frame, format={"date_format": date_format}).sample.period.codes.tolist() == frame.n.tolist()


@given(st.lists(st.datetimes(pd.Timestamp("1900"), pd.Timestamp("2100")), min_size=1), st.sampled_from("T "))
def test_one_cell_in_another_spelling_changes_no_other(moments, separator):
    for precision in ("hours", "minutes", "microseconds"):
        cells = [moment.isoformat(separator, precision) for moment in moments]
        mixed = read_times(pa.array([*cells, "1 Mar 2026"]))
        assert mixed.values[:-1].tolist() == read_times(pa.array(cells)).values.tolist()


@pytest.mark.parametrize("form", ["days", "days in London", "business days", "month ends", "YYYYMM", "a count"])
def test_under_absent_zero_the_history_lacks_only_zeros(form):
    times, season, *_ = FORMS[form]
    frame = panel(times, times)
    is_zero = (np.random.default_rng(0).random(len(frame)) < 0.6) & (frame.n > 0)
    frame["y"] = frame.y.mask(is_zero, 0.0).mask(frame.n == 5)
    cases, history = split(frame)
    found = load(cases, history[history.y != 0], season, horizon=2, absent="zero", id=["g", "t"])
    expected = by_shifting(frame, cases, last_known(cases, 2), season)
    np.testing.assert_allclose(np.sort(forecasts(found)), np.sort(expected))


AXES = [FORMS[form][0] for form in ("days", "business days", "month ends", "4-4-5", "trading hours", "YYWW", "YYYYQ")]
AXES += [
    dates("37h"),
    dates("D", tz="Asia/Kolkata"),
    dates("250ms"),
    pd.RangeIndex(-20, 60),
    pd.RangeIndex(1, 10**17, 10**15),
]


@given(
    times=st.sampled_from(AXES),
    rows=st.sets(st.tuples(st.integers(0, 2), st.integers(6, 59)), min_size=1, max_size=80),
    season=st.sampled_from([1, 2, 7]),
    by_origin=st.booleans(),
    absent=st.sampled_from([{}, {"absent": "zero"}]),
)
def test_however_few_the_rows_no_forecast_uses_its_own_period_or_a_later_one(times, rows, season, by_origin, absent):
    frame = pd.DataFrame(sorted(rows | {(0, 6), (0, 59)}), columns=["g", "n"]).assign(y=lambda rows: rows.n)
    frame = frame.assign(t=times[frame.n], o=times[frame.n - 2])
    cases = frame[frame.n > 30]
    timing = {"origin": "o"} if by_origin else {"horizon": 2}
    try:
        found = load(cases, frame, season, missing="common", **timing, **absent)
    except DataError as error:
        assert any(cause in str(error) for cause in ("leaves no case", "date_format", "`season: 1`"))
        return
    # Each outcome is the number of its period. The first cases of a series are forecast from just before them.
    assert (found.sample.predictions <= found.sample.actual - (2 if by_origin else 1)).all()
