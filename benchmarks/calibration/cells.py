"""The cells of the study. A cell that misses its target stays."""

from benchmarks.calibration.layouts import Layout, autoregressive, grouped, long_memory, overlapping, panel, series
from benchmarks.calibration.worlds import Trend, World

AR5, AR8, AR95, DRIFT = (autoregressive(rho) for rho in (0.5, 0.8, 0.95, 0.98))
LONG = long_memory(0.8)

INDEPENDENT = {
    "30 cases, normal, MAE": World(Layout(30)),
    "30 cases, skewed, MAE": World(Layout(30), "skewed"),
    "30 cases, heavy, MAE": World(Layout(30), "heavy"),
    "300 cases, skewed, MAE": World(Layout(300), "skewed"),
    "300 cases, heavy, MAE": World(Layout(300), "heavy"),
    "30 cases, normal, RMSE": World(Layout(30), metric="rmse"),
    "300 cases, normal, RMSE": World(Layout(300), metric="rmse"),
    "30 cases, skewed, RMSE": World(Layout(30), "skewed", "rmse"),
    "300 cases, skewed, RMSE": World(Layout(300), "skewed", "rmse"),
    "300 cases, heavy, RMSE": World(Layout(300), "heavy", "rmse"),
    "3,000 cases, heavy, RMSE": World(Layout(3000), "heavy", "rmse"),
    "100 cases, normal, R²": World(Layout(100), metric="r2"),
    "100 cases, sized, R²": World(Layout(100), metric="r2", sized=True),
    "100 cases, sized, WAPE": World(Layout(100), metric="wape", sized=True),
    "100 cases, normal, MAPE": World(Layout(100), metric="mape"),
    "100 cases, skewed, pinball": World(Layout(100), "skewed", "pinball"),
    "50 cases, heavy, within (86%)": World(Layout(50), "heavy", "within"),
    "200 cases, normal, within (99%)": World(Layout(200), "small", "within"),
    "200 cases, random weights, MAE": World(Layout(200), weights="random"),
    "200 cases, sized, weighted by outcome, MAE": World(Layout(200), sized=True, weights="outcome"),
    "200 cases, random weights, within (95%)": World(Layout(200), metric="within", weights="random"),
}

DEPENDENT = {
    "6 groups, normal, MAE": World(grouped(6, 30)),
    "10 unequal groups, normal, MAE": World(grouped(10, 20, unequal=True)),
    "40 unequal groups, skewed, MAE": World(grouped(40, 10, unequal=True), "skewed"),
    "40 unequal groups, each counting alike, MAE": World(grouped(40, 10, unequal=True), weights="per_group"),
    "40 groups, sized, WAPE": World(grouped(40, 10), metric="wape", sized=True),
    "40 groups, normal, RMSE": World(grouped(40, 10), metric="rmse"),
    "12 periods of 5 cases, ρ 0.5, MAE": World(Layout(5, periods=12, time_share=0.5, memory=AR5)),
    "50 periods, ρ 0.5, MAE": World(series(50, AR5)),
    "200 periods, ρ 0.8, MAE": World(series(200, AR8)),
    "200 periods, ρ 0.8, lognormal, MAE": World(series(200, AR8), "lognormal"),
    "200 periods, ρ 0.8, RMSE": World(series(200, AR8), metric="rmse"),
    "200 periods, ρ 0.8, R²": World(series(200, AR8), metric="r2"),
    "200 periods, ρ 0.8, within (95%)": World(series(200, AR8), metric="within"),
    "200 periods, ρ 0.5, heavy, MAE": World(series(200, AR5), "heavy"),
    "36 periods, horizon 6, MAE": World(series(36, overlapping(6), horizon=6)),
    "200 periods, horizon 12, MAE": World(series(200, overlapping(12), horizon=12)),
    "30 × 30 panel, MAE": World(panel(30, 30)),
    "30 × 30 panel, skewed, RMSE": World(panel(30, 30), "skewed", "rmse"),
    "4 × 100 panel, time alone, MAE": World(Layout(1, 4, 100, time_share=0.5, memory=AR5)),
    "30 × 40 unbalanced panel, MAE": World(panel(30, 40, unequal=True)),
    "30 × 40 unbalanced panel, sized, weighted, MAE": World(panel(30, 40, True), sized=True, weights="outcome"),
    "30 × 24 panel, horizon 4, pinball": World(panel(30, 24, horizon=4), metric="pinball"),
}

# Exact ties in which one model can look far worse for the whole test.
PERSISTENT = {
    "30 periods, ρ 0.8, MAE": World(series(30, AR8)),
    "50 periods, ρ 0.95, MAE": World(series(50, AR95)),
    "50 periods, ρ 0.95, RMSE": World(series(50, AR95), metric="rmse"),
    "200 periods, ρ 0.95, MAE": World(series(200, AR95)),
    "200 periods, ρ 0.95, RMSE": World(series(200, AR95), metric="rmse"),
    "200 periods, ρ 0.95, median": World(series(200, AR95), metric="median_ae"),
    "200 periods, long memory, MAE": World(series(200, LONG)),
    "200 periods, long memory, lognormal, MAE": World(series(200, LONG), "lognormal"),
    "200 periods, slow drift, MAE": World(series(200, DRIFT, 0.3)),
    "200 periods, slow drift, lognormal, RMSE": World(series(200, DRIFT, 0.3), "lognormal", "rmse"),
    "30 × 50 panel, slow drift, MAE": World(Layout(1, 30, 50, 0.2, 0.3, DRIFT)),
}

QUANTILES = {
    "30 cases, normal, median": World(Layout(30), metric="median_ae"),
    "300 cases, skewed, median": World(Layout(300), "skewed", "median_ae"),
    "100 cases, normal, 95% error": World(Layout(100), metric="p95_ae"),
    "1,000 cases, heavy, 95% error": World(Layout(1000), "heavy", "p95_ae"),
    "300 cases, random weights, median": World(Layout(300), metric="median_ae", weights="random"),
    "40 groups, normal, median": World(grouped(40, 10), metric="median_ae"),
    "200 periods, ρ 0.8, median": World(series(200, AR8), metric="median_ae"),
    "30 × 30 panel, normal, 95% error": World(panel(30, 30), metric="p95_ae"),
    "200 cases, integer, median": World(Layout(200), "integer", "median_ae"),
    "500 cases, rounded, near copies, median": World(Layout(500), "rounded", "median_ae", families=1),
    "300 cases, zero-heavy, median": World(Layout(300), "zero-heavy", "median_ae"),
    "500 cases, zero-heavy, 95% error": World(Layout(500), "zero-heavy", "p95_ae"),
    "30 × 30 panel, integer, median": World(panel(30, 30), "integer", "median_ae"),
    "30 × 30 panel, zero-heavy, 95% error": World(panel(30, 30), "zero-heavy", "p95_ae"),
}

MANY_MODELS = {
    "2 near copies, 200 cases": World(Layout(200), families=1),
    "10 tied, 200 cases": World(Layout(200), models=10),
    "10 in two families, 200 cases": World(Layout(200), models=10, families=2),
    "10 with two best, 200 cases": World(Layout(200), models=10, tied=2),
    "10 tied, 200 cases, skewed, RMSE": World(Layout(200), "skewed", "rmse", models=10),
    "10 tied, 20 unequal groups": World(grouped(20, 10, unequal=True), models=10),
    "10 tied, 200 periods, ρ 0.8": World(series(200, AR8), models=10),
    "10 in five families, 20 × 30 panel": World(panel(20, 30), models=10, families=5),
    "50 tied, 200 cases": World(Layout(200), models=50),
    "50 with two best, 200 cases, heavy": World(Layout(200), "heavy", models=50, tied=2),
    "50 in 25 families, 200 cases": World(Layout(200), models=50, families=25),
    "50 in five families, 200 periods, ρ 0.8": World(series(200, AR8), models=50, families=5),
}

# The baseline's errors are this many times the challenger's, and the margin is exactly the true gain.
MARGINS = {
    "−1%, near copies, 300 cases, MAE": (World(Layout(300), families=1), 1 / 1.01),
    "−5%, 300 cases, skewed, MAE": (World(Layout(300), "skewed"), 1 / 1.05),
    "−25%, 300 cases, MAE": (World(Layout(300)), 1 / 1.25),
    "−25%, 300 cases, skewed, RMSE": (World(Layout(300), "skewed", "rmse"), 1 / 1.25),
    "−10%, 200 periods, ρ 0.8, MAE": (World(series(200, AR8)), 1 / 1.1),
    "5%, 40 groups, MAE": (World(grouped(40, 10)), 1 / 0.95),
    "20%, 300 cases, heavy, MAE": (World(Layout(300), "heavy"), 1 / 0.8),
    "75%, 200 periods, ρ 0.95, MAE": (World(series(200, AR95)), 4.0),
}

HOPELESS = {
    "12 periods of 5 cases, MAE": Trend(Layout(5, periods=12, time_share=0.5, memory=AR5)),
    "24 periods, MAE": Trend(series(24, AR5)),
    "200 periods, MAE": Trend(series(200, AR5)),
    "1,000 periods, MAE": Trend(series(1000, AR5)),
    "24 periods, RMSE": Trend(series(24, AR5), "rmse"),
    "200 periods, RMSE": Trend(series(200, AR5), "rmse"),
    "200 periods, pinball": Trend(series(200, AR5), "pinball"),
    "200 periods, within": Trend(series(200, AR5), "within"),
    "24 periods, median": Trend(series(24, AR5), "median_ae"),
    "50 periods, median": Trend(series(50, AR5), "median_ae"),
    "200 periods, median": Trend(series(200, AR5), "median_ae"),
    "200 periods, 95% error": Trend(series(200, AR5), "p95_ae"),
    "100 periods, gentle trend, MAE": Trend(series(100, AR5), rise=5),
    "100 periods, flat at the middle, MAE": Trend(series(100, AR5), flat_at=(0.5,)),
    "100 periods, flat at a third, RMSE": Trend(series(100, AR5), "rmse", flat_at=(1 / 3,)),
    "72 periods, horizon 6, MAE": Trend(series(72, overlapping(6), horizon=6)),
    "30 × 24 panel, MAE": Trend(panel(30, 24)),
    "30 × 52 panel, gentle trend, RMSE": Trend(panel(30, 52), "rmse", rise=5),
    "200 periods, 3 flat among 10 models, MAE": Trend(series(200, AR5), flat_at=(-0.5, 0, 0.3), ordinary=6),
}
