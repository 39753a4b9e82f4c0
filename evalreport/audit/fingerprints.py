"""Knows inputs by the values that were scored, whatever file they came in.

A fingerprint's *sums* and the *sketch*, a few short hashes that overlapping sets of cases have in common, add up across
parts in any order. No sum that is quick enough withstands a forger, so each column's SHA-256 is taken as well
where the cases lie in one part.

Ledgers compare all of these with those of earlier releases, so none may ever change.
"""

import hashlib
import operator
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from evalreport.audit.entries import Fingerprint, Inputs, OutcomesFile
from evalreport.cases.alignment.keys import fingerprint as sha256_of_ids
from evalreport.cases.alignment.keys import hashes, spelled
from evalreport.cases.model import Cases, CasesPart
from evalreport.plan.canonical import canonical_json
from evalreport.plan.model import Plan
from evalreport.plan.sources import format_of
from evalreport.results.audit import FileRead
from evalreport.sample import Floats, Ints, Labels, Sample
from evalreport.support.chunks import cached_chunks
from evalreport.support.parts import Parts
from evalreport.tables.arrays import Column

Bits: TypeAlias = NDArray[np.uint64]

_SKETCHED = 64
# exp and long sums end in other digits on other processors, so values that we computed are known by their first 7.
_NOISY_BITS = 29
_SEED = np.uint64(0x9E3779B97F4A7C15)


class _Name(NamedTuple):
    role: Literal["ids", "outcomes", "predictions", "columns"]
    name: str = ""


_IDS, _OUTCOMES, _PERIODS = _Name("ids"), _Name("outcomes"), _Name("columns", "periods")


@dataclass(frozen=True)
class _Numbers:
    values: Floats
    computed: bool
    spread: Sequence["_Numbers"] = ()  # the rest of a model's distribution

    def bits(self, rows: slice) -> Bits:
        bits = (self.values[rows] + 0.0).view(np.uint64)  # adding 0 makes -0.0 into 0.0
        if self.computed:
            bits += 1 << (_NOISY_BITS - 1)
            bits >>= _NOISY_BITS
            bits <<= _NOISY_BITS
        for more in self.spread:
            bits = _scramble(bits) + more.bits(rows)
        return bits

    def sha256(self, prefix: str = "") -> str:
        found = hashlib.sha256(prefix.encode())
        for column in (replace(self, spread=()), *self.spread):
            for rows in cached_chunks(len(self.values)):
                found.update(column.bits(rows).astype("<u8", copy=False).data)
        return found.hexdigest()


class _Sketched(NamedTuple):
    """Of the cases with one outcome, that with the lowest rank stands for all."""

    rank: int  # its id's hash, or else its place
    id: str


@dataclass(frozen=True)
class _Summary:
    sums: dict[_Name, Bits]  # by outcome, then by id; for labels, a row of each with a sum for every label
    sketched: dict[int, _Sketched]  # by the outcome's key

    def __add__(self, other: "_Summary") -> "_Summary":
        sums = {name: own + other.sums[name] for name, own in self.sums.items()}
        return _Summary(sums, _lowest(self.sketched, other.sketched))


def fingerprints(plan: Plan, cases: Sequence[Cases]) -> dict[str, Inputs]:
    return {one.dataset: _inputs(plan, one) for one in cases}


def _inputs(plan: Plan, cases: Cases) -> Inputs:
    dataset, parts = cases.dataset, cases.parts
    summary = parts.merged(lambda part: _summarise(part.sample, part.ids, dict(_numbers(plan, dataset, part.sample))))
    has_ids = parts.shared(lambda part: part.ids is not None)
    exact = parts.shared(lambda part: _sha256s(plan, part)) if len(parts) == 1 else {}
    found = {}
    for name, sums in summary.sums.items():
        signature, by_id = (f"{total:016x}" for total in _finish(sums, ordered=name == _PERIODS))
        found[name] = Fingerprint(
            signature=None if name == _IDS else signature, by_id=by_id if has_ids else None, sha256=exact.get(name)
        )
    for level in cases.levels:
        total = cases.samples(level).merged(_sum_of_outcomes)[0]
        found[_Name("columns", f"sums by {level}")] = Fingerprint(signature=f"{total:016x}")
    return Inputs(
        cases=cases.size,
        excluded=cases.excluded,
        ids=found[_IDS] if has_ids else None,
        outcomes=found[_OUTCOMES],
        predictions={name: one for (role, name), one in found.items() if role == "predictions"},
        columns={name: one for (role, name), one in found.items() if role == "columns"},
        sketch=" ".join(sorted(set(_sketch(summary, parts)))),
        source=OutcomesFile(sha256=cases.files[0].sha256, sheet=format_of(plan, cases.dataset).sheet),
        files=[FileRead(path=file.path, sha256=file.sha256) for file in sorted(cases.files, key=lambda one: one.path)],
    )


def _sha256s(plan: Plan, part: CasesPart) -> dict[_Name, str]:
    exact = {_IDS: "" if part.ids is None else sha256_of_ids(part.ids)}
    for name, numbers in _numbers(plan, part.account.dataset, part.sample):
        if name.role != "columns":
            exact[name] = numbers.sha256(exact[_IDS] if name == _OUTCOMES else "")
    return exact


def _sum_of_outcomes(part: Sample) -> Bits:
    return _scramble(_Numbers(part.actual, computed=True).bits(slice(None))).sum(keepdims=True)


def _numbers(plan: Plan, dataset: str, sample: Sample) -> Iterator[tuple[_Name, _Numbers]]:
    unlogged = plan.datasets[dataset].transform is not None
    yield _OUTCOMES, _Numbers(sample.actual, unlogged)
    for row, (name, model) in enumerate(plan.models.items()):
        computed = unlogged or model.transform is not None or model.naive == "mean"
        yield _Name("predictions", name), _Numbers(sample.predictions[row], computed, _spread(sample, row))
    columns = {
        "weights": sample.weight,
        "history": sample.mase_scale,
        "costs of predicting too high": sample.over_cost,
        "costs of predicting too low": sample.under_cost,
    }
    for name, values in columns.items():
        if values is not None:
            yield _Name("columns", name), _Numbers(values, computed=True)


def _spread(sample: Sample, model: int) -> list[_Numbers]:
    """Draws are not kept, so they are known by their quantiles and their CRPS."""
    if not sample.forms or sample.forms[model].kind == "point":
        return []
    rows = [] if sample.quantiles is None else list(sample.quantiles[model])
    if sample.crps is not None:
        rows.append(sample.crps[model])
    return [_Numbers(row, computed=True) for row in rows]


def _labels(sample: Sample) -> dict[_Name, Labels]:
    segments = {f"segments by {name}": labels for name, labels in sample.segments.items()}
    columns = {"groups": sample.group, "periods": sample.period, **segments}
    return {_Name("columns", name): labels for name, labels in columns.items() if labels is not None}


def _summarise(part: Sample, ids: Column | None, numbers: dict[_Name, _Numbers]) -> _Summary:
    """A chunk at a time, so that nothing large is copied."""
    labelled, sketched = _labels(part), dict[int, _Sketched]()
    sums = {name: np.zeros(2, np.uint64) for name in (_IDS, *numbers)}
    sums |= {name: np.zeros((2, len(labels.names)), np.uint64) for name, labels in labelled.items()}
    for rows in cached_chunks(len(part), rows=2):
        keys = [_scramble(numbers[_OUTCOMES].bits(rows) + _SEED)]
        if ids is None:
            ranks: Ints = np.arange(rows.start, rows.stop) if part.places is None else part.places[rows]
        else:
            ranks = hashes(ids[rows])
            keys.append(_scramble(np.asarray(ranks, np.uint64) + _SEED))
        sums[_IDS][1:] += keys[-1].sum()
        for name, column in numbers.items():
            bits = column.bits(rows)
            for mark, key in enumerate(keys):
                is_own_key = name == _OUTCOMES and mark == 0
                sums[name][mark : mark + 1] += (key if is_own_key else _scramble(bits + key)).sum()
        for name, labels in labelled.items():
            codes = labels.codes[rows] if labels.used is None else labels.used[labels.codes[rows]]
            for mark, key in enumerate(keys):
                np.add.at(sums[name][mark], codes, key)
        sketched = _lowest(sketched, _challengers(sketched, keys[0], ranks, None if ids is None else ids[rows]))
    return _Summary(sums, sketched)


def _finish(sums: Bits, ordered: bool) -> list[int]:
    """Labels count by which cases share one, whatever they are called."""
    if sums.ndim == 2:
        places = np.arange(sums.shape[1], dtype=np.uint64) if ordered else np.uint64(0)
        sums = _scramble(sums + places).sum(axis=1)
    return list(map(int, sums))


def _scramble(bits: Bits) -> Bits:
    """The finaliser of SplitMix64, in place: each bit of a word comes to depend on all the others."""
    bits ^= bits >> 30
    bits *= 0xBF58476D1CE4E5B9
    bits ^= bits >> 27
    bits *= 0x94D049BB133111EB
    bits ^= bits >> 31
    return bits


def _challengers(known: dict[int, _Sketched], keys: Bits, ranks: Ints, ids: Column | None) -> dict[int, _Sketched]:
    """The cases of a chunk that may enter the sketch. A subset of the cases picks many of the same ones."""
    low = np.arange(len(keys)) if len(known) < _SKETCHED else np.flatnonzero(keys <= max(known))
    keys, least_rank, found = keys[low], ranks.min(), {}
    ascending = np.sort(keys)
    distinct = np.append(ascending[:1], ascending[1:][ascending[1:] > ascending[:-1]])
    for key in distinct[:_SKETCHED].tolist():
        if key not in known or least_rank <= known[key].rank:
            alike = low[keys == key]
            case = int(alike[ranks[alike].argmin()])
            found[key] = _Sketched(int(ranks[case]), "" if ids is None else spelled(ids, case))
    return found


def _lowest(first: dict[int, _Sketched], second: dict[int, _Sketched]) -> dict[int, _Sketched]:
    both = first | {key: min(case, first.get(key, case)) for key, case in second.items()}
    return dict(sorted(both.items())[:_SKETCHED])


def _sketch(summary: _Summary, parts: Parts[CasesPart]) -> Iterator[str]:
    """Sixteen bits for each case: enough to see an overlap, and too few to give away an outcome."""
    unnamed = [case.rank for case in summary.sketched.values() if not case.id]
    near = parts.merged(lambda part: _outcomes_near(part.sample, unnamed), operator.or_) if unnamed else {}
    places = sorted(near)
    for key, case in summary.sketched.items():
        at = bisect_left(places, case.rank)
        if identity := case.id or _as_id([near[place] for place in places[max(at - 1, 0) : at + 2]]):
            yield hashlib.sha256(canonical_json([key, identity])).hexdigest()[:4]


def _outcomes_near(part: Sample, places: Sequence[int]) -> dict[int, float]:
    """By place: the part's outcomes at, just before and just after each of these."""
    positions = places if part.places is None else part.places.searchsorted(places).tolist()
    cases = {case for at in positions for case in range(max(at - 1, 0), min(at + 2, len(part)))}
    return {part.place_of(case): float(part.actual[case]) for case in cases}


def _as_id(near: list[float]) -> list[str]:
    """An outcome and its neighbours stand in for an id, unless they merely rise or fall, as in any sorted file."""
    if len(near) < 3 or near in (sorted(near), sorted(near, reverse=True)):
        return []
    return [f"{value:.6g}" for value in near]
