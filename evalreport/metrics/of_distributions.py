"""The metrics of a forecast that is a distribution. In the formulas y is the actual and q the quantile at level τ."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING

from evalreport.metrics import losses, quantile_losses, restrictions
from evalreport.metrics.of_points import MASE
from evalreport.metrics.record import Metric, MetricText

if TYPE_CHECKING:
    from evalreport.metrics.batch import Batch
    from evalreport.sample import Floats

WIS = Metric(
    "wis",
    "WIS",
    MetricText(
        name="weighted interval score",
        formula="2 · mean, over the levels, of τ · max(y − q, 0) + (1 − τ) · max(q − y, 0)",
        meaning="an average miss for a whole range: it charges for the range's width, and for outcomes outside it",
        rewards="ranges that are as narrow as they can honestly be",
        caution="The largest items dominate it, and it sees only the levels that the forecasts give.",
        fits="plans are made from the whole range, and each unit of error costs the same",
        reading="has an error of {score} (WIS, which charges for wide ranges and for outcomes outside them)",
        stance="the whole range counts",
        remedy="Give every model its quantiles, or choose a metric of the point forecast.",
    ),
    quantile_losses.wis,
    is_slow=True,
    reads="quantiles",
    rewards="distribution",
    needs=("distributions",),
)

WQL = replace(
    WIS,
    key="wql",
    label="WQL",
    words=replace(
        WIS.words,
        name="weighted quantile loss",
        formula="100 · mean WIS / mean |y|",
        meaning="an average miss for a whole range (WIS), as a percentage of the average outcome",
        fits="plans are made from the whole range, and a percentage is easier to read",
        reading="has an error of {score} of the average outcome (WQL, which charges for wide or missed ranges)",
        undefined="every actual is 0",
    ),
    score=losses.percent_of,
    references=losses.outcome_size,
    ranks_as=WIS.key,
    unit="percent",
    restrictions=(restrictions.ONLY_ZERO_ACTUALS,),
)

SCALED_WIS = replace(
    WIS,
    key="scaled_wis",
    label="Scaled WIS",
    words=replace(
        WIS.words,
        name="scaled weighted interval score",
        formula="mean (WIS / s), where s is MASE's scale",
        meaning="an average miss for a whole range (WIS), in multiples of each series' usual past change",
        caution=MASE.words.caution,
        fits="plans are made from the whole range, and series of any size should count alike",
        reading="has an error of {score} times the series' usual past change (scaled WIS)",
        stance="the whole range counts, scaled by each series' past changes",
        undefined=MASE.words.undefined,
        remedy=MASE.words.remedy,
    ),
    loss=quantile_losses.scaled_wis,
    unit="none",
    needs=("distributions", "history"),
    restrictions=MASE.restrictions,
)

LOG_WIS = replace(
    WIS,
    key="log_wis",
    label="Log WIS",
    words=replace(
        WIS.words,
        name="weighted interval score on the log scale",
        formula="WIS of ln(1 + y) and ln(1 + q)",
        meaning="an average miss for a whole range (WIS) in logarithms, so that small and large items count more alike",
        caution="It adds 1 to every value, which swamps small outcomes.",
        fits="plans are made from the whole range, and misses matter as ratios",
        reading="has an error of {score} (WIS on the log scale)",
        stance="the whole range counts, on the log scale",
        undefined="any actual or quantile is negative",
        remedy="If a negative quantile means 0, give that model `floor: 0`. Otherwise choose another metric.",
    ),
    loss=quantile_losses.log_wis,
    rewards="ratio",
    specialist=True,
    unit="none",
    restrictions=(restrictions.NEGATIVE_ACTUAL, restrictions.NEGATIVE_QUANTILE),
)

CRPS = replace(
    WIS,
    key="crps",
    label="CRPS",
    words=replace(
        WIS.words,
        name="continuous ranked probability score",
        formula="mean |X − y| − ½ · mean |X − X′|, over a case's draws X",
        meaning="an average miss for a whole distribution, which for a point forecast is its plain miss",
        caution="The largest items dominate it, and the far tails count for little.",
        reading="has an error of {score} (CRPS, an average miss for the whole distribution)",
        stance="the whole distribution counts",
        undefined="a model gives only quantiles",
    ),
    loss=quantile_losses.crps,
    reads="draws",
    is_slow=False,
)


def _part_of_wis(loss: Callable[["Batch"], "Floats"], label: str, charge: str, formula: str) -> Metric:
    words = replace(
        WIS.words,
        name=f"the part of WIS charged for {charge}",
        formula=formula,
        meaning=f"the part of WIS that is charged for {charge}",
        rewards="nothing useful by itself",
        caution="A useless forecast can make it 0, so it cannot be the primary metric.",
        fits="you want to know why one model's WIS is better",
        reading=f"is charged {{score}} for {charge}",
    )
    return replace(
        WIS,
        key=f"wis_{loss.__name__}",
        label=label,
        words=words,
        loss=loss,
        needs=("distributions", "paired levels"),
        ranks=False,
        is_slow=False,
    )


WIS_SPREAD = _part_of_wis(
    quantile_losses.spread,
    "WIS for width",
    "the width of the ranges",
    "2/levels · Σ τ · (upper − lower), over the central ranges",
)
WIS_OVER = _part_of_wis(
    quantile_losses.over,
    "WIS for too high",
    "ranges above the outcome",
    "2/levels · Σ max(lower − y, 0), the median counting half",
)
WIS_UNDER = _part_of_wis(
    quantile_losses.under,
    "WIS for too low",
    "ranges below the outcome",
    "2/levels · Σ max(y − upper, 0), the median counting half",
)


@cache
def coverage(percent: float) -> Metric:
    span = f"the central {percent:g}% range"
    words = replace(
        WIS.words,
        name=f"coverage of {span}; likewise for any other range",
        formula="100 · share of cases with lower ≤ y ≤ upper",
        meaning=f"the percentage of outcomes inside {span}, which should be about {percent:g}",
        rewards="holding the outcome as often as promised",
        caution="A useless range can hold enough outcomes, so it can be a guardrail but not the primary metric.",
        fits="you want to know whether the ranges can be trusted",
        reading=f"holds {{score}} of the outcomes in {span}",
    )
    return Metric(
        f"coverage_{percent:g}",
        f"Held by {percent:g}% range",
        words,
        partial(quantile_losses.outside_range, percent),
        losses.percent_inside,
        reads="quantiles",
        unit="percent",
        limits=(0, 100),
        higher_is_better=True,
        is_share=True,
        ranks=False,
        aim=percent,
        interval=percent,
    )


@cache
def width(percent: float) -> Metric:
    span = f"the central {percent:g}% range"
    words = replace(
        WIS.words,
        name=f"width of {span}; likewise for any other range",
        formula="mean (upper − lower)",
        meaning=f"the average width of {span}",
        rewards="narrow ranges, right or wrong",
        caution="A range that holds nothing is narrowest, so it can be a guardrail but not the primary metric.",
        fits="you want to know how sharp the ranges are",
        reading=f"has an average width of {{score}} in {span}",
    )
    loss = partial(quantile_losses.range_width, percent)
    label = f"Width of {percent:g}% range"
    return Metric(f"width_{percent:g}", label, words, loss, reads="quantiles", ranks=False, interval=percent)


COVERAGE_80, WIDTH_80 = coverage(80.0), width(80.0)
