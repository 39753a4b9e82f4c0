# Real flights, and ranges made from each model's earlier errors. flights/README.md says how.
title: Ranges for flight times out of New York
outcome: {name: gate-to-gate flight time, unit: minutes}

decision:
  question: Which model should give the range of each flight's time?
  primary_metric: wis
  rationale: >-
    Connections are planned from the late end of the range and gates from the early end. The weighted interval score
    rewards a range that is narrow and still holds the outcome.
  baseline: schedule
  margin: 2%

datasets:
  december:
    path: flights/outcomes.csv
    id: flight
    actual: minutes
    where: {day: {from: "2013-12-01"}}
    predictions:
      path: flights/ranges.csv
      quantiles:
        0.05: "{model}_q0.05"
        0.25: "{model}_q0.25"
        0.5: "{model}_q0.5"     # the median also serves as the point forecast
        0.75: "{model}_q0.75"
        0.95: "{model}_q0.95"
    time: day
    segments: [airport, distance]

models:
  schedule:
    description: The published time, with the spread of its earlier errors.
  pooled:
    description: Gradient-boosted trees, with one spread of earlier errors for all flights.
  by_distance:
    description: The same trees, with a spread for each distance band.
