# Real flights, invented costs. flights/README.md says where the data and the predictions come from.
title: Flight times out of New York
outcome: {name: gate-to-gate flight time, unit: minutes}

decision:
  question: Which model should set the time planned for each flight?
  primary_metric: cost
  rationale: >-
    A flight that overruns its planned time delays passengers, crew and the aircraft's next flight. One that arrives
    early only leaves them idle. We price a minute of overrun at three times a spare minute, and MAE and RMSE would
    count the two alike.
  baseline: schedule
  margin: 2%              # a smaller saving would not pay for the change

costs:
  over: 25                # each minute planned and not needed
  under: 75               # each minute needed and not planned
  currency: USD
  cases_per_year: 330000  # about the number of flights in the full data
  notes: The prices are invented for this example and are no airline's own.

datasets:
  flights:
    path: flights/outcomes.csv
    id: flight
    actual: minutes
    predictions: {path: "flights/predictions/{model}.csv", column: predicted_minutes}
    time: day             # flights share the weather of their day, so they are not independent
    segments: [airport, distance, departure]

models:
  schedule:
    description: The airline's published gate-to-gate time.
  linear:
    description: Ridge regression, fitted to squared error.
  boosted_mean:
    description: Gradient-boosted trees, fitted to squared error.
  boosted_median:
    description: Gradient-boosted trees, fitted to absolute error.
  boosted_q75:
    description: Gradient-boosted trees, fitted to the 75th percentile, which is what costs of 3 to 1 call for.
