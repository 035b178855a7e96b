from typing import TYPE_CHECKING, Annotated

from rich.padding import Padding
from rich.text import Text
from typer import Argument, Option

from esir.cli.console import err, out, print_json, printable
from esir.cli.options import CollectionName, Feedback, Fields, Json, Model, Rerank, Translate
from esir.errors import UsageError

if TYPE_CHECKING:
    from esir.records import Hit

_FILTERS = "Filters (each may be repeated)"
_STYLES = {"word": "bold yellow", "sound": "bold magenta", "name": "bold green"}


def search(
    query: Annotated[str, Argument(metavar="QUERY", help="Plain text: no character in it is syntax.")],
    collection: CollectionName = "default",
    n: Annotated[int, Option("-n", help="How many hits.")] = 10,
    phrase: Annotated[bool, Option("--phrase", help="Find these very words, in this order.")] = False,
    group: Annotated[bool, Option("--group", help="Give the best hits of each of n recordings.")] = False,
    json: Json = False,
    recording: Annotated[
        list[str] | None, Option(metavar="ID", help="Only this recording.", rich_help_panel=_FILTERS)
    ] = None,
    speaker: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Only where this speaker talks.", rich_help_panel=_FILTERS),
    ] = None,
    where: Annotated[
        list[str] | None,
        Option(metavar="FIELD=VALUE", help="Only recordings with this metadata.", rich_help_panel=_FILTERS),
    ] = None,
    model: Model = None,
    fields: Fields = None,
    feedback: Feedback = None,
    rerank: Rerank = None,
    translate: Translate = None,
) -> None:
    """Find where something is said.

    Example: esir search "child survivors in Sweden" -n 5
    """
    from esir.collection import Collection
    from esir.searching.presentation import to_json

    hits = Collection(collection).search(
        query,
        n,
        model=model,
        fields=fields,
        feedback=feedback,
        rerank=rerank,
        translate=translate or (),
        recording=recording or (),
        speaker=speaker or (),
        where=_conditions(where or []),
        phrase=phrase,
        group=group,
    )
    if json:
        print_json(map(to_json, hits))
    else:
        show(hits, group)
    if not hits:
        err.print("Nothing found.")


def show(hits: "list[Hit]", grouped: bool = False) -> None:
    from esir.searching.presentation import clock, reasons, snippet, speaker

    rank, last = 0, None
    for hit in hits:
        recording = hit.segment.recording or hit.segment.id
        is_new = not grouped or recording != last
        rank, last = rank + is_new, recording
        heading = Text(f"{rank:>2}. " if is_new else "    ").append(printable(recording), "bold")
        heading.append("" if hit.at is None else f"  {clock(hit.at)}", "cyan")
        details = (speaker(hit), hit.segment.recording and hit.segment.id, f"{hit.score:.4g}")
        out.print(heading.append(printable("".join(f"  {detail}" for detail in details if detail)), "dim"))
        pieces = (
            Text(printable(text), _STYLES.get(match.kind if match else "", ""))
            for text, match in snippet(hit)
        )
        body = Text(" ").join(pieces)
        for why in reasons(hit):
            if why.kind != "word":
                body.append(f"\n{printable(str(why))}", "dim italic")
        out.print(Padding(body, (0, 0, 0, 4), expand=False))
        out.print()


def _conditions(written: list[str]) -> dict[str, list[str]]:
    conditions: dict[str, list[str]] = {}
    for condition in written:
        name, equals, value = condition.partition("=")
        if not equals:
            raise UsageError(f"--where takes FIELD=VALUE, such as year=1998, not {condition!r}")
        conditions.setdefault(name, []).append(value.strip())
    return conditions
