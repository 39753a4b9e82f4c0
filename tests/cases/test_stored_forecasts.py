"""Forecasts as they are stored: outcomes without an origin, forecasts not yet due, and fallbacks."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from evalreport import evaluate
from evalreport.errors import DataError
from tests import test_reference_data as published
from tests.cases import forecasts as f
from tests.cases.files import says

WEEKS = pd.date_range("2026-01-03", periods=16, freq="7D")
BACKTEST = {"id": ["place", "week", "made"], "time": "week", "origin": "made", "group": "place"}
TRUTH = pd.DataFrame({"place": np.repeat(["01", "02", "03"], 12), "week": np.tile(WEEKS[:12], 3)})
TRUTH["y"] = np.random.default_rng(0).gamma(9, 10, 36)
ROUNDS = pd.DataFrame(
    [
        (place, WEEKS[made], WEEKS[made + lead])
        for place in ("01", "02", "03")
        for made in range(4, 12)
        for lead in range(3)
    ],
    columns=["place", "made", "week"],
)
ROUNDS["m"] = np.random.default_rng(1).normal(90, 10, len(ROUNDS))
JOINED = ROUNDS.merge(TRUTH)


def backtest(truth=TRUTH, rounds=ROUNDS, **dataset):
    return f.evaluated(truth, {"m": (rounds, {})}, "mae", **BACKTEST | dataset)


def notices(results):
    return {notice["code"]: notice["message"] for notice in results.data["notices"]}


def test_outcomes_without_an_origin_give_the_results_of_the_joined_table():
    stored, joined = backtest(), backtest(JOINED.drop(columns="m"), JOINED)
    assert stored.data["datasets"]["data"]["cases"] == len(JOINED) == 63
    assert stored.table().mae.m == approx((JOINED.y - JOINED.m).abs().mean())
    pd.testing.assert_frame_equal(stored.scores, joined.scores)
    assert "9 forecasts" in notices(stored)["not_yet_due"] and "extra_ids" not in notices(stored)


def test_outcomes_that_are_still_blank_are_not_yet_due():
    waiting = ROUNDS.merge(TRUTH, how="left")
    results = f.evaluated(waiting, {"m": (None, {})}, "mae", predictions=None, **BACKTEST)
    assert f.notes(results, "exclusions")["not_yet_due"]["cases"] == 9
    pd.testing.assert_frame_equal(results.scores, backtest().scores)
    waiting.loc[0, "y"] = np.nan
    says(
        f.refusal(waiting, {"m": (None, {})}, metric="mae", predictions=None, **BACKTEST),
        "row 1: the column 'y' is blank",
    )


def test_an_origin_outside_the_id_comes_from_the_forecasts():
    ahead = ROUNDS[ROUNDS.week - ROUNDS.made == pd.Timedelta(days=7)]
    due = ahead.merge(TRUTH)
    assert backtest(rounds=ahead, id=["place", "week"]).table().mae.m == approx((due.y - due.m).abs().mean())
    with pytest.raises(DataError, match="Add 'made' to `id`"):
        backtest(id=["place", "week"])


def test_where_applies_to_the_outcomes_and_to_their_origins():
    truth = pd.concat([TRUTH.assign(target="cases", y=np.nan), TRUTH.assign(target="deaths")])
    chosen = JOINED[JOINED.made.isin(WEEKS[5:7]) & (JOINED.place != "03")]
    results = backtest(truth, where={"target": "deaths", "made": list(WEEKS[5:7]), "place": ["01", "02"]})
    assert results.table().mae.m == approx((chosen.y - chosen.m).abs().mean())


def test_the_checks_of_any_join_hold_without_an_origin():
    def refusal(truth=TRUTH, rounds=ROUNDS):
        return f.refusal(truth, {"m": (rounds, {})}, metric="mae", **BACKTEST)

    says(refusal(pd.concat([TRUTH, TRUTH[4:5]])), "repeated", "row 5 and row 37")
    says(refusal(TRUTH.drop(7)), "no row for 3 forecasts")
    says(refusal(rounds=ROUNDS.astype({"place": int})), "no forecast has an outcome", "leading zeros")
    says(refusal(rounds=ROUNDS.drop(columns="made")), "no column 'made'")
    misspelt = ROUNDS.replace({"place": {"01": "1"}})
    assert "leading zeros" in notices(backtest(rounds=misspelt, missing="common"))["ids_differ"]


def test_an_absent_outcome_can_be_zero_for_every_origin():
    zeroed = TRUTH.assign(y=TRUTH.y.where(TRUTH.index != 7, 0))
    pd.testing.assert_frame_equal(backtest(TRUTH.drop(7), absent="zero").scores, backtest(zeroed).scores)


def test_a_hubs_folders_are_read_with_their_own_date_format(tmp_path):
    TRUTH.to_csv(tmp_path / "truth.csv", index=False, date_format="%d/%m/%Y")
    for model, shift in {"a": 0, "b": 5}.items():
        (tmp_path / model).mkdir()
        for made, rows in ROUNDS.groupby("made"):
            levels = [rows.assign(output_type_id=level, value=rows.m + shift + 9 * level) for level in (0.1, 0.5, 0.9)]
            rows = pd.concat(
                [rows.assign(output_type="mean", value=1), pd.concat(levels).assign(output_type="quantile")]
            )
            rows.to_csv(tmp_path / model / f"{made:%F}-{model}.csv", index=False)
    predictions = {"path": str(tmp_path / "{model}"), "where": {"output_type": "quantile"}, "column": "value"}
    predictions["quantile_column"] = "output_type_id"
    config = f.config_of(["a", "b"], path=str(tmp_path / "truth.csv"), predictions=predictions, **BACKTEST)
    assert evaluate(config).table().mae.b == approx((JOINED.y - JOINED.m - 9.5).abs().mean())


@pytest.mark.parametrize("name", ["hub/deaths", "flu/hub", "tourism/intervals"])
def test_real_forecasts_give_their_expected_results(reference_data, name):
    published.test_a_usual_job_gives_its_expected_results(reference_data, name)


ACTUAL = f.outcomes()
SYSTEM = pd.DataFrame({"id": ACTUAL.id, "system": f.draws_for(ACTUAL.y)[:, 0]})
OVERRIDES = pd.DataFrame({"id": [3, 4, 5, 6], "planner": [*ACTUAL.y[3:6], np.nan]})


def test_a_fallback_fills_absent_rows_and_blank_cells_with_its_final_predictions():
    later = pd.DataFrame({"id": range(100, 120), "planner": 50})
    models = {"planner": (pd.concat([OVERRIDES, later]), {"fallback": "system"}), "system": (SYSTEM, {"floor": 60})}
    results = f.evaluated(ACTUAL, models, "mae")
    errors = (ACTUAL.y - SYSTEM.system.clip(60)).abs()
    assert results.table().mae.planner == approx(errors.drop([3, 4, 5]).sum() / 60)
    coverage = results.data["datasets"]["data"]["coverage"]["planner"]
    assert coverage == {"matched": 3, "filled": 57, "missing": 0, "extra": 20}
    assert f.notes(results)["fallback"]["cases"] == 57


def test_a_fallback_can_be_naive_and_leaves_what_it_lacks_itself():
    models = {"planner": (OVERRIDES, {"fallback": "zero"}), "zero": (None, {"naive": "zero"})}
    assert f.evaluated(ACTUAL, models, "mae").table().mae.planner == approx(ACTUAL.y.drop([3, 4, 5]).sum() / 60)
    models = {"planner": (OVERRIDES, {"fallback": "system"}), "system": (SYSTEM[1:], {})}
    says(f.refusal(ACTUAL, models, metric="mae"), "'system' lacks 1 of the 60")
    assert f.evaluated(ACTUAL, models, "mae", missing="common").data["datasets"]["data"]["cases"] == 59


def test_a_fallback_does_not_hide_misspelt_ids():
    system = (SYSTEM, {})
    for ids, part in ((["3", "4", "005", "006"], "leading zeros"), (list("wxyz"), "no ids match")):
        models = {"planner": (OVERRIDES.assign(id=ids), {"fallback": "system"}), "system": system}
        says(f.refusal(ACTUAL, models, metric="mae"), part)


def test_a_fallback_fills_distributions():
    own, other = f.draws_for(ACTUAL.y, 1), f.draws_for(ACTUAL.y, 2)
    merged = np.vstack([own[:40], other[40:]])
    gappy = (f.long(own[:40]), f.DRAWS_IN_ROWS | {"fallback": "other"})
    models = {
        "gappy": gappy,
        "other": (f.wide(other), f.DRAWS_IN_COLUMNS),
        "merged": (f.wide(merged), f.DRAWS_IN_COLUMNS),
    }
    table = f.evaluated(ACTUAL, models).table()
    assert table.loc["gappy"].to_dict() == approx(table.loc["merged"].to_dict(), nan_ok=True)

    models["other"] = (f.wide_quantiles(f.quantiles_of(other)), f.IN_COLUMNS)
    table = f.evaluated(ACTUAL, models).table()
    assert table.wis.gappy == approx(table.wis.merged) and np.isnan(table.crps.gappy)

    merged[40:] = SYSTEM.system.to_numpy()[40:, None]
    models |= {"other": (SYSTEM, {"column": "system"}), "merged": (f.wide(merged), f.DRAWS_IN_COLUMNS)}
    table = f.evaluated(ACTUAL, models, "mae").table()
    assert table.loc["gappy"].to_dict() == approx(table.loc["merged"].to_dict(), nan_ok=True)


def test_a_point_model_cannot_fall_back_on_a_range_without_a_point():
    ends = (f.wide_quantiles(f.quantiles_of(f.draws_for(ACTUAL.y))), {"quantiles": {0.1: "q0.1", 0.9: "q0.9"}})
    models = {"planner": (OVERRIDES, {"fallback": "ends"}), "ends": ends}
    message = f.refusal(ACTUAL, models, metric="pinball", top={"metrics": {"pinball": {"quantile": 0.9}}})
    says(message, "'ends' has neither a point forecast nor a median")


def test_a_team_that_starts_late_and_runs_on_is_filled_and_not_taken_for_shifted():
    truth = TRUTH[TRUTH.place == "01"]
    late = pd.DataFrame({"week": WEEKS[1:13], "late": 90})
    models = {"late": (late, {"fallback": "zero"}), "zero": (None, {"naive": "zero"})}
    assert f.notes(f.evaluated(truth, models, "mae", id="week", time="week"))["fallback"]["cases"] == 1


def test_a_naive_forecast_at_a_lead_time_of_0_does_not_see_its_outcome():
    models = {"m": (JOINED[JOINED.week == JOINED.made], {}), "last": (None, {"naive": "last"})}
    table = f.evaluated(TRUTH, models, "mae", history={"path": "y.csv"}, **BACKTEST).table()
    changes = TRUTH.groupby("place").y.diff().abs()
    assert table.mae["last"] == approx(changes[TRUTH.week >= WEEKS[4]].mean())


def test_forecasts_that_are_not_yet_due_are_no_sign_of_misspelt_ids():
    newcomer = {"m": (pd.DataFrame({"week": WEEKS[10:], "m": 90}), {})}
    results = f.evaluated(TRUTH[TRUTH.place == "01"], newcomer, "mae", id="week", time="week", missing="common")
    assert results.data["datasets"]["data"]["cases"] == 2


@pytest.mark.parametrize("group", ["place", "name"])
def test_a_naive_model_knows_the_outcomes_that_nobody_forecast(group):
    names = pd.DataFrame({"place": ["01", "02", "03"], "name": list("abc")})
    ahead = JOINED[JOINED.made.isin(WEEKS[[5, 9]]) & (JOINED.week > JOINED.made)]
    frames = {"past.csv": TRUTH[TRUTH.week < WEEKS[3]].merge(names), "names.csv": names}
    dataset = BACKTEST | {"group": group, "history": {"path": "past.csv"}, "attributes": {"path": "names.csv"}}
    models = {"m": (ahead, {}), "last": (None, {"naive": "last"})}
    table = f.evaluated(TRUTH[TRUTH.week >= WEEKS[3]], models, "mae", frames=frames, **dataset).table()
    at_origin = ahead.merge(TRUTH.rename(columns={"week": "made", "y": "known"}))
    assert table.mae["last"] == approx((at_origin.y - at_origin.known).abs().mean())
