title: Delivery times
decision:
  primary_metric: rmse
  rationale: Every minute costs the same.
  dataset: orders
costs:
  over: 0.1
  under:
  - per_unit: 0.2
  - beyond: 3
    per_unit: 0.5
    fee: 5
datasets:
  orders:
    path: orders.csv
    id: order
    actual: minutes
    weight: value
    segments: city
  validation:
    path: validation.csv
    actual: minutes
models:
- steady
- erratic
