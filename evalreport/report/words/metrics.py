"""A metric in words, with what the plan and the dataset set for it."""

from evalreport.metrics.record import Metric
from evalreport.report.view import DatasetView, known
from evalreport.report.words.digits import exact
from evalreport.support.phrases import count


def setting(dataset: DatasetView, metric: Metric, as_read: bool = False) -> str:
    """The declared value of a metric's parameter, if it has one."""
    if (parameter := metric.parameter) is None:
        return ""
    value = known(dataset.report.results.declared.metrics)[metric.key][parameter.name]
    if as_read and parameter.as_read:
        return parameter.as_read(value)
    return dataset.in_outcome_unit(exact(value)) if parameter.in_outcome_unit else exact(value)


def season_of(dataset: DatasetView, metric: Metric) -> int | None:
    """For a metric that the history scales."""
    return dataset.result.season if "history" in metric.needs else None


def season_note(dataset: DatasetView, metric: Metric) -> str:
    if (season := season_of(dataset, metric)) is None:
        return ""
    if season == 1:
        return f"{metric.label} uses no season here: its scale is the past change from one {dataset.step} to the next."
    return f"{metric.label} uses a season of {count(season, dataset.step)}."


def supposing(dataset: DatasetView | None, metric: Metric) -> str:
    """Such as "If large misses count extra (RMSE)", for a reader who does not know the metric."""
    return f"If {stance(dataset, metric)}"


def stance(dataset: DatasetView | None, metric: Metric) -> str:
    if metric.term in metric.words.stance.split():
        return metric.words.stance
    season = season_of(dataset, metric) if dataset else None
    return f"{metric.words.stance} ({metric.term}{f' at season {season}' if season else ''})"


def reading(dataset: DatasetView, model: str) -> str:
    """Such as "misses by 80.0 MPa on average"."""
    return reading_of(dataset, dataset.score(model))


def reading_of(dataset: DatasetView, score: str) -> str:
    metric = dataset.metric
    return metric.words.reading.format(score=score, setting=setting(dataset, metric, as_read=True))
