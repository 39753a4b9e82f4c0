"""The last step of loading: from aligned cases to the arrays that are scored, with their account."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from evalreport.cases.adjustments import dataset_notes, floor_note, model_notes, raise_to_floor
from evalreport.cases.alignment.align import Aligned
from evalreport.cases.alignment.outcomes import Outcomes
from evalreport.cases.alignment.pooling import first_ids, listed_ids, no_ids, places_among_parts
from evalreport.cases.distributions.together import ranges_of
from evalreport.cases.fallback import fallback_notes, fill_points, fill_ranges
from evalreport.cases.forecasting.derive import Derived
from evalreport.cases.model import Account, CasesPart, Coverage, Excluded, Note
from evalreport.cases.segments.labels import in_use, segments_of
from evalreport.cases.selection import Selection
from evalreport.cases.weights import evened_out
from evalreport.plan.model import Plan
from evalreport.sample import Flags, Floats, Ints, Labels, Sample
from evalreport.support import overall
from evalreport.support.phrases import count
from evalreport.tables.arrays import Column, Names, pick
from evalreport.tables.table import Rows, at_rows, rows_at


def assemble(
    plan: Plan, aligned: Aligned, derived: Derived, selection: Selection, notices: Sequence[Note]
) -> CasesPart:
    """Takes over the array of predictions, which it floors, fills and compacts in place."""
    outcomes, predictions = aligned.outcomes, aligned.writable_predictions()
    _account_for_holes(aligned, selection)
    floored = _floor(plan, aligned)
    filled = fill_points(plan, predictions)
    blanks, coverage = {}, {}
    for position, (model, row) in enumerate(zip(plan.models, predictions, strict=True)):
        blank = np.isnan(row)
        missing = int(np.count_nonzero(blank))
        if overall.some((model, "is incomplete"), missing):
            blanks[model] = blank
        borrowed = 0 if filled is None else int(np.count_nonzero(filled[position]))
        counts = np.array([len(outcomes) - missing - borrowed, missing, aligned.findings[model].extra, borrowed])
        coverage[model] = Coverage(*overall.total((model, "coverage"), counts).tolist())
    incomplete = selection.exclude_incomplete(blanks, aligned.place)
    adjustments = list(_adjustments(plan, aligned, derived, selection, floored))
    set_aside = Excluded(outcomes.actual[incomplete], predictions[:, incomplete])
    kept = selection.kept
    sample, more_notices = _sample(plan, aligned, derived, kept)
    sample, of_forecasts = _completed(plan, aligned, selection, sample, filled)
    ids, data_rows = _identity(outcomes, kept)
    if overall.is_divided():
        sample = replace(sample, places=data_rows if ids is None else places_among_parts(ids))
    account = Account(
        dataset=aligned.dataset,
        size=overall.total("scored", len(sample)),
        calendar=derived.calendar,
        season=derived.season,
        coverage=coverage,
        files=aligned.files,
        excluded=sum(note.cases or 0 for note in selection.notes),
        incomplete=overall.count("incomplete", incomplete),
        exclusions=selection.notes,
        adjustments=[*adjustments, *of_forecasts],
        notices=[*dict.fromkeys(notices), *more_notices],
    )
    return CasesPart(account, sample, ids, data_rows, set_aside)


def _account_for_holes(aligned: Aligned, selection: Selection) -> None:
    holes = no_ids() if aligned.holes is None else aligned.holes
    if number := overall.total("holes", len(holes)):
        reason = "for want of a row of outcomes"
        selection.account_for("absent_outcome", number, reason, lambda: listed_ids(first_ids("holes", holes), number))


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
    size, added = overall.count("adjusted", selection.scored), aligned.outcomes.added
    yield from dataset_notes(plan.datasets[aligned.dataset], size)
    if overall.some("has zeros", added is not None):
        zeros = overall.total("zeros", 0 if added is None else int(np.count_nonzero(added & selection.scored)))
        message = f"The outcome counts as 0 in {count(zeros, 'case')} with a forecast but no row of outcomes."
        yield Note("absent_zero", message, cases=zeros)
    for name, model in plan.models.items():
        if model.naive:
            message = f"{name} is a naive forecast, made for {count(size, 'case')}: {derived.naive[model.naive].rule}."
            yield Note("naive", message, name, size)
        yield from model_notes(name, model, size)
        if model.floor is not None:
            yield floor_note(name, model.floor, floored[name], selection.scored)


def _identity(outcomes: Outcomes, kept: Rows) -> tuple[Column | None, Rows]:
    """The scored cases' ids, or else their data rows."""
    roster = outcomes.roster
    if roster.keys is not None:
        return roster.keys if kept is None else pick(roster.keys, kept), None
    rows = roster.rows if kept is None else rows_at(roster.rows, kept)
    return None, outcomes.source_rows if rows is None else rows_at(outcomes.source_rows, rows)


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
