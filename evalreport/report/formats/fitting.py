"""Sizes the type so that page one stands alone on one sheet, and neither it nor the last page is a third empty.

The pages between need nothing: print.css keeps only small things whole, so they fill by themselves.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

# From a page and some more CSS to WeasyPrint's document, whose library is loaded only when it is needed.
LayOut: TypeAlias = Callable[[str, str], Any]

_TOP, _HEIGHT = 19 / 25.4 * 96, 257 / 25.4 * 96  # of the text on a sheet, in pixels, as print.css sets it
_BODY = 9.4  # points
_FULL = 0.7
_AIM = 0.85  # for the last page, midway between too empty and spilling over
_LENGTH_BY_SIZE = 1.35  # the text's length grows as about this power of its type size
_MOST_CHANGE = 0.13
_TRIES = 4
# Page one gives up the contents, and its type shrinks, until it fits. Each fit is a type size, the last element on
# the sheet, and an anchor that must then be on it.
_FITS = (
    *((points, "nav", "contents-end") for points in (11, 10)),
    *((points, ".front", "front-end") for points in (10.5, 10, 9, 8, 7, 6)),
)


def fitted(page: str, lay_out: LayOut) -> Any:
    if 'id="front-end"' not in page:
        return lay_out(page, "")
    front, scale, tries = _page_one(page, lay_out), 1.0, []
    for _ in range(_TRIES):
        document = lay_out(page, f"{front} html {{ font-size: {_BODY * scale:.3f}pt !important }}")
        fill = _depth(document.pages[-1], "end")
        tries.append((fill, document))
        if fill >= _FULL:
            break
        whole = len(document.pages) - 2  # those between the first and the last
        lengths = [pages + _AIM for pages in (whole - 1, whole) if pages >= 0]
        scales = [scale * (length / (whole + fill)) ** (1 / _LENGTH_BY_SIZE) for length in lengths]
        scale = min(scales, key=lambda one: abs(one - scale) + abs(one - 1), default=1)
        scale = min(max(scale, 1 - _MOST_CHANGE), 1 + _MOST_CHANGE)
    return max(tries, key=lambda one: one[0])[1]


def _page_one(page: str, lay_out: LayOut) -> str:
    """The CSS that fits it."""
    front = page.partition("</nav>")[0]
    for points, last, anchor in _FITS:
        css = f".front {{ font-size: {points}pt }} {last} {{ break-after: page }}"
        sheet = lay_out(front, f"{css} nav a::after {{ content: none !important }}").pages[0]
        if anchor in sheet.anchors:
            # Where page one says little, the body starts on it.
            return css if _depth(sheet, anchor) >= _FULL else f".front {{ font-size: {points}pt }}"
    return css


def _depth(sheet: Any, anchor: str) -> float:
    """How far down the text of a sheet an anchor stands, from 0 to 1."""
    return float((sheet.anchors[anchor][1] - _TOP) / _HEIGHT)
