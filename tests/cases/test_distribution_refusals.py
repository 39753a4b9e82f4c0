"""Distributions that cannot be scored as they stand, and the way out that each message gives."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from evalreport.errors import ConfigError
from tests.cases import forecasts as f
from tests.cases.files import says
from tests.cases.forecasts import LEVELS

ACTUAL = f.outcomes()
DRAWS = f.draws_for(ACTUAL.y)
QUANTILES = f.quantiles_of(DRAWS)
ROWS = f.long_quantiles(QUANTILES).sort_values(["id", "level"], ignore_index=True)
WIDE = f.wide_quantiles(QUANTILES)
NORMAL = pd.DataFrame({"id": ACTUAL.id, "mean": DRAWS[:, 0], "sd": 5.0})
LONG_DRAWS = f.long(DRAWS).sort_values(["id", "draw"], ignore_index=True)


def changed(frame, row, **cells):
    frame = frame.astype(dict.fromkeys(cells, object))
    frame.loc[row, list(cells)] = list(cells.values())
    return frame.infer_objects()


HUB = pd.concat([ROWS.assign(output_type="quantile"), ROWS[:3].assign(output_type="cdf", level=0.3)])
BAD = {
    "missing level": (ROWS.drop(8), f.IN_ROWS, ["levels (0.1) in 1 case: '1' (row 8)", "where: {level: [0.025, 0.25,"]),
    "repeated level": (changed(ROWS, 8, level=0.025), f.IN_ROWS, ["level '0.025' for '1' (row 8 and row 9)"]),
    "percent": (ROWS.assign(level=ROWS.level * 100), f.IN_ROWS, ["row 1", "percent", "0.1 for 10%"]),
    "level of 1": (changed(ROWS, 6, level=1.0), f.IN_ROWS, ["row 7", "strictly between 0 and 1"]),
    "blank level": (changed(ROWS, 6, level=np.nan), f.IN_ROWS, ["row 7", "'level' is blank"]),
    "blank value": (changed(ROWS, 6, value=np.nan), f.IN_ROWS, ["row 7", "'value' is blank"]),
    "blank quantile": (changed(WIDE, 4, **{"q0.9": np.nan}), f.IN_COLUMNS, ["row 5", "'q0.9' is blank"]),
    "repeated id": (pd.concat([WIDE, WIDE[:1]]), f.IN_COLUMNS, ["repeated for 'm'", "row 61"]),
    "blank draw": (changed(f.wide(DRAWS), 2, draw_7=np.nan), f.DRAWS_IN_COLUMNS, ["row 3", "'draw_7' is blank"]),
    "blank draw in rows": (changed(LONG_DRAWS, 2, value=np.nan), f.DRAWS_IN_ROWS, ["row 3", "other draws"]),
    "repeated draw": (changed(LONG_DRAWS, 2, draw=0), f.DRAWS_IN_ROWS, ["draw '0' for '0' (row 1 and row 3)"]),
    "no draws": (WIDE, f.DRAWS_IN_COLUMNS, ["no column of draws matches 'draw_*'", "'q0.1'"]),
    "negative sd": (changed(NORMAL, 9, sd=-1.0), f.NORMAL, ["row 10", "'-1' in the column 'sd' is negative"]),
    "blank sd": (changed(NORMAL, 9, sd=np.nan), f.NORMAL, ["row 10", "'sd' is blank"]),
    "output types": (HUB, f.IN_ROWS, ["3 rows of other output types", "where: {output_type: quantile}"]),
    "unit": (ROWS.assign(value=ROWS.value * 1000), f.IN_ROWS, ["another unit"]),
    "unit, no point": (WIDE.assign(**WIDE.filter(like="q") / 60), {"quantiles": {0.1: "q0.1", 0.9: "q0.9"}}, ["unit"]),
    "unit, one level": (WIDE.assign(q=WIDE["q0.9"] * 1000), {"quantiles": {0.9: "q"}}, ["another unit"]),
}


@pytest.mark.parametrize("fault", BAD)
def test_bad_input_is_refused_with_its_rows_even_under_missing_common(fault):
    frame, settings, parts = BAD[fault]
    says(f.refusal(ACTUAL, {"m": (frame, settings)}, missing="common"), *parts)


def test_a_long_table_that_is_read_as_points_names_the_key():
    frame = ROWS.rename(columns={"level": "quantile_level"})
    says(f.refusal(ACTUAL, {"m": (frame, {"column": "value"})}, metric="mae"), "`quantile_column: quantile_level`")
    inline = {"m": (None, {"column": "value"})}
    says(f.refusal(LONG_DRAWS.merge(ACTUAL), inline, metric="mae", predictions=None), "`sample_column: draw`")


def test_models_on_other_levels_are_told_how_to_share_them():
    fewer = f.long_quantiles(QUANTILES[:, 1:-1], LEVELS[1:-1] + 1e-10)
    models = {"rows": (ROWS, f.IN_ROWS), "columns": (WIDE, f.IN_COLUMNS), "fewer": (fewer, f.IN_ROWS)}
    shared = "0.1, 0.25, 0.5, 0.75, 0.9"
    says(f.refusal(ACTUAL, models), "'fewer' lacks 0.025, 0.975", f"{{level: [{shared}]}}", f"{shared} in `quantiles`")
    del models["columns"]
    where = {"level": ["0.10", "0.25", ".5", "0.75", "0.9"]}
    table = f.evaluated(ACTUAL, models, predictions={"path": "{model}.csv", "where": where}).table()
    assert table.wis.rows == approx(table.wis.fewer)


@pytest.mark.parametrize(
    ("frame", "settings"),
    [
        (ROWS, f.IN_ROWS),
        (WIDE, f.IN_COLUMNS),
        (LONG_DRAWS, f.DRAWS_IN_ROWS),
        (f.wide(DRAWS), f.DRAWS_IN_COLUMNS),
        (NORMAL, f.NORMAL),
    ],
)
def test_missing_common_covers_a_case_that_lacks_its_whole_forecast(frame, settings):
    holed = frame[frame.id != 3].copy()
    holed.loc[holed.id == 5, holed.columns.difference(["id", "level", "draw"])] = np.nan
    says(f.refusal(ACTUAL, {"m": (holed, settings)}), "lacks 1 of the 60 cases: '3'", "for 1 case", "'5'")
    expected = f.scores(ACTUAL.drop([3, 5]), frame, settings)
    assert f.scores(ACTUAL, holed, settings, missing="common").to_dict() == approx(expected.to_dict(), nan_ok=True)


def test_a_far_quantile_of_skewed_outcomes_is_no_wrong_unit():
    rng = np.random.default_rng(0)
    size = rng.lognormal(3, 2, 500)
    actual = pd.DataFrame(
        {"id": range(500), "y": size * np.where(rng.random(500) < 0.1, 0.05, rng.uniform(0.8, 1.2, 500))}
    )
    frame = pd.DataFrame({"id": range(500), "q": size * 0.1})
    results = f.evaluated(actual, {"m": (frame, {"quantiles": {0.1: "q"}})})
    assert "looks_scaled" not in [notice["code"] for notice in results.data["notices"]]


def test_a_pattern_must_not_take_another_models_draws():
    names = [f"{model}_{number}" for model in ("ets", "ets2") for number in range(3)]
    models = dict.fromkeys(["ets", "ets2"], (None, {"samples": "{model}*"}))
    message = f.refusal(f.wide(DRAWS[:, :6], names).merge(ACTUAL), models, predictions=None)
    says(message, "of 'ets' also match the draws of 'ets2'")


@pytest.mark.parametrize(
    ("settings", "dataset", "part"),
    [
        (f.NORMAL | {"transform": "exp", "floor": 1}, {}, "both a `transform` and a `floor`"),
        (f.IN_ROWS, {"match": "position"}, "only their id can join"),
        (f.IN_ROWS, {"id": ["id", "level"]}, "leave it out of `id`"),
        ({"quantiles": {0.1: "q", 0.9: "q"}}, {}, "read one column"),
        ({"quantiles": {0.5: "y"}}, {"predictions": None}, "reads the column of outcomes"),
        ({"quantiles": {10: "low", 90: "high"}}, {}, "0.1 for 10%"),
    ],
)
def test_a_config_that_cannot_work_is_refused_before_any_file_is_read(settings, dataset, part):
    says(f.refusal(ACTUAL, {"m": (None, settings)}, ConfigError, **dataset), part)


def test_two_models_must_not_read_the_same_quantiles():
    models = dict.fromkeys("ab", (None, {}))
    says(f.refusal(ACTUAL, models, ConfigError, predictions=f.IN_COLUMNS), "the very same predictions")


def test_a_pattern_must_not_take_a_summary_for_a_draw():
    frame = f.wide(DRAWS).assign(draw_sd=5)
    says(f.refusal(ACTUAL, {"m": (frame, f.DRAWS_IN_COLUMNS)}), "summary of the draws: 'draw_sd'", "draw_[0-9]*")
    assert (
        f.scores(ACTUAL, frame, {"samples": "draw_[0-9]*"}).wis
        == f.scores(ACTUAL, f.wide(DRAWS), {"samples": "d*"}).wis
    )


def test_a_range_of_levels_keeps_its_ends_however_they_were_rounded():
    noisy = ROWS.assign(level=ROWS.level + 1e-10)
    found = f.scores(ACTUAL, noisy, f.IN_ROWS | {"where": {"level": {"from": 0.1, "to": 0.9}}})
    assert found.wis == f.scores(ACTUAL, ROWS[ROWS.level.between(0.1, 0.9)], f.IN_ROWS).wis
