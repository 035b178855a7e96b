from pathlib import Path
from typing import Annotated

from typer import Option

from esir.cli.console import err
from esir.cli.options import CollectionName


def kibana(
    collection: CollectionName = "default",
    output: Annotated[
        Path, Option("-o", "--output", metavar="FILE", help="Where to write them; - is standard output.")
    ] = Path("-"),
) -> None:
    """Write a data view and a saved search for Kibana, and install the search templates.

    Example: esir kibana -c demo -o demo.ndjson
    """
    from esir.collection import Collection

    if templates := Collection(collection).kibana(output):
        err.print(f"Search templates for Dev Tools: {', '.join(templates)}.")
    err.print("Import the saved objects in Kibana, under Stack Management, Saved Objects.")
