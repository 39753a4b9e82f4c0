"""Talking to the person at the terminal."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from evalreport.errors import OutputError, Problem
from evalreport.support.phrases import without_controls

_PATIENCE = 1.5  # seconds that a run may take before its progress is shown


def say(text: str) -> None:
    try:
        print(_harmless(text), flush=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise OutputError(Problem(f"standard output cannot be written: {error.strerror}")) from None


def complain(text: str) -> None:
    print(_harmless(text), file=sys.stderr)


def _harmless(text: str) -> str:
    return "\n".join(map(without_controls, text.split("\n")))


def ask_yes_or_no(question: str) -> bool | None:
    """None where there is nobody to ask."""
    while sys.stdin is not None and sys.stdin.isatty():
        print(f"{question} [yes/no] ", end="", file=sys.stderr, flush=True)
        answer = sys.stdin.readline()
        if not answer:
            break
        if answer.strip().lower() in ("y", "yes", "n", "no"):
            return answer.strip().lower().startswith("y")
    return None


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """Gives a function that names the current step. A short run shows nothing, and never imports Rich."""
    steps = ["Starting"]
    if not sys.stderr.isatty():
        yield steps.append
        return

    def show() -> None:
        from rich.console import Console
        from rich.live import Live
        from rich.spinner import Spinner
        from rich.text import Text

        spinner = Spinner("dots")

        def current() -> Spinner:
            spinner.update(text=Text(without_controls(steps[-1])))
            return spinner

        console = Console(stderr=True)
        display.enter_context(Live(console=console, get_renderable=current, transient=True, redirect_stdout=False))

    with ExitStack() as display:
        timer = threading.Timer(_PATIENCE, show)
        timer.start()
        try:
            yield steps.append
        finally:
            timer.cancel()
            timer.join()
