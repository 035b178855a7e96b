"""The commands that look after collections."""

import logging
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, confirm

from esir.cli.console import out, print_json, printable
from esir.cli.options import CollectionName, Json
from esir.errors import EngineError, EngineUnavailable, NotFound, UsageError
from esir.phrasing import counted

Named = Annotated[str | None, Argument(metavar="[NAME]", help="The collection, as with -c.")]
NameOption = Annotated[str | None, Option("-c", "--collection", metavar="NAME", help="The collection.")]


def list_collections(json: Json = False) -> None:
    """List the collections.

    Example: esir list
    """
    from esir.collection import collections
    from esir.evaluation.tables import Table

    rows = []
    for collection in collections():
        try:
            summary = collection.info()
        except NotFound:
            continue  # deleted just now
        except EngineUnavailable:
            raise
        except EngineError as error:
            logging.getLogger(__name__).warning("%s", error)
            continue
        rows.append((collection.name, summary.recordings, summary.segments, summary.seconds / 3600))
    table = Table("", ("collection", "recordings", "segments", "hours"), rows, formats={"hours": ".1f"})
    if json:
        print_json(table.records())
    else:
        out.print(table if rows else "No collections; `esir index PATH` or `esir demo` makes one.")


def info(
    name: Named = None,
    collection: NameOption = None,
    recordings: Annotated[bool, Option("--recordings", help="List the ids of its recordings.")] = False,
    json: Json = False,
) -> None:
    """Describe a collection.

    Example: esir info -c interviews
    """
    from esir.collection import Collection
    from esir.evaluation.tables import Table

    chosen = Collection(_either(name, collection))
    if recordings:
        print(*map(printable, chosen.recordings()), sep="\n")
        return
    summary = chosen.info()
    if json:
        print_json([summary])
        return
    settings = summary.settings
    hours = f", {summary.seconds / 3600:,.1f} hours" if summary.seconds else ""
    size = f"{counted(summary.recordings, 'recording')}, {counted(summary.segments, 'segment')}{hours}"
    notes = [
        f"Outliers: {settings.outliers}" + ("" if settings.k is None else f", K = {settings.k:g}"),
        f"Alias esir-{chosen.name}, {counted(settings.shards, 'shard')}, in {chosen.engine.describe()}",
    ]
    out.print(
        Table(
            f"{chosen.name}: {size}", ("field", "terms"), list(summary.tokens.items()), notes, {"terms": ","}
        )
    )


def export(
    output: Annotated[Path, Option("-o", "--output", metavar="OUT.jsonl", help="- is standard output.")],
    collection: CollectionName = "default",
) -> None:
    """Write a collection as segment JSON Lines, which `esir index` reads back whole.

    Example: esir export -c interviews -o interviews.jsonl
    """
    from esir.collection import Collection

    Collection(collection).export(output)


def remove(
    recordings: Annotated[list[str], Argument(metavar="RECORDING...", help="Ids, as search shows them.")],
    collection: CollectionName = "default",
) -> None:
    """Take recordings out of a collection.

    Example: esir remove tape-017 -c interviews
    """
    from esir.collection import Collection

    segments = Collection(collection).remove(recordings)
    out.print(f"{counted(len(set(recordings)), 'recording')} removed, with {counted(segments, 'segment')}.")


def delete(
    name: Named = None,
    collection: NameOption = None,
    yes: Annotated[bool, Option("-y", "--yes", help="Do not ask, in a terminal.")] = False,
) -> None:
    """Delete a collection. Its transcript files are not touched.

    Example: esir delete -c interviews
    """
    from esir.collection import Collection

    chosen = Collection(_either(name, collection))
    if not yes and sys.stdin.isatty() and sys.stderr.isatty():
        confirm(
            f"Delete {chosen.name}, with {counted(chosen.info().segments, 'segment')}?", abort=True, err=True
        )
    chosen.delete()
    out.print(f"{chosen.name} deleted.")


def _either(name: str | None, option: str | None) -> str:
    if name and option and name != option:
        raise UsageError(f"name one collection, not {name} and {option}")
    return next((given for given in (name, option) if given is not None), "default")
