"""From files to a draft of the dataset and its models."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from evalreport.starter.dialogue.asking import choose, undecided
from evalreport.starter.draft import AS_GIVEN, Draft, Setting
from evalreport.starter.guessing import breakdowns, dependence, names, roles, structure
from evalreport.starter.guessing.columns import Allowed, File, without
from evalreport.starter.guessing.forecasts import forecasts_in, has_unsized_bounds
from evalreport.starter.guessing.hubs import TARGET_DATA
from evalreport.starter.guessing.names import named
from evalreport.starter.guessing.rows import narrow
from evalreport.starter.guessing.sources import ModelSource, source_of, write_models, written_where
from evalreport.starter.options import Given
from evalreport.tables.wording import listing, quoted

_SEGMENTS = "guessed: scores are also given for each value"


def guess(opened: list[File], given: Given) -> Draft:
    if len({file.across for file in opened}) > 1:
        wide = next(file for file in opened if file.across)
        question = f"{wide.path} has periods across its columns and other files do not, which `init` cannot set up."
        raise undecided(question, "Save them in one layout, or write the config by hand with `format.across`.")
    remarks: list[str] = []
    files = narrow(roles.sort_files(opened, given, remarks), given, remarks)
    return _Guess(files, given, Draft(_name(files.outcomes), remarks=without(remarks, []))).complete()


def _name(outcomes: File) -> str:
    folder = outcomes.path.resolve().parent
    return folder.parent.name if folder.name == TARGET_DATA and folder.parent.name else outcomes.stem


class _Guess:
    def __init__(self, files: roles.Files, given: Given, draft: Draft) -> None:
        self.files, self.own, self.given = files, files.outcomes, given
        self.draft = draft
        self.draft.set("path", self._path(self.own))
        self.outcome_rows = roles.outcome_rows(self.own, given)
        self.draft.dataset["actual"] = (
            roles.value_column(self.own, given) if self.outcome_rows else roles.actual_column(files, given)
        )
        self.actual: str = self.draft.dataset["actual"].value
        self.when = structure.clock(self.own, self.actual, given)
        self.ids = without([self._id(name) for name in given.id or ()], [])
        if files.attributes:
            self._narrow_to(files.attributes.where)
        self._narrow_to(self.own.where)
        self.candidates = list(filter(self.own.find, self.ids)) or structure.id_candidates(
            self.own, self.when, [self.actual]
        )
        self.model_column: str | None = None
        self.sources: list[ModelSource] = []
        self.repeats = structure.Repeats(None, False)

    def _id(self, name: str) -> str:
        origin = structure.with_origin_of(self.files.predictions, self.own, self.when).origin
        return name if name == origin else self.own.require(name, "--id")

    def _narrow_to(self, where: dict[str, Allowed], why: str = "the rows that are scored") -> None:
        earlier = self.draft.dataset.get("where", Setting({}))
        if where:
            self.draft.set("where", earlier.value | written_where(where), "; ".join(without([earlier.why, why], [""])))

    def complete(self) -> Draft:
        if self.outcome_rows:
            self._outcomes_among_forecasts(self.outcome_rows)
        elif self.files.predictions:
            self._separate_files()
        else:
            self._one_file()
        self.draft.set("id", self.ids, AS_GIVEN if self.given.id else "guessed: it tells the cases apart")
        write_models(self.draft, self.sources)
        self._dependence()
        if weights := named(names.WEIGHT, without(self.own.amounts, [self.actual, *self.draft.models])):
            self.draft.remarks.append(
                f"Every case counts the same. To weigh them by {quoted(weights[0])}, add `weight`."
            )
        if self.files.history:
            self._history(self.files.history)
        attributes = self._attributes(self.files.attributes) if self.files.attributes else []
        breakdowns.offer_levels(self.draft, self.files, self.when, attributes, self.given)
        written = self.own.written.model_copy(update={"across": self.own.across})
        self.draft.set("format", written.model_dump(exclude_none=True))
        return self.draft

    def _attributes(self, file: File) -> list[str]:
        why = AS_GIVEN if self.given.attributes else "guessed: it describes the series"
        self.draft.set("attributes", {"path": self._path(file)}, why)
        group = self.draft.dataset.get("group", Setting("")).value
        keys = list(filter(None, map(file.find, [*self.ids, group])))
        coarse = breakdowns.coarse_attributes(file, keys, self.draft.remarks)
        own = self.draft.dataset.get("segments", Setting([])).value
        self.draft.set("segments", without([*([own] if isinstance(own, str) else own), *coarse], []), _SEGMENTS)
        return coarse

    def _history(self, past: File) -> None:
        history: dict[str, str | int] = {"path": self._path(past)}
        why = AS_GIVEN if self.given.history else "guessed: past outcomes, for MASE and naive models"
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
        self._narrow_to({found.column: [found.label]}, "guessed: the rows that hold the outcomes")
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
        if (column or own.row_label) and not self.ids:
            raise undecided(f"Which columns of {own.path} identify a case?", "Give --id once for each.")
        self._add_origin_to_id()
        if column and rows is not None:
            self._drop_rows_without_a_forecast(column)
        self.sources = self._read(own, [self.actual, *self.ids], column)
        self.draft.layout = "one long table" if column else "a column per model"

    def _add_origin_to_id(self) -> None:
        """Even where no time is yet forecast twice, as it will be once origins overlap."""
        if self.when.origin and self.when.time in self.ids and not self.given.id:
            self.ids = without([*self.ids, self.when.origin], [])

    def _drop_rows_without_a_forecast(self, model_column: str) -> None:
        """Forecast hubs keep outcomes that nobody forecast, with part of their id blank."""
        own = self.own
        bare = own.blank(model_column)
        alike = [name for name in own.cells if np.array_equal(own.blank(name), bare)]
        if set(alike) & {*self.ids, self.when.origin}:
            column = min(without(alike, [model_column]), key=own.variety)
            self._narrow_to({column: own.values(column, np.flatnonzero(~bare))}, "rows that name no model are left out")

    def _separate_files(self) -> None:
        own, others = self.own, self.files.predictions
        self.when = structure.with_origin_of(others, own, self.when)
        shared = [name for name in own.cells if all(self._counterpart(file, name) for file in others)]
        if self.when.origin and self.when.time not in shared:
            question = f"The forecasts have no column for the time that they are for, as {own.path} has."
            raise undecided(question, f"Add {quoted(self.when.time or '')} to them.")
        self.repeats = structure.repeats(own, self.actual, self.when, None)
        if self.given.match != "position" and not self.ids:
            likely = [name for name in shared if name == self.repeats.case]
            likely += [name for name in without(self.candidates, likely) if name in shared]
            counts = names.unnamed(names.PREDICTION, [name for name in own.whole_numbers if name in shared])
            self.ids = own.key(without([*likely, *counts], [self.actual, *without(own.row_numbers, likely)])) or likely
            self.ids = self.ids or self._id_under_another_name() or self._by_position()
        if self.given.match == "position":
            self.draft.set("match", "position", AS_GIVEN)
        if self.when.origin and not own.find(self.when.origin):
            is_by_time = self.when.time in self.ids and "match" not in self.draft.dataset
            self.when = self.when if is_by_time else self.when._replace(origin=None)
            self.ids = without(filter(None, [*self.ids, self.when.origin]), [])
        # Files that each hold the outcomes beside their predictions are alike, so the first is a model as well.
        alike = all(set(file.cells) == set(own.cells) for file in others)
        peer = alike and bool(roles.prediction_columns(own, [self.actual, *self.ids]))
        for file in [own, *others] if peer else others:
            self._add_file(file)
        if not peer:
            self._add_columns_beside_the_outcomes()
        per_file = len(self.sources) == len(others) + peer
        self.draft.layout = "predictions in other files"
        if per_file:
            self.draft.layout = f"a {'folder' if all(file.path.is_dir() for file in others) else 'file'} per model"

    def _counterpart(self, file: File, column: str) -> str | None:
        return structure.time_column(file, self.when) if column == self.when.time else file.find(column)

    def _add_columns_beside_the_outcomes(self) -> None:
        """Among features, even a name such as `model_year` is taken for a feature."""
        own = self.own
        taken = [self.actual, *self.ids, *self.when, self.given.group]
        columns = roles.prediction_columns(own, taken)
        is_telling = not names.unnamed(f"{names.PREDICTION}|{names.ALGORITHM}", columns)
        if columns and (roles.is_backtest(own) or is_telling):
            self.sources += [replace(source, path=self._path(own)) for source in self._read(own, taken, None)]
        else:
            self._remark_unused(columns)

    def _remark(self, remark: str) -> None:
        if remark and remark not in self.draft.remarks:
            self.draft.remarks.append(remark)

    def _remark_unused(self, columns: list[str]) -> None:
        if columns:
            self._remark(f"Not taken for models: {listing(map(quoted, columns), len(columns), 12)}.")

    def _id_under_another_name(self) -> list[str]:
        key = self.own.key(self.candidates)
        return key if len(key) == 1 and all(map(_lone_id, self.files.predictions)) else []

    def _by_position(self) -> list[str]:
        question = "The files share no id column. Do their rows stand in the same order?"
        if choose(question, ["Yes: match them by position", "No, or not sure"]) != 0:
            raise undecided(question, "If so, give --match position. If not, add ids to the files.")
        self.draft.set("match", "position", AS_GIVEN)
        return []

    def _add_file(self, file: File) -> None:
        ids = [found for name in self.ids if (found := self._counterpart(file, name))]
        is_renamed = len(ids) == len(self.ids) and not all(map(file.find, self.ids))
        own_id: str | list[str] | None = ids if is_renamed else None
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
            where = written_where(file.where) | (source.where or {})
            self.sources.append(replace(source, name=name, path=self._path(file), id=own_id, where=where or None))

    def _file_name(self, file: File) -> str:
        """Its stem or, as in runs/forest/submission.csv, its folder."""
        twins = [other for other in (self.own, *self.files.predictions) if other.stem == file.stem]
        return file.stem if len(twins) == 1 else file.path.resolve().parent.name

    def _read(self, file: File, taken: Sequence[str | None], model_column: str | None) -> list[ModelSource]:
        columns = without(file.amounts, [*taken, *self.when, model_column, self.given.group, self.repeats.case])
        candidates = forecasts_in(file, columns, self.given.interval)
        # --model names the columns of the files of predictions, which the outcomes' file need not have.
        given = replace(self.given, model=None) if file is self.own and self.sources else self.given
        if model_column:
            chosen = [roles.one_forecast(file, candidates, given)]
            models = file.values(model_column, structure.filled_rows(file, model_column))
            sources = [source_of(file, chosen[0], model_column, name) for name in models]
        else:
            chosen = roles.model_forecasts(file, candidates, given)
            sources = [source_of(file, forecast) for forecast in chosen]
        for forecast in chosen:
            self._remark(forecast.remark)
        unused = without(columns, (name for forecast in chosen for name in (forecast.column, *forecast.sides)))
        self._remark_unused(unused)
        if has_unsized_bounds(unused) and not any(forecast.sides for forecast in chosen):
            self._remark("To score the lower and upper bounds too, say which interval they are, as in --interval 80.")
        return sources

    def _dependence(self) -> None:
        own, draft = self.own, self.draft
        dependence.write_clock(draft, own, self.when, self.given)
        taken = [self.actual, self.model_column, *(source.column for source in self.sources)]
        if self.outcome_rows:
            rows = structure.rows_with(own, self.outcome_rows.column, self.outcome_rows.label)
            taken += [name for name in without(own.cells, own.amounts) if own.combinations([name], rows)[1] == 1]
        group = structure.group(own, self.ids, self.when, taken, self.given)
        dependence.write_group(draft, own, self.ids, group, self.repeats, self.given)
        draft.set("segments", structure.segments(own, self.ids, taken), _SEGMENTS)


def _lone_id(file: File) -> str | None:
    found = named(names.ID, without(file.cells, file.amounts)) or [*file.labels, *file.dates]
    return found[0] if len(found) == 1 else None
