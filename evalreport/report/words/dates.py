"""Days, and the time that a test covers, as people write it."""

import math
from collections.abc import Sequence
from datetime import UTC, date, datetime
from itertools import pairwise

from evalreport.report.view import DatasetView
from evalreport.support.phrases import agree, shorten

_MOST_LABELS = 10  # that fit under a chart
_MONTHS = "January February March April May June July August September October November December"


def _month(moment: date) -> str:
    """Spelled out here, since strftime would follow the machine's language."""
    return f"{_MONTHS.split()[moment.month - 1]} {moment.year}"


def day(time: str) -> str:
    moment = date.fromisoformat(time[:10])
    return f"{moment.day} {_month(moment)}"


def when(dataset: DatasetView, first: str, last: str) -> str:
    """From one period's label to another's."""
    start, end = _period(dataset, first), _period(dataset, last)
    return start if start == end else f"{start} to {end}"


def _moments(labels: Sequence[str]) -> list[datetime]:
    """None at all unless every label is a date."""
    try:
        return [datetime.fromisoformat(label) for label in labels] if all("-" in label for label in labels) else []
    except ValueError:
        return []


def axis_places(labels: Sequence[str]) -> list[float]:
    """In proportion to time, so that a gap in the data is not drawn as one step. Other labels are evenly spaced."""
    moments = [moment.replace(tzinfo=moment.tzinfo or UTC) for moment in _moments(labels)]
    try:
        places = [moment.timestamp() for moment in moments] or [float(label) for label in labels]
    except ValueError:
        places = []
    if places and all(0 < after - before < math.inf for before, after in pairwise(places)):
        return [place - places[0] for place in places]
    return list(range(len(labels)))


def axis_labels(dataset: DatasetView, labels: Sequence[str]) -> list[str]:
    """As short as still tells the periods apart."""
    if not (moments := _moments(labels)):
        return list(labels)
    if dataset.step in ("year", "quarter"):
        return [_period(dataset, label) for label in labels]
    months = [_MONTHS.split()[moment.month - 1][:3] for moment in moments]
    pairs = zip(moments, months, strict=True)
    if dataset.step == "month":
        return [f"{month} {moment.year}" for moment, month in pairs]
    if len({moment.date() for moment in moments}) < min(len(moments), _MOST_LABELS):
        return [f"{moment.day} {month} {moment:%H:%M}" for moment, month in pairs]
    return [f"{moment.day} {month} {moment.year}" for moment, month in pairs]


def dates_covered(dataset: DatasetView) -> str:
    """Of the outcomes, or where the results do not give those, of the origins."""
    result = dataset.result
    if result.timeline is None:
        return ""
    stretches = result.timeline.stretches
    if not result.declared.origin:
        return when(dataset, stretches[0].start, stretches[-1].to)
    if result.traces and result.traces[0].periods_per_point == 1:
        return when(dataset, result.traces[0].starts[0], result.traces[0].starts[-1])
    origins = agree(result.timeline.periods, "the forecast origin", "forecast origins from")
    return f"{origins} {when(dataset, stretches[0].start, stretches[-1].to)}"


def _period(dataset: DatasetView, label: str) -> str:
    if label.removeprefix("-").replace(".", "", 1).isdigit():
        return f"{dataset.step} {label}"
    try:
        start = date.fromisoformat(label[:10])
    except ValueError:
        return shorten(label, 30)
    return {
        "year": str(start.year),
        "quarter": f"Q{(start.month + 2) // 3} {start.year}",
        "month": _month(start),
    }.get(dataset.step, day(label))
