from typing import Annotated

from typer import Argument, Option

from esir.cli.console import out, print_json
from esir.cli.options import CollectionName, Feedback, Fields, Json, Model


def explain(
    query: Annotated[str, Argument(metavar="QUERY", help="Plain text.")],
    id: Annotated[str | None, Argument(metavar="[ID]", help="A segment; by default the best hit.")] = None,
    collection: CollectionName = "default",
    console: Annotated[bool, Option("--console", help="Print the request for Kibana's Dev Tools.")] = False,
    json: Json = False,
    model: Model = None,
    fields: Fields = None,
    feedback: Feedback = None,
) -> None:
    """Show each term's share of a score.

    Example: esir explain "remote control" --model lnc.ltc
    """
    from dataclasses import astuple

    from esir.collection import Collection
    from esir.evaluation.tables import Table

    ranking = {"model": model, "fields": fields, "feedback": feedback}
    if console:
        print(Collection(collection).console(query, id, **ranking))
        return
    found = Collection(collection).explain(query, id, **ranking)
    if json:
        print_json([found])
        return
    columns = ("field", "model", "term", "tf", "df", "weight", "score", "share")
    rows = [(*astuple(share), share.score / (found.score or 1)) for share in found.shares]
    out.print(Table(f"{found.id} scores {found.score:.9g}", columns, rows, formats={"share": ".1%"}))
