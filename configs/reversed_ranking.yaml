# The same predictions, two winners. One model is perfect three times and then misses by 10; the other always misses
# by 3. MAE prefers the first (2.5 against 3) and RMSE the second (3 against 5).
# Four cases show the arithmetic, and are too few for a verdict: the report says so.
title: MAE and RMSE pick different winners
outcome: {name: delivery time, unit: minutes}

decision:
  question: Is one big miss worse than four small ones?
  primary_metric: mae
  rationale: Every minute of error counts the same, however large the miss.

costs: {large_errors: proportional}

datasets:
  deliveries: {path: data/reversed_ranking.csv, id: case, actual: actual}

models: [one_big_miss, always_a_bit_off]
