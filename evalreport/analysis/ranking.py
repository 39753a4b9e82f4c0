"""Ranks that treat differences of rounding size as ties."""

from collections.abc import Iterable, Sequence

import numpy as np

from evalreport.sample import Flags, Floats, Ints

TIE = 1e-9


def tied(first: Floats, second: Floats) -> Flags:
    return np.abs(first - second) <= TIE * np.maximum(np.abs(first), np.abs(second))


def ranks(losses: Floats) -> Ints:
    """1 for the least loss. Tied models share the best of their ranks."""
    order = np.argsort(losses, kind="stable")
    places = np.arange(1, len(order) + 1)
    places[1:][tied(losses[order[1:]], losses[order[:-1]])] = 0
    result = np.empty_like(order)
    result[order] = np.maximum.accumulate(places)
    return result


def best_first(losses: Floats, models: Sequence[str]) -> Ints:
    """Tied models go by name. The config's order is no part of the plan, so it must not pick a winner."""
    return np.lexsort((np.array(models), ranks(losses)))


def leaders(losses: Floats) -> list[int]:
    """Empty if any loss is undefined, since the best model may be that one."""
    return np.flatnonzero(tied(losses, losses.min())).tolist() if np.isfinite(losses).all() else []


def by_name(models: Sequence[str], values: Iterable[float]) -> dict[str, float | None]:
    return dict(zip(models, values, strict=True))
