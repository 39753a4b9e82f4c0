"""Where the lead changes as large misses count for more, or as too low gets dearer than too high."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import binom

from evalreport.analysis.ranking import leaders, tied
from evalreport.analysis.summaries.ordered import Ordered, SortedPart
from evalreport.results.sensitivity import Crossover
from evalreport.sample import Floats
from evalreport.support.chunks import cached_chunks

POWERS = np.linspace(1, 4, 121)  # half the shortest lead that must be found
COST_RATIOS = (0.1, 10.0)

_BINS_PER_OCTAVE = 32
_OCTAVES = 64  # a smaller error than this, relative to the largest, is lost in a sum anyway
_TERMS = np.arange(5)


@dataclass(frozen=True)
class PowerMean:
    """(mean |e|^p)^(1/p) for any p, without another pass over the cases.

    Errors are summed in narrow bins. Within one, e = c(1 + d) with |d| < 0.011, and five terms of the binomial series
    give (1 + d)^p to 1e-11, or exactly for whole p.
    """

    largest: float
    log_centres: Floats
    moments: Floats  # the weighted means of d^0 … d^4, a column for each bin

    @classmethod
    def of(cls, errors: Ordered) -> "PowerMean":
        largest = errors.largest
        if largest == 0:
            return cls(0, np.zeros(1), np.ones((len(_TERMS), 1)))
        lower_edges = largest * np.exp2(np.arange(-_BINS_PER_OCTAVE * _OCTAVES, 0) / _BINS_PER_OCTAVE)
        centres = lower_edges * np.exp2(0.5 / _BINS_PER_OCTAVE)
        moments = errors.parts.merged(lambda part: _moments(part, lower_edges, centres))
        used = np.flatnonzero(moments[0])
        return cls(largest, np.log(centres[used] / largest), moments[:, used] / errors.up_to.weight[-1])

    def at(self, powers: Floats) -> Floats:
        in_bins = np.einsum("pk,kb->pb", binom(powers[:, None], _TERMS), self.moments)
        means = np.einsum("pb,pb->p", in_bins, np.exp(powers[:, None] * self.log_centres))
        return self.largest * means ** (1 / powers)


def _moments(part: SortedPart, lower_edges: Floats, centres: Floats) -> Floats:
    moments = np.zeros((len(_TERMS), len(centres)))
    for chunk in cached_chunks(len(part.values)):
        values = part.values[chunk]
        starts = values.searchsorted(lower_edges, side="right")
        sizes, negligible = np.diff(starts, append=len(values)), starts[0]
        used = np.flatnonzero(sizes)
        if not used.size:
            continue
        offsets = values[negligible:] / np.repeat(centres[used], sizes[used]) - 1
        term = np.ones_like(offsets) if part.weight is None else part.weight[chunk][negligible:].copy()
        for power in _TERMS:
            moments[power, used] += np.add.reduceat(term, starts[used] - negligible)
            term *= offsets
    return moments


def power_crossovers(means: Sequence[PowerMean], curves: Floats, models: Sequence[str]) -> list[Crossover]:
    """`curves` holds each model's power mean at POWERS."""

    def losses_at(power: float) -> Floats:
        return np.array([mean.at(np.array([power]))[0] for mean in means])

    # A model keeps the lead through a tie, and a tie at the very start goes to whoever leads just after it.
    leading = tied(curves, curves.min(axis=0))
    leader = int(np.argmax(leading.cumprod(axis=1).sum(axis=1)))
    changes: list[Crossover] = []
    for step in range(1, len(POWERS)):
        start = float(POWERS[step - 1])
        while not leading[leader, step]:
            start, successor = _next_change(losses_at, leader, start, float(POWERS[step]))
            changes.append(Crossover(at=round(start, 4), before=models[leader], after=models[successor]))
            leader = successor
    return changes


def _next_change(losses_at: Callable[[float], Floats], leader: int, low: float, high: float) -> tuple[float, int]:
    successor = leaders(losses_at(high))[0]
    while high - low > 1e-5:
        ahead = leaders(losses_at(middle := (low + high) / 2))
        if leader in ahead:
            low = middle
        else:
            high, successor = middle, ahead[0]
    return high, successor


def cost_ratio_crossovers(too_low: Floats, too_high: Floats, models: Sequence[str]) -> list[Crossover]:
    """Walks the lower envelope of the lines ratio · too_low + too_high."""

    def leader_from(ratio: float) -> int:
        ahead = np.array(leaders(ratio * too_low + too_high))
        return int(ahead[leaders(too_low[ahead])[0]])

    ratio, last = COST_RATIOS
    leader, changes = leader_from(ratio), []
    while (flatter := (too_low < too_low[leader]) & ~tied(too_low, too_low[leader])).any():
        ratio = float(((too_high - too_high[leader])[flatter] / (too_low[leader] - too_low)[flatter]).min())
        if ratio >= last or (successor := leader_from(ratio)) == leader:
            break
        changes.append(Crossover(at=ratio, before=models[leader], after=models[successor]))
        leader = successor
    return changes
