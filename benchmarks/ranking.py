"""MAP of the default ranker, what each of its fields adds, and the rankings that it is compared with.

python -m benchmarks.ranking --data DIR [--only default fields templates rerank] [--reuse]
"""

import argparse
import random
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.judged import Judged, judged
from esir import Topic
from esir.engine.revision import Revision
from esir.evaluation.tables import Table
from esir.ranking.default import default_queries
from esir.records import Ranked, Run

STEPS = {
    "words": ("text",),
    "+ sounds": ("sounds",),
    "+ suspects": ("suspects",),
    "+ context": ("context", "auto_keywords"),
    "+ metadata": ("names", "mentions"),
    "+ keywords": ("keywords",),
}
SAMPLE = 500


class Narrowed:
    """A collection that seems to hold only some of its fields."""

    def __init__(self, revision: Revision, fields: Iterable[str]) -> None:
        self._revision, self.fields = revision, [field for field in fields if field in revision.fields]

    def __getattr__(self, name: str) -> Any:
        return getattr(self._revision, name)


def default(each: Judged) -> list[float | None]:
    revision, texts = each.collection.revision(), [topic.title for topic in each.topics]
    row: list[float | None] = [_map(each, each.topics, model="bm25")]
    fields: list[str] = []
    for added in STEPS.values():
        fields += added
        index: Any = Narrowed(revision, fields)
        if set(added).isdisjoint(revision.fields):
            row.append(None)
            continue
        rankings = revision.local.rank(default_queries(index, texts), 1000)
        row.append(each.map(dict(zip((topic.id for topic in each.topics), rankings, strict=True))))
    return row


FIELD_SETS = ("text", "clean", "text,clean", "phonetic", "sounds", "text,phonetic^0.2", "text,sounds^0.2")


def fields(each: Judged) -> list[float]:
    return [_map(each, each.topics, model="bm25", fields=fields) for fields in FIELD_SETS]


def templates(each: Judged) -> list[float]:
    topics = _sample(each.topics)
    return [
        _map(each, topics),
        each.map(dict(_template_run(each, topics, "esir-default"))),
        _map(each, topics, model="lnn.ntn"),
        each.map(dict(_template_run(each, topics, "esir-lnn.ntn"))),
        _map(each, topics, model="bm25", fields="text,sounds^0.2"),
        each.map(dict(_template_run(each, topics, "esir-mix", sounds=0.2))),
    ]


def rerank(each: Judged, size: int = SAMPLE) -> list[float]:
    topics = _sample(each.topics, size)
    return [
        len(topics),
        _map(each, topics, model="bm25"),
        _map(each, topics),
        _map(each, topics, rerank=True),
    ]


def _map(each: Judged, topics: Sequence[Topic], **ranking: Any) -> float:
    run: Run = each.collection.run(topics, scorer="local", **ranking)
    return each.map(run)


def _sample(topics: Sequence[Topic], size: int = SAMPLE) -> Sequence[Topic]:
    return random.Random(0).sample(topics, size) if len(topics) > size else topics


def _template_run(
    each: Judged, topics: Sequence[Topic], id: str, **params: float
) -> Iterator[tuple[str, Ranked]]:
    """Rendered by the engine, and then sent without the parts that only make it slow at depth 1000."""
    collection = each.collection
    for topic in topics:
        asked = {"id": id, "params": {"query": topic.title, "size": 1000, **params}}
        body = collection.engine.request("POST", "/_render/template", asked)["template_output"]
        body = {key: body[key] for key in body.keys() - {"highlight", "_source"}} | {
            "stored_fields": "_none_"
        }
        found = collection.engine.request("POST", f"/esir-{collection.name}/_search", body)
        hits = [hit["sort"] for hit in found["hits"]["hits"]]
        yield topic.id, Ranked([id for _, id in hits], [score for score, _ in hits])


TABLES = {
    "default": (default, ("BM25", *STEPS)),
    "fields": (fields, FIELD_SETS),
    "templates": (templates, ("default", "esir-default", "lnn.ntn", "esir-lnn.ntn", "BM25 mix", "esir-mix")),
    "rerank": (rerank, ("topics", "BM25", "default", "reranked")),
    "rerank-all": (partial(rerank, size=sys.maxsize), ("topics", "BM25", "default", "reranked")),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--only", nargs="+", choices=list(TABLES), default=list(TABLES)[:-1])
    parser.add_argument("--collections", nargs="+", help="The start of their names; by default all.")
    parser.add_argument("--reuse", action="store_true", help="Keep the collections of an earlier run.")
    options = parser.parse_args()
    chosen = [
        each
        for name, each in judged(options.data).items()
        if name.startswith((*(options.collections or [""]),))
    ]
    for each in chosen:
        each.indexed(options.reuse)
    for title in options.only:
        measure, columns = TABLES[title]
        rows = []
        for each in chosen:
            rows.append((each.name, *measure(each)))
            print(*rows[-1], file=sys.stderr)
        print(Table(title, ("collection", *columns), rows).to_markdown(), flush=True)


if __name__ == "__main__":
    main()
