"""Sizes the type so that page one stands alone on one sheet, and neither it nor the last page is a third empty.

The pages between need nothing: print.css keeps only small things whole, so they fill by themselves.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

# From a page and some more CSS to WeasyPrint's document, whose library is loaded only when it is needed.
LayOut: TypeAlias = Callable[[str, str], Any]

_TOP, _HEIGHT = 19 / 25.4 * 96, 257 / 25.4 * 96  # of the text on a sheet, in pixels, as print.css sets it
_APPENDIX = 0.9  # em
_FULL = 0.69
_AIM = 0.85  # for the last page, midway between too empty and spilling over
_LENGTH_BY_SIZE = 1.3  # the text's length grows as about this power of its type size
_SHORTEST, _LONGEST = 0.86, 1.45  # times the appendix's usual length
_SMALLEST, _LARGEST = 0.96, 1.11  # times its usual type, so that it stays legible and no larger than the body's
_PADDING, _PADDING_BY_LENGTH = 0.3, 1.9  # em above and below a table's cell, and how much more would double the length
_TRIES = 3  # each takes a quarter of a small run
# Page one gives up the contents, and its type shrinks, until it fits. Each fit is some CSS, and the anchor that must
# then be on the sheet.
_TIGHTER = (
    *((f".front {{ font-size: {pt}pt }} nav {{ break-after: page }}", "contents-end") for pt in (11, 10)),
    *((f".front {{ font-size: {pt}pt; break-after: page }}", "front-end") for pt in (10.5, 10, 9, 8, 7, 6)),
)
# Where it says little, its type grows and the contents take one column.
_ROOMIER = tuple(
    f".front {{ font-size: {pt}pt }} nav {{ break-after: page; font-size: 10pt !important }} "
    "nav ul { display: block !important; width: auto !important; margin: 0 !important } "
    f"nav li {{ padding-bottom: {gap}em }}"
    for pt, gap in ((11.5, 0.2), (12.5, 0.5), (13.5, 1))
)


def fitted(page: str, lay_out: LayOut) -> Any:
    if 'id="front-end"' not in page:
        return lay_out(page, "")
    front, stretch, tries = _page_one(page, lay_out), 1.0, []
    for _ in range(_TRIES):
        document = lay_out(page, f"{front} {_appendix(stretch)}")
        fill = _depth(document.pages[-1], "end")
        tries.append((fill, document))
        if fill >= _FULL:
            break
        stretch = _next_stretch(document, stretch, fill)
    return max(tries, key=lambda one: one[0])[1]


def _appendix(stretch: float) -> str:
    """The CSS that makes it so many times as long: by its type, and then by the height of its rows."""
    scale = min(max(stretch**0.5, _SMALLEST), _LARGEST)
    padding = _PADDING + _PADDING_BY_LENGTH * (stretch / scale**_LENGTH_BY_SIZE - 1)
    return (
        f".appendix {{ font-size: {_APPENDIX * scale:.3f}em !important }} .appendix tbody th, .appendix td "
        f"{{ padding-top: {padding:.3f}em !important; padding-bottom: {padding:.3f}em !important }}"
    )


def _next_stretch(document: Any, stretch: float, fill: float) -> float:
    """Only the appendix is resized. It has no charts to jump a page, so its length can be foreseen."""
    before, sheet = next((n, sheet) for n, sheet in enumerate(document.pages) if "section-A" in sheet.anchors)
    length = len(document.pages) - 1 + fill - before - _depth(sheet, "section-A")
    filling, saving = (stretch * (length - fill + _AIM - pages_saved) / length for pages_saved in (0, 1))
    return float(saving if saving >= _SHORTEST else min(filling, _LONGEST))


def _page_one(page: str, lay_out: LayOut) -> str:
    """The CSS that fits it."""
    front = page.partition("</nav>")[0]

    def depth(css: str, anchor: str) -> float | None:
        sheet = lay_out(front, f"{css} nav a::after {{ content: none !important }}").pages[0]
        return _depth(sheet, anchor) if anchor in sheet.anchors else None

    for css, anchor in _TIGHTER:
        if (fill := depth(css, anchor)) is not None:
            break
    for roomier in _ROOMIER:
        if fill is None or fill >= _FULL or (fill := depth(roomier, "contents-end")) is None:
            break
        css = roomier
    return css


def _depth(sheet: Any, anchor: str) -> float:
    """How far down the text of a sheet an anchor stands, from 0 to 1."""
    return float((sheet.anchors[anchor][1] - _TOP) / _HEIGHT)
