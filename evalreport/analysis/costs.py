"""What each model's errors cost, and how the primary metric's penalty compares with the declared prices."""

from dataclasses import replace

import numpy as np

from evalreport.analysis.plain import Json, bounded, named, number, numbers
from evalreport.analysis.scorer import Scorer
from evalreport.analysis.study import Study
from evalreport.analysis.sums import EVERY
from evalreport.metrics import losses
from evalreport.metrics.batch import Batch
from evalreport.metrics.record import Metric
from evalreport.sample import Floats, Sample


def cost_of_errors(study: Study, cost: Scorer, baseline: str | None) -> Json:
    assert study.settings.costs is not None
    per_year = study.settings.costs.cases_per_year
    too_low, too_high = (study.columns(side).means() for side in (Batch.cost_too_low, Batch.cost_too_high))

    def with_year(per_case: Json) -> Json:
        yearly = per_year and {key: None if value is None else value * per_year for key, value in per_case.items()}
        return {"per_case": per_case, "per_year": yearly}

    estimates = bounded(cost.values, *cost.own_bounds(study.confidence))
    models = {
        name: with_year(estimates[model]) | {"too_low": number(too_low[model]), "too_high": number(too_high[model])}
        for model, name in enumerate(study.models)
    }
    savings = {}
    if baseline is not None:
        others = np.flatnonzero([name != baseline for name in study.models])
        gaps = cost.gaps(others, np.full_like(others, study.models.index(baseline)))
        saved = bounded(gaps.value, *gaps.bounds(study.confidence))
        savings = dict(zip(study.names(others), map(with_year, saved), strict=True))
    # With weights, a sum over the cases is not what anyone paid.
    totals = named(study.models, cost.total.loss[:, 0]) if study.sample.weight is None else None
    return {"models": models, "savings": savings, "totals": totals}


@np.errstate(all="ignore")
def penalty_curves(study: Study, metric: Metric, typical_outcome: float, reach: float) -> Json | None:
    """The metric's loss and the declared cost, for misses of up to `reach` on a typical case."""
    costs = study.settings.costs
    rates = (costs.over, costs.under) if costs else ()
    edges = [tier.beyond for rate in rates if isinstance(rate, tuple) for tier in rate]
    edges += [study.settings.tolerance or 0] * metric.is_share
    reach = max(reach, 1.5 * max(edges, default=0))  # far enough to show every step
    if not reach or metric.quantile:
        return None
    sample, overshoot = study.sample, np.linspace(-reach, reach, 81)

    def typical(column: Floats | None) -> Floats | None:
        return None if column is None else np.full_like(overshoot, np.average(column, weights=sample.weight))

    case = Sample(np.full_like(overshoot, typical_outcome), (typical_outcome + overshoot)[None])
    case = replace(
        case,
        mase_scale=np.ones_like(overshoot),
        over_cost=typical(sample.over_cost),
        under_cost=typical(sample.under_cost),
    )
    batch = Batch(case, study.settings, EVERY, EVERY)
    return {
        "outcome": typical_outcome,
        "overshoot": numbers(overshoot),
        "metric": numbers(metric.loss(batch)[0]),
        "cost": numbers(losses.cost(batch)[0]) if study.settings.costs else None,
    }
