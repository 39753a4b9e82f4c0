"""The metrics of a point forecast, one record each. In the formulas y is the actual, p the prediction and e = y − p."""

from dataclasses import replace
from math import inf

from evalreport.metrics import losses, restrictions
from evalreport.metrics.record import Metric, MetricText, Parameter, SmallOutcomes

MAE = Metric(
    "mae",
    "MAE",
    MetricText(
        name="mean absolute error",
        formula="mean |e|",
        meaning="the average size of a miss, whether too high or too low",
        rewards="predicting the median outcome",
        caution="It treats one miss of 10 the same as ten misses of 1, and too high the same as too low.",
        fits="each unit of error costs the same",
        reading="misses by {score} on average",
        stance="every unit of error counts the same",
    ),
    losses.absolute,
    rewards="median",
)

RMSE = Metric(
    "rmse",
    "RMSE",
    MetricText(
        name="root mean squared error",
        formula="√(mean e²)",
        meaning="an average size of miss in which large misses count extra",
        rewards="predicting the mean outcome",
        caution="A few very large misses can decide it, and it treats too high the same as too low.",
        fits="a miss twice as large is about four times as bad",
        reading="misses by {score} (RMSE, an average that counts large misses extra)",
        stance="large misses count extra",
    ),
    losses.squared,
    losses.root,
    degree=2,
    rewards="mean",
)

MSE = Metric(
    "mse",
    "MSE",
    MetricText(
        name="mean squared error",
        formula="mean e²",
        meaning="the average of the squared misses, in squared units",
        rewards="predicting the mean outcome",
        caution="A few very large misses can decide it, and its squared unit is not the outcome's.",
        fits="a miss twice as large is about four times as bad",
        reading="has an average squared miss of {score}",
        stance="large misses count extra",
    ),
    losses.squared,
    degree=2,
    rewards="mean",
    ranks_as="rmse",
    unit="squared",
)

R2 = Metric(
    "r2",
    "R²",
    MetricText(
        name="coefficient of determination",
        formula="1 − mean e² / variance of y",
        meaning="the share of squared error saved against predicting these cases' own mean: 1 is perfect, 0 is "
        "no better than that mean",
        rewards="predicting the mean outcome",
        caution="It is not a squared correlation, it can be negative, and it rises when the outcomes vary more.",
        fits="a miss twice as large is about four times as bad",
        reading="scores {score} (R², where 1 is perfect and 0 is no better than the mean)",
        stance="large misses count extra",
        undefined="the actuals are constant",
        loss_name="squared error",
    ),
    losses.squared,
    losses.share_explained,
    references=losses.outcome_moments,
    degree=2,
    rewards="mean",
    ranks_as="rmse",
    unit="none",
    limits=(-inf, 1),
    higher_is_better=True,
    usual_size=0.1,
    restrictions=(restrictions.CONSTANT_ACTUALS,),
)

_RMSLE_TEXT = MetricText(
    name="root mean squared logarithmic error",
    formula="√(mean (ln(1 + y) − ln(1 + p))²)",
    meaning="an average of misses taken as ratios, where 0.1 means roughly 10% off",
    rewards="predicting about the geometric mean, which lies below the mean",
    caution="It punishes a low miss more than a high miss of the same size, yet it favours low forecasts, so "
    "it does not guard against running short.",
    fits="half the outcome is as bad as double, at any size",
    reading="misses by {score} on a ratio scale (RMSLE, where 0.1 is roughly 10%)",
    stance="misses count as ratios",
    undefined="any actual or prediction is negative",
    remedy="If a negative prediction means 0, give that model `floor: 0`. Otherwise choose another metric.",
)
RMSLE = Metric(
    "rmsle",
    "RMSLE",
    _RMSLE_TEXT,
    losses.squared_log,
    losses.root,
    is_slow=True,
    unit="none",
    degree=2,
    rewards="ratio",
    restrictions=(restrictions.NEGATIVE_ACTUAL, restrictions.NEGATIVE_PREDICTION),
    on_small_outcomes=SmallOutcomes(
        5,
        replace(
            _RMSLE_TEXT,
            meaning="an average of misses in ln(1 + value), which on outcomes this small are not ratios",
            rewards="predicting at or below the mean",
            caution="It adds 1 to every value, which swamps outcomes this small, so it is no percentage here.",
            fits="misses matter as ratios and the outcomes are well above 1",
            reading="scores {score} (RMSLE, which on outcomes this small is no percentage)",
            stance="misses count in ln(1 + value)",
        ),
    ),
)

MAPE = Metric(
    "mape",
    "MAPE",
    MetricText(
        name="mean absolute percentage error",
        formula="100 · mean (|e| / |y|)",
        meaning="the average miss as a percentage of each outcome",
        rewards="predicting nearer to 0 than the median",
        caution="Small outcomes dominate it, and it pulls forecasts toward 0: a forecast of 0 is never more than "
        "100% off, while one that is too large has no limit.",
        fits="misses matter as percentages and no outcome is near 0",
        reading="misses by {score} of the outcome on average",
        stance="misses count as percentages",
        undefined="any actual is 0",
        remedy="WAPE gives a percentage that allows zeros.",
    ),
    losses.percentage,
    unit="percent",
    rewards="ratio",
    restrictions=(restrictions.ZERO_ACTUAL,),
)

SMAPE = Metric(
    "smape",
    "sMAPE",
    MetricText(
        name="symmetric mean absolute percentage error",
        formula="200 · mean (|e| / (|y| + |p|)), with 0/0 as 0",
        meaning="the average miss as a percentage of the midpoint of outcome and prediction, from 0% to 200%",
        rewards="no standard summary of the outcome",
        caution="Despite its name it punishes a low miss more than a high miss of the same size, and where the "
        "outcome is 0 any other prediction scores the full 200%.",
        fits="misses matter as percentages and series differ in scale",
        reading="misses by {score} on average, relative to the midpoint of outcome and prediction",
        stance="misses count as symmetric percentages",
    ),
    losses.symmetric_percentage,
    unit="percent",
    rewards="ratio",
    limits=(0, 200),
)

WAPE = Metric(
    "wape",
    "WAPE",
    MetricText(
        name="weighted absolute percentage error",
        formula="100 · Σ|e| / Σ|y|",
        meaning="the total miss as a percentage of the total outcome",
        rewards="predicting the median outcome",
        caution="The largest items dominate it, and it treats too high the same as too low.",
        fits="each unit of error costs the same and a percentage is easier to read",
        reading="misses by {score} of the total outcome",
        stance="every unit of error counts the same",
        undefined="every actual is 0",
    ),
    losses.absolute,
    losses.percent_of,
    references=losses.outcome_size,
    rewards="median",
    ranks_as="mae",
    unit="percent",
    restrictions=(restrictions.ONLY_ZERO_ACTUALS,),
)

MASE = Metric(
    "mase",
    "MASE",
    MetricText(
        name="mean absolute scaled error",
        formula="mean (|e| / s), where s is the series' mean absolute change over one season of its history",
        meaning="the average miss in multiples of how much each series usually changed in the past",
        rewards="predicting the median outcome",
        caution="A series with a very calm history weighs heavily, however small it is.",
        fits="series differ in scale and each should count alike",
        reading="misses on average by {score} times the series' usual past change",
        stance="misses are scaled by each series' past changes",
        undefined="a series' history is flat or too short",
        remedy="Add `flat: exclude` under `history` to leave out, and count, the groups that cannot be scaled.",
    ),
    losses.scaled,
    unit="none",
    rewards="median",
    needs=("history",),
    restrictions=(restrictions.UNORDERED_HISTORY, restrictions.UNSCALABLE_HISTORY),
)

RMSSE = Metric(
    "rmsse",
    "RMSSE",
    MetricText(
        name="root mean squared scaled error",
        formula="mean, over each series and origin, of √(mean e² / s²), where s² is the series' mean squared change "
        "over one season of its history",
        meaning="an average miss in which large misses count extra, in multiples of how much each series usually "
        "changed in the past",
        rewards="predicting the mean outcome",
        caution="A series with a very calm history weighs heavily, however small it is.",
        fits="series differ in scale, and many outcomes are 0 or large misses are worse",
        reading="misses by {score} times the series' usual past change (RMSSE)",
        stance="large misses count extra, scaled by each series' past changes",
        undefined="a series' history is flat or too short",
        remedy=MASE.words.remedy,
    ),
    losses.scaled_squared,
    root_per_run=True,
    rewards="mean",
    specialist=True,
    unit="none",
    needs=MASE.needs,
    restrictions=MASE.restrictions,
)

DEVIANCE = Metric(
    "deviance",
    "Deviance",
    MetricText(
        name="mean Tweedie deviance",
        formula="mean of Tweedie's unit deviance at the declared power: 0 is e², 1 is Poisson's and 2 is gamma's",
        meaning="an average miss that allows more for the larger predictions, as counts and claims need",
        rewards="predicting the mean outcome",
        caution="It has no everyday unit, and a prediction near 0 for an outcome that is not can dominate it.",
        fits="the outcomes are counts or claims, whose spread grows with their size",
        reading="has an error score of {score} (deviance, where 0 is perfect)",
        stance="misses are judged as counts and claims are",
        undefined="a prediction is not positive, an actual is negative or, from power 2 on, an actual is 0",
        remedy="If a model predicts 0, give it a small `floor`. Otherwise choose another power or metric.",
    ),
    losses.deviance,
    is_slow=True,
    degree=2,
    rewards="mean",
    specialist=True,
    unit="none",
    parameter=Parameter(
        "power",
        "Tweedie's power: 1 for counts, 2 for sizes of claims, and between for amounts that are often 0.",
        example=1,
        allows=lambda power: -10 <= power <= 0 or 1 <= power <= 10,
        allowed="from 1 to 10, or from −10 to 0",
    ),
    restrictions=restrictions.OUTSIDE_TWEEDIE,
)

MEDIAN_AE = Metric(
    "median_ae",
    "Median error",
    MetricText(
        name="median absolute error",
        formula="the 0.5 quantile of |e|",
        meaning="the size of miss that half of the cases stay under",
        rewards="being close on the easier half of the cases",
        caution="It ignores how large the worse half of the misses are.",
        fits="only the typical case matters, or some outcomes are wrongly recorded",
        reading="has a typical (median) miss of {score}",
        stance="only the typical miss counts",
    ),
    losses.absolute,
    quantile=0.5,
)

P95_AE = Metric(
    "p95_ae",
    "95th-percentile error",
    MetricText(
        name="95th percentile of the absolute error",
        formula="the 0.95 quantile of |e|",
        meaning="the size of miss that 95% of the cases stay under",
        rewards="keeping all but the worst 5% of misses small",
        caution="It ignores both the everyday misses and how large the worst 5% are.",
        fits="a promise must hold in 19 cases out of 20",
        reading="stays within {score} on about 95% of cases",
        stance="19 cases in 20 must be close",
    ),
    losses.absolute,
    quantile=0.95,
)

MAX_ERROR = Metric(
    "max_error",
    "Largest error",
    MetricText(
        name="largest absolute error",
        formula="max |e|",
        meaning="the single largest miss",
        rewards="avoiding the one worst miss",
        caution="One case sets it and it grows with the number of cases, so it cannot be the primary metric.",
        fits="you want to know the worst that happened",
        reading="misses by {score} at worst",
        stance="only the worst miss counts",
    ),
    losses.absolute,
    quantile=1,
    ranks=False,
)

BIAS = Metric(
    "bias",
    "Bias",
    MetricText(
        name="mean signed error",
        formula="mean (p − y)",
        meaning="how far the predictions are too high (positive) or too low (negative) on average",
        rewards="being right in total",
        caution="High and low misses cancel, so it says nothing of accuracy and cannot be the primary metric.",
        fits="you want to know which way a model leans",
        reading="is off by {score} on balance",
        stance="only the total counts",
    ),
    losses.overshoot,
    limits=(-inf, inf),
    ranks=False,
    aim=0,
)

BIAS_PERCENT = Metric(
    "bias_percent",
    "Bias in percent",
    replace(
        BIAS.words,
        name="total signed error in percent",
        formula="100 · Σ(p − y) / Σ|y|",
        meaning="how far the predictions add up to more (positive) or less (negative) than the outcomes, in percent",
        fits="the total must be right",
        reading="is off by {score} in total",
        undefined="every actual is 0",
    ),
    losses.overshoot,
    losses.percent_of,
    references=losses.outcome_size,
    unit="percent",
    limits=(-inf, inf),
    ranks=False,
    aim=0,
    restrictions=(restrictions.ONLY_ZERO_ACTUALS,),
)

PINBALL = Metric(
    "pinball",
    "Pinball loss",
    MetricText(
        name="pinball (quantile) loss",
        formula="mean (τ · max(e, 0) + (1 − τ) · max(−e, 0))",
        meaning="the average miss, with too low and too high weighed by the declared quantile",
        rewards="predicting the declared quantile of the outcome",
        caution="Unless the quantile is 0.5, the best model under it leans to one side on purpose.",
        fits="too low and too high cost different amounts per unit",
        reading="scores {score} (pinball loss, in which too low counts {setting} times as much as too high)",
        stance="too low and too high are weighed by the declared quantile",
    ),
    losses.pinball,
    reads="best guess",
    restrictions=(restrictions.QUANTILE_BEYOND_LEVELS,),
    rewards="declared quantile",
    parameter=Parameter(
        "quantile",
        "The quantile that the models aim at, such as 0.9.",
        example=0.9,
        allows=lambda quantile: 0 < quantile < 1,
        allowed="greater than 0 and less than 1",
        as_read=lambda quantile: f"{quantile / (1 - quantile):.3g}",
    ),
)

WITHIN = Metric(
    "within",
    "Within tolerance",
    MetricText(
        name="share of cases within the tolerance",
        formula="100 · share of cases with |e| ≤ tolerance",
        meaning="the percentage of cases whose miss is no larger than the declared tolerance",
        rewards="landing inside the tolerance as often as possible",
        caution="It ignores how far outside the tolerance the other cases fall.",
        fits="a prediction is either good enough or not",
        reading="is within {setting} on {score} of cases",
        stance="only staying within the tolerance counts",
        loss_name="share of cases outside the tolerance",
    ),
    losses.outside,
    losses.percent_inside,
    unit="percent",
    limits=(0, 100),
    higher_is_better=True,
    is_share=True,
    degree=0,
    parameter=Parameter(
        "tolerance",
        "The largest miss that still counts as close enough.",
        example=5,
        allows=lambda tolerance: 0 <= tolerance <= 1e100,
        allowed="from 0 to 1e100",
        in_outcome_unit=True,
    ),
)

COST = Metric(
    "cost",
    "Cost",
    MetricText(
        name="mean cost of the errors",
        formula="mean cost of e under the declared prices for too low and too high",
        meaning="what the misses cost per case, at the declared prices",
        rewards="whatever prediction is cheapest",
        caution="It is only as right as the declared prices.",
        fits="you can put a price on too high and on too low",
        reading="makes errors that cost {score} per case",
        stance="misses count at their declared cost",
    ),
    losses.cost,
    reads="best guess",
    restrictions=restrictions.UNPRICEABLE,
    unit="currency",
    rewards="cheapest",
    needs=("prices",),
)
