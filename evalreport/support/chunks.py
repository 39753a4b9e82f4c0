"""Cuts a range into pieces."""

# Arrays of this many values stay in the processor's cache, which makes a pass several times faster.
_VALUES_PER_CHUNK = 1 << 16


def chunks_of(length: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def cached_chunks(columns: int, rows: int = 1, least: int = 256) -> list[slice]:
    """Slices of a table's columns that each fit in the processor's cache."""
    return chunks_of(columns, max(_VALUES_PER_CHUNK // rows, least))
