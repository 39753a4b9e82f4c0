import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy import signal, stats

from tests.analysis import reference
from tests.analysis.reference import SETTINGS, analysis, bounds, of_errors, random_case, score

LOSSES = {
    "mae": np.abs,
    "wape": np.abs,
    "rmse": np.square,
    "r2": np.square,
    "pinball": lambda e: np.where(e > 0, 0.8 * e, -0.2 * e),
    "within": lambda e: 1.0 * (abs(e) > 2),
}


def mirrored(values):
    """With no skew, so that the interval is a plain t interval."""
    return np.concatenate([values, -values])


def test_without_skew_the_mae_gap_has_the_paired_t_interval():
    rng = np.random.default_rng(0)
    a = rng.uniform(5, 9, 40)
    b = a + 0.3 + mirrored(rng.normal(size=20))
    gap = of_errors({"A": a, "B": b}, decision={"confidence": 0.9})["verdict"]["gaps"]["B"]
    assert bounds(gap) == approx(tuple(stats.ttest_rel(b, a).confidence_interval(0.9)))


def test_skew_widens_the_paired_t_interval_on_its_own_side_only():
    rng = np.random.default_rng(0)
    a = rng.uniform(5, 9, 40)
    b = a + rng.lognormal(size=40)
    low, high = bounds(of_errors({"A": a, "B": b})["verdict"]["gaps"]["B"])
    plain = stats.ttest_rel(b, a).confidence_interval()
    assert low == approx(plain.low)
    assert high > plain.high * 1.01


def test_without_skew_the_gap_by_groups_has_the_cluster_jackknife_interval_of_statsmodels():
    rng = np.random.default_rng(1)
    group = np.repeat(np.arange(12), 5)
    gains = 0.5 + mirrored(rng.normal(size=6)[group[:30]] + rng.normal(size=30))
    fit = sm.OLS(gains, np.ones(60)).fit(cov_type="cluster-jk", cov_kwds={"groups": group}, use_t=True)
    gap = of_errors({"A": np.full(60, 10), "B": 10 + gains}, group=group)["verdict"]["gaps"]["B"]
    assert bounds(gap) == approx(tuple(fit.conf_int()[0]))


def panel(seed):
    """Unbalanced, with memory over time."""
    rng = np.random.default_rng(seed)
    group, time = np.divmod(np.flatnonzero(rng.random(9 * 50) < 0.4 + 0.6 * (np.arange(450) < 50)), 50)
    y, models, weight = random_case(seed, len(time), (1, 1.3))
    shocks = signal.lfilter([1], [1, -0.8], rng.normal(size=(2, 50)))
    return (
        y,
        {name: p + shock[time] for (name, p), shock in zip(models.items(), shocks, strict=True)},
        weight,
        group,
        time,
    )


# From a score to the mean loss, or ratio of sums, that it is made of, and back.
AS_LOSS = {"rmse": (np.square, np.sqrt), "r2": (lambda r2: 1 - r2,) * 2}


@pytest.mark.parametrize("metric", LOSSES)
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    ("axes", "horizon"), [([], 1), (["group"], 1), (["time"], 1), (["time"], 12), (["time", "group"], 1)]
)
def test_intervals_agree_with_leaving_each_unit_out_by_brute_force(metric, weighted, axes, horizon):
    y, models, weight, group, time = panel(len(metric) + horizon)
    w, every = weight if weighted else np.ones(len(y)), np.ones(len(y), bool)
    layout = {"dataset": {"dependence": axes, "horizon": horizon}, "group": group, "time": time}
    found = analysis(y, models, metric, weight=weight if weighted else None, metrics=SETTINGS, **layout)
    leader, rival = found["verdict"]["ranking"]
    loss = {name: LOSSES[metric](y - p) for name, p in models.items()}
    to_loss, to_score = AS_LOSS.get(metric, (float, np.asarray))

    def views(statistic, series, unseen=lambda statistic, units: 0):
        def padded(kind, units):
            return [(np.hypot(error, unseen(statistic, units)), *rest) for error, *rest in kind]

        over_time = reference.views_over_time(statistic, time, series, w, horizon) if "time" in axes else []
        units = group if axes else np.arange(len(y))
        across = [] if axes == ["time"] else [reference.view(statistic, units, w)]
        return reference.with_groups(padded(over_time, time), padded(across, units))

    def own(name, kept):
        return score(metric, y[kept], models[name][kept], w[kept])

    def log_ratio(kept):
        return np.log((w * loss[rival])[kept].sum() / (w * loss[leader])[kept].sum())

    def difference(kept):
        return (own(rival, kept) - own(leader, kept)) * (-1 if metric in ("r2", "within") else 1)

    statistic = log_ratio if "time" in axes and metric != "within" else difference
    unseen = reference.standing_out if axes == ["time"] and metric in AS_LOSS else lambda statistic, units: 0
    series = [loss[rival], loss[leader]] if statistic is log_ratio and "group" in axes else loss[rival] - loss[leader]
    gap = statistic(every) + reference.widest(views(statistic, series, unseen)) * [-1, 1]
    if statistic is log_ratio:
        held = own(rival, every)
        gap = (held - to_score(to_loss(held) * np.exp(-gap))) * (-1 if metric == "r2" else 1)
    assert bounds(found["verdict"]["gaps"][rival]) == approx(gap)
    if metric == "within":
        return

    def mean_loss(kept):
        return to_loss(own(leader, kept))

    mean, below = mean_loss(every), reference.widest(views(mean_loss, loss[leader]))[0]

    def unseen_unit(statistic, units):
        has_spells = units is time and horizon == 1
        spell = reference.unseen_spell(statistic, time, loss[leader], y - models[leader], w) if has_spells else 0
        return max(reference.unseen(statistic, units), spell)

    cautious = views(mean_loss, loss[leader], unseen_unit)
    x = max(stats.t.ppf(0.975, freedom) * error for error, _, freedom in cautious) / mean
    ends = [mean * np.exp(-below / mean) if "time" in axes else max(mean - below, 0), mean * np.exp(x + x * x / 2)]
    ends[1] = ends[1] if ends[1] < mean * 100 ** (2 if metric in AS_LOSS else 1) else np.nan
    expected = to_score(np.array(ends))[:: -1 if metric == "r2" else 1]
    assert np.array(bounds(found["scores"][leader][metric]), float) == approx(expected, nan_ok=True)


@pytest.mark.parametrize("metric", ["bias", "bias_percent"])
@pytest.mark.parametrize("sign", [-1, 1])
def test_a_signed_score_has_a_wider_interval_the_more_it_skews(metric, sign):
    y, _, w = random_case(0)
    p = y + sign * np.random.default_rng(0).lognormal(size=60)

    def statistic(kept):
        return score(metric, y[kept], p[kept], w[kept])

    error, skew, freedom = reference.view(statistic, np.arange(60), w)
    expected = statistic(slice(None)) + reference.widest([(error, skew, max(1 / (1 / freedom + 8 * skew**2), 4))]) * [
        -1,
        1,
    ]
    assert bounds(analysis(y, {"A": p}, weight=w)["scores"]["A"][metric]) == approx(expected)


@pytest.mark.parametrize("alike", [("mae", "wape"), ("mse", "r2")])
def test_metrics_that_rank_alike_get_one_percentage_over_time(alike):
    y, models, _, group, time = panel(0)
    options = {"group": group, "time": time, "decision": {"baseline": "m1"}}
    first, second = (analysis(y, models, key, **options)["verdict"]["baseline_test"]["models"] for key in alike)
    assert second["m0"]["percent"] == approx(first["m0"]["percent"])


@pytest.mark.parametrize("layout", [{}, {"time": np.arange(200) // 10}, {"group": np.arange(200) % 25}])
@pytest.mark.parametrize(("metric", "worst"), [("r2", 1), ("within", 100)])
def test_against_a_baseline_that_scores_zero_a_percentage_is_of_its_loss(metric, worst, layout):
    rng = np.random.default_rng(0)
    y = rng.permutation(mirrored(rng.uniform(3, 9, 100)))
    models = {"mean": 0 * y, "new": y + rng.normal(0, 1.5, 200)}
    decision = {"baseline": "mean", "margin": "2%"}
    found = analysis(y, models, metric, metrics=SETTINGS, decision=decision, **layout)["verdict"]
    old, new = (LOSSES[metric](y - p).mean() for p in models.values())
    percent = found["baseline_test"]["models"]["new"]["percent"]
    assert (found["action"], found["baseline_test"]["margin"]) == ("adopt", approx(0.02 * worst))
    assert percent["value"] == approx(100 * (1 - new / old))
    assert 50 < percent["low"] < percent["value"] < percent["high"] <= 100


@pytest.mark.parametrize("metric", ["mae", "rmse", "r2", "wape", "within"])
@pytest.mark.parametrize("grouped", [False, True])
def test_a_percentage_bound_is_the_margin_that_is_just_rejected(metric, grouped):
    y, models, w = random_case(3, 120, (1, 1.3))
    units = np.arange(120) // (6 if grouped else 1)
    options = {"weight": w, "group": units if grouped else None, "metrics": SETTINGS, "decision": {"baseline": "m1"}}
    percent = analysis(y, models, metric, **options)["verdict"]["baseline_test"]["models"]["m0"]["percent"]
    for side, bound in enumerate(bounds(percent)):

        def excess(kept, share=bound / 100):
            new, old = (score(metric, y[kept], p[kept], w[kept]) for p in models.values())
            perfect = {"r2": 1, "within": 100}.get(metric, 0)
            return (1 - share) * abs(old - perfect) - abs(new - perfect)

        assert abs(excess(slice(None))) == approx(reference.half_widths(excess, units, w)[side])


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("layout", [{}, {"time": np.arange(24) // 6}, {"group": np.arange(24) % 6}])
def test_on_wild_data_no_bound_is_impossible_and_one_comparison_has_one_interval(seed, layout):
    rng = np.random.default_rng(seed)
    errors = {name: rng.lognormal(0, 2, 24) * (rng.random(24) < rng.choice([0.1, 1])) for name in "AB"}
    errors["B"][0] += 1
    found = of_errors(errors, ["mae", "rmse"][seed % 2], decision={"baseline": "B"}, **layout)["verdict"]
    test = found["baseline_test"]["models"]["A"]
    (gap,) = found["gaps"].values()
    assert bounds(test) == approx(bounds(gap) if found["leader"] == "A" else (-gap["high"], -gap["low"]))
    low, high = bounds(test["percent"])
    assert (low is None or low <= test["percent"]["value"] + 1e-6) and high <= 100
    assert (low is not None and low > 0, high < 0) == (test["low"] > 0, test["high"] < 0)


@pytest.mark.parametrize(("metric", "level"), [("median_ae", 0.5), ("p95_ae", 0.95)])
@pytest.mark.parametrize("grouped", [False, True])
def test_quantile_gaps_follow_woodruffs_linearisation(metric, level, grouped):
    y, models, _ = random_case(0, 200, (1, 2))
    units = np.arange(200) // (10 if grouped else 1)
    reach = stats.norm.ppf(0.975) * np.sqrt(level * (1 - level) / 200)
    quantiles, columns = [], []
    for p in models.values():
        below, value, above = np.quantile(abs(y - p), [level - reach, level, level + reach])
        quantiles.append(value)
        columns.append((above - below) / (2 * reach) * (abs(y - p) > value))
    below, above = reference.half_widths(lambda kept: np.mean((columns[1] - columns[0])[kept]), units, np.ones(200))
    gap = quantiles[1] - quantiles[0]
    found = analysis(y, models, metric, group=units if grouped else None)
    assert bounds(found["verdict"]["gaps"]["m1"]) == approx((gap - below, gap + above))


@pytest.mark.parametrize("unit", [1, 0.1])
def test_medians_that_a_few_cases_put_on_either_side_of_a_step_are_too_close_to_call(unit):
    a, b = unit * np.repeat([1, 2], [102, 98]), unit * np.repeat([1, 2], [98, 102])
    found = of_errors({"A": a, "B": b}, "median_ae")
    assert found["verdict"]["status"] == "too_close"
    assert found["verdict"]["data_needed"] is None
    assert found["scores"]["A"]["median_ae"]["high"] >= 2 * unit
    assert found["scores"]["B"]["median_ae"]["low"] <= unit


def test_medians_deep_inside_different_steps_are_clear():
    found = of_errors({"A": np.repeat([1, 2], [160, 40]), "B": np.repeat([1, 2], [40, 160])}, "median_ae")
    assert found["verdict"]["gaps"]["B"] == approx({"value": 1, "low": 1, "high": 1})


def test_a_step_that_few_groups_decide_is_not_trusted():
    group = np.arange(1000) // 100
    errors = {"A": 1 + (group < 4), "B": 1 + (group < 6)}
    assert of_errors(errors, "median_ae")["verdict"]["status"] == "clear"
    assert of_errors(errors, "median_ae", group=group)["verdict"]["status"] == "too_close"


@pytest.mark.parametrize(("cases", "given"), [(72, False), (73, True)])
def test_the_95_percent_error_needs_73_cases_for_an_interval(cases, given):
    y, models, _ = random_case(0, cases)
    found = analysis(y, models, "p95_ae")
    assert (found["scores"]["m0"]["p95_ae"]["low"] is not None) is given
    assert found["verdict"]["shortfalls"] == ([] if given else [{"of": "cases", "have": 72, "need": 73}])


@pytest.mark.parametrize("inside", [0, 40])
def test_a_share_of_all_or_none_has_wilsons_interval_with_t(inside):
    found = of_errors({"A": 9 * (np.arange(40) >= inside)}, "within", metrics=SETTINGS)["scores"]["A"]["within"]
    level = 2 * stats.norm.cdf(stats.t.ppf(0.975, 39)) - 1
    assert bounds(found) == approx(100 * np.array(stats.binomtest(inside, 40).proportion_ci(level, "wilson")))


def test_with_few_groups_a_share_allows_for_one_more_that_is_wholly_outside():
    found = of_errors({"A": np.ones(900)}, "within", metrics=SETTINGS, group=np.arange(900) % 9)
    assert found["scores"]["A"]["within"]["low"] == approx(90)


def test_a_score_that_rests_on_one_miss_has_no_upper_bound_and_meets_no_target():
    found = of_errors({"A": [0] * 29 + [50]}, decision={"target": 1e9})
    assert found["scores"]["A"]["mae"]["high"] is None
    assert found["verdict"]["target"] == {"A": "not_shown"}


def test_twenty_cases_within_the_tolerance_do_not_show_a_model_to_be_at_most_one_point_worse():
    options = {"metrics": SETTINGS, "decision": {"baseline": "A", "margin": -1}}
    for cases, action in ((20, "keep"), (400, "adopt")):
        assert (
            of_errors({"A": np.ones(cases), "B": np.full(cases, 1.5)}, "within", **options)["verdict"]["action"]
            == action
        )


def test_the_same_losses_have_a_wider_bound_where_the_bias_drifts():
    rng = np.random.default_rng(0)
    sizes, time = rng.gamma(9, size=96), np.arange(96)
    signs = {"steady": rng.choice([-1, 1], 96), "drifting": np.sign(np.cos(time / 15))}
    scores = of_errors({name: sign * sizes for name, sign in signs.items()}, time=time)["scores"]
    assert scores["drifting"]["mae"]["high"] > 1.1 * scores["steady"]["mae"]["high"]


def test_an_allowance_in_units_allows_for_errors_larger_than_those_seen():
    old, new = np.random.default_rng(0).lognormal(size=(2, 40))
    tests = (
        of_errors({"A": old, "B": 1.3 * new}, decision={"baseline": "A", "margin": margin})["verdict"]["baseline_test"]
        for margin in (0, -0.5)
    )
    (low, high), allowing = (bounds(test["models"]["B"]) for test in tests)
    unseen = reference.unseen(lambda kept: old[kept].mean(), np.arange(40)) / old.mean()
    assert allowing == approx((low * (1 + unseen), high))


def test_a_scores_interval_stays_within_what_the_metric_can_be():
    found = of_errors({"A": [0] * 29 + [50]}, metrics=SETTINGS)["scores"]["A"]
    assert found["mae"]["low"] == found["rmse"]["low"] == 0
    assert 100 * 29 / 30 < found["within"]["high"] <= 100


def test_a_model_that_diverged_leaves_the_others_intervals_alone():
    y, models, _ = random_case(0, scales=(1, 1.05))
    wild, real = {"wild": np.append(y[1:], 1e97)}, {"format": {"blank": []}}
    alone, beside = (analysis(y, entered, "mse", dataset=real) for entered in (models, models | wild))
    assert beside["scores"]["m0"]["mse"] == approx(alone["scores"]["m0"]["mse"])
    (rival,) = alone["verdict"]["gaps"]
    assert beside["verdict"]["gaps"][rival] == approx(alone["verdict"]["gaps"][rival])


def test_under_five_groups_a_panel_is_judged_by_time_alone():
    y, models, _ = random_case(0, 120)
    time, group = np.divmod(np.arange(120), 4)
    both, time_alone = analysis(y, models, time=time, group=group), analysis(y, models, time=time)
    assert both["design"]["dependence"] == ["time"]
    assert bounds(both["verdict"]["gaps"]["m2"]) == approx(bounds(time_alone["verdict"]["gaps"]["m2"]))
