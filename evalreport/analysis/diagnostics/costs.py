"""What each model's errors cost, and how the primary metric's penalty compares with the declared prices."""

from collections.abc import Callable, Sequence

import numpy as np

from evalreport.analysis.inference.intervals import estimates
from evalreport.analysis.inference.scorer import Scorer
from evalreport.analysis.ranking import by_name
from evalreport.analysis.study import Study
from evalreport.analysis.summaries.losses import EVERY
from evalreport.metrics.of_points import COST
from evalreport.metrics.record import Metric
from evalreport.results.base import Estimate, Score
from evalreport.results.diagnostics import CostEstimate, CostOfErrors, ModelCost, Penalty
from evalreport.sample import Floats, Sample


def cost_of_errors(study: Study, cost: Scorer, scores: Sequence[Score], baseline: str | None) -> CostOfErrors:
    """`scores` are those of `cost`, whose bounds would take another pass."""
    assert study.settings.costs is not None
    cases_per_year = study.settings.costs.cases_per_year

    def per_case_and_year(*per_case: Floats) -> list[tuple[Estimate, Estimate | None]]:
        if cases_per_year is None:
            return [(estimate, None) for estimate in estimates(*per_case)]
        per_year = estimates(*(values * cases_per_year for values in per_case))
        return list(zip(estimates(*per_case), per_year, strict=True))

    too_low = study.table(lambda batch: batch.cost_too_low(batch.priced_error)).means()
    too_high = study.table(lambda batch: batch.cost_too_high(batch.priced_error)).means()
    own = per_case_and_year(*np.array([(score.value, score.low, score.high) for score in scores], np.float64).T)
    models = {
        name: ModelCost(per_case=per_case, per_year=per_year, too_low=low, too_high=high)
        for name, (per_case, per_year), low, high in zip(study.models, own, too_low, too_high, strict=True)
    }
    savings = {}
    if baseline is not None:
        others = np.flatnonzero([name != baseline for name in study.models])
        held = study.models.index(baseline)
        gaps = cost.gaps(others, np.full_like(others, held), held)
        saved = per_case_and_year(gaps.value, *gaps.bounds(study.confidence))
        for name, (per_case, per_year) in zip(study.names(others), saved, strict=True):
            savings[name] = CostEstimate(per_case=per_case, per_year=per_year)
    # With weights, a sum over the cases is not what anyone paid.
    totals = None if study.design.weighted else by_name(study.models, cost.total.loss[:, 0])
    return CostOfErrors(models=models, savings=savings, totals=totals)


@np.errstate(all="ignore")
def penalty_curves(study: Study, metric: Metric, typical_outcome: float, reach: float) -> Penalty | None:
    """The metric's loss and the declared cost, for misses of up to `reach` on a typical case."""
    study, costs = study.tuned_to(metric), study.settings.costs
    rates = (costs.over, costs.under) if costs else ()
    steps = [tier.beyond for rate in rates if isinstance(rate, tuple) for tier in rate]
    if metric.parameter and metric.parameter.in_outcome_unit:
        steps.append(study.settings.parameter)
    reach = max(reach, 1.5 * max(steps, default=0))  # far enough to show every step
    if not reach or not metric.is_additive or metric.reads in ("quantiles", "draws"):
        return None
    overshoot = np.linspace(-reach, reach, 81)

    def typical(price_of: Callable[[Sample], Floats | None]) -> Floats | None:
        return None if price_of(study.shape) is None else np.full_like(overshoot, study.mean_of(price_of))

    case = Sample(
        actual=np.full_like(overshoot, typical_outcome),
        predictions=(typical_outcome + overshoot)[None],
        mase_scale=np.ones_like(overshoot),
        over_cost=typical(lambda part: part.over_cost),
        under_cost=typical(lambda part: part.under_cost),
    )
    batch = study.batch(case, EVERY, EVERY)
    return Penalty(
        outcome=typical_outcome,
        overshoot=overshoot.tolist(),
        metric=metric.loss(batch)[0].tolist(),
        cost=COST.loss(batch)[0].tolist() if costs else None,
    )
