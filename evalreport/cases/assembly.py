"""The last step of loading: from aligned cases to the arrays that are scored, with their account."""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from evalreport.cases.adjustments import dataset_notes, model_notes, raise_to_floor
from evalreport.cases.alignment.align import Aligned
from evalreport.cases.alignment.holes import examples_of
from evalreport.cases.alignment.ids import Roster
from evalreport.cases.alignment.keys import fingerprint, spelled
from evalreport.cases.forecasting.derive import Derived
from evalreport.cases.model import Cases, Coverage, Excluded, Note
from evalreport.cases.selection import Selection
from evalreport.plan.model import Plan
from evalreport.sample import Floats, Ints, Labels, Sample
from evalreport.support.phrases import count
from evalreport.tables.arrays import Column, Names, pick
from evalreport.tables.parsing.text import Categories, natural_order
from evalreport.tables.table import Rows, at_rows, rows_at
from evalreport.tables.wording import quoted

BLANK = "(blank)"


def assemble(plan: Plan, aligned: Aligned, derived: Derived, selection: Selection, notices: Sequence[Note]) -> Cases:
    """Takes over the array of predictions, which it floors and compacts in place."""
    outcomes, predictions = aligned.outcomes, aligned.predictions
    holes = aligned.holes
    if holes is not None:
        selection.account_for("absent_outcome", len(holes), "for want of a row of outcomes", examples_of(holes))
    blanks, coverage = {}, {}
    for model, row in zip(plan.models, predictions, strict=True):
        blank = np.isnan(row)
        if missing := int(np.count_nonzero(blank)):
            blanks[model] = blank
        coverage[model] = Coverage(len(outcomes) - missing, missing, aligned.findings[model].extra)
    incomplete = selection.exclude_incomplete(blanks, aligned.place)
    adjustments = list(_adjust(plan, aligned, derived, selection))
    set_aside = Excluded(outcomes.actual[incomplete], predictions[:, incomplete]) if incomplete.any() else None
    kept = selection.kept
    sample, more_notices = _sample(plan, aligned, derived, kept)
    describe, ids = _identity(outcomes.roster, kept)
    return Cases(
        dataset=aligned.dataset,
        sample=sample,
        describe=describe,
        ids=ids,
        ids_sha256=None if ids is None else fingerprint(ids),
        calendar=derived.calendar,
        season=derived.season,
        coverage=coverage,
        files=aligned.files,
        excluded=sum(note.cases or 0 for note in selection.notes),
        incomplete=set_aside,
        exclusions=selection.notes,
        adjustments=adjustments,
        notices=[*dict.fromkeys(notices), *more_notices],
    )


def _adjust(plan: Plan, aligned: Aligned, derived: Derived, selection: Selection) -> Iterator[Note]:
    """Applies the floors, and tells of every change to the outcomes and predictions."""
    size = int(np.count_nonzero(selection.scored))
    yield from dataset_notes(plan.datasets[aligned.dataset], size)
    if (added := aligned.outcomes.added) is not None:
        zeros = int(np.count_nonzero(added & selection.scored))
        message = f"The outcome counts as 0 in {count(zeros, 'case')} with a forecast but no row of outcomes."
        yield Note("absent_zero", message, cases=zeros)
    for (name, model), row in zip(plan.models.items(), aligned.predictions, strict=True):
        if model.naive:
            message = f"{name} is a naive forecast, made for {count(size, 'case')}: {derived.naive[model.naive].rule}."
            yield Note("naive", message, name, size)
        yield from model_notes(name, model, size)
        if model.floor is not None:
            yield raise_to_floor(name, model.floor, row, selection.scored)


def _identity(roster: Roster, kept: Rows) -> tuple[Callable[[int], str], Column | None]:
    """How to name a scored case, holding on to nothing else, and their ids."""
    if roster.keys is None:
        rows = roster.rows if kept is None else rows_at(roster.rows, kept)
        # Not its line, which a title row or another file format would change, and the results with it.
        return lambda case: f"data row {1 + (case if rows is None else int(rows[case]))}", None
    keys = roster.keys if kept is None else pick(roster.keys, kept)
    return lambda case: spelled(keys, case), keys


def _sample(plan: Plan, aligned: Aligned, derived: Derived, kept: Rows) -> tuple[Sample, list[Note]]:
    dataset, outcomes, predictions = plan.datasets[aligned.dataset], aligned.outcomes, aligned.predictions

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
            named = f": {twins}" if plan.name_cases else ", since they differ only in their letters' case or form"
            message = f"The column {column} has values that may be one, but count as different segments{named}."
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
    actual = keep(outcomes.actual)
    sample = Sample(
        actual=actual,
        predictions=predictions if kept is None else _compacted(predictions, kept),
        weight=weight,
        group=group,
        period=timeline.period,
        time=timeline.time,
        horizon=timeline.horizon,
        segments=segments,
        mase_scale=keep(derived.mase_scale),
        rmsse_scale=keep(derived.rmsse_scale),
        run=None if derived.rmsse_scale is None else timeline.runs(group, len(actual)),
        over_cost=keep(outcomes.costs.get("over")),
        under_cost=keep(outcomes.costs.get("under")),
    )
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
