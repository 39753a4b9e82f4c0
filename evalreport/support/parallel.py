"""Spreads array work over threads, which NumPy, Arrow and hashlib let run side by side."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# Each thread holds a few columns of its own, so more of them would cost memory for little gain.
_MOST_THREADS = 4
_WORTH_A_THREAD = 200_000


class _AtOnce(Executor):
    def submit(self, work: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Future[Result]:
        done: Future[Result] = Future()
        done.set_result(work(*args, **kwargs))
        return done


def one_more_thread(values: int) -> Executor:
    """On few values two threads only take turns at the interpreter's lock, so the work is then done at once."""
    return _AtOnce() if values < _WORTH_A_THREAD else ThreadPoolExecutor(1)


def each(work: Callable[[Item], Result], items: Iterable[Item], values: int) -> list[Result]:
    """`work` on every item, in order. `values` is about how many numbers one call handles."""
    if values < _WORTH_A_THREAD:
        return [work(item) for item in items]
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS))
    try:
        return list(pool.map(work, items))
    finally:
        pool.shutdown(cancel_futures=True)
