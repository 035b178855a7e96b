"""trec_eval's options, shared by the commands that score runs."""

from pathlib import Path
from typing import Annotated

import typer

QrelsArgument = Annotated[Path, typer.Argument(metavar="QRELS", help="The relevance judgments.")]
ByTopic = Annotated[bool, typer.Option("-q", "--by-topic", help="Also give each topic's figures.")]
Complete = Annotated[
    bool,
    typer.Option(
        "--complete/--no-complete", "-c", help="Count a judged topic that a run lacks as 0, or omit it."
    ),
]
Level = Annotated[int, typer.Option("-l", "--level", min=1, metavar="N", help="The least relevant grade.")]
Depth = Annotated[
    int | None, typer.Option("-M", "--depth", min=1, metavar="N", help="Score only each topic's first N.")
]
AllowMismatch = Annotated[
    bool, typer.Option("--allow-mismatch", help="Score topics that barely overlap the qrels.")
]
TopicsArgument = Annotated[
    Path, typer.Argument(metavar="TOPICS", help="TREC topics, or lines of id, tab and query.")
]
RunDepth = Annotated[int, typer.Option("--depth", min=1, help="How many documents a topic.")]
