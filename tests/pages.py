"""The fenced examples of a Markdown page."""

import re
from textwrap import dedent

FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


def blocks(page):
    """Each block's language and text."""
    return [(language, dedent(text)) for language, text in FENCE.findall(page.read_text(encoding="utf-8"))]


def file_name(text):
    """The name that a block gives itself on its first line."""
    found = re.match(r"# (\S+\.yaml)\n", text)
    return found and found[1]
