"""The user's names for models, columns and segments, as the report prints them."""

from collections import Counter

from evalreport.results.evaluation import Evaluation
from evalreport.support.phrases import isolated, marked, short_names, shorten

LONGEST_NAME = 44
_SMALL_WORDS = {
    "all",
    "an",
    "and",
    "any",
    "both",
    "it",
    "no",
    "none",
    "not",
    "one",
    "or",
    "other",
    "the",
    "this",
    "yes",
}


def reads_as_prose(name: str) -> bool:
    """Whether italics are too faint to keep a name from being read as a word of its sentence."""
    return name.lower() in _SMALL_WORDS or (len(name) == 1 and name.isalpha())


def column_name(column: str) -> str:
    return isolated(shorten(column, 30))


def segment_value(value: str) -> str:
    """For a table whose heading gives the column."""
    return marked(shorten(value, 40) or "(blank)")


def segment_phrase(column: str, value: str) -> str:
    """Such as "region is North", to follow "where"."""
    return f"{marked(shorten(column, 30))} is {segment_value(value)}"


def model_names(results: Evaluation) -> dict[str, str]:
    """Models that share a label are told apart by their keys."""
    labels = {key: model.label or key for key, model in results.models.items()}
    uses = Counter(labels.values())
    full = {key: label if uses[label] == 1 or label == key else f"{label} ({key})" for key, label in labels.items()}
    short = short_names(full.values(), LONGEST_NAME)
    return {key: short[name] for key, name in full.items()}


def by_name(leaders: dict[str, list[str]]) -> dict[str, list[str]]:
    """The order of the config's models is no part of the plan, so it must not show in a tie."""
    return {key: sorted(tied) for key, tied in leaders.items()}
