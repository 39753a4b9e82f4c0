"""A typed column gives what its CSV would."""

from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from uuid import UUID

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from evalreport import evaluate
from evalreport.cases.alignment.keys import fingerprint
from tests.cases.files import parquet
from tests.cases.test_properties import cases_of


@pytest.mark.parametrize("kind", ["float32", "float16"])
def test_narrow_floats_are_the_numbers_that_they_print_as(folder, kind):
    random = np.random.default_rng(0)
    powers = random.integers(-20, 20, 5000) if kind == "float32" else random.integers(-4, 4, 5000)
    values = np.append(random.normal(size=5000) * 10.0**powers, [8.7, 0.1, 0, 1000, 0.001]).astype(kind)
    frame = pd.DataFrame({"y": values, "m": values})
    config = folder.config({"y.parquet": parquet(frame)}, id=[])
    for frames in (None, {"y.parquet": frame}):
        (cases,) = cases_of(config, frames)
        assert list(cases.sample.actual) == [float(str(value)) for value in values]


LABELS = {
    "uuid": [UUID(int=1), UUID(int=2**127)],
    "interval": pd.IntervalIndex.from_breaks([0, 5, 10]),
    "bins": pd.cut([1, 7], [0, 2.5, 10]),
    "struct": [{"a": 1}, {"a": 2}],
    "list": [[1, 2], [3]],
    "days": pd.to_timedelta([1, 7], "D"),
    "hours": pd.to_timedelta([6, 24], "h"),
    "months": pd.period_range("2023-01", periods=2, freq="M"),
    "quarters": pd.period_range("2023Q1", periods=2, freq="Q"),
    "weeks": pd.period_range("2023-01-02", periods=2, freq="W"),
}


@pytest.mark.parametrize("kind", LABELS)
def test_a_label_of_any_type_is_spelled_as_in_its_csv(folder, kind):
    frame = pd.DataFrame({"id": LABELS[kind], "y": [1, 2], "m": [2, 4]})
    files = {"y.csv": frame.to_csv(index=False)}
    if kind != "bins":  # which Parquet cannot hold
        files["y.parquet"] = parquet(frame)
    names = []
    for name, frames in [*((name, None) for name in files), ("y.csv", {"y.csv": frame})]:
        (cases,) = cases_of(folder.config({name: files[name]}, group="id", dependence="none"), frames)
        names.append((list(cases.sample.group.names), fingerprint(cases.ids)))
    assert names[1:] == names[:-1]


@pytest.mark.parametrize(
    ("column", "value"),
    [
        ([1, 2], np.int64(1)),
        ([1, 2], np.array([1])),
        ([1, 2], {1}),
        ([1, 2], range(1, 2)),
        ([True, False], np.True_),
        (pa.array([0.1, 0.2], pa.float32()), np.float32(0.1)),
        (pa.array([Decimal(0), Decimal(1)], pa.decimal128(10, 9)), 0),
        (pa.array([Decimal("0.5"), Decimal(1)], pa.decimal128(10, 9)), 0.5),
        ([UUID(int=1), UUID(int=2)], UUID(int=1)),
        ([timedelta(1), timedelta(2)], timedelta(1)),
        ([timedelta(1), timedelta(hours=2)], np.timedelta64(1, "D")),
        ([date(2026, 3, 1), date(2026, 3, 2)], np.datetime64("2026-03-01T00:00:00.000000000")),
        (["13/03/2026", "14/03/2026"], date(2026, 3, 13)),
        (["2026-03-01 10:00", "2026-03-01 11:00"], pd.Timestamp("2026-03-01 10:00")),
        ([datetime(2026, 3, 1, hour, tzinfo=UTC) for hour in (9, 10)], "2026-03-01T10:00+01:00"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_where_takes_a_value_of_any_type(folder, column, value):
    files = {"y.parquet": parquet({"key": column, "y": [1, 2], "m": [2, 9]})}
    config = folder.config(files, id=[], where={"key": value}, dependence="none")
    assert evaluate(config).table().loc["m", "mae"] == 1
