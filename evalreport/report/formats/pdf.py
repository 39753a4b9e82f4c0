"""The HTML page typeset as PDF/A-3, with the results and the plan attached."""

import base64
import contextlib
import functools
import hashlib
import io
import re
import sys
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from evalreport.errors import OutputError, Problem
from evalreport.report.formats.fitting import fitted

_FIND_PANGO_ON_MACOS = "If it is installed, set DYLD_FALLBACK_LIBRARY_PATH to the lib folder under `brew --prefix`."
_INSTALL_PANGO = {
    "darwin": "brew install pango",
    "win32": "pacman -S mingw-w64-x86_64-pango (in MSYS2)",
    "linux": "sudo apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0",
}
_CHART = re.compile(r'(?<=<img src="data:image/svg\+xml;base64,)[^"]+')
# WeasyPrint strands a word on a line of its own where a run of text just fits, but for the space at its end.
_SPACE_BEFORE_A_NAME = re.compile(" (?=<bdi|<code|<span class=.unbroken)")
_SPELLED_OUT = (
    "<p>A character that no font on this computer has is printed as its Unicode number, in brackets. "
    "The attached results.json holds the text as it was written.</p>"
)


def typeset(page: str, attachments: Mapping[str, bytes], time: str | None) -> bytes:
    pdf, missing = _typeset(page, attachments, time)
    if missing:  # PDF/A forbids the empty box that would stand for them
        pdf, missing = _typeset(_spelled_out(page, missing), attachments, time)
    if missing:
        message = "the PDF cannot be made, as no font has its characters; the other files were written"
        raise OutputError(Problem(message, remedy="Install a font such as DejaVu Sans, or use `--format html`."))
    return pdf


def _spelled_out(page: str, missing: set[int]) -> str:
    numbers = {code: f"[U+{code:04X}]" for code in missing}

    def in_chart(match: re.Match[str]) -> str:
        svg = base64.b64decode(match[0]).decode()
        return base64.b64encode(svg.translate(numbers).encode()).decode()

    return _CHART.sub(in_chart, page).translate(numbers).replace("</nav>", f"</nav>{_SPELLED_OUT}")


def _typeset(page: str, attachments: Mapping[str, bytes], time: str | None) -> tuple[bytes, set[int]]:
    """The PDF, and the characters in it that no font has."""
    try:
        with contextlib.redirect_stdout(io.StringIO()):  # WeasyPrint prints advice of its own
            import weasyprint
            from weasyprint.text.fonts import FontConfiguration
    except OSError:
        command = _INSTALL_PANGO.get(sys.platform, _INSTALL_PANGO["linux"])
        remedy = f"Install it with `{command}`, or leave the PDF out with `--format html`."
        if sys.platform == "darwin":
            remedy += f" {_FIND_PANGO_ON_MACOS}"
        message = "the PDF cannot be made without the Pango library; the other files were written"
        raise OutputError(Problem(message, remedy=remedy)) from None

    fetcher, fonts = weasyprint.URLFetcher(allowed_protocols={"data"}), FontConfiguration()

    @functools.cache
    def parsed(html: str) -> Any:
        return weasyprint.HTML(string=_SPACE_BEFORE_A_NAME.sub("<span> </span>", html), url_fetcher=fetcher)

    def lay_out(html: str, css: str) -> Any:
        return parsed(html).render(fonts, stylesheets=[weasyprint.CSS(string=css)])

    document = fitted(page, lay_out)
    moment = datetime.fromisoformat(time) if time else datetime.fromtimestamp(0, UTC)
    document.metadata.attachments = [
        weasyprint.Attachment(
            file_obj=io.BytesIO(content), name=name, created=moment, modified=moment, relationship="Data"
        )
        for name, content in attachments.items()
    ]
    identifier = hashlib.sha256(page.encode()).hexdigest()[:32].encode()
    pdf = document.write_pdf(pdf_variant="pdf/a-3b", pdf_identifier=identifier)
    return pdf, {code for font in document.fonts.values() for code in font.missing}
