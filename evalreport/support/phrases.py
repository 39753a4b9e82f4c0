"""Small pieces of English."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from itertools import takewhile

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_OPEN, _CLOSE = "\N{FIRST STRONG ISOLATE}", "\N{POP DIRECTIONAL ISOLATE}"
_MARKED = re.compile(f"{_OPEN}([^{_OPEN}{_CLOSE}]*){_CLOSE}")


def without_controls(text: str) -> str:
    """Without marks, or the control characters through which a name could rewrite a terminal or break an SVG."""
    return _CONTROL.sub("\ufffd", unmarked(text))


def marked(name: str) -> str:
    """A user's name inside a sentence. Each format sets it apart in its own way, and isolates its direction."""
    return f"{_OPEN}{without_controls(name)}{_CLOSE}"


def split_marked(text: str) -> list[tuple[str, bool]]:
    """The pieces of a text, each with whether it is a name."""
    return [(piece, place % 2 == 1) for place, piece in enumerate(_MARKED.split(text)) if piece]


def with_names(text: str, name: Callable[[str], str], prose: Callable[[str], str] = str) -> str:
    return "".join(name(piece) if is_name else prose(piece) for piece, is_name in split_marked(text))


def unmarked(text: str) -> str:
    return with_names(text, str)


def isolated(name: str) -> str:
    """For plain text, where a right-to-left name would otherwise reorder the words and numbers around it."""
    return marked(name) if any(unicodedata.bidirectional(letter) in ("R", "AL", "AN") for letter in name) else name


def shorten(text: str, most: int) -> str:
    """Cuts from the middle, since long names tend to differ at their ends."""
    text = " ".join(without_controls(text).split())
    return text if len(text) <= most else f"{text[: (most - 1) // 2]}…{text[-(most // 2) :]}"


def short_names(names: Iterable[str], most: int) -> dict[str, str]:
    """Long names lose the words that they all share. Any that still look alike are numbered by their place."""
    words = {name: re.split(r"(?<=[_ /-])", name) for name in names}
    long = [parts for name, parts in words.items() if len(name) > most]
    start = end = 0
    if len(long) > 1:
        room = min(map(len, long)) - 1
        start = min(_shared(long), room)
        end = min(_shared([parts[::-1] for parts in long]), room - start)

    def core(name: str) -> str:
        return "".join(words[name][start : len(words[name]) - end]).rstrip("_ /-") or name

    short = {name: shorten(core(name) if len(name) > most else name, most) for name in words}
    taken = list(short.values())
    return {
        name: text if text == name or taken.count(text) == 1 else f"{shorten(name, most - 5)} #{place}"
        for place, (name, text) in enumerate(short.items(), 1)
    }


def _shared(rows: list[list[str]]) -> int:
    return len(list(takewhile(lambda column: len(set(column)) == 1, zip(*rows, strict=False))))


def count(number: float, noun: str, plural: str = "") -> str:
    return f"1 {noun}" if number == 1 else f"{number:,.0f} {plural or noun + 's'}"


def out_of(part: int, whole: int, noun: str, plural: str = "") -> str:
    plural = plural or f"{noun}s"
    if part == whole:
        return {1: f"the only {noun}", 2: f"both {plural}"}.get(whole, f"all {whole:,} {plural}")
    return f"{part:,} of {count(whole, noun, plural)}" if part else f"none of the {count(whole, noun, plural)}"


def agree(things: Sequence[object] | int, singular: str, plural: str) -> str:
    return singular if (things if isinstance(things, int) else len(things)) == 1 else plural


def listing(items: Iterable[str], most: int = 4, last: str = "and") -> str:
    items = list(items)
    if len(items) > most:
        items = [*items[: most - 1], count(len(items) - most + 1, "other")]
    return f"{', '.join(items[:-1])} {last} {items[-1]}" if len(items) > 1 else "".join(items)


def sentences(*parts: str | None) -> str:
    return " ".join(filter(None, parts))


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def plural_of_column(column: str | None) -> str:
    """`clinic_id` holds clinics. Anything less plain holds groups."""
    word = re.sub(r"[_ ]?(id|name|code|key)$", "", (column or "").lower())
    if word in ("unique", "series"):
        return "series"
    if not re.fullmatch("[a-z]{3,}", word) or word.endswith(("s", "x", "h")):
        return "groups"
    return re.sub("(?<![aeiou])y$", "ie", word) + "s"
