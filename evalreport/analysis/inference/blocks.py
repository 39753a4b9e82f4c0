"""The views over time: a few contiguous blocks of periods, widened for what neighbouring blocks share."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from evalreport.analysis.inference.spreads import Spread, moments_of, spread_of
from evalreport.sample import Floats, Ints

LEAST_BLOCKS = 3
MOST_BLOCKS = 6
_WAVES = 3
_FEW_STRETCHES = 12  # under this, memory can hardly be seen
_MOST_STRETCHES = 24
_MOST_WIDENING = 2  # of the variance


def autocorrelation(series: Floats) -> Floats:
    """At lag 1, for each row. A constant row has none."""
    centred = series - series.mean(axis=1, keepdims=True)
    largest = np.maximum(centred.max(axis=1), -centred.min(axis=1))
    varies = largest > 1e-12 * np.abs(series[:, 0])
    centred /= np.where(varies, largest, 1)[:, None]
    lagged = np.einsum("ij,ij->i", centred[:, 1:], centred[:, :-1])
    return np.divide(lagged, np.einsum("ij,ij->i", centred, centred), out=np.zeros(len(series)), where=varies)


def block_starts(periods: int, blocks: int) -> Ints:
    return np.arange(blocks) * periods // blocks


@dataclass(frozen=True)
class Blocks:
    periods: int
    horizon: int

    @property
    def stretches(self) -> int:
        """How many spans of one horizon the periods hold."""
        return self.periods // self.horizon

    @property
    def count(self) -> int:
        return min(MOST_BLOCKS, self.stretches)

    @property
    def shows_memory(self) -> bool:
        return self.stretches >= _FEW_STRETCHES

    @property
    def long_stretches(self) -> int:
        """So few that a slow drift stands out from the noise."""
        return min(_MOST_STRETCHES, self.stretches)

    def memory(self, series: Floats) -> Floats:
        """Each row of `series` is the mean loss in each stretch or the gap in each."""
        memory = autocorrelation(series)
        if self.shows_memory:
            # Over twice the estimate's bias, since the samples that mislead are those that hide their memory.
            memory += (3 + 8 * memory) / self.stretches
        return memory.clip(0, 0.99)

    def views(self, shifts: Floats, effective_count: float, memory: Floats) -> list[Spread]:
        """The last axis of `shifts` holds how far an estimate moves as each block is left out."""
        count = self.count
        moments = moments_of(shifts.reshape(-1, count)).reshape(3, *shifts.shape[:-1])
        plain = spread_of(moments, count, effective_count)
        views = [Spread(plain.error * self._widening(memory, count), plain.skew, plain.freedom, _WAVES)]
        if count > _WAVES + 1:
            # The slowest waves across the blocks show a drift that the blocks' own spread hides.
            waves = np.cos(np.pi / count * np.outer(np.arange(count) + 0.5, np.arange(1, _WAVES + 1)))
            error = (count - 1) / count * np.sqrt(2 / _WAVES * np.square(shifts @ waves).sum(axis=-1))
            error *= self._widening(memory, _WAVES + 1)
            views.append(Spread(error, plain.skew, np.minimum(plain.freedom, _WAVES), _WAVES))
        return views

    def _widening(self, memory: Floats, blocks: int) -> Floats:
        """The factor by which so many neighbouring blocks understate the standard error."""

        def overlapping(length: float) -> float:  # the variance of a sum over this many periods
            return length * self.horizon - (self.horizon**2 - 1) / 3

        def autoregressive(length: float) -> Floats:  # and over this many stretches, times (1 − memory)²
            return length * (1 - memory**2) - 2 * memory * (1 - memory**length)

        def understated(variance: Callable[[float], Floats | float], length: int) -> Floats | float:
            whole, block = variance(length), variance(length / blocks)
            return (blocks - 1) * whole / (blocks**2 * block - whole)

        worst = np.maximum(understated(overlapping, self.periods), understated(autoregressive, self.stretches))
        return np.sqrt(worst.clip(1, _MOST_WIDENING))
