from typing import Annotated

from typer import Option

from esir.cli.console import err, out
from esir.cli.search import show
from esir.phrasing import counted

_RESCUES = {"sound": "Its sound finds it", "name": "The recording's list of names finds it"}


def demo(
    collection: Annotated[
        str, Option("-c", "--collection", metavar="NAME", help="The collection to make.")
    ] = "demo",
) -> None:
    """Index a sample of interviews, search it, and score some rankings.

    Example: esir demo
    """
    from esir.collection import Collection
    from esir.demo import Demo

    tour = Demo(Collection(collection))
    with err.status("Indexing the sample"):
        tour.index()
    held = tour.collection.info()
    out.print(
        f"Indexed {counted(held.segments, 'passage')} of {counted(held.recordings, 'interview')}. They are "
        "fictional and model-written, were spoken by a TTS voice, and have a real recogniser's errors.\n"
    )
    for kind, (query, hit) in tour.rescues().items():
        out.print(f'A search by words finds nothing for "{query}". {_RESCUES[kind]}:\n', style="bold")
        show([hit])
    out.print(tour.table())
    out.print("\nNow try:", style="bold")
    out.print(f'  esir search "child survivors in Sweden" -c {collection}')
    out.print("  esir serve    # and open the address that it prints in a browser")
