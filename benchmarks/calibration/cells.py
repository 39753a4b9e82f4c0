"""The cells of the study. A cell that misses its target stays."""

from benchmarks.calibration.layouts import Layout, autoregressive, grouped, long_memory, overlapping, panel, series
from benchmarks.calibration.worlds import Trend, World

AR5, AR8, DRIFT = (autoregressive(rho) for rho in (0.5, 0.8, 0.98))
LONG = long_memory(0.8)

USUAL = {
    "30 cases, skewed": World(Layout(30), "skewed"),
    "300 cases": World(Layout(300)),
    "300 cases, RMSE": World(Layout(300), metric="rmse"),
    "30 cases, skewed, RMSE": World(Layout(30), "skewed", "rmse"),
    "100 cases, sized, R²": World(Layout(100), metric="r2", sized=True),
    "200 cases, weighted, within": World(Layout(200), metric="within", weights="random"),
    "200 cases, integer, median": World(Layout(200), "integer", "median_ae"),
    "10 tied models, 200 cases": World(Layout(200), models=10),
    "6 groups": World(grouped(6, 30)),
    "40 unequal groups, skewed": World(grouped(40, 10, unequal=True), "skewed"),
    "200 periods": World(series(200, autoregressive(0))),
    "8 periods of 40 cases": World(Layout(40, periods=8, time_share=0.05)),
    "30 periods, ρ 0.8": World(series(30, AR8)),
    "30 periods, ρ 0.8, skewed, RMSE": World(series(30, AR8), "skewed", "rmse"),
    "200 periods, ρ 0.8, median": World(series(200, AR8), metric="median_ae"),
    "36 periods, horizon 6": World(series(36, overlapping(6), horizon=6)),
    "30 × 4 panel": World(panel(30, 4)),
    "30 × 12 panel, lognormal": World(panel(30, 12), "lognormal"),
    "30 × 40 unbalanced panel, WAPE": World(panel(30, 40, unequal=True), metric="wape", sized=True),
}

# Exact ties in which one model can look far worse for the whole test.
PERSISTENT = {
    "4 periods, ρ 0.5, lognormal": World(Layout(10, periods=4, time_share=1, memory=AR5), "lognormal"),
    "30 × 4 panel, lognormal": World(panel(30, 4), "lognormal"),
    "20 periods, ρ 0.9": World(series(20, autoregressive(0.9))),
    "200 periods, long memory": World(series(200, LONG)),
    "200 periods, long memory, lognormal": World(series(200, LONG), "lognormal"),
    "200 periods, slow drift": World(series(200, DRIFT, 0.3)),
    "200 periods, slow drift, lognormal, RMSE": World(series(200, DRIFT, 0.3), "lognormal", "rmse"),
    "30 × 50 panel, slow drift": World(Layout(1, 30, 50, 0.2, 0.3, DRIFT)),
    "15 × 80 panel, slow drift, RMSE, held out": World(Layout(1, 15, 80, 0.3, 0.3, DRIFT), metric="rmse"),
    "120 periods, long memory, exponential, held out": World(series(120, LONG), "exponential"),
    "30 × 50 panel, slow drift, within, held out": World(Layout(1, 30, 50, 0.2, 0.3, DRIFT), metric="within"),
}

# First simulated after the rules were fixed. Tuning on one of these moves it to another table.
HELD_OUT = {
    "45 cases, exponential, RMSE": World(Layout(45), "exponential", "rmse"),
    "9 groups, biased, pinball": World(grouped(9, 12), "biased", "pinball"),
    "33 periods, ρ 0.75, exponential": World(series(33, autoregressive(0.75)), "exponential"),
    "22 periods, horizon 7, biased": World(series(22, overlapping(7), horizon=7), "biased"),
    "25 × 5 panel, heavy": World(panel(25, 5), "heavy"),
    "16 × 14 panel, horizon 2, exponential, RMSE": World(panel(16, 14, horizon=2), "exponential", "rmse"),
    "40 periods, ρ 0.7, exponential, RMSE": World(series(40, autoregressive(0.7)), "exponential", "rmse"),
    "36 periods, ρ 0.8, heavy": World(series(36, AR8), "heavy"),
    "45 periods, ρ 0.8, skewed, pinball": World(series(45, AR8), "skewed", "pinball"),
    "20 × 15 panel, biased": World(panel(20, 15), "biased"),
    "60 cases, skewed, WIS": World(Layout(60), "skewed", "wis"),
    "20 × 6 panel, sized, WQL": World(panel(20, 6), metric="wql", sized=True),
    "40 periods, ρ 0.5, CRPS": World(series(40, AR5), metric="crps"),
    "100 cases, deviance": World(Layout(100), metric="deviance"),
    "30 groups, RMSSE": World(Layout(4, 30), metric="rmsse"),
}

# The baseline's errors are this many times the challenger's, and the margin is exactly the true gain.
MARGINS = {
    "−25%, 30 cases, skewed, RMSE": (World(Layout(30), "skewed", "rmse"), 1 / 1.25),
    "−15%, 40 cases, exponential, RMSE, held out": (World(Layout(40), "exponential", "rmse"), 1 / 1.15),
    "5%, 40 groups": (World(grouped(40, 10)), 1 / 0.95),
    "20%, 30 × 4 panel": (World(panel(30, 4)), 1 / 0.8),
}

# So many datasets, each drawn from this world.
ACROSS = {
    "5 of 30 skewed cases": (World(Layout(30), "skewed"), 5),
    "10 of 8 groups": (World(grouped(8, 10)), 10),
}

# Every segment has these cases, and in each the model is exactly at the limit.
GUARDRAILS = {
    "MAE, `at_most`": (World(Layout(40)), "at_most"),
    "MAE, `at_most`, skewed": (World(Layout(40), "skewed"), "at_most"),
    "MAE, `worse_by_at_most`": (World(Layout(40)), "worse_by_at_most"),
    "MAE, `worse_by_at_most`, skewed": (World(Layout(40), "skewed"), "worse_by_at_most"),
    "Bias in %, `at_most`": (World(Layout(40), metric="bias_percent"), "at_most"),
    "Bias in %, `at_most`, skewed": (World(Layout(40), "skewed", "bias_percent"), "at_most"),
    "Bias in %, `at_least`, skewed": (World(Layout(40), "skewed", "bias_percent"), "at_least"),
}

HOPELESS = {
    "24 periods": Trend(series(24, AR5)),
    "100 periods, gentle trend": Trend(series(100, AR5), rise=5),
}
