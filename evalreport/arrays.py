"""`compare`: from arrays in a notebook to the results, through the same pipeline as a config."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from evalreport.api import Results, evaluate
from evalreport.errors import ConfigError, DataError, Problem

if TYPE_CHECKING:
    import pandas as pd

_DATASET = "data"
_PLACE = "the arrays"


def compare(
    actual: Any,
    predictions: Any,
    *,
    metric: str,
    baseline: str | None = None,
    group: Any = None,
    time: Any = None,
    origin: Any = None,
    weight: Any = None,
    segments: Any = None,
    **settings: Any,
) -> Results:
    """Compares models given as arrays: `predictions` is a mapping from their names, or a data frame.

    pandas Series are matched by index, and other arrays by position in `actual`. `segments` is a named Series, a list
    of them, a mapping or a data frame. `settings` are further keys of a config, its decision or its dataset, such as
    `margin`, `guardrails`, `costs`, `metrics`, `horizon` or `missing`.
    """
    config = _config_with(settings)
    dataset = config["datasets"][_DATASET]
    table = _Columns(actual, allows_gaps=dataset.get("missing") == "common")
    dataset |= {"path": _PLACE, "actual": table.add("actual", actual)}
    dataset["segments"] = [table.add(name, values) for name, values in _by_name(segments, "segments").items()]
    for role, values in {"group": group, "time": time, "origin": origin, "weight": weight}.items():
        if values is not None:
            dataset[role] = table.add(_name_of(values) or role, values)
    models = _by_name(predictions, "predictions")
    config["models"] = {name: {"column": table.add(name, values, apart=True)} for name, values in models.items()}
    config["decision"] |= {"primary_metric": metric, "baseline": baseline}
    return evaluate(config, {_PLACE: table.frame(with_dates=time is None)})


def _config_with(settings: Mapping[str, Any]) -> dict[str, Any]:
    from evalreport.plan.model import Dataset, Decision, Plan
    from evalreport.plan.rules import nearest

    config: dict[str, Any] = {"decision": {}, "datasets": {_DATASET: {}}}
    of_dataset = dict.fromkeys(("horizon", "dependence", "average", "missing", "format"), config["datasets"][_DATASET])
    places = dict.fromkeys(Plan.model_fields.keys() - {"decision", "datasets", "models"}, config)
    places |= dict.fromkeys(Decision.model_fields.keys() - {"primary_metric", "dataset"}, config["decision"])
    places |= of_dataset
    for name, value in settings.items():
        if name not in places:
            remedy = "Use `evaluate` with a config for it." if name in Dataset.model_fields else nearest(name, places)
            raise ConfigError(Problem(f"`compare` has no setting {name!r}", remedy=remedy))
        places[name][name] = value
    return config


def _name_of(values: Any) -> str | None:
    name = getattr(values, "name", None)
    return name if isinstance(name, str) and name else None


def _by_name(columns: Any, argument: str) -> dict[str, Any]:
    if columns is None:
        return {}
    if isinstance(columns, Mapping) or hasattr(columns, "columns"):
        return {str(name): columns[name] for name in getattr(columns, "columns", columns)}
    several = isinstance(columns, list | tuple) and all(map(_name_of, columns))
    if several or argument == "segments":
        return {_name_of(values) or "segment": values for values in (columns if several else [columns])}
    raise ConfigError(Problem(f"`{argument}` has no names", remedy='Give a mapping, as in {"ridge": p1, "gbm": p2}.'))


class _Columns:
    """Columns of one length, in the order of the outcomes."""

    def __init__(self, actual: Any, allows_gaps: bool) -> None:
        import pandas as pd

        self._index = actual.index if isinstance(actual, pd.Series | pd.DataFrame) else None
        self._outcomes_have_index, self._allows_gaps = self._index is not None, allows_gaps
        self._columns: dict[str, pd.Series[Any]] = {}

    def add(self, name: str, values: Any, apart: bool = False) -> str:
        """Gives the column's name. One column may serve as both group and segments, but not if `apart`."""
        column = self._in_order(name, values).reset_index(drop=True)
        if self._columns and len(column) != (cases := len(next(iter(self._columns.values())))):
            message = f"{name!r} has {len(column):,} values, and the outcomes have {cases:,}"
            raise DataError(Problem(message, _PLACE, "Give one value for each outcome."))
        while name in self._columns and (apart or not self._columns[name].equals(column)):
            name += "'"
        self._columns[name] = column
        return name

    def frame(self, with_dates: bool) -> "pd.DataFrame":
        """An index of dates comes along, so that nobody takes a time series for independent cases unasked."""
        import pandas as pd

        if with_dates and self._index is not None:
            for level in map(self._index.get_level_values, range(self._index.nlevels)):
                if isinstance(level, pd.DatetimeIndex | pd.PeriodIndex):
                    self.add(_name_of(level) or "index", level)
        return pd.DataFrame(self._columns)

    def _in_order(self, name: str, values: Any) -> "pd.Series[Any]":
        import numpy as np
        import pandas as pd

        if isinstance(values, pd.DataFrame) and values.shape[1] == 1:
            values = values.iloc[:, 0]
        if isinstance(values, pd.Series):
            return self._by_index(name, values)
        if isinstance(values, pd.Index | pd.api.extensions.ExtensionArray):
            return pd.Series(values)
        array = np.ma.filled(values.astype(float), np.nan) if np.ma.isMaskedArray(values) else np.asarray(values)
        if array.ndim == 0 or array.size != len(array):
            message = f"{name!r} has the shape {array.shape}"
            raise DataError(Problem(message, _PLACE, "Give an array with one value for each outcome."))
        return pd.Series(array.ravel())

    def _by_index(self, name: str, values: "pd.Series[Any]") -> "pd.Series[Any]":
        if self._index is None:
            self._index = values.index
        if values.index.equals(self._index):
            return values
        cause = None
        if not self._outcomes_have_index:
            cause = "differs from that of another Series, and the outcomes have none to match it to"
        elif not (values.index.is_unique and self._index.is_unique):
            cause = "differs from that of the outcomes, and one of them repeats a label"
        elif len(lacking := self._index.difference(values.index, sort=False)) and not self._may_lack(values):
            cause = f"lacks {len(lacking):,} of the outcomes' labels, such as {lacking[:1].tolist()[0]!r}"
        if cause:
            remedy = "Series are matched by index. If the values stand in the outcomes' order, pass `.to_numpy()`."
            raise DataError(Problem(f"the index of {name!r} {cause}", _PLACE, remedy))
        return values.reindex(self._index)

    def _may_lack(self, values: "pd.Series[Any]") -> bool:
        """Gaps beside labels that the outcomes lack are a Series that lost its index, not missing predictions."""
        assert self._index is not None
        return self._allows_gaps and bool(values.index.isin(self._index).all())
