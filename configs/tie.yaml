# A tie on the metric that decides. The misses are 1, 1, 1, 7 and 2, 2, 2, 4, so both models have an MAE of 2.5.
# RMSE tells them apart (3.6056 against 2.6458), but it was not the chosen metric and does not break the tie.
title: Two models tie on MAE
outcome: {name: delivery time, unit: minutes}

decision:
  question: Which model misses by less on average?
  primary_metric: mae
  rationale: Every minute of error counts the same, however large the miss.

costs: {large_errors: proportional}

datasets:
  deliveries: {path: data/tie.csv, id: case, actual: actual}

models: [spiky, steady]
