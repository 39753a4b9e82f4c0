"""Ids and labels from all the parts of a dataset, for code that sees one. In memory they are the part's own."""

from collections.abc import Hashable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalreport.cases.alignment.keys import KEY, Index, concatenated, distinct_parts, hashes_of_all, spelled
from evalreport.sample import Ints
from evalreport.support import overall
from evalreport.tables.arrays import Column, to_numpy, whole
from evalreport.tables.parsing.text import Categories
from evalreport.tables.wording import EXAMPLES, listing, quoted

_MOST_COMPARED = 100_000  # ids that match nothing, among which to look for the reason


def first_ids(topic: Hashable, keys: Column) -> Column:
    """The first few in canonical order, which `keys` are in."""

    def merge(first: Column, second: Column) -> Column:
        both = concatenated([first, second])
        return Index(both).keys[:EXAMPLES].cast(KEY) if len(both) else both

    return overall.merged(topic, concatenated([keys[:EXAMPLES]]), merge)


def no_ids() -> Column:
    return pa.nulls(0, KEY)


def places_among_parts(keys: Column) -> Ints:
    """Numbers that are distinct across the parts, and ascend with the ids' hashes as the canonical order does."""
    hashed = hashes_of_all(keys).astype(np.int64)
    among_equals = np.arange(len(hashed)) - hashed.searchsorted(hashed)
    return hashed << 31 | among_equals << 21 | overall.position()


def listed_ids(keys: Column, total: int) -> str:
    return listing((quoted(spelled(keys, position)) for position in range(len(keys))), total)


def unmatched_ids(topic: Hashable, keys: Column) -> Column:
    """From several parts, a sample of them."""
    if not overall.is_divided():
        return keys
    return overall.merged(topic, _sampled(keys), lambda first, second: _sampled(concatenated([first, second])))


def _sampled(keys: Column) -> Column:
    """By their endings, so that two spellings of one id are likely to be taken together."""
    keys = whole(keys).cast(KEY)
    return keys.take(pc.sort_indices(pc.binary_reverse(keys))[:_MOST_COMPARED])


def distinct_values(topic: Hashable, own: Column) -> Column:
    """`own` is distinct. From several parts they are sorted."""
    if not overall.is_divided():
        return own
    return _union(own, overall.merged(topic, _union(own), _union))


def _union(*columns: Column) -> Column:
    return pc.unique(pa.concat_arrays([whole(column) for column in columns])).sort()


def values_by_column(topic: Hashable, keys: Column, columns: int) -> list[Column]:
    """The distinct values of each id column. Those of a lone column are the ids themselves, and stay in their part."""
    found = distinct_parts(keys, columns)
    return found if columns == 1 else [distinct_values(topic, values) for values in found]


def with_all_names(topic: Hashable, labels: Categories) -> Categories:
    names = distinct_values(topic, labels.names)
    if len(names) == len(labels.names):
        return labels
    return Categories(to_numpy(pc.index_in(labels.names, names), np.int32)[labels.codes], names)
