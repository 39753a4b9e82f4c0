"""Spreads array work over threads, which NumPy, Arrow and hashlib let run side by side."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# Each thread holds a few columns of its own, so more of them would cost memory for little gain.
_MOST_THREADS = 4
_WORTH_A_THREAD = 200_000


def each(work: Callable[[Item], Result], items: Iterable[Item], values: int) -> list[Result]:
    """`work` on every item, in order. `values` is about how many numbers one call handles."""
    if values < _WORTH_A_THREAD:
        return [work(item) for item in items]
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS))
    try:
        return list(pool.map(work, items))
    finally:
        pool.shutdown(cancel_futures=True)
