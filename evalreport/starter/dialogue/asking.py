"""Questions for the user. Enter alone never answers one, so nothing is chosen unread."""

from collections.abc import Sequence

from evalreport.cli.console import ask
from evalreport.errors import ConfigError, Problem
from evalreport.tables.wording import listing, quoted


def choose(question: str, choices: Sequence[str]) -> int | None:
    """The position of the choice."""
    return ask(_menu(question, choices), f"Type 1 to {len(choices)}", lambda answer: _position(answer, choices))


def settle(question: str, choices: Sequence[str], option: str) -> str:
    """Where a guess would be a coin toss: asks, or else stops and names the option that answers."""
    position = choose(question, [quoted(choice) for choice in choices])
    if position is None:
        raise undecided(question, f"Say which with {option}. The choices are {listed(choices)}.")
    return choices[position]


def settle_several(question: str, choices: Sequence[str], option: str) -> list[str]:
    def read(answer: str) -> list[str]:
        parts = answer.replace(",", " ").split() or [""]
        return list(dict.fromkeys(choices[_position(part, choices)] for part in parts))

    chosen = ask(_menu(question, [quoted(choice) for choice in choices]), "Type their numbers, as in 1 2", read)
    if chosen is None:
        raise undecided(question, f"Give {option} once for each. The choices are {listed(choices)}.")
    return chosen


def undecided(question: str, remedy: str) -> ConfigError:
    return ConfigError(Problem(f"the files leave a question open, so nothing was written. {question}", "", remedy))


def listed(choices: Sequence[str]) -> str:
    return listing(map(quoted, choices), len(choices), 30)


def _menu(question: str, choices: Sequence[str]) -> str:
    return "\n".join([question, *(f"  {number}. {choice}" for number, choice in enumerate(choices, 1))])


def _position(answer: str, choices: Sequence[str]) -> int:
    return range(1, len(choices) + 1).index(int(answer))
