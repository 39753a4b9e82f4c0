"""One of page one's questions, with its answer."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Answer:
    question: str  # "Was the comparison fair?"
    short: str  # "Yes."
    text: str  # the sentences that follow, as plain text
