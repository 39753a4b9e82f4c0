"""How many contiguous blocks of periods may count as independent."""

import numpy as np

from evalreport.sample import Floats, Ints

MOST_BLOCKS = 12


def autocorrelation(series: Floats) -> Floats:
    """At lag 1, for each row. A constant row has none."""
    centred = series - series.mean(axis=1, keepdims=True)
    largest = np.maximum(centred.max(axis=1), -centred.min(axis=1))
    varies = largest > 1e-12 * np.abs(series[:, 0])
    centred /= np.where(varies, largest, 1)[:, None]
    lagged = np.einsum("ij,ij->i", centred[:, 1:], centred[:, :-1])
    return np.divide(lagged, np.einsum("ij,ij->i", centred, centred), out=np.zeros(len(series)), where=varies)


def most_blocks(periods: int, horizon: int) -> int:
    """The count for a series with no memory."""
    return max(2, min(MOST_BLOCKS, int(0.4 * periods ** (2 / 3) + 1e-9) + 1, periods // (2 * horizon)))


def block_counts(series: Floats, horizon: int) -> Ints:
    """Each row of `series` is the mean loss in each period or, for a gap, the mean difference in loss."""
    periods = series.shape[1]
    memory = np.clip(autocorrelation(series), 0, 0.99)
    memory = np.minimum(0.99, memory + (1 + 3 * memory) / periods)  # the estimate is biased low in a short series
    effective_periods = periods * (1 - memory) / (1 + memory)
    return np.clip((effective_periods / 3).astype(np.intp) + 1, 2, most_blocks(periods, horizon))


def block_starts(periods: int, blocks: int) -> Ints:
    return np.arange(blocks) * periods // blocks
