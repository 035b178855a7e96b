from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from esir.cli.console import counted, err, printable
from esir.cli.options import CollectionName, Feedback, Fields, Model, TopicFields, Translate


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
    translate: Translate = None,
    model: Model = None,
    fields: Fields = None,
    feedback: Feedback = None,
) -> None:
    """Search for every topic, and write a TREC run.

    Example: esir run topics.txt --model lnn.ntn --topic-fields TD -o lnn.run
    """
    from esir.collection import Collection
    from esir.formats.runs import write_run

    ranked = Collection(collection).run(
        topics,
        model=model,
        fields=fields,
        feedback=feedback,
        topic_fields=topic_fields,
        translate=translate or (),
        depth=depth,
        scorer=scorer,
    )
    write_run(output, ranked, "esir")
    if empty := [topic for topic, ranking in ranked.items() if not ranking.ids]:
        listing = printable(", ".join(empty[:10])) + (", ..." if len(empty) > 10 else "")
        err.print(f"warning: nothing found for {counted(len(empty), 'topic')}: {listing}", style="yellow")
