"""Knows inputs by the values that were scored, whatever file they came in.

Three marks are taken. SHA-256 identifies the arrays exactly. A *signature* is a sum over the cases, so it survives a
new row order and new ids. A *sketch* is a few short hashes, which overlapping sets of cases have in common.
"""

import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from evalreport.audit.ledger import Json
from evalreport.cases.model import Cases
from evalreport.plan.canonical import canonical_json
from evalreport.plan.model import Plan
from evalreport.plan.sources import fill, format_of
from evalreport.sample import Floats, Labels

Words: TypeAlias = NDArray[np.uint64]

_CHUNK = 1 << 17
_SKETCHED = 64
# exp and long sums end in other digits on other processors, so values that we computed are known by their first 7.
_NOISY_BITS = 29


def fingerprints(plan: Plan, cases: Sequence[Cases]) -> Json:
    return {one.dataset: _dataset(plan, one) for one in cases}


class _Column:
    """One array's marks, taken a chunk at a time so that nothing large is copied."""

    def __init__(self, values: Floats, computed: bool, prefix: str = "") -> None:
        self._values, self._computed = values, computed
        self._sha256, self._sum = hashlib.sha256(prefix.encode()), 0

    def add(self, part: slice, keys: Words | int) -> Words:
        words = (self._values[part] + 0.0).view(np.uint64)  # adding 0 makes -0.0 into 0.0
        if self._computed:
            words += 1 << (_NOISY_BITS - 1)
            words >>= _NOISY_BITS
            words <<= _NOISY_BITS
        self._sha256.update(words.astype("<u8", copy=False).data)
        words += keys
        self._sum += int(_scramble(words).sum())
        return words

    def marks(self) -> Json:
        return {"sha256": self._sha256.hexdigest(), "signature": _hex(self._sum)}


class _Partition:
    """Which outcomes share a label, whatever the labels are called."""

    def __init__(self, labels: Labels, ordered: bool) -> None:
        self._codes = labels.codes
        self._sums = np.arange(len(labels.names), dtype=np.uint64) * np.uint64(ordered)

    def add(self, part: slice, keys: Words) -> None:
        np.add.at(self._sums, self._codes[part], keys)

    def marks(self) -> Json:
        return {"signature": _hex(int(_scramble(self._sums.copy()).sum()))}


def _dataset(plan: Plan, cases: Cases) -> Json:
    sample, unlogged = cases.sample, plan.datasets[cases.dataset].transform is not None
    outcomes = _Column(sample.actual, unlogged, cases.ids_sha256 or "")
    predictions = {
        name: _Column(row, unlogged or model.transform is not None or model.naive == "mean")
        for (name, model), row in zip(plan.models.items(), sample.predictions, strict=True)
    }
    columns = dict(_columns(cases))
    picked: dict[int, int] = {}
    for start in range(0, len(sample), _CHUNK):
        part = slice(start, start + _CHUNK)
        keys = outcomes.add(part, 0x9E3779B97F4A7C15)
        for column in (*predictions.values(), *columns.values()):
            column.add(part, keys)
        picked = _pick(picked, keys, start)

    own_path = fill(plan.datasets[cases.dataset].path, cases.dataset)
    return {
        "cases": len(sample),
        "excluded": cases.excluded,
        "ids": cases.ids_sha256,
        "outcomes": outcomes.marks(),
        "predictions": {name: column.marks() for name, column in predictions.items()},
        "columns": {name: column.marks()["signature"] for name, column in columns.items()},
        "sketch": " ".join(sorted(_sketch(cases, picked))),
        "source": {
            "sha256": next((file.sha256 for file in cases.files if file.path == own_path), None),
            "sheet": format_of(plan, cases.dataset).sheet,
        },
        "files": [
            {"path": Path(file.path).name if Path(file.path).is_absolute() else file.path, "sha256": file.sha256}
            for file in sorted(cases.files, key=lambda file: file.path)
        ],
    }


def _columns(cases: Cases) -> Iterator[tuple[str, _Column | _Partition]]:
    sample = cases.sample
    numbers = {
        "weights": sample.weight,
        "history": sample.mase_scale,
        "costs of predicting too high": sample.over_cost,
        "costs of predicting too low": sample.under_cost,
    }
    for name, values in numbers.items():
        if values is not None:
            yield name, _Column(values, computed=True)
    segments = {f"segments by {name}": labels for name, labels in sample.segments.items()}
    for name, labels in {"groups": sample.group, "periods": sample.period, **segments}.items():
        if labels is not None:
            yield name, _Partition(labels, ordered=name == "periods")


def _scramble(words: Words) -> Words:
    """The finaliser of SplitMix64, in place: each bit of a word comes to depend on all the others."""
    words ^= words >> 30
    words *= 0xBF58476D1CE4E5B9
    words ^= words >> 27
    words *= 0x94D049BB133111EB
    words ^= words >> 31
    return words


def _hex(total: int) -> str:
    return f"{total % 2**64:016x}"


def _pick(picked: dict[int, int], keys: Words, start: int) -> dict[int, int]:
    """The first case with each of the lowest keys. A subset of the cases picks many of the same ones."""
    fresh = np.arange(len(keys)) if len(picked) < _SKETCHED else np.flatnonzero(keys < max(picked))
    ranked = np.sort(keys[fresh])
    lowest = np.append(ranked[:1], ranked[1:][ranked[1:] > ranked[:-1]])[:_SKETCHED]
    found = {int(key): start + int(fresh[np.argmax(keys[fresh] == key)]) for key in lowest if int(key) not in picked}
    return dict(sorted((picked | found).items())[:_SKETCHED])


def _sketch(cases: Cases, picked: dict[int, int]) -> set[str]:
    """Sixteen bits for each picked case: enough to see an overlap, and too few to give away an outcome."""
    marks, actual = set(), cases.sample.actual
    for key, position in picked.items():
        if cases.ids_sha256:
            case: object = cases.describe(position)
        else:
            # Without an id a case is known by its neighbours, unless they merely rise or fall, as in any sorted file.
            near = actual[max(position - 1, 0) : position + 2].tolist()
            if len(near) < 3 or near in (sorted(near), sorted(near, reverse=True)):
                continue
            case = [f"{value:.6g}" for value in near]
        marks.add(hashlib.sha256(canonical_json([key, case])).hexdigest()[:4])
    return marks
