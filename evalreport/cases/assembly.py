"""From a dataset's outcomes and aligned predictions to the cases that are scored, and the account of the rest."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from evalreport.cases.alignment.outcomes import Outcomes
from evalreport.cases.forecasting.derive import Derived
from evalreport.cases.model import Note
from evalreport.errors import DataError, Problem
from evalreport.plan.model import Dataset
from evalreport.sample import Flags, Floats, Ints, Labels, Sample
from evalreport.support.phrases import count
from evalreport.tables.arrays import Names, pick
from evalreport.tables.parsing.text import Categories, natural_order
from evalreport.tables.table import Rows, at_rows
from evalreport.tables.wording import listing, quoted

BLANK = "(blank)"


@dataclass
class Selection:
    """The cases still to be scored. Each of the others is counted under the first reason that applies to it."""

    outcomes: Outcomes
    scored: Flags
    notes: list[Note] = field(default_factory=list)

    def exclude(self, code: str, cases: Flags, reason: str) -> Flags:
        cases = cases & self.scored
        if number := int(np.count_nonzero(cases)):
            self.scored = self.scored & ~cases
            message = f"{count(number, 'case')} {'was' if number == 1 else 'were'} left out {reason}"
            message += f": {self.outcomes.examples(cases)}."
            self.notes.append(Note(code, message, cases=number))
        return cases

    def exclude_incomplete(self, lacking: Mapping[str, Flags], place: str) -> Flags:
        costs = {model: int(np.count_nonzero(cases & self.scored)) for model, cases in lacking.items()}
        worst = sorted(filter(costs.__getitem__, costs), key=costs.__getitem__, reverse=True)
        culprits = listing((f"{model} lacks {costs[model]:,}" for model in worst), len(worst))
        incomplete = np.zeros(len(self.scored), bool)
        for cases in lacking.values():
            incomplete |= cases
        incomplete = self.exclude("missing_prediction", incomplete, f"for want of a prediction ({culprits})")
        if not self.scored.any():
            if worst:
                message = f"`missing: common` leaves no case. Of {count(len(self.scored), 'case')}, {culprits}"
                raise DataError(
                    Problem(message, place, "Complete the predictions, or leave out the models that lack most.")
                )
            raise DataError(Problem("no case is left to score", place, " ".join(note.message for note in self.notes)))
        return incomplete


def sample_of(
    dataset: Dataset, outcomes: Outcomes, predictions: Floats, derived: Derived, kept: Rows
) -> tuple[Sample, list[Note]]:
    def keep(values: Any) -> Any:
        return None if values is None else at_rows(values, kept)

    notices = []
    segments = {}
    for column, found in outcomes.segments.items():
        segments[column] = _segment(found, kept)
        if blank := int(np.count_nonzero(keep(found.blank))):
            shown = segments[column].names[-1]
            message = f"The column {column} is blank in {count(blank, 'case')}, shown as the segment {shown}."
            notices.append(Note("blank_segment", message, cases=blank))
        if twins := _near_twins(segments[column].names):
            message = f"The column {column} has values that may be one, but count as different segments: {twins}."
            notices.append(Note("similar_segments", message))
    group = None
    if outcomes.group:
        codes, used = _in_use(keep(outcomes.group.codes))
        group = Labels(codes, Names(pick(outcomes.group.names, used)))
    timeline = derived.timeline(kept)
    notices += timeline.notes
    for name, labels in timeline.segments.items():
        segments.setdefault(name, labels)
    weight = keep(outcomes.weight)
    if group and dataset.average == "per_group":
        weight = np.ones(len(group.codes)) if weight is None else weight
        weight = weight / np.bincount(group.codes, weight)[group.codes] * (len(weight) / len(group.names))
    costs = [keep(outcomes.costs.get(side)) for side in ("over", "under")]
    predictions = predictions if kept is None else _compacted(predictions, kept)
    actual, scale = keep(outcomes.actual), keep(derived.mase_scale)
    sample = Sample(actual, predictions, weight, group, timeline.period, timeline.horizon, segments, scale, *costs)
    return sample, notices


def _near_twins(names: Sequence[str]) -> str | None:
    """The first two names that differ only in letter case, the letters' width or a closing full stop."""
    seen: dict[str, str] = {}
    for name in names:
        if (twin := seen.setdefault(unicodedata.normalize("NFKC", name).casefold().rstrip("."), name)) != name:
            return f"{quoted(twin)} and {quoted(name)}"
    return None


def _compacted(predictions: Floats, kept: Ints) -> Floats:
    """Drops columns in place, since a copy would double the largest array of a run."""
    compact = predictions.reshape(-1)[: len(predictions) * len(kept)].reshape(len(predictions), -1)
    for model, row in enumerate(predictions):
        compact[model] = row[kept]
    return compact


def _in_use(codes: Ints) -> tuple[Ints, Ints]:
    """The codes renumbered without gaps, and the old code of each new one."""
    present = np.zeros(int(codes.max()) + 1, bool)
    present[codes] = True
    return codes if present.all() else (np.cumsum(present, dtype=np.int32) - 1)[codes], np.flatnonzero(present)


def _segment(found: Categories, kept: Rows) -> Labels:
    codes, used = _in_use(at_rows(found.codes, kept))
    names = pick(found.names, used).to_pylist()
    order = sorted(range(len(names)), key=lambda position: natural_order(names[position]))
    blank = BLANK
    while blank in names:
        blank = f"({blank})"
    return Labels(np.argsort(order).astype(np.int32)[codes], [names[position] or blank for position in order])
