"""Numbers as text, with as many digits as it takes to tell them apart."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

_SIGNIFICANT = 3
_MOST_DECIMALS = 10
_LARGE_AMOUNTS = ((1e9, "billion"), (1e6, "million"))
_TIE = 1e-10
_SPELLED = ("One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine", "Ten", "Eleven", "Twelve")


@dataclass(frozen=True)
class Digits:
    decimals: int
    scientific: bool = False

    @classmethod
    def for_values(cls, values: Iterable[float | None], apart: bool = True, size: float = 0) -> "Digits":
        """`size` is the magnitude that gets three digits; by default, the smallest value's."""
        ordered = sorted({value for value in values if value is not None})
        sizes = [abs(value) for value in ordered if value] or [1]
        pairs = [(a, b) for a, b in pairwise(ordered) if apart and b - a > _TIE * max(abs(a), abs(b))]
        if 1e-5 <= max(sizes) < 1e13:
            least = _SIGNIFICANT - 1 - math.floor(math.log10(size or max(min(sizes), max(sizes) / 10_000)))
            is_close_race = pairs and pairs[0][1] - pairs[0][0] < 5 * 10.0**-least
            if is_close_race:
                least += 1
            for decimals in range(max(least, 0), _MOST_DECIMALS + 1):
                if (digits := cls(decimals))._tell_apart(pairs):
                    return digits
        return next(digits for decimals in range(2, 17) if (digits := cls(decimals, True))._tell_apart(pairs))

    def __call__(self, value: float | None) -> str:
        if value is None:
            return "–"
        if self.scientific and value:
            return f"{value:.{self.decimals}e}".replace("e+", "e").replace("-", "−")
        return f"{value:z,.{0 if self.scientific else self.decimals}f}".replace("-", "−")

    def showing_sign(self, *values: float | None) -> "Digits":
        """Enough digits that none of these prints as 0 unless it is."""
        smallest = min((abs(value) for value in values if value), default=1)
        needed = -math.floor(math.log10(smallest * 1.9))
        if self.scientific or needed <= self.decimals:
            return self
        return Digits(needed) if needed <= _MOST_DECIMALS else Digits(2, True)

    def apart(self, first: float | None, second: float | None) -> "Digits":
        """These digits, unless they would print two different values alike."""
        return self if first == second or self(first) != self(second) else Digits.for_values([first, second])

    def span(self, low: float | None, high: float | None) -> str:
        if low is None or high is None:
            return ""
        digits = self.showing_sign(low, high)
        return f"{digits(low)} to {digits(high)}"

    def _tell_apart(self, pairs: list[tuple[float, float]]) -> bool:
        return all(self(first) != self(second) for first, second in pairs)


PERCENT = Digits(1)  # for a bias, a guardrail's gap or the share that a range holds, wherever it is printed


def exact(value: float) -> str:
    """A number that the user wrote."""
    return f"{value:,.12g}".replace("-", "−")


def rough(value: float, significant: int = 2, toward: int = 0) -> str:
    """`toward` rounds down (−1) or up (1), so that a bound is never printed tighter than it is."""
    if value == 0:
        return "0"
    rounded, place = _rounded(value, significant, toward)
    if not -_MOST_DECIMALS < place < 13:
        return Digits(significant - 1, True)(rounded)
    return Digits(max(-place, 0))(rounded)


def _rounded(value: float, significant: int, toward: int) -> tuple[float, int]:
    """With the power of ten of its last digit."""
    place = math.floor(math.log10(abs(value))) - significant + 1
    steps = round(value / 10.0**place, 9)
    return (math.floor(steps) if toward < 0 else math.ceil(steps) if toward else round(steps)) * 10.0**place, place


def rough_beside(value: float, limit: float, toward: int = 0) -> str:
    """Two digits, or as many more as keep the value on its own side of a limit."""
    if value in (limit, 0):
        return exact(value or 0)
    for digits in range(2, 9):
        rounded, _ = _rounded(value, digits, toward)
        if (rounded > limit) == (value > limit) and not math.isclose(rounded, limit):
            break
    return rough(value, digits, toward)


def money(value: float, significant: int = 3, toward: int = 0) -> str:
    for size, word in _LARGE_AMOUNTS:
        if size <= abs(value) < 1000 * size:
            return f"{rough(value / size, significant, toward)} {word}"
    return rough(value, significant, toward)


@dataclass(frozen=True)
class Money:
    """Large amounts in one table, which share their word and their decimals."""

    digits: Digits
    divisor: float = 1
    word: str = ""

    @classmethod
    def for_size(cls, size: float) -> "Money":
        for divisor, word in _LARGE_AMOUNTS:
            if divisor <= size < 1000 * divisor:
                return cls(Digits(1 if size >= 10 * divisor else 2), divisor, word)
        return cls(Digits.for_values([size]))

    def __call__(self, value: float | None) -> str:
        amount = value and value / self.divisor
        return f"{self.digits.showing_sign(amount)(amount)} {self.word}".rstrip()


def opening(number: int) -> str:
    """A count that starts a sentence. As a figure, it would read as part of the sentence before."""
    return _SPELLED[number - 1] if 0 < number <= len(_SPELLED) else f"{number:,}"


def percent(share: float) -> str:
    """Never 100% for a part that is not the whole."""
    return "over 99%" if 0.995 <= share < 1 - 1e-9 else f"{rough(100 * share, 2 if abs(share) < 0.995 else 3)}%"


def level(confidence: float) -> str:
    return f"{100 * confidence:.{max(4, 2 - math.floor(math.log10(1 - confidence)))}g}%"
