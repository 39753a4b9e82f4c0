# RMSLE measures ratios. Against an outcome of 1,000, predicting 600 and predicting 1,400 both miss by 400, so MAE and
# RMSE tie, but RMSLE is 0.5102 for the low miss and 0.3362 for the high one.
# That does not make it the metric for costly shortages: when the outcome is uncertain, the forecast with the best
# RMSLE lies below the mean. If running short costs more, declare `over` and `under` and decide by `cost`.
title: RMSLE counts a low miss more than a high one
outcome: {name: demand, unit: units}

decision:
  question: Which model is closer, measured as a ratio?
  primary_metric: rmsle
  rationale: Being out by a factor of two is equally bad in either direction and at any level of demand.

costs: {measured_in: ratios}

datasets:
  demand: {path: data/rmsle.csv, id: case, actual: actual}

models: [too_low, too_high]
