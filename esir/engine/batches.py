"""Many documents or searches at once. Each is done whole, or is an error: never a part in silence."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from esir.engine.client import Engine, backoff, dumps, reason, with_cure
from esir.errors import EngineError

Json = dict[str, Any]
T = TypeVar("T")
R = TypeVar("R")

_REQUEST_BYTES = 5 << 20
_IN_FLIGHT = 3
_PAGE = 10_000
_COMPLETENESS = ("timed_out", "_shards.failed", "_shards.failures")


def pipelined(work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """`map`, with a few calls under way while the next item is made."""
    pending: deque[Future[R]] = deque()
    with ThreadPoolExecutor(_IN_FLIGHT) as pool:
        for item in items:
            if len(pending) == _IN_FLIGHT:
                yield pending.popleft().result()
            pending.append(pool.submit(work, item))
        while pending:
            yield pending.popleft().result()


def requests(lines: Iterable[bytes], most: int = _PAGE) -> Iterator[list[bytes]]:
    """Groups of a size that engines take well."""
    group: list[bytes] = []
    size = 0
    for line in lines:
        group.append(line)
        size += len(line)
        if size >= _REQUEST_BYTES or len(group) == most:
            yield group
            group, size = [], 0
    if group:
        yield group


def action(verb: str, id: str, source: Json | None = None) -> bytes:
    return dumps({verb: {"_id": id}}) + (b"\n" if source is None else b"\n" + dumps(source) + b"\n")


def bulk(engine: Engine, index: str, actions: Sequence[bytes], **params: Any) -> None:
    def send(waiting: Sequence[bytes]) -> list[Json]:
        wanted = "items.*.status,items.*.error"
        answer = engine.ndjson(f"/{index}/_bulk", b"".join(waiting), filter_path=wanted, **params)
        return [outcome for item in answer["items"] for outcome in item.values()]

    _insist(send, actions, "the engine refused a document")


def multi_search(engine: Engine, index: str, bodies: Sequence[bytes], *wanted: str) -> list[list[Json]]:
    """The hits of each search, with only the wanted keys."""
    paths = ("status", "error", *_COMPLETENESS, *(f"hits.hits.{key}" for key in wanted))

    def send(waiting: Sequence[bytes]) -> list[Json]:
        payload = b"".join(b'{"allow_partial_search_results":false}\n' + body + b"\n" for body in waiting)
        filter_path = ",".join(f"responses.{path}" for path in paths)
        return list(engine.ndjson(f"/{index}/_msearch", payload, filter_path=filter_path)["responses"])

    return [_hits(answer) for answer in _insist(send, bodies, "a search failed")]


def search(engine: Engine, index: str, body: Json, *wanted: str) -> list[Json]:
    return multi_search(engine, index, [dumps(body | {"track_total_hits": False})], *wanted)[0]


def count(engine: Engine, index: str, query: Json) -> int:
    answer = engine.request("POST", f"/{index}/_count", {"query": query})
    _hits(answer)
    return int(answer["count"])


def commonest(engine: Engine, index: str, field: str, most: int) -> list[str]:
    body = {"size": 0, "aggs": {"values": {"terms": {"field": field, "size": most}}}}
    answer = engine.request("POST", f"/{index}/_search", body)
    _hits(answer)
    return [bucket["key"] for bucket in answer["aggregations"]["values"]["buckets"]]


def refresh(engine: Engine, index: str) -> None:
    _hits(engine.request("POST", f"/{index}/_refresh"))


def purge(engine: Engine, index: str, query: Json, **params: Any) -> None:
    """Deletes the documents that match."""
    refresh(engine, index)
    while hits := search(engine, index, {"query": query, "size": _PAGE, "_source": False}, "_id"):
        bulk(engine, index, [action("delete", hit["_id"]) for hit in hits], refresh="true", **params)


def any_of(field: str, values: Iterable[str | int]) -> Json:
    """A filter for a list of any length; one `terms` query takes at most 65,536 values."""
    listed = list(values)
    pieces = [
        {"terms": {field: listed[start : start + 60_000]}} for start in range(0, len(listed) or 1, 60_000)
    ]
    return pieces[0] if len(pieces) == 1 else {"bool": {"should": pieces}}


def _insist(
    send: Callable[[Sequence[bytes]], list[Json]], items: Sequence[bytes], failure: str
) -> list[Json]:
    """The answer to each item, after those that the engine was too busy for are sent again."""
    answers: dict[int, Json] = {}
    waiting, delays = list(range(len(items))), backoff()
    while waiting:
        answers.update(zip(waiting, send([items[place] for place in waiting]), strict=True))
        waiting = [place for place in waiting if "error" in answers[place]]
        delay = next(delays, None)
        for place in waiting:
            status, cause = answers[place].get("status", 500), reason(answers[place]["error"])
            if delay is None or status != 429 or "cluster_block_exception" in cause:
                raise EngineError(f"{failure}: {with_cure(cause, status)}")
        if waiting and delay:
            time.sleep(delay)
    return list(answers.values())


def _hits(answer: Json) -> list[Json]:
    shards = answer.get("_shards", {})
    if answer.get("timed_out"):
        raise EngineError("a search timed out in the engine, so its results would be incomplete; try again")
    if shards.get("failed"):
        cause = reason(shards["failures"][0].get("reason")) if shards.get("failures") else "it is unavailable"
        raise EngineError(f"a shard failed, so the results would be incomplete: {cause}")
    return list(answer.get("hits", {}).get("hits", ()))
