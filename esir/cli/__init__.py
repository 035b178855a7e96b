"""The `esir` command. Each command parses, makes one API call and prints; it imports that API when run."""

import atexit
import gc
import logging
import os
import re
import sys
from collections.abc import Iterator
from importlib import import_module
from itertools import zip_longest
from pathlib import Path

import typer

from esir.errors import EsirError

GC_THRESHOLD = 100_000
"""Objects made between two runs of the garbage collector."""

# Command -> module:function, by the panel of `esir --help` that lists it.
COMMANDS = {
    "Search": {
        "demo": "demo:demo",
        "index": "index:index",
        "search": "search:search",
        "serve": "serve:serve",
        "explain": "explain:explain",
    },
    "Experiments": {
        "run": "run:run",
        "eval": "eval:evaluate",
        "compare": "compare:compare",
        "fuse": "fuse:fuse",
        "sweep": "sweep:sweep",
        "tables": "tables:tables",
    },
    "Transcripts": {
        "transcribe": "transcribe:transcribe",
        "repair": "repair:repair",
        "outliers": "outliers:outliers",
        "keyphrases": "keyphrases:keyphrases",
        "wer": "wer:wer",
    },
    "Upkeep": {
        "list": "upkeep:list_collections",
        "info": "upkeep:info",
        "export": "upkeep:export",
        "remove": "upkeep:remove",
        "delete": "upkeep:delete",
        "kibana": "kibana:kibana",
        "engine": "engine:app",
    },
}


def build(only: str | None = None) -> typer.Typer:
    """The Typer application; with `only`, just that command, which starts sooner."""
    app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, add_completion=False)
    app.callback(help="Search speech transcripts in spite of the recogniser's errors.")(lambda: None)
    for panel, commands in COMMANDS.items():
        for name, target in commands.items():
            module, attribute = target.split(":")
            if only not in (None, name):
                continue
            command = getattr(import_module(f"esir.cli.{module}"), attribute)
            if isinstance(command, typer.Typer):
                app.add_typer(command, name=name, rich_help_panel=panel)
            else:
                app.command(name, rich_help_panel=panel)(command)
    return app


def _with_reranker(arguments: list[str]) -> Iterator[str]:
    """Supplies the model after a bare `--rerank`, since Typer has no options whose value is optional."""
    for argument, following in zip_longest(arguments, arguments[1:], fillvalue=""):
        yield argument
        if argument == "--rerank":
            from esir.ranking.settings import RERANKER

            is_name = re.fullmatch(r"[\w.-]+/[\w./-]+|/\S+", following) and not Path(following).is_file()
            if not (is_name or (Path(following[:200], "config.json").is_file() and following)):
                yield RERANKER


def main() -> None:
    # Left alone, the collector spends a tenth of a second walking imported modules, at start and at exit.
    gc.set_threshold(GC_THRESHOLD)
    atexit.register(gc.freeze)
    # Our matrices are small, and idle BLAS threads spin on the cores that the engine needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from esir.cli.console import Notices, complain

    log = logging.getLogger("esir")
    log.addHandler(Notices())
    log.setLevel(logging.INFO)
    asked = sys.argv[1] if len(sys.argv) > 1 else None
    known = any(asked in commands for commands in COMMANDS.values())
    try:
        build(asked if known else None)(list(_with_reranker(sys.argv[1:])), prog_name="esir")
    except EsirError as error:
        complain(str(error))
        sys.exit(1)
    except OSError as error:
        complain(f"{os.fsdecode(error.filename)}: {error.strerror}" if error.filename else str(error))
        sys.exit(1)
