"""`esir engine`: the local search engine."""

import os

import typer

from esir.cli.console import err, out

app = typer.Typer(
    no_args_is_help=True,
    help="Start, stop or inspect the local search engine.\n\nExample: esir engine status",
)


@app.command()
def start() -> None:
    """Start the local engine, installing it first if need be. Other commands do this themselves.

    Example: ESIR_HEAP=4g esir engine start
    """
    from esir.engine.client import connect

    engine = connect()
    out.print(f"running: {engine.describe()}", soft_wrap=True)
    if not engine.is_local:
        err.print("ESIR_URL is set, so the local engine was not started.")


@app.command()
def stop() -> None:
    """Stop the local engine. Its collections are kept, and a cluster at ESIR_URL is left alone.

    Example: esir engine stop
    """
    from esir.engine.local import LocalEngine

    out.print("stopped" if LocalEngine().stop() else "stopped: the local engine was not running")


@app.command()
def status() -> None:
    """Say which engine esir would use and whether it is up. Exits 3 if the local one is stopped.

    Example: esir engine status
    """
    from esir.engine.client import connect
    from esir.engine.local import LocalEngine

    if os.environ.get("ESIR_URL", "").strip():
        out.print(f"running: {connect().describe()} (ESIR_URL)", soft_wrap=True)
    elif node := LocalEngine().find():
        out.print(f"running: {connect(start=False).describe()}", soft_wrap=True)
        out.print(f"pid: {node.pid}\nfolder: {node.folder}", soft_wrap=True)
    else:
        out.print("stopped: the local engine starts when a command needs it")
        raise typer.Exit(3)
