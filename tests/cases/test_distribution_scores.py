"""The scores of distributions against scoringrules, utilsforecast and numerical integration."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scoringrules
from pytest import approx
from scipy import integrate, stats
from utilsforecast import losses

from evalreport import evaluate
from evalreport.cases.load import load_cases
from evalreport.comparison import compare
from evalreport.plan.load import plan_from_mapping
from tests.analysis.test_invariance import leaves
from tests.analysis.test_parts import at_random
from tests.cases import forecasts as f
from tests.cases.forecasts import LEVELS
from tests.support import cli, run, write_config

ACTUAL = f.outcomes()
Y = ACTUAL.y.to_numpy()
DRAWS = f.draws_for(Y)
QUANTILES = f.quantiles_of(DRAWS)
HUB = np.array([0.01, 0.025, *np.arange(1, 20) / 20, 0.975, 0.99])
WEIGHTS = pytest.mark.parametrize("weight", [None, "w"])


def wis(actual, quantiles, levels=LEVELS):
    return scoringrules.crps_quantile(actual, quantiles, levels, backend="numpy")


def crps(actual, draws, estimator="nrg"):
    return scoringrules.crps_ensemble(actual, draws, estimator=estimator, backend="numpy")


@WEIGHTS
@pytest.mark.parametrize("seed", range(3))
def test_quantile_scores_are_those_of_scoringrules(seed, weight):
    actual = f.outcomes(seed)
    y, q = actual.y.to_numpy(), f.quantiles_of(f.draws_for(actual.y, seed + 10))
    top = {"metrics": {"pinball": {"quantile": 0.8}}, "costs": {"over": 1, "under": 9}}
    found = f.scores(actual, f.wide_quantiles(q), f.IN_COLUMNS, weight=weight, top=top)

    def mean(values):
        return np.average(values, weights=actual.w if weight else None)

    lower, median, upper, alphas = q[:, :3], q[:, 3], q[:, :3:-1], 2 * LEVELS[:3]
    intervals = scoringrules.interval_score(y, lower, upper, alphas, backend="numpy")
    at_80 = q[:, 4] + (q[:, 5] - q[:, 4]) / 3
    expected = {
        "wis": mean((np.abs(y - median) / 2 + intervals @ (alphas / 2)) / 3.5),
        "wis_spread": mean((upper - lower) @ (alphas / 2) / 3.5),
        "wis_over": mean(((lower - y[:, None]).clip(0).sum(axis=1) + (median - y).clip(0) / 2) / 3.5),
        "wis_under": mean(((y[:, None] - upper).clip(0).sum(axis=1) + (y - median).clip(0) / 2) / 3.5),
        "wql": 100 * mean(wis(y, q)) / mean(np.abs(y)),
        "log_wis": mean(wis(np.log1p(y), np.log1p(q))),
        "coverage_80": 100 * mean((q[:, 1] <= y) & (y <= q[:, 5])),
        "width_95": mean(q[:, 6] - q[:, 0]),
        "pinball": mean(scoringrules.quantile_score(y, at_80, 0.8, backend="numpy")),
        "cost": 10 * mean(scoringrules.quantile_score(y, q[:, 5], 0.9, backend="numpy")),
        "mae": mean(np.abs(y - median)),
    }
    assert found[list(expected)].to_dict() == approx(expected, rel=1e-9)
    assert np.isnan(found.get("crps", np.nan))


def test_a_backtests_scores_are_those_of_utilsforecast():
    rng = np.random.default_rng(3)
    panel = pd.DataFrame({"unique_id": np.repeat(range(6), 30), "ds": np.tile(range(30), 6)})
    panel["y"] = rng.gamma(5, 4, len(panel)) * (1 + panel.unique_id)
    past, test = panel[panel.ds < 24], panel[panel.ds >= 24].reset_index(drop=True)
    columns = list(f.IN_COLUMNS["quantiles"].values())
    test[columns] = f.quantiles_of(f.draws_for(test.y))
    dataset = {"id": ["unique_id", "ds"], "time": "ds", "group": "unique_id", "predictions": None}
    history = {"path": "past.csv", "season": 4}
    found = f.scores(test, None, f.IN_COLUMNS, history=history, frames={"past.csv": past}, **dataset)
    model = {"m": columns}
    assert found.wis == approx(2 * losses.mqloss(test, model, LEVELS).m.mean())
    assert found.scaled_wis == approx(2 * losses.scaled_mqloss(test, model, LEVELS, 4, past).m.mean())
    assert found.wql == approx(100 * losses.scaled_crps(test.assign(unique_id=0), model, LEVELS).m.mean())
    named = test.rename(columns={"q0.1": "m-lo-80", "q0.9": "m-hi-80"})
    assert found.coverage_80 == approx(100 * losses.coverage(named, ["m"], 80).m.mean())


@WEIGHTS
def test_draws_and_normals_have_the_crps_of_scoringrules(weight):
    mean, sd = DRAWS.mean(axis=1), DRAWS.std(axis=1)
    normal = pd.DataFrame({"id": ACTUAL.id, "mean": mean, "sd": sd})
    models = {"draws": (f.wide(DRAWS), f.DRAWS_IN_COLUMNS), "normal": (normal, f.NORMAL)}
    table = f.evaluated(ACTUAL, models, "crps", weight=weight).table()
    expected = [
        crps(Y, DRAWS),
        wis(Y, f.quantiles_of(DRAWS, HUB), HUB),
        np.abs(Y - np.median(DRAWS, axis=1)),
        scoringrules.crps_normal(Y, mean, sd, backend="numpy"),
        wis(Y, stats.norm.ppf(HUB, mean[:, None], sd[:, None]), HUB),
        np.abs(Y - mean),
    ]
    found = table[["crps", "wis", "mae"]].to_numpy().ravel()
    assert found == approx(np.average(expected, axis=1, weights=ACTUAL.w if weight else None), rel=1e-9)


def test_models_that_differ_in_their_draws_all_take_the_unbiased_crps():
    uneven = f.long(DRAWS).query("draw < 5 + id % 7")
    models = {"many": (f.wide(DRAWS), f.DRAWS_IN_COLUMNS), "few": (uneven, f.DRAWS_IN_ROWS)}
    results = f.evaluated(ACTUAL, models, "crps")
    few = np.mean([crps(Y[case], DRAWS[case, : 5 + case % 7], "fair") for case in ACTUAL.id])
    assert results.table().crps.to_dict() == approx({"many": crps(Y, DRAWS, "fair").mean(), "few": few})
    assert {"unbiased_crps", "uneven_draws"} <= set(f.notes(results))


def test_every_layout_gives_the_same_scores():
    models = {
        "columns": (f.wide_quantiles(QUANTILES), f.IN_COLUMNS),
        "rows": (f.long_quantiles(QUANTILES), f.IN_ROWS),
        "float32": (f.long_quantiles(QUANTILES, LEVELS.astype(np.float32).astype(float)), f.IN_ROWS),
        "noisy": (f.long_quantiles(QUANTILES, LEVELS + 1e-10), f.IN_ROWS),
        "draws": (f.wide(DRAWS), f.DRAWS_IN_COLUMNS),
        "long_draws": (f.long(DRAWS), f.DRAWS_IN_ROWS),
    }
    for chosen in (list(models), ["rows", "draws", "long_draws"]):
        table = f.evaluated(ACTUAL, {name: models[name] for name in chosen}).table()
        assert table.wis.tolist() == approx([wis(Y, QUANTILES).mean()] * len(chosen))
        assert table.drop(columns="crps").to_numpy() == approx(
            np.tile(table.drop(columns="crps").iloc[0], (len(chosen), 1)), nan_ok=True
        )
        assert table.crps.draws == approx(table.crps.long_draws)


@pytest.mark.parametrize("suffix", ["csv", "parquet", "jsonl", "xlsx", "feather", "folder"])
def test_draws_in_columns_are_found_in_every_kind_of_file(tmp_path, suffix):
    frame = f.wide(DRAWS[:, :5], [f"y[{number}]" for number in range(5)]).assign(y=Y)
    path = tmp_path / f"all.{suffix}"
    if suffix == "folder":
        path.mkdir()
        for part in (0, 1):
            frame[part::2].to_csv(path / f"{part}.csv", index=False)
    elif suffix == "jsonl":
        frame.to_json(path, orient="records", lines=True)
    else:
        getattr(frame, f"to_{'excel' if suffix == 'xlsx' else suffix}")(path)
    config = f.config_of({"m": {"samples": "y*"}}, "crps", path=str(path), predictions=None)
    assert evaluate(config).table().crps.m == approx(crps(Y, DRAWS[:, :5]).mean())


CONVERSIONS = {
    "affine": ({"scale": 2, "offset": -5}, lambda value: (value + 5) / 2),
    "mirrored": ({"scale": -2, "offset": 3}, lambda value: (value - 3) / -2),
    "log": ({"transform": "expm1"}, np.log1p),
    "mirrored log": ({"transform": "exp", "scale": -1, "offset": 300}, lambda value: np.log(300 - value)),
    "floor": ({"floor": 60}, lambda value: value),
}


@pytest.mark.parametrize("conversion", CONVERSIONS)
def test_conversions_apply_to_quantiles_and_draws(conversion):
    settings, stored = CONVERSIONS[conversion]
    levels = LEVELS[1:]  # uneven, so that mirroring shows
    draws = np.maximum(DRAWS, settings.get("floor", -np.inf))
    written = 1 - levels if settings.get("scale", 1) < 0 else levels
    models = {
        "q": (f.long_quantiles(stored(f.quantiles_of(DRAWS, levels)), written), f.IN_ROWS | settings),
        "wide": (f.wide(stored(DRAWS)), f.DRAWS_IN_COLUMNS | settings),
        "long": (f.long(stored(DRAWS)), f.DRAWS_IN_ROWS | settings),
    }
    results = f.evaluated(ACTUAL, models)
    assert results.table().wis.tolist() == approx([wis(Y, f.quantiles_of(draws, levels), levels).mean()] * 3)
    assert results.table().crps[1:].tolist() == approx([crps(Y, draws).mean()] * 2)
    if conversion == "floor":
        assert f.notes(results)["floor"]["cases"] == (DRAWS < 60).any(axis=1).sum()


@pytest.mark.parametrize("conversion", CONVERSIONS)
def test_a_converted_normal_has_the_crps_of_what_it_becomes(conversion):
    settings, stored = CONVERSIONS[conversion]
    y, centre = Y[:8], DRAWS[:8, 0]
    mean, sd = stored(centre), np.abs(stored(centre + 9) - stored(centre))
    floor, sign = settings.get("floor", -np.inf), np.sign(settings.get("scale", 1))

    def integral(case):
        def below(value):
            return stats.norm.cdf(sign * (stored(value) - mean[case]) / sd[case]) if value >= floor else 0

        low = integrate.quad(lambda value: below(value) ** 2, -0.99, y[case], points=[min(60, y[case])])[0]
        return low + integrate.quad(lambda value: (1 - below(value)) ** 2, y[case], 299, points=[max(60, y[case])])[0]

    frame = pd.DataFrame({"id": range(8), "mean": mean, "sd": sd})
    found = f.scores(ACTUAL[:8], frame, f.NORMAL | settings)
    assert found.crps == approx(np.mean([integral(case) for case in range(8)]), rel=1e-6)
    raw = stats.norm.ppf(HUB, mean[:, None], sd[:, None])
    unlog = {"exp": np.exp, "expm1": np.expm1, None: np.asarray}[settings.get("transform")]
    quantiles = np.sort(np.maximum(unlog(raw) * settings.get("scale", 1) + settings.get("offset", 0), floor))
    assert found.wis == approx(wis(y, quantiles, HUB).mean())


def test_the_datasets_transform_unlogs_distributions_too():
    normal = pd.DataFrame({"id": ACTUAL.id, "mean": np.log(DRAWS[:, 0]), "sd": np.where(ACTUAL.id == 0, 0, 0.1)})
    models = {"draws": (f.wide(np.log(DRAWS)), f.DRAWS_IN_COLUMNS), "normal": (normal, f.NORMAL)}
    table = f.evaluated(ACTUAL.assign(y=np.log(Y)), models, "crps", transform="exp").table()
    lognormal = scoringrules.crps_lognormal(Y, normal["mean"].to_numpy(), 0.1, backend="numpy")
    lognormal[0] = abs(Y[0] - DRAWS[0, 0])
    assert table.crps.to_dict() == approx({"draws": crps(Y, DRAWS).mean(), "normal": lognormal.mean()})


def test_crossed_quantiles_are_scored_as_given():
    crossed = QUANTILES[:, [0, 2, 1, 3, 4, 5, 6]]
    assert f.scores(ACTUAL, f.long_quantiles(crossed), f.IN_ROWS).wis == approx(wis(Y, crossed).mean())


def test_the_point_is_the_given_one_or_the_median_or_none():
    frame = f.wide_quantiles(QUANTILES).assign(given=DRAWS[:, 0])
    ends = {"quantiles": {0.1: "q0.1", 0.9: "q0.9"}}
    assert f.scores(ACTUAL, frame, f.IN_COLUMNS | {"column": "given"}).mae == approx(np.abs(Y - DRAWS[:, 0]).mean())
    assert f.scores(ACTUAL, frame.rename(columns={"given": "m"}), ends).mae == approx(np.abs(Y - DRAWS[:, 0]).mean())
    without = f.evaluated(ACTUAL, {"m": (frame, ends)}).data["datasets"]["data"]["scores"]["m"]["mae"]
    assert without["value"] is None and "neither a point forecast nor a median" in without["reason"]


def test_a_point_model_and_a_distribution_meet_at_the_quantile_that_prices_call_for():
    point = pd.DataFrame({"id": ACTUAL.id, "point": QUANTILES[:, 4]})
    models = {"point": (point, {}), "range": (f.wide_quantiles(QUANTILES), f.IN_COLUMNS)}
    table = f.evaluated(ACTUAL, models, "cost", {"costs": {"over": 1, "under": 3}}).table()
    assert table.cost.point == approx(table.cost["range"])
    assert np.isnan(table.wis.point) and table.wis["range"] == approx(wis(Y, QUANTILES).mean())


def contest(cases):
    actual = f.outcomes(cases=cases).assign(day=lambda frame: frame.id // 20, store=lambda frame: frame.id % 20)
    actual["region"] = np.where(actual.store < 7, "north", "south")
    draws = {name: f.draws_for(actual.y, seed) for seed, name in enumerate("abc", 1)}
    normal = pd.DataFrame({"id": actual.id, "mean": draws["c"].mean(axis=1), "sd": 2})
    frames = {"y.csv": actual, "a.csv": f.wide(draws["a"]), "b.csv": f.long(draws["b"][:-50]), "c.csv": normal}
    models = {"a": f.DRAWS_IN_COLUMNS, "b": f.DRAWS_IN_ROWS | {"fallback": "c"}, "c": f.NORMAL}
    return frames, models


@pytest.mark.parametrize("metric", ["wis", "wql", "crps", "cost"])
def test_cases_split_at_random_give_the_same_results(metric):
    frames, models = contest(800)
    dataset = {"time": "day", "group": "store", "weight": "w", "segments": ["region"]}
    plan = plan_from_mapping(f.config_of(models, metric, {"costs": {"over": 1, "under": {"column": "w"}}}, **dataset))
    cases = load_cases(plan, ["data"], Path(), frames)
    whole, split = compare(plan, cases), compare(plan, at_random(np.random.default_rng(len(metric)), cases))
    expected = {
        path: approx(leaf, rel=1e-9, abs=1e-9) if isinstance(leaf, float) else leaf
        for path, leaf in leaves(whole.model_dump()).items()
    }
    assert leaves(split.model_dump()) == expected


def test_segments_the_ledger_and_verify_serve_distributions(tmp_path):
    frames, models = contest(200)
    for name, frame in frames.items():
        frame.to_csv(tmp_path / name, index=False)
    config = write_config(tmp_path, f.config_of(models, "crps", group="store", segments=["region"]))
    found = run(config)["datasets"]["data"]
    north = (frames["y.csv"].region == "north").to_numpy()
    expected = crps(frames["y.csv"].y.to_numpy(), frames["a.csv"].to_numpy()[:, 1:])[north].mean()
    assert approx(expected) in [leaf for leaf in leaves(found["segments"]).values() if isinstance(leaf, float)]
    assert cli("verify", "config.yaml", "--results", "reports/config/results.json", cwd=tmp_path).code == 0
    frames["c.csv"].assign(sd=2.1).to_csv(tmp_path / "c.csv", index=False)
    assert cli("verify", "config.yaml", "--results", "reports/config/results.json", cwd=tmp_path).code == 4


def test_columns_of_quantiles_may_serve_several_models_and_datasets():
    own = {"quantiles": {level: column.upper() + "_own" for level, column in f.IN_COLUMNS["quantiles"].items()}}
    table = ACTUAL.merge(f.wide_quantiles(QUANTILES)).merge(f.wide(QUANTILES + 2, list(own["quantiles"].values())))
    models = {"own": own, "plain": f.IN_COLUMNS, "raised": {**f.IN_COLUMNS, "offset": 1}}
    data = {"path": "y.csv", "id": "id", "actual": "y"}
    for datasets in ({"a": data}, {"a": data, "b": data}):
        config = {"decision": {"primary_metric": "wis", "dataset": "a"}, "datasets": datasets, "models": models}
        results = evaluate(config, frames={"y.csv": table})
        for name in datasets:
            scores = list(results.table(name).loc[list(models), "wis"])
            assert scores == approx([wis(Y, QUANTILES + offset).mean() for offset in (2, 0, 1)])
