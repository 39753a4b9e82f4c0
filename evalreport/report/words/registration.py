"""The ledger's findings in words: page one's answer, and the audit trail."""

QUESTION = "Was the metric fixed in advance?"

_MOST_WORDS, _MOST_LETTERS = 60, 420
_IN_FULL = 10


def _times(number: int) -> str:
    return {1: "once", 2: "twice"}.get(number, f"{number} times")
