"""How many decimals a metric's scores get. They are the same in every sentence and table."""

from typing import TYPE_CHECKING

from evalreport.metrics.of_distributions import WIS
from evalreport.metrics.record import Metric
from evalreport.report.words.digits import PERCENT, Digits

if TYPE_CHECKING:
    from evalreport.report.view.dataset import DatasetView


def digits_for(dataset: "DatasetView", metric: Metric) -> Digits:
    if metric.is_signed and metric.unit == "outcome":
        return dataset.outcome_digits
    if metric.aim is not None and metric.unit == "percent":
        return PERCENT
    if metric.interval:  # the widths of all the ranges
        return dataset.outcome_digits
    if "paired levels" in metric.needs:  # the parts of WIS
        return dataset.digits(WIS)
    # Scores of a like size get the same decimals in every dataset.
    own = _telling_apart(dataset, metric)
    others = [
        _telling_apart(other, metric) for other in dataset.report.datasets.values() if metric.key in other.metrics
    ]
    alike = [one for one in others if one.scientific == own.scientific and one.decimals == own.decimals + 1]
    return alike[0] if alike and not dataset.sums else own


def _telling_apart(dataset: "DatasetView", metric: Metric) -> Digits:
    values = [dataset.entry(model, metric).value for model in dataset.ranking]
    if metric.is_share:  # it is 100 less something, which leaves a trace where it is 0
        values = [value and round(value, 10) for value in values]
    if metric == dataset.metric and dataset.verdict.target_test:
        values.append(dataset.verdict.target_test.target)
    return Digits.for_values(values, size=metric.usual_size)
