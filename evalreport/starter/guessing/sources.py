"""Where each model's predictions are, and the shortest way for a config to say so."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from evalreport.errors import ConfigError, Problem
from evalreport.plan.model import MAX_MODELS
from evalreport.starter.draft import Draft


@dataclass(frozen=True, kw_only=True)
class ModelSource:
    """A model's name, and its keys as under `predictions`."""

    name: str
    path: str | None = None
    id: str | None = None
    column: str
    where: dict[str, str] | None = None


def write_models(draft: Draft, sources: Sequence[ModelSource]) -> None:
    """What all models share goes under `predictions`, with their names as the placeholder."""
    if len(sources) > MAX_MODELS:
        message = f"the files seem to hold {len(sources):,} models, and the limit is {MAX_MODELS}"
        raise ConfigError(Problem(message, "", "Name the columns of predictions with --model."))
    namesakes = Counter(source.name for source in sources)
    models = {one.name if namesakes[one.name] == 1 else f"{one.path} {one.name}": one for one in sources}
    draft.models = {name: {} for name in models}
    shared = {}
    for key in (field.name for field in fields(ModelSource) if field.name != "name"):
        literal = {name: getattr(source, key) for name, source in models.items()}
        general = [_with_placeholder(value, name) for name, value in literal.items()]
        if common := _common(general) or _common(list(literal.values())):
            shared[key] = common
            continue
        for name, value in literal.items():
            if value:
                draft.models[name][key] = value
    if shared.get("column") == "{model}":
        del shared["column"]
    draft.set("predictions", shared)


def _common(values: list[Any]) -> Any:
    return values[0] if all(value == values[0] for value in values) else None


def _with_placeholder(value: Any, model: str) -> Any:
    if isinstance(value, dict):
        return {key: _with_placeholder(item, model) for key, item in value.items()}
    if value == model:
        return "{model}"
    if value and (path := Path(value)).name.startswith(f"{model}."):
        return path.with_name("{model}" + path.name.removeprefix(model)).as_posix()
    if value and path.parent.name == model:
        return (path.parent.with_name("{model}") / path.name).as_posix()
    return value
