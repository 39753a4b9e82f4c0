"""From files to a draft of the dataset and its models."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from evalreport.starter.dialogue.asking import choose, undecided
from evalreport.starter.draft import Draft, Setting
from evalreport.starter.guessing import families, names, roles, structure
from evalreport.starter.guessing.columns import File, without
from evalreport.starter.guessing.names import named
from evalreport.starter.guessing.sources import ModelSource, write_models
from evalreport.starter.options import Given
from evalreport.tables.wording import listing, quoted


def guess(opened: list[File], given: Given) -> Draft:
    for file in opened:
        families.refuse_quantile_rows(file)
    if len({file.across for file in opened}) > 1:
        wide = next(file for file in opened if file.across)
        question = f"{wide.path} has periods across its columns and other files do not, which `init` cannot set up."
        raise undecided(question, "Save them in one layout, or write the config by hand with `format.across`.")
    return _Guess(roles.sort_files(opened, given), given).complete()


class _Guess:
    def __init__(self, files: roles.Files, given: Given) -> None:
        self.files, self.own, self.given = files, files.outcomes, given
        self.draft = Draft(self.own.stem)
        self.draft.set("path", self._path(self.own))
        self.outcome_rows = roles.outcome_rows(self.own, given)
        self.draft.dataset["actual"] = (
            roles.value_column(self.own, given) if self.outcome_rows else roles.actual_column(files, given)
        )
        self.actual: str = self.draft.dataset["actual"].value
        self.when = structure.clock(self.own, self.actual, given)
        self.ids = without([self.own.require(name, "--id") for name in given.id or ()], [])
        self.candidates = self.ids or structure.id_candidates(self.own, self.when, [self.actual])
        self.model_column: str | None = None
        self.sources: list[ModelSource] = []
        self.repeats = structure.Repeats(None, False)

    def complete(self) -> Draft:
        if self.outcome_rows:
            self._outcomes_among_forecasts(self.outcome_rows)
        elif self.files.predictions:
            self._separate_files()
        else:
            self._one_file()
        self.draft.set("id", self.ids, roles.AS_GIVEN if self.given.id else "guessed: it tells the cases apart")
        write_models(self.draft, self.sources)
        self._dependence()
        if weights := named(names.WEIGHT, without(self.own.amounts, [self.actual, *self.draft.models])):
            self.draft.remarks.append(
                f"Every case counts the same. To weigh them by {quoted(weights[0])}, add `weight`."
            )
        if self.files.history:
            self._history(self.files.history)
        written = self.own.written.model_copy(update={"across": self.own.across})
        self.draft.set("format", written.model_dump(exclude_none=True))
        return self.draft

    def _history(self, past: File) -> None:
        history: dict[str, str | int] = {"path": self._path(past)}
        why = roles.AS_GIVEN if self.given.history else "guessed: past outcomes, for MASE and naive models"
        group = self.draft.dataset.get("group")
        if season := structure.season(past, self.when.time, group.value if group else None):
            history["season"] = season
            why += "; the season is the calendar's usual one"
        else:
            why += "; add `season` if they have one"
        self.draft.set("history", history, why)

    def _path(self, file: File) -> str:
        folder = os.path.realpath(file.path.parent)
        with suppress(ValueError):  # on Windows, no relative path leads to another drive
            folder = os.path.relpath(folder, self.given.out.parent.resolve())
        return Path(folder, file.path.name).as_posix()

    def _outcomes_among_forecasts(self, found: roles.OutcomeRows) -> None:
        own, column = self.own, found.model_column
        rows = structure.rows_with(own, found.column, found.label)
        self.model_column = column
        self.ids = self.ids or own.key(without(self.candidates, [column, found.column]), rows)
        if not self.ids:
            raise undecided(f"Which columns of {own.path} identify a case?", "Give --id once for each.")
        self.draft.set("where", {found.column: found.label}, "guessed: the rows that hold the outcomes")
        named_rows = own.table.categories(column)
        for code in np.unique(np.delete(named_rows.codes, rows)):
            if name := named_rows.names[int(code)].as_py():
                self.sources.append(ModelSource(name=name, column=self.actual, where={column: name}))
        for file in self.files.predictions:
            self._add_file(file)
        self._remark_unused(without(own.amounts, [self.actual]))
        self.draft.layout = "one long table, with the outcomes as rows of their own"

    def _one_file(self) -> None:
        own = self.own
        column = self.model_column = structure.long_table(own, self.actual, self.candidates, self.given)
        rows = structure.filled_rows(own, column)
        self.repeats = structure.repeats(own, self.actual, self.when, column)
        candidates = [self.repeats.case, *own.folds, *self.candidates] if self.repeats.case else self.candidates
        self.ids = self.ids or own.key(without(candidates, [column]), rows, [column] if column else [])
        if not column and not self.ids and not self.repeats.case:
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
        self.repeats = structure.repeats(own, self.actual, self.when, None)
        if self.given.match != "position" and not self.ids:
            likely = [name for name in shared if name == self.repeats.case]
            likely += [name for name in without(self.candidates, likely) if name in shared]
            counts = names.unnamed(names.PREDICTION, [name for name in own.whole_numbers if name in shared])
            self.ids = own.key(without([*likely, *counts], [self.actual, *without(own.row_numbers, likely)])) or likely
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
            points = families.point_forecasts(own, columns)
            families.refuse_steps(own, points)
            self.sources += [ModelSource(name=name, path=self._path(own), column=name) for name in points]
            self._remark_unused(without(columns, points))
        else:
            self._remark_unused(columns)

    def _remark_unused(self, columns: list[str], why: str = "Not taken for models") -> None:
        remark = f"{why}: {listing(map(quoted, columns), len(columns), 12)}."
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
        own_id = None
        if "match" not in self.draft.dataset and len(ids) < len(self.ids) == 1 and (lone := _lone_id(file)):
            ids, own_id = [lone], lone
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
        for source in sources:
            name = self._file_name(file) if alone else source.name
            self.sources.append(replace(source, name=name, path=self._path(file), id=own_id))

    def _file_name(self, file: File) -> str:
        """Its stem or, as in runs/forest/submission.csv, its folder."""
        twins = [other for other in (self.own, *self.files.predictions) if other.stem == file.stem]
        return file.stem if len(twins) == 1 else file.path.resolve().parent.name

    def _read(self, file: File, taken: Sequence[str | None], model_column: str | None) -> list[ModelSource]:
        taken = [*taken, *self.when, model_column, self.given.group, self.repeats.case]
        candidates = roles.prediction_columns(file, taken)
        if model_column:
            columns = [roles.one_prediction_column(file, candidates, self.given)]
            models = file.values(model_column)
            sources = [ModelSource(name=name, column=columns[0], where={model_column: name}) for name in models]
        else:
            columns = roles.model_columns(file, candidates, self.given)
            sources = [ModelSource(name=column, column=column) for column in columns]
        if not self.given.model and (quantiles := without(candidates, families.point_forecasts(file, candidates))):
            self._remark_unused(quantiles, "Set aside as quantiles or second centres, since one point is scored")
            taken = [*taken, *quantiles]
        self._remark_unused(without(file.amounts, [*columns, *taken]))
        return sources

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
        taken = [self.actual, self.model_column, *(source.column for source in self.sources)]
        if self.outcome_rows:
            rows = structure.rows_with(own, self.outcome_rows.column, self.outcome_rows.label)
            taken += [name for name in without(own.cells, own.amounts) if own.combinations([name], rows)[1] == 1]
        group = structure.group(own, self.ids, when, taken, self.given)
        if self.repeats.case and not self.given.group and not (group.value and self._holds_cases(group.value)):
            group = Setting(self.repeats.case, "guessed: each of its values is one case, repeated")
        draft.set("group", *group)
        if self.repeats.are_evident and not group.value and not when.time:
            if not self.given.group:
                question = "The outcomes repeat as if cases were copied. Which column says which case a row is?"
                raise undecided(question, "Give --group, or --group none if every row is a case of its own.")
            draft.set("dependence", "none", roles.AS_GIVEN)
        if not when.time and own.dates:
            draft.set("dependence", "group" if group.value else "none", "the dates are not used as time")
        elif not when.time and not group.value and len(self.ids) > 1:
            if not self.given.group:
                raise undecided("Which column groups cases that are not independent?", "Give --group, or --group none.")
            draft.set("dependence", "none", roles.AS_GIVEN)
        draft.set("segments", structure.segments(own, self.ids, taken), "guessed: scores are also given for each value")

    def _holds_cases(self, group: str) -> bool:
        """Whether all the repeats of a case are in one group, as a patient's visits are."""
        case = self.repeats.case or group
        is_named = bool(named(names.GROUP, [group]))
        return is_named and self.own.combinations([case, group])[1] == self.own.variety(case)


def _lone_id(file: File) -> str | None:
    found = named(names.ID, without(file.cells, file.amounts)) or [*file.labels, *file.dates]
    return found[0] if len(found) == 1 else None
