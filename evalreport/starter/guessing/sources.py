"""Where each model's predictions are, and the shortest way for a config to say so."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from evalreport.cases.distributions.quantile_levels import spelled_levels
from evalreport.errors import ConfigError, Problem
from evalreport.metrics.record import ForecastKind
from evalreport.plan.model import MAX_MODELS
from evalreport.plan.sources import forecast_kind
from evalreport.starter.dialogue.asking import listed, undecided
from evalreport.starter.draft import Draft
from evalreport.starter.guessing.columns import Allowed, File
from evalreport.starter.guessing.forecasts import Forecast

_KEYS = ("path", "id", "column", "quantiles", "quantile_column", "samples", "sample_column", "sd", "where")


@dataclass(frozen=True, kw_only=True)
class ModelSource:
    """A model's name, and its keys as under `predictions`."""

    name: str
    path: str | None = None
    id: str | list[str] | None = None
    column: str | None
    quantiles: dict[float, str] | None = None
    quantile_column: str | None = None
    samples: str | None = None
    sample_column: str | None = None
    sd: str | None = None
    where: dict[str, Any] | None = None
    levels: frozenset[float] = frozenset()  # of its quantiles, in columns or in rows

    @property
    def kind(self) -> ForecastKind:
        return forecast_kind(self.quantiles or self.quantile_column, self.samples or self.sample_column, self.sd)

    @property
    def has_point(self) -> bool:
        return 0.5 in self.levels if self.quantile_column else bool(self.column or self.samples)


def source_of(file: File, forecast: Forecast, model_column: str | None = None, model: str = "") -> ModelSource:
    """With a `model_column`, one model of a long table."""
    source = ModelSource(
        name=model or forecast.name, column=forecast.column, where={model_column: model} if model_column else None
    )
    if not (label := file.row_label):
        quantiles, levels = forecast.quantiles or None, frozenset(forecast.quantiles)
        return replace(source, quantiles=quantiles, levels=levels, samples=forecast.samples, sd=forecast.sd)
    if label.levels is None:
        return replace(source, sample_column=label.column)
    rows = file.table.select([(model_column, (model,))] if model_column else [])
    return replace(source, quantile_column=label.column, levels=label.levels_among(rows))


def written_where(where: dict[str, Allowed]) -> dict[str, Any]:
    return {column: one[0] if isinstance(one, list) and len(one) == 1 else one for column, one in where.items()}


def _on_shared_levels(sources: Sequence[ModelSource], remarks: list[str]) -> Sequence[ModelSource]:
    """A score over other levels is another score."""
    given = [source.levels for source in sources if source.levels]
    if len(set(given)) < 2:
        return sources
    shared = sorted(frozenset.intersection(*given))
    if not shared:
        if any(source.quantile_column or not source.has_point for source in sources):
            raise undecided("The models share no quantile level.", "Give only those that can be compared.")
        remarks.append("The models share no quantile level, so only their point forecasts are compared.")
        return [replace(source, quantiles=None) for source in sources]
    fewest = [source.name for source in sources if len(source.levels) == min(map(len, given))]
    remarks.append(
        f"The models differ in their quantile levels, so all are scored on the shared ones: {spelled_levels(shared)}. "
        f"Those with the fewest: {listed(fewest)}."
    )
    return [_at_levels(source, shared) for source in sources]


def _at_levels(source: ModelSource, levels: list[float]) -> ModelSource:
    if source.quantile_column:
        where = (source.where or {}) | {source.quantile_column: levels}
        return replace(source, where=where, levels=frozenset(levels))
    return replace(source, quantiles=source.quantiles and {level: source.quantiles[level] for level in levels})


def write_models(draft: Draft, sources: Sequence[ModelSource]) -> None:
    """What all models share goes under `predictions`, with their names as the placeholder."""
    if len(sources) > MAX_MODELS:
        message = f"the files seem to hold {len(sources):,} models, and the limit is {MAX_MODELS}"
        raise ConfigError(Problem(message, "", "Name the columns of predictions with --model."))
    sources = _on_shared_levels(sources, draft.remarks)
    draft.kinds = frozenset(source.kind for source in sources)
    draft.has_points = all(source.has_point for source in sources)
    points = [source.name for source in sources if source.kind == "point"]
    if 0 < len(points) < len(sources):
        draft.remarks.append(f"To decide by `wis`, leave out the models that give only a point: {listed(points)}.")
    namesakes = Counter(source.name for source in sources)
    models = {one.name if namesakes[one.name] == 1 else f"{one.path} {one.name}": one for one in sources}
    draft.models = {name: {} for name in models}
    shared = {}
    for key in _KEYS:
        literal = {name: getattr(source, key) for name, source in models.items()}
        general = [_with_placeholder(value, name) for name, value in literal.items()]
        if common := _common(general) or _common(list(literal.values())):
            shared[key] = common
            continue
        for name, value in literal.items():
            if value and (key, value) != ("column", name):
                draft.models[name][key] = value
    if shared.get("column") == "{model}":
        del shared["column"]
    draft.set("predictions", shared)


def _common(values: list[Any]) -> Any:
    return values[0] if all(value == values[0] for value in values) else None


def _with_placeholder(value: Any, model: str) -> Any:
    if isinstance(value, dict):
        return {key: _with_placeholder(item, model) for key, item in value.items()}
    if not isinstance(value, str):
        return value
    if value == model:
        return "{model}"
    if (path := Path(value)).parent.name == model and not path.name.startswith(f"{model}."):
        return (path.parent.with_name("{model}") / path.name).as_posix()
    return re.sub(rf"(^|(?<=/)){re.escape(model)}(?=$|[-_ .\[][^/]*$)", "{model}", value, count=1)
