"""Facts about all the parts of the data, for code that sees only one. In memory, each is simply the part's own value.

On a cluster a part goes on with its own value too, and notes the question. The values of all the parts are then merged,
and a part that went on with another answer is run again, until none did. So code that asks must be repeatable, and
every part must ask the same questions when it has the same answers: ask before returning early on a local ground.
"""

import operator
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from evalreport.sample import Flags, Ints

Value = TypeVar("Value")
Number = TypeVar("Number", bound=np.number[Any])


class TooLittleError(Exception):
    """A part lacks something that the whole has, so it must be joined to another."""


class Question(NamedTuple):
    own: Any
    merge: Callable[[Any, Any], Any]


@dataclass
class Attempt:
    """One run of one part."""

    position: int
    parts: int
    answers: Mapping[Hashable, Any]
    questions: dict[Hashable, Question] = field(default_factory=dict)
    _asked: Counter[Hashable] = field(default_factory=Counter)

    def ask(self, topic: Hashable, question: Question) -> Any:
        self._asked[topic] += 1
        key = (topic, self._asked[topic])
        self.questions[key] = question
        answer = self.answers.get(key, question.own)
        return answer.copy() if isinstance(answer, np.ndarray | list) else answer  # the asker may change it

    @contextmanager
    def under_way(self) -> Iterator[None]:
        token = _attempt.set(self if self.parts > 1 else None)
        try:
            yield
        finally:
            _attempt.reset(token)


_attempt: ContextVar[Attempt | None] = ContextVar("attempt", default=None)


@contextmanager
def alone() -> Iterator[None]:
    """For work on something that every part has whole."""
    with Attempt(0, 1, {}).under_way():
        yield


def is_divided() -> bool:
    return _attempt.get() is not None


def position() -> int:
    attempt = _attempt.get()
    return 0 if attempt is None else attempt.position


def is_last() -> bool:
    attempt = _attempt.get()
    return attempt is None or attempt.position == attempt.parts - 1


def merged(topic: Hashable, own: Value, merge: Callable[[Value, Value], Value]) -> Value:
    """In the order of the parts."""
    attempt = _attempt.get()
    return own if attempt is None else attempt.ask(topic, Question(own, merge))


def elementwise(topic: Hashable, own: Value, merge: Callable[[Value, Value], Value]) -> Value:
    """For numbers or arrays. Arrays can differ in shape while an earlier answer is still unsettled."""
    return merged((topic, getattr(own, "shape", ())), own, merge)


def total(topic: Hashable, own: Value) -> Value:
    return elementwise(topic, own, operator.add)


def count(topic: Hashable, flags: Flags) -> int:
    return total(topic, int(np.count_nonzero(flags)))


def some(topic: Hashable, own: object) -> bool:
    return merged(topic, bool(own), operator.or_)


def every(topic: Hashable, own: object) -> bool:
    return merged(topic, bool(own), operator.and_)


def require_some(topic: Hashable, own: object) -> None:
    """Afterwards, a part has none only if no part has."""
    if some(topic, own) and not own:
        raise TooLittleError


def least(topic: Hashable, own: Value) -> Value:
    return elementwise(topic, own, np.minimum)  # type: ignore[arg-type]


def largest(topic: Hashable, own: Value) -> Value:
    return elementwise(topic, own, np.maximum)  # type: ignore[arg-type]


def first(topic: Hashable, own: Value | None) -> Value | None:
    """Of the first part that has one."""
    return merged(topic, own, lambda earlier, later: later if earlier is None else earlier)


def distinct(topic: Hashable, own: NDArray[Number]) -> NDArray[Number]:
    """`own` is distinct and ascending, and so is the answer, which always includes it."""
    found = merged(topic, own, np.union1d)
    return own if found is own else np.union1d(found, own).astype(own.dtype, copy=False)


def renumbered(topic: Hashable, values: Ints, codes: Ints) -> tuple[Ints, Ints]:
    """From a part's distinct values and its codes into them, to the distinct values of all and its codes into those."""
    found = distinct(topic, values)
    if len(found) == len(values):
        return values, codes
    return found, np.searchsorted(found, values).astype(codes.dtype)[codes]
