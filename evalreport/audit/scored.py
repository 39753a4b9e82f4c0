"""Compares what two runs scored on a dataset."""

from dataclasses import dataclass
from functools import cached_property

from evalreport.audit.entries import Inputs, Run
from evalreport.audit.filters import overlap

# Two sketches of unrelated cases have 0.06 marks in common on average, and five about once in 100 million.
_LEAST_SHARED = 5
_LEAST_SHARE = 1 / 8
_FROM_THE_CALENDAR = ("periods", "history", "segments by ")


@dataclass(frozen=True)
class InputChanges:
    outcomes: bool
    columns: list[str]
    models: list[str]

    def __bool__(self) -> bool:
        return bool(self.outcomes or self.columns or self.models)


@dataclass(frozen=True, eq=False)
class Scored:
    """One dataset as one run scored it."""

    run: Run
    name: str

    @property
    def inputs(self) -> Inputs:
        return self.run.inputs[self.name]

    @cached_property
    def origin(self) -> str:
        """Equal for two datasets that no comparison of cases could tell apart."""
        inputs = self.inputs
        return repr((inputs.outcomes, inputs.source, inputs.excluded, self._actual, self.run.plan.filter_of(self.name)))

    @cached_property
    def signatures(self) -> frozenset[str | None]:
        """Of the predictions, whatever their names and order."""
        return frozenset(one.signature for one in self.inputs.predictions.values())

    @cached_property
    def _sketch(self) -> frozenset[str]:
        return frozenset(self.inputs.sketch.split())

    @property
    def _actual(self) -> str:
        return str(self.run.plan.at("datasets", self.name, "actual"))

    def has_outcomes_of(self, other: "Scored") -> bool:
        return self.inputs.outcomes.signature == other.inputs.outcomes.signature

    def has_values_of(self, other: "Scored") -> bool:
        return self.has_outcomes_of(other) and self.signatures == other.signatures

    def shares_cases_with(self, other: "Scored") -> bool:
        enough = max(_LEAST_SHARED, _LEAST_SHARE * min(len(self._sketch), len(other._sketch)))
        shared = len(self._sketch & other._sketch)
        return self.has_outcomes_of(other) or shared >= enough or self._shares_rows_with(other)

    def _shares_rows_with(self, other: "Scored") -> bool:
        """The same column of the same file, where one `where` only narrows or widens the other."""
        if self.inputs.source.sha256 is None or self.inputs.source != other.inputs.source:
            return False
        # With `missing: common`, each may have kept a different part of the rows.
        if self.inputs.excluded and other.inputs.excluded:
            return False
        wide, narrow = sorted((one.run.plan.filter_of(one.name) for one in (self, other)), key=len)
        nested = all(overlap(values, narrow.get(column, [])) for column, values in wide.items())
        return nested and self._actual == other._actual

    def differences_from(self, other: "Scored") -> InputChanges:
        """In the columns and models that both have. Only ids make the order of the cases count."""
        mine, theirs = self.inputs, other.inputs
        same_ids = mine.has_ids_of(theirs)
        columns, models = (
            [name for name, one in own.items() if name in others and not one.matches(others[name], same_ids)]
            for own, others in ((mine.columns, theirs.columns), (mine.predictions, theirs.predictions))
        )
        return InputChanges(not mine.outcomes.matches(theirs.outcomes, same_ids), columns, models)

    def changes_from(self, other: "Scored") -> InputChanges:
        """The differences, less those that two methods may make of the very same files."""
        found = self.differences_from(other)
        if self.run.method == other.run.method or not self._has_files_of(other):
            return found
        # Method 1 took Parquet's 32-bit numbers with the noise in their last digits.
        reread = any(file.path.lower().endswith((".parquet", ".pq")) for file in self.inputs.files)
        reread &= self.inputs.cases == other.inputs.cases

        def is_explained(model: str) -> bool:
            if self.inputs.predictions[model].signature in other.signatures:  # another model's
                return False
            settings = self.run.plan.at("models", model)
            is_naive = self.run.plan.at("models", model, "naive") is not None
            return (reread or is_naive) and settings == other.run.plan.at("models", model)

        return InputChanges(
            found.outcomes and not reread,
            [name for name in found.columns if not (reread or name.startswith(_FROM_THE_CALENDAR))],
            [model for model in found.models if not is_explained(model)],
        )

    def _has_files_of(self, other: "Scored") -> bool:
        """Byte for byte, and under the same settings. One may have the files of more models."""
        fewer, more = sorted(({file.sha256 for file in one.inputs.files} for one in (self, other)), key=len)
        same_settings = self.run.plan.at("datasets", self.name) == other.run.plan.at("datasets", other.name)
        return same_settings and self.inputs.source == other.inputs.source and None not in more and fewer <= more
