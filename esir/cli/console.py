"""The terminal: results on standard output, everything else on standard error."""

import logging
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from rich.console import Console

# Markup is off, so that brackets in a transcript stay text. Style with `rich.text.Text`.
out = Console(markup=False, highlight=False, emoji=False)
err = Console(markup=False, highlight=False, emoji=False, stderr=True, soft_wrap=True)

_CONTROLS = {code: "\ufffd" for code in (*range(32), *range(127, 160)) if chr(code) not in "\t\n"}


def printable(text: str) -> str:
    """Users' text without the control characters that a terminal would obey."""
    return text.translate(_CONTROLS)


def complain(message: str) -> None:
    err.print(f"error: {printable(message)}", style="red")


class Notices(logging.Handler):
    """Shows what the library logs."""

    def emit(self, record: logging.LogRecord) -> None:
        message = printable(record.getMessage())
        if record.levelno >= logging.WARNING:
            err.print(f"warning: {message}", style="yellow")
        else:
            err.print(message)


@contextmanager
def progress(label: str) -> Iterator[Callable[[float, float], None]]:
    """A bar, if there is a terminal, moved by calling what this yields with (done, total)."""
    if not err.is_terminal:
        yield lambda done, total: None
        return
    from rich.progress import Progress

    with Progress(console=err, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def print_json(records: Iterable[object]) -> None:
    import orjson

    for record in records:
        sys.stdout.buffer.write(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE))
    sys.stdout.buffer.flush()
