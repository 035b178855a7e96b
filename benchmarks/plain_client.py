"""The peer that an engineer would write with elasticsearch-py: `python -m benchmarks.plain_client FILE`.

esir only lends it the local engine's URL and a bridge, since the bare client refuses OpenSearch.
"""

import gzip
import json
import sys
from collections.abc import Iterable
from typing import Any

from elasticsearch import Elasticsearch, helpers

from esir.engine.client import connect
from esir.engine.transport import Bridge

INDEX = "plain-benchmark"


def client() -> Elasticsearch:
    return Elasticsearch(connect().url, node_class=Bridge, request_timeout=120)


def load(path: str) -> None:
    es = client()
    es.indices.delete(index=INDEX, ignore_unavailable=True)
    text = {"type": "text", "analyzer": "english"}
    es.indices.create(
        index=INDEX, mappings={"properties": {"text": text}}, settings={"number_of_replicas": 0}
    )
    with gzip.open(path) as lines:
        helpers.bulk(
            es, ({"_index": INDEX, "_id": row["id"], "_source": row} for row in map(json.loads, lines))
        )
    es.indices.refresh(index=INDEX)


def search(es: Elasticsearch, queries: Iterable[str], size: int, index: str = INDEX) -> list[Any]:
    return [
        es.search(index=index, query={"match": {"text": query}}, size=size)["hits"]["hits"]
        for query in queries
    ]


if __name__ == "__main__":
    load(sys.argv[1])
