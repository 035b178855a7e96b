"""Options that several commands share."""

from typing import Annotated

from typer import Option

_RANKING = "Ranking (with no model, fields or feedback, the default ranker)"

CollectionName = Annotated[str, Option("-c", "--collection", metavar="NAME", help="The collection.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object a line.")]
Model = Annotated[
    str | None,
    Option(
        "--model",
        metavar="MODEL",
        help="A SMART scheme such as lnn.ntn, or bm25, in_expc2, pl2 or dph.",
        rich_help_panel=_RANKING,
    ),
]
Fields = Annotated[
    str | None,
    Option(
        "--fields",
        metavar="FIELDS",
        help="Fields, each with an optional model and boost: text,phonetic^0.5,keywords:dph^2.",
        rich_help_panel=_RANKING,
    ),
]
Feedback = Annotated[
    str | None,
    Option(
        "--feedback",
        metavar="METHOD",
        help="Expand the query: kl, bo1, rm3 or collocations.",
        rich_help_panel=_RANKING,
    ),
]
Rerank = Annotated[
    str | None,
    Option(
        "--rerank",
        metavar="[MODEL]",
        help="Read the best hits again with a cross-encoder or embeddings: MiniLM, or a name or folder.",
        rich_help_panel=_RANKING,
    ),
]
TopicFields = Annotated[
    str,
    Option(
        "--topic-fields", metavar="T|TD|TDN", help="Which of title, description and narrative to search for."
    ),
]
Translate = Annotated[
    list[str] | None,
    Option(
        "--translate",
        metavar="SPEC",
        help="Translate into English by a topic file, hf:MODEL, cmd:COMMAND or dict:INDEX. May be repeated.",
    ),
]
