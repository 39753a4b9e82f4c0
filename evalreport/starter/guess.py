"""From files to a draft of the dataset and its models."""

import os
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from evalreport.errors import ConfigError, Problem
from evalreport.plan.model import MAX_MODELS
from evalreport.starter import names, roles, structure
from evalreport.starter.asking import choose, undecided
from evalreport.starter.columns import File, without
from evalreport.starter.draft import Draft
from evalreport.starter.names import named
from evalreport.starter.options import Given
from evalreport.tables.wording import listing, quoted

Source = dict[str, Any]  # the keys of `predictions` for one model


def guess(opened: list[File], given: Given) -> Draft:
    return _Guess(roles.sort_files(opened, given), given).complete()


class _Guess:
    def __init__(self, files: roles.Files, given: Given) -> None:
        self.files, self.own, self.given = files, files.outcomes, given
        self.draft = Draft(self.own.stem)
        self.draft.set("path", self._path(self.own))
        self.draft.dataset["actual"] = roles.actual_column(files, given)
        self.actual: str = self.draft.dataset["actual"].value
        self.when = structure.clock(self.own, self.actual, given)
        self.ids = without([self.own.require(name, "--id") for name in given.id or ()], [])
        self.candidates = self.ids or structure.id_candidates(self.own, self.when, [self.actual])
        self.model_column: str | None = None
        self.sources: list[tuple[str, Source]] = []

    def complete(self) -> Draft:
        if self.files.predictions:
            self._separate_files()
        else:
            self._one_file()
        self.draft.set("id", self.ids, roles.AS_GIVEN if self.given.id else "guessed: it tells the cases apart")
        self._name_models()
        self._dependence()
        if weights := named(names.WEIGHT, without(self.own.amounts, [self.actual, *self.draft.models])):
            self.draft.remarks.append(
                f"Every case counts the same. To weigh them by {quoted(weights[0])}, add `weight`."
            )
        if past := self.files.history:
            why = "guessed: past outcomes, for MASE and naive models; add `season` if they have one"
            self.draft.set("history", {"path": self._path(past)}, roles.AS_GIVEN if self.given.history else why)
        self.draft.set("format", self.own.written.model_dump(exclude_none=True))
        return self.draft

    def _path(self, file: File) -> str:
        folder = os.path.relpath(file.path.parent.resolve(), self.given.out.parent.resolve())
        return Path(folder, file.path.name).as_posix()

    def _one_file(self) -> None:
        own = self.own
        column = self.model_column = structure.long_table(own, self.actual, self.candidates, self.given)
        rows = structure.filled_rows(own, column)
        self.ids = self.ids or own.key(without(self.candidates, [column]), rows, [column] if column else [])
        if not column and not self.ids:
            self.ids = structure.nearly_a_key(own, self.when)
        if column and not self.ids:
            raise undecided(f"Which columns of {own.path} identify a case?", "Give --id once for each.")
        if column and rows is not None:
            self._drop_rows_without_a_forecast(column)
        self.sources = self._read(own, [self.actual, *self.ids], column)
        self.draft.layout = "one long table" if column else "a column per model"

    def _drop_rows_without_a_forecast(self, model_column: str) -> None:
        """Forecast hubs keep outcomes that nobody forecast, with part of their id blank."""
        own = self.own
        bare = own.table.categories(model_column).blank
        alike = [name for name in own.cells if np.array_equal(own.table.categories(name).blank, bare)]
        if set(alike) & set(self.ids):
            column = min(without(alike, [model_column]), key=own.variety)
            self.draft.set("where", {column: own.values(column)}, f"leaves out {bare.sum():,} rows that name no model")

    def _separate_files(self) -> None:
        own, others = self.own, self.files.predictions
        shared = [name for name in own.cells if all(file.find(name) for file in others)]
        if self.given.match != "position" and not self.ids:
            likely = [name for name in self.candidates if name in shared]
            counts = names.unnamed(names.PREDICTION, [name for name in own.whole_numbers if name in shared])
            self.ids = own.key(without([*likely, *counts], [self.actual, *own.row_numbers])) or likely
            self.ids = self.ids or self._id_under_another_name() or self._by_position()
        if self.given.match == "position":
            self.draft.set("match", "position", roles.AS_GIVEN)
        # Files that each hold the outcomes beside their predictions are alike, so the first is a model as well.
        alike = all(set(file.cells) == set(own.cells) for file in others)
        peer = alike and bool(roles.prediction_columns(own, [self.actual, *self.ids]))
        for file in [own, *others] if peer else others:
            self._add_file(file)
        if not peer:
            self._add_columns_beside_the_outcomes()
        per_file = len(self.sources) == len(others) + peer
        self.draft.layout = "a file per model" if per_file else "predictions in other files"

    def _add_columns_beside_the_outcomes(self) -> None:
        """Among features, even a name such as `model_year` is taken for a feature."""
        own = self.own
        columns = roles.prediction_columns(own, [self.actual, *self.ids, *self.when, self.given.group])
        if roles.is_backtest(own) or not names.unnamed(f"{names.PREDICTION}|{names.ALGORITHM}", columns):
            self.sources += [(name, {"path": self._path(own), "column": name}) for name in columns]
        else:
            self._remark_unused(columns)

    def _remark_unused(self, columns: list[str]) -> None:
        remark = f"Not taken for models: {listing(map(quoted, columns), len(columns), 12)}."
        if columns and remark not in self.draft.remarks:
            self.draft.remarks.append(remark)

    def _id_under_another_name(self) -> list[str]:
        key = self.own.key(self.candidates)
        return key if len(key) == 1 and all(map(_lone_id, self.files.predictions)) else []

    def _by_position(self) -> list[str]:
        question = "The files share no id column. Do their rows stand in the same order?"
        if choose(question, ["Yes: match them by position", "No, or not sure"]) != 0:
            raise undecided(question, "If so, give --match position. If not, add ids to the files.")
        self.draft.set("match", "position", roles.AS_GIVEN)
        return []

    def _add_file(self, file: File) -> None:
        ids = [found for name in self.ids if (found := file.find(name))]
        source: Source = {"path": self._path(file)}
        if "match" not in self.draft.dataset and len(ids) < len(self.ids) == 1 and (lone := _lone_id(file)):
            ids, source["id"] = [lone], lone
        if self.given.model_column:
            column = file.find(self.given.model_column)
        else:
            column = next(iter(named(names.MODEL, without(file.labels, ids))), None)
        # Columns of the outcomes' file are features, except that a Kaggle submission names its own after the outcome.
        copies = [
            file.find(name) for name in ([self.actual] if set(file.cells) == set(self.own.cells) else self.own.cells)
        ]
        taken = [*ids, *copies] if roles.prediction_columns(file, [*ids, *copies]) else ids
        sources = self._read(file, taken, column)
        alone = len(sources) == 1 and not column
        self.sources += [(self._file_name(file) if alone else name, source | own) for name, own in sources]

    def _file_name(self, file: File) -> str:
        """Its stem or, as in runs/forest/submission.csv, its folder."""
        twins = [other for other in (self.own, *self.files.predictions) if other.stem == file.stem]
        return file.stem if len(twins) == 1 else file.path.resolve().parent.name

    def _read(self, file: File, taken: list[Any], model_column: str | None) -> list[tuple[str, Source]]:
        candidates = roles.prediction_columns(file, [*taken, *self.when, model_column, self.given.group])
        if model_column:
            column = roles.one_prediction_column(file, candidates, self.given)
            return [(name, {"column": column, "where": {model_column: name}}) for name in file.values(model_column)]
        columns = roles.model_columns(file, candidates, self.given)
        self._remark_unused(without(file.amounts, [*columns, *taken, *self.when]))
        return [(column, {"column": column}) for column in columns]

    def _name_models(self) -> None:
        """What all models share goes under `predictions`, with their names as the placeholder."""
        if len(self.sources) > MAX_MODELS:
            message = f"the files seem to hold {len(self.sources):,} models, and the limit is {MAX_MODELS}"
            raise ConfigError(Problem(message, "", "Name the columns of predictions with --model."))
        times = Counter(name for name, _ in self.sources)
        models = {name if times[name] == 1 else f"{source['path']} {name}": source for name, source in self.sources}
        shared = {}
        for key in ("path", "id", "column", "where"):
            literal = [source.get(key) for source in models.values()]
            general = [_with_placeholder(source.get(key), name) for name, source in models.items()]
            for values in (general, literal):
                if values[0] and all(value == values[0] for value in values):
                    shared[key] = values[0]
                    break
        self.draft.models = {
            name: {key: value for key, value in source.items() if key not in shared} for name, source in models.items()
        }
        if shared.get("column") == "{model}":
            del shared["column"]
        self.draft.set("predictions", shared)

    def _dependence(self) -> None:
        own, draft, when = self.own, self.draft, self.when
        draft.set(
            "time", when.time, roles.AS_GIVEN if self.given.time else "guessed; cases close in time are not independent"
        )
        draft.set("origin", when.origin, "guessed: when each forecast was made")
        if when.time and not when.origin:
            draft.set("horizon", structure.horizon(own), "guessed: the furthest step ahead")
            if "horizon" not in draft.dataset:
                draft.remarks.append("If the forecasts reach more than one period ahead, add `horizon`.")
        taken = [self.actual, self.model_column, *(source["column"] for _, source in self.sources)]
        group = structure.group(own, self.ids, when, taken, self.given)
        draft.set("group", *group)
        if not when.time and own.dates:
            draft.set("dependence", "group" if group.value else "none", "the dates are not used as time")
        elif not when.time and not group.value and len(self.ids) > 1:
            if not self.given.group:
                raise undecided("Which column groups cases that are not independent?", "Give --group, or --group none.")
            draft.set("dependence", "none", roles.AS_GIVEN)
        draft.set("segments", structure.segments(own, self.ids, taken), "guessed: scores are also given for each value")


def _lone_id(file: File) -> str | None:
    found = named(names.ID, without(file.cells, file.amounts)) or [*file.labels, *file.dates]
    return found[0] if len(found) == 1 else None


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
