import re
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from esir.cli.console import err, printable
from esir.cli.options import CollectionName, Feedback, Fields, Model, Rerank, TopicFields, Translate
from esir.cli.output import refuse_overwrite
from esir.phrasing import counted, listing


def run(
    topics: Annotated[Path, Argument(metavar="TOPICS", help="TREC topics, or lines of id, tab and query.")],
    output: Annotated[
        Path, Option("-o", "--output", metavar="RUN", help="The run to write; - is standard output.")
    ],
    collection: CollectionName = "default",
    topic_fields: TopicFields = "T",
    depth: Annotated[int, Option(help="How many documents a topic.")] = 1000,
    scorer: Annotated[
        Literal["engine", "local"], Option(help="Score in the engine, or in this process from cached counts.")
    ] = "engine",
    tag: Annotated[str | None, Option(help="The run's name; by default its ranking.")] = None,
    translate: Translate = None,
    model: Model = None,
    fields: Fields = None,
    feedback: Feedback = None,
    rerank: Rerank = None,
) -> None:
    """Search for every topic, and write a TREC run, with its settings beside it in RUN.json.

    Example: esir run topics.txt --model lnn.ntn --topic-fields TD -o lnn.run
    """
    from esir.collection import Collection
    from esir.formats.runs import write_run
    from esir.provenance import record_settings
    from esir.ranking.settings import Ranking

    for written in (output, Path(f"{output}.json")):
        refuse_overwrite(written, [topics, *(Path(spec[:250]) for spec in translate or ())])
    searched, ranking = Collection(collection), Ranking.parse(model, fields, feedback)
    options: dict[str, Any] = ranking.options() | {"rerank": rerank, "topic_fields": topic_fields}
    options |= {"translate": translate or [], "depth": depth, "scorer": scorer}
    ranked = searched.run(topics, **options)
    write_run(
        output, ranked, tag or "esir_" + re.sub(r"[^\w.^]+", "_", f"{ranking}{' rerank' * bool(rerank)}")
    )
    if output.is_file():
        record_settings(output, topics, options, searched.revision())
    if empty := [topic for topic, found in ranked.items() if not found.ids]:
        shown = printable(listing(empty, 10))
        err.print(f"warning: nothing found for {counted(len(empty), 'topic')}: {shown}", style="yellow")
