"""The last step of loading: from aligned cases to the arrays that are scored, with their account."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from evalreport.cases.adjustments import dataset_notes, floor_note, model_notes, raise_to_floor
from evalreport.cases.alignment.align import Aligned
from evalreport.cases.alignment.holes import examples_of
from evalreport.cases.alignment.ids import Roster
from evalreport.cases.alignment.keys import spelled
from evalreport.cases.distributions.together import ranges_of
from evalreport.cases.fallback import fallback_notes, fill_points, fill_ranges
from evalreport.cases.forecasting.derive import Derived
from evalreport.cases.model import Cases, Coverage, Excluded, Note
from evalreport.cases.segments.labels import in_use, segments_of
from evalreport.cases.selection import Selection
from evalreport.cases.weights import evened_out
from evalreport.plan.model import Plan
from evalreport.sample import Flags, Floats, Ints, Labels, Sample
from evalreport.support.phrases import count
from evalreport.tables.arrays import Column, Names, pick
from evalreport.tables.table import Rows, at_rows, rows_at


def assemble(plan: Plan, aligned: Aligned, derived: Derived, selection: Selection, notices: Sequence[Note]) -> Cases:
    """Takes over the array of predictions, which it floors, fills and compacts in place."""
    outcomes, predictions = aligned.outcomes, aligned.predictions
    holes = aligned.holes
    if holes is not None:
        selection.account_for("absent_outcome", len(holes), "for want of a row of outcomes", examples_of(holes))
    floored = _floor(plan, aligned)
    filled = fill_points(plan, predictions)
    blanks, coverage = {}, {}
    for position, (model, row) in enumerate(zip(plan.models, predictions, strict=True)):
        blank = np.isnan(row)
        if missing := int(np.count_nonzero(blank)):
            blanks[model] = blank
        borrowed = 0 if filled is None else int(np.count_nonzero(filled[position]))
        coverage[model] = Coverage(len(outcomes) - missing - borrowed, missing, aligned.findings[model].extra, borrowed)
    incomplete = selection.exclude_incomplete(blanks, aligned.place)
    adjustments = list(_adjustments(plan, aligned, derived, selection, floored))
    set_aside = Excluded(outcomes.actual[incomplete], predictions[:, incomplete]) if incomplete.any() else None
    kept = selection.kept
    sample, more_notices = _sample(plan, aligned, derived, kept)
    sample, of_forecasts = _completed(plan, aligned, selection, sample, filled)
    adjustments += of_forecasts
    describe, ids = _identity(outcomes.roster, kept)
    return Cases(
        dataset=aligned.dataset,
        sample=sample,
        describe=describe,
        ids=ids,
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


def _floor(plan: Plan, aligned: Aligned) -> dict[str, Flags]:
    """Applies the floors that reading has not, and flags the cases that each raised."""
    floored = {}
    for (name, model), row in zip(plan.models.items(), aligned.predictions, strict=True):
        if model.floor is not None:
            distribution = aligned.findings[name].distribution
            floored[name] = distribution.floored if distribution else raise_to_floor(model.floor, row)
    return floored


def _completed(
    plan: Plan, aligned: Aligned, selection: Selection, sample: Sample, filled: Flags | None
) -> tuple[Sample, list[Note]]:
    """With the distributions, and with what the fallbacks fill."""
    kept = selection.kept
    ranges = ranges_of(plan, aligned.dataset, aligned.findings, selection.scored, kept)
    notes = list(ranges.notes) if ranges else []
    if filled is not None:
        filled = filled if kept is None else filled.take(kept, axis=1)
        if ranges:
            fill_ranges(plan, ranges, filled, sample.predictions, sample.actual)
        notes += fallback_notes(plan, filled, ranges)
        sample = replace(sample, filled=filled)
    if ranges:
        sample.predictions[[not form.has_point for form in ranges.forms]] = 0
        forms = tuple(ranges.forms)
        sample = replace(sample, forms=forms, levels=ranges.levels, quantiles=ranges.quantiles, crps=ranges.crps)
    return sample, notes


def _adjustments(
    plan: Plan, aligned: Aligned, derived: Derived, selection: Selection, floored: Mapping[str, Flags]
) -> Iterator[Note]:
    """Tells of every change to the outcomes and predictions."""
    size = int(np.count_nonzero(selection.scored))
    yield from dataset_notes(plan.datasets[aligned.dataset], size)
    if (added := aligned.outcomes.added) is not None:
        zeros = int(np.count_nonzero(added & selection.scored))
        message = f"The outcome counts as 0 in {count(zeros, 'case')} with a forecast but no row of outcomes."
        yield Note("absent_zero", message, cases=zeros)
    for name, model in plan.models.items():
        if model.naive:
            message = f"{name} is a naive forecast, made for {count(size, 'case')}: {derived.naive[model.naive].rule}."
            yield Note("naive", message, name, size)
        yield from model_notes(name, model, size)
        if model.floor is not None:
            yield floor_note(name, model.floor, floored[name], selection.scored)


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

    columns = {column: outcomes.segments[column] for column in dataset.segment_columns}
    segments, notices = segments_of(columns, aligned.bins, kept, plan.name_cases)
    group = None
    if outcomes.group:
        codes, used = in_use(keep(outcomes.group.codes))
        group = Labels(codes, Names(pick(outcomes.group.names, used)))
    timeline = derived.timeline(kept)
    notices += timeline.notes
    for name, labels in timeline.segments.items():
        segments.setdefault(name, labels)
    weight = keep(outcomes.weight)
    if group and dataset.average == "per_group":
        weight = evened_out(weight, group)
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


def _compacted(predictions: Floats, kept: Ints) -> Floats:
    """Drops columns in place, since a copy would double the largest array of a run."""
    compact = predictions.reshape(-1)[: len(predictions) * len(kept)].reshape(len(predictions), -1)
    for model, row in enumerate(predictions):
        compact[model] = row[kept]
    return compact
