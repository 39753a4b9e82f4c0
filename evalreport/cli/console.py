"""Talking to the person at the terminal."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TextIO, TypeVar

from evalreport.errors import OutputError, Problem
from evalreport.support.phrases import without_controls

Answer = TypeVar("Answer")

_PATIENCE = 1.5  # seconds that a run may take before its progress is shown
_IN_ASCII = {
    "\N{MINUS SIGN}": "-",
    "\N{EN DASH}": "-",
    "\N{EM DASH}": "-",
    "\N{MULTIPLICATION SIGN}": "x",
    "\N{LEFT SINGLE QUOTATION MARK}": "'",
    "\N{RIGHT SINGLE QUOTATION MARK}": "'",
    "\N{NO-BREAK SPACE}": " ",
    "\N{NARROW NO-BREAK SPACE}": " ",
    "\N{WORD JOINER}": "",
    "“": '"',
    "”": '"',
    "…": "...",
    "≤": "<=",
    "≥": ">=",
    "≈": "~",
    "±": "+/-",
    "→": "->",
    "²": "^2",
    "√": "sqrt",
    "ŷ": "yhat",
    "ȳ": "ybar",
}


def say(text: str) -> None:
    try:
        print(_printable(text, sys.stdout), flush=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise OutputError(Problem(f"standard output cannot be written: {error.strerror}")) from None


def complain(text: str) -> None:
    print(_printable(text, sys.stderr), file=sys.stderr)


def _printable(text: str, stream: TextIO | None) -> str:
    """Without control characters, and with plain signs where the stream lacks ours, as a pipe on Windows does."""
    encoding = getattr(stream, "encoding", None) or "utf-8"
    lacking = {ord(sign): plain for sign, plain in _IN_ASCII.items() if not sign.encode(encoding, "ignore")}
    return "\n".join(map(without_controls, text.translate(lacking).split("\n")))


def ask(question: str, hint: str, read: Callable[[str], Answer]) -> Answer | None:
    """Asks until `read` raises no ValueError. None where there is nobody to ask."""
    if sys.stdin is None or not sys.stdin.isatty():
        return None
    from rich.console import Console
    from rich.prompt import Prompt
    from rich.text import Text

    complain(f"\n{question}")
    while True:
        try:
            return read(Prompt.ask(Text(hint), console=Console(stderr=True)))
        except ValueError:
            continue
        except EOFError:
            complain("")
            return None


def ask_yes_or_no(question: str) -> bool | None:
    return ask(question, "[yes/no]", _is_yes)


def _is_yes(answer: str) -> bool:
    if answer.lower() not in ("y", "yes", "n", "no"):
        raise ValueError(answer)
    return answer.lower().startswith("y")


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
