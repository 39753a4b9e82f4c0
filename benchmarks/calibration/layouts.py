"""How simulated cases are laid out in groups and periods, and how they depend on each other."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.linalg import toeplitz

from evalreport.sample import Floats, Ints, Labels

# From lags to the correlation at each.
Memory = Callable[[Floats], Floats]


def autoregressive(rho: float) -> Memory:
    return lambda lag: rho**lag


def overlapping(horizon: int) -> Memory:
    """The errors of forecasts of a random walk, made every period for `horizon` periods ahead."""
    return lambda lag: np.maximum(1 - lag / horizon, 0)


def long_memory(hurst: float) -> Memory:
    """Fractional Gaussian noise."""
    return lambda lag: (np.abs(lag + 1) ** (2 * hurst) - 2 * lag ** (2 * hurst) + np.abs(lag - 1) ** (2 * hurst)) / 2


@cache
def _mixing(memory: Memory, periods: int) -> Floats:
    return np.linalg.cholesky(toeplitz(memory(np.arange(periods, dtype=float)))).T.copy()


@dataclass(frozen=True)
class Layout:
    cases: int = 1  # for each group and period
    groups: int = 1
    periods: int = 1
    group_share: float = 0  # of the variance; what the two shares leave belongs to each case alone
    time_share: float = 0
    memory: Memory = autoregressive(0)  # noqa: RUF009
    horizon: int = 1
    unequal: bool = False  # groups have lognormal sizes; in a panel, series start at different times

    def place(self, rng: np.random.Generator) -> tuple[Ints, Ints]:
        """Each case's group and period."""
        counts = np.full((self.groups, self.periods), self.cases)
        if self.unequal and self.periods == 1:
            counts = np.ceil(counts * rng.lognormal(0, 0.7, counts.shape)).astype(int)
        elif self.unequal:
            starts = np.append(0, rng.integers(self.periods, size=self.groups - 1))
            counts *= np.arange(self.periods) >= starts[:, None]
        return np.divmod(np.repeat(np.arange(counts.size), counts.ravel()), self.periods)

    def noise(self, rng: np.random.Generator, rows: int, group: Ints, period: Ints) -> Floats:
        """Independent rows, in which each value alone is standard normal."""
        by_group = rng.standard_normal((rows, self.groups))
        by_period = rng.standard_normal((rows, self.periods)) @ _mixing(self.memory, self.periods)
        values = np.sqrt(self.group_share) * by_group[:, group] + np.sqrt(self.time_share) * by_period[:, period]
        return values + np.sqrt(1 - self.group_share - self.time_share) * rng.standard_normal(values.shape)

    @property
    def axes(self) -> list[str]:
        return [axis for axis, count in (("time", self.periods), ("group", self.groups)) if count > 1]


def labels(codes: Ints, count: int) -> Labels | None:
    return Labels(codes, [""] * count) if count > 1 else None


def series(periods: int, memory: Memory, share: float = 1, horizon: int = 1) -> Layout:
    return Layout(periods=periods, time_share=share, memory=memory, horizon=horizon)


def grouped(groups: int, cases: int, unequal: bool = False) -> Layout:
    return Layout(cases, groups, group_share=0.4, unequal=unequal)


def panel(groups: int, periods: int, unequal: bool = False, horizon: int = 1) -> Layout:
    memory = autoregressive(0.6) if horizon == 1 else overlapping(horizon)
    return Layout(1, groups, periods, 0.3, 0.2, memory, horizon, unequal)
