"""Cuts a range into pieces."""


def chunks_of(length: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]
