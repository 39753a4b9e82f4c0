"""What a level's sums lack, and which were left out. No note names a case."""

from collections.abc import Iterator, Sequence

from evalreport.cases.levels.history import Scales
from evalreport.cases.levels.series import Series
from evalreport.cases.model import Note
from evalreport.cases.segments.labels import near_twins
from evalreport.sample import Sample
from evalreport.support.phrases import count

_REASONS = {
    "missing_outcome": "without an outcome (`missing: common`)",
    "absent_outcome": "without a row of outcomes (`missing: common`)",
    "missing_prediction": "that some model did not predict (`missing: common`)",
    "not_yet_due": "not yet due",
    "zero_weight": "with a weight of 0",
    "flat_history": "whose history is flat or too short",
}


def lacking_parts(exclusions: Sequence[Note], sums: int, short: int, emptied: int) -> Iterator[Note]:
    """`short` is how many of the level's sums an excluded case belongs to."""
    taken = {note.code: note.cases for note in exclusions if note.cases}
    if not taken:
        return
    reasons = [f"{count(cases, 'case')} {_REASONS.get(code, 'left out')}" for code, cases in taken.items()]
    message = f"The sums leave out {' and '.join(reasons)}, from the outcomes and every forecast alike."
    if short:
        message += f" That makes {short:,} of the {count(sums, 'sum')} incomplete."
    if emptied:
        message += f" It leaves nothing of {count(emptied, 'sum')}."
    yield Note("level_lacks_parts", message, cases=sum(taken.values()))


def uneven_parts(fewer: int, sums: int) -> Iterator[Note]:
    if fewer:
        message = (
            f"In {fewer:,} of the {count(sums, 'sum')}, a series that is added up at other times has no row for some "
            "period, so that neither the outcome nor the forecasts include it there."
        )
        yield Note("level_uneven", message, cases=fewer)


def partial_spans(over: str, sums: int, cases: int) -> Iterator[Note]:
    if sums:
        message = (
            f"{count(sums, 'sum')} of {count(cases, 'case')} in all {'was' if sums == 1 else 'were'} left out, "
            f"since the scored cases cover only part of the {over}."
        )
        yield Note("level_partial", message, cases=sums)


def doubtful_values(series: Series, sample: Sample, name_cases: bool) -> Iterator[Note]:
    for column, labels in sample.segments.items():
        if series.values[column].blank.any():
            message = (
                f"The column {column} is blank in some cases. They are added up apart, so other sums may lack them."
            )
            yield Note("level_blank", message)
        if twins := near_twins(labels.names):
            named = f": {twins}" if name_cases else ", since they differ only in their letters' case or form"
            message = f"The column {column} has values that may be one, but are added up apart{named}."
            yield Note("level_similar", message)


def shared_groups(series: Series) -> Iterator[Note]:
    if series.of_group is None and series.group is None:
        message = (
            "Some groups have cases under several values of `by`. The intervals here take those values to be "
            "independent, so they are too narrow if a group's errors run alike under each."
        )
        yield Note("level_shared_groups", message)


def history_notes(scales: Scales | None) -> Iterator[Note]:
    if scales is None:
        message = (
            "The history cannot be added up as these cases are, so MASE and RMSSE have no scale here. That takes a "
            "time for the cases and the history, and columns of `by` that stay the same within a group."
        )
        yield Note("level_no_history", message)
    elif scales.incomplete:
        message = (
            f"{count(scales.incomplete, 'sum')} of the history would lack a series, "
            "so the scales of MASE and RMSSE do not use them."
        )
        yield Note("level_history_incomplete", message)
