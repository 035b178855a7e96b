"""esir tables"""

from typing import Annotated

import typer

from esir.cli.console import err, progress
from esir.cli.judging import AllowMismatch, Level, QrelsArgument, RunDepth, TopicsArgument
from esir.cli.options import CollectionName, Translate
from esir.cli.output import Destination, FormatOption, JsonOption, OutputOption


def tables(
    topics: TopicsArgument,
    qrels: QrelsArgument,
    collection: CollectionName = "default",
    fields: Annotated[
        str, typer.Option("--fields", metavar="FIELDS", help="Those that stand for the transcript.")
    ] = "text",
    depth: RunDepth = 1000,
    level: Level = 1,
    translate: Translate = None,
    allow_mismatch: AllowMismatch = False,
    form: FormatOption = None,
    json: JsonOption = False,
    output: OutputOption = None,
) -> None:
    """Redo the retrieval tables of Inkpen's slides on a collection, beside the slides' figures.

    Example: esir tables topics.txt qrels.txt -c interviews -o tables.md
    """
    from esir.collection import Collection
    from esir.evaluation.sweeps.slides import slide_tables

    destination = Destination.choose(form, output, json=json, inputs=[topics, qrels])
    with progress("Scoring") as advance:
        result = slide_tables(
            Collection(collection),
            topics,
            qrels,
            fields=fields,
            depth=depth,
            level=level,
            translate=translate or (),
            allow_mismatch=allow_mismatch,
            progress=advance,
        )
    destination.write(result.table() if destination.for_programs else result.report())
    if destination.for_programs or destination.path:
        for gap in result.gaps:
            err.print(f"warning: {gap}", style="yellow")
