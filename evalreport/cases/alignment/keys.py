"""Ids to positions.

The canonical order of cases is by `hashes`, then by the ids' bytes. Ledgers keep fingerprints of values in that
order, so neither it nor `fingerprint` may ever change. A hash only proposes a match: the ids themselves decide.
"""

import hashlib
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from evalreport.sample import Ints
from evalreport.tables.arrays import (
    TEXT,
    Column,
    batches,
    from_numpy,
    in_batches,
    pick,
    text_buffers,
    to_flags,
    to_numpy,
    whole,
)

KEY = pa.large_binary()
_SEPARATOR = b"\xff"  # never part of UTF-8 text, so the parts of a compound id cannot run together
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_LOW_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)
_PROBED = 64  # keys, which show whether they come in runs


def joined(parts: Sequence[Column]) -> Column:
    """One key for each row, from the normalised text of its id columns."""
    binary = [part.cast(KEY) for part in parts]
    if len(binary) == 1:
        return binary[0]
    buffers = [None, pa.py_buffer(np.array([0, 1], np.int64)), pa.py_buffer(_SEPARATOR)]
    return pc.binary_join_element_wise(*binary, pa.Array.from_buffers(KEY, 1, buffers)[0])


def split(keys: Column, parts: int) -> list[Column]:
    keys = keys.cast(KEY)
    if parts == 1:
        return [whole(keys).cast(TEXT)]
    flat = whole(pc.list_flatten(pc.split_pattern(keys, _SEPARATOR)))
    return [pick(flat, np.arange(part, len(flat), parts)).cast(TEXT) for part in range(parts)]


def distinct_parts(keys: Column, parts: int) -> list[Column]:
    return [pc.unique(part) for part in split(keys, parts)]


def concatenated(keys: Sequence[Column]) -> Column:
    return pa.concat_arrays([whole(part).cast(KEY) for part in keys])


def spelled(keys: Column, position: int) -> str:
    return " / ".join(part.decode() for part in keys[int(position)].as_py().split(_SEPARATOR))


def fingerprint(keys: Column) -> str:
    """SHA-256 of the count and each key's length, as little-endian 64- and 32-bit integers, then the keys."""
    digest = hashlib.sha256(len(keys).to_bytes(8, "little"))
    for rows in batches(len(keys)):
        digest.update(np.diff(text_buffers(keys[rows])[0]).astype("<u4").data)
    for rows in batches(len(keys)):
        digest.update(text_buffers(keys[rows])[1].data)
    return digest.hexdigest()


def hashes(keys: Column) -> NDArray[np.uint32]:
    """Starts from the length, and mixes in each little-endian word of 8 bytes, the last padded with zeros."""
    bounds, data = text_buffers(keys)
    lengths = np.diff(bounds)
    shortest, longest = int(lengths.min()), int(lengths.max())
    padded = np.concatenate([data, np.zeros(8, np.uint8)])
    words: NDArray[np.uint64] = np.ndarray(len(data) + 1, "<u8", padded, strides=(1,))  # one at every byte
    state = lengths.view(np.uint64) * _MULTIPLIER
    for done in range(0, longest, 8):
        rows = slice(None) if done < shortest else np.flatnonzero(lengths > done)
        if shortest == longest:
            word = words[done::longest][: len(keys)] & _LOW_BYTES[min(longest - done, 8)]
        else:
            word = words[bounds[:-1][rows] + (done - bounds[0])]
            if done + 8 > shortest:
                word &= _LOW_BYTES.take(lengths[rows] - done, mode="clip")
        word ^= state[rows]
        word *= _MULTIPLIER
        word ^= word >> np.uint64(32)
        state[rows] = word
    state *= _MULTIPLIER
    return (state >> np.uint64(32)).astype(np.uint32)


def hashes_of_all(keys: Column) -> NDArray[np.uint32]:
    """For a column of any length, in chunks or not."""
    return np.concatenate([hashes(whole(keys[rows])) for rows in batches(len(keys))])


class Index:
    """A table's distinct ids in canonical order, and which of them each row holds."""

    def __init__(self, keys: Column) -> None:
        keys = whole(keys)
        order, hashed = _order_by_hash(keys)
        keys = _packed(keys)
        is_first = _settle_ties(keys, order, hashed)
        self._order, self._is_first = order, is_first
        self.first_row: Ints = order if is_first.all() else order[is_first]
        self.keys = pick(keys, self.first_row)
        # The last entry stops a search that runs off the end.
        self._hashes = np.append(hashed[is_first], np.uint32(0xFFFFFFFF))
        self._shift = np.uint32(32 - min(len(self.keys).bit_length(), 31))

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def of_row(self) -> Ints:
        positions = np.empty(len(self._order), np.int32)
        positions[self._order] = np.cumsum(self._is_first, dtype=np.int32) - 1
        return positions

    @cached_property
    def _buckets(self) -> Ints:
        """For each value of a hash's leading bits, the first position at which it could stand."""
        starts = np.zeros((1 << 32 - int(self._shift)) + 1, np.int32)
        np.add.at(starts[1:], self._hashes[:-1] >> self._shift, np.int32(1))
        return np.cumsum(starts, out=starts)

    def find(self, keys: Column) -> Ints:
        """Each key's position, or -1."""
        # With Arrow's `index_in` here, a whole run of a million cases and five files takes 1.45 times the
        # processor time, and with its `join` 3.5 times.
        found, buckets = np.empty(len(keys), np.int32), self._buckets

        def search(rows: slice) -> None:
            distinct, repeats = _runs(whole(keys[rows]))
            found[rows] = self._find(distinct, buckets).repeat(repeats)

        in_batches(search, len(keys))
        return found

    def _find(self, keys: Column, buckets: Ints) -> Ints:
        wanted = hashes(keys)
        at = buckets.take(wanted >> self._shift).astype(np.intp)
        behind = np.flatnonzero(self._hashes.take(at) < wanted)
        while len(behind):
            at[behind] += 1
            behind = behind[self._hashes.take(at[behind]) < wanted[behind]]
        np.minimum(at, len(self) - 1, out=at)
        unsure = np.flatnonzero(to_flags(pc.not_equal(self.keys.take(from_numpy(at)).cast(KEY), keys)))
        while len(unsure):  # an unknown id, or another id with the same hash
            at[unsure] += 1
            possible = (at[unsure] < len(self)) & (self._hashes[at[unsure]] == wanted[unsure])
            at[unsure[~possible]] = -1
            unsure = unsure[possible]
            unsure = unsure[to_flags(pc.not_equal(pick(self.keys, at[unsure]).cast(KEY), pick(keys, unsure)))]
        return at


def _runs(keys: Column) -> tuple[Column, Ints | int]:
    """A long table often has a case's rows together. Gives the key of each run of them, and its length."""
    head = keys[:_PROBED]
    if 2 * len(pc.unique(head)) > len(head):
        return keys, 1
    starts = np.flatnonzero(np.append(True, to_flags(pc.not_equal(keys[1:], keys[:-1]))))
    return pick(keys, starts), np.diff(starts, append=len(keys))


def _packed(keys: Column) -> Column:
    """Keys of one length need no offsets, which halves the cache misses of fetching them out of order."""
    bounds, data = text_buffers(keys)
    width = len(data) // len(keys)
    if width and all(in_batches(lambda rows: (np.diff(bounds[rows.start : rows.stop + 1]) == width).all(), len(keys))):
        return pa.Array.from_buffers(pa.binary(width), len(keys), [None, keys.buffers()[2][bounds[0] :]])
    return keys


def _order_by_hash(keys: Column) -> tuple[Ints, NDArray[np.uint32]]:
    """Sorting hashes packed with their row numbers is several times quicker than an argsort."""
    packed = np.empty(len(keys), "<u8")
    halves = packed.view("<u4").reshape(-1, 2)

    def pack(rows: slice) -> None:
        halves[rows, 0] = np.arange(rows.start, rows.stop)
        halves[rows, 1] = hashes(keys[rows])

    in_batches(pack, len(keys))
    packed.sort()
    return halves[:, 0].astype(np.int32), halves[:, 1].astype(np.uint32)


def _settle_ties(keys: Column, order: Ints, hashed: NDArray[np.uint32]) -> NDArray[np.bool_]:
    """Sorts different ids that share a hash, in place, and flags the first row of each id."""

    def differ(positions: Ints) -> NDArray[np.bool_]:
        def compare(batch: slice) -> NDArray[np.bool_]:
            return to_flags(pc.not_equal(pick(keys, order[positions[batch]]), pick(keys, order[positions[batch] - 1])))

        return np.concatenate([np.zeros(0, bool), *in_batches(compare, len(positions))])

    is_first = np.append(True, hashed[1:] != hashed[:-1])
    tied = np.flatnonzero(~is_first)
    shared = np.unique(hashed[tied[differ(tied)]])
    if len(shared):
        starts = np.searchsorted(hashed, shared)
        sizes = np.searchsorted(hashed, shared, side="right") - starts
        members = np.repeat(starts - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum())
        table = pa.Table.from_arrays([from_numpy(hashed[members]), pick(keys, order[members])], ["hash", "key"])
        by_key = pc.sort_indices(table, [("hash", "ascending"), ("key", "ascending")])
        order[members] = order[members][to_numpy(by_key, np.int64)]
        later = members[~is_first[members]]
        is_first[later] = differ(later)
    return is_first
