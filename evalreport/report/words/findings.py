"""What page one and the sections both say of perfect scores."""

from evalreport.metrics.catalogue import METRICS
from evalreport.report.view import Report
from evalreport.support.phrases import listing


def perfect_scores(report: Report) -> str:
    """A ratio to a perfect score has no size, so the verdict across datasets puts another in its place."""
    if report.main:
        return ""
    metric = METRICS[report.metric.family]  # R² can round to 1 where RMSE is not 0
    best = metric.limits[1] if metric.higher_is_better else 0
    found = []
    for dataset in report.deciding:
        perfect = [model for model in dataset.ranking if dataset.entry(model, metric).value == best]
        if 0 < len(perfect) < len(dataset.ranking):
            found.append(f"{report.names(perfect, 2)} in {dataset.name}")
    if not found:
        return ""
    return f"In the average over datasets, a perfect score ({listing(found, 3)}) counts as half of the next best error."
