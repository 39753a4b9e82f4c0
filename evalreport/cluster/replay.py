"""Runs a change on every part until each has run with the answers of all, as `support.overall` describes."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, is_dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from evalreport.cluster.storage import load, store
from evalreport.cluster.workers import Failure
from evalreport.support.overall import Attempt, Question, TooLittleError
from evalreport.support.parts import merged_in_pairs

_MOST_ROUNDS = 200  # each settles at least one more question in a chain


@dataclass(frozen=True)
class Round:
    """What some parts asked, with their own values merged."""

    questions: Mapping[Hashable, Question]
    ran_again: bool
    failure: Failure | None

    def __add__(self, other: "Round") -> "Round":
        questions = dict(self.questions)
        for key, (own, merge) in other.questions.items():
            questions[key] = Question(merge(questions[key].own, own) if key in questions else own, merge)
        failures = [failure for failure in (self.failure, other.failure) if failure]
        # A part that had too little gave no answers, for want of which another may have failed.
        first = min(failures, key=lambda failure: not isinstance(failure.error, TooLittleError), default=None)
        return Round(questions, self.ran_again or other.ran_again, first)


@dataclass(frozen=True)
class _Note:
    """Of a part's last attempt."""

    round: Round
    used: Mapping[Hashable, Any]  # the answers that it went on with


@dataclass(frozen=True)
class Replay:
    change: Callable[[Any], Any]
    numbers: Sequence[int]  # of all the parts
    results: str  # the shelves
    notes: str
    answers: Mapping[Hashable, Any] = field(default_factory=dict)
    rounds: int = 0
    is_settled: bool = False

    def after(self, lanes: Iterable[Round]) -> "Replay":
        """An error counts only once the answers are settled, since a part's own value can lead it astray."""
        found = merged_in_pairs(lanes, Round.__add__)
        is_settled = not (found.ran_again and found.questions)
        if is_settled and found.failure:
            raise found.failure.error
        assert self.rounds < _MOST_ROUNDS, "the parts keep changing their answers"
        answers = {key: question.own for key, question in found.questions.items()}
        return replace(self, answers=answers, rounds=self.rounds + 1, is_settled=is_settled)

    def in_lane(self, source: Path, numbers: Sequence[int]) -> Round:
        return merged_in_pairs((self._in_part(source, number) for number in numbers), Round.__add__)

    def _in_part(self, source: Path, number: int) -> Round:
        kept_note = source.with_name(self.notes) / str(number)
        if self.rounds:
            note: _Note = load(kept_note).value
            if all(_same(used, self.answers[key]) for key, used in note.used.items()):
                return replace(note.round, ran_again=False)
        part, failure = load(source / str(number)), None
        attempt = Attempt(self.numbers.index(number), len(self.numbers), self.answers)
        try:
            with attempt.under_way():
                result = self.change(part.value)
        except Exception as error:
            failure = Failure.of(error)
        else:
            store(result, source.with_name(self.results) / str(number), part)
        found = Round(attempt.questions, True, failure)
        store(_Note(found, {key: self.answers.get(key, own) for key, (own, _) in found.questions.items()}), kept_note)
        return found


def _same(first: Any, second: Any) -> bool:
    if isinstance(first, np.ndarray | np.generic | float):
        return bool(np.array_equal(first, second, equal_nan=np.asarray(first).dtype.kind == "f"))
    if type(first) is not type(second) and not isinstance(first, int):
        return False
    if isinstance(first, tuple | list):
        return len(first) == len(second) and all(map(_same, first, second))
    if is_dataclass(first):
        return all(_same(getattr(first, one.name), getattr(second, one.name)) for one in fields(first))
    return bool(first.equals(second) if isinstance(first, pa.Array | pa.ChunkedArray) else first == second)
