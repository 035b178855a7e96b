"""The JSON API. `openapi.json` describes it."""

from dataclasses import asdict
from functools import cache
from typing import Any

import orjson
from starlette.requests import Request
from starlette.responses import Response

from esir.engine.documents import Passage
from esir.errors import EsirError
from esir.formats import segments
from esir.searching.presentation import to_json
from esir.web import media
from esir.web.library import Library
from esir.web.parameters import MOST_HITS, Asked, collection_name, number, recording_id
from esir.web.rendering import FOLDER, json, page


def search(library: Library, request: Request) -> Response:
    asked, n = Asked.parse(request.query_params), number(request.query_params, "n", 10, most=MOST_HITS)
    hits = asked.hits(library.collection(asked.collection), n)
    return json({"collection": asked.collection, "query": asked.q, "hits": list(map(to_json, hits))})


def collections(library: Library, request: Request) -> Response:
    listed = [
        {"name": name, "error": str(found)}
        if isinstance(found, EsirError)
        else {
            "name": name,
            "recordings": found.recordings,
            "segments": found.segments,
            "seconds": found.seconds,
        }
        for name, found in library.summaries().items()
    ]
    return json({"collections": listed})


def recordings(library: Library, request: Request) -> Response:
    given = request.query_params
    first, n = number(given, "offset", 0, least=0), number(given, "n", 100, most=MOST_HITS)
    facets = library.facets(library.collection(collection_name(given)))
    found, catalogue = facets.find(given.get("find", "")), facets.catalogue
    listed = [
        {"id": id, "segments": catalogue.entries[id].segments, "seconds": catalogue.entries[id].seconds}
        | asdict(catalogue.metadata(id))
        for id in found[first : first + n]
    ]
    return json({"total": len(found), "recordings": listed})


def transcript(library: Library, request: Request) -> Response:
    collection = library.collection(collection_name(request.query_params))
    found = collection.transcript(recording_id(request.query_params))
    source = media.source(collection.name, found.id, found.media)
    about = {"id": found.id, "media": source and source.url, **asdict(found.metadata)}
    return json(about | {"segments": list(map(_segment, found.passages))})


def description(library: Library, request: Request) -> Response:
    return json(_description())


def reference(library: Library, request: Request) -> Response:
    return page("api.html", description=_description())


def _segment(passage: Passage) -> dict[str, Any]:
    scores = None if passage.scores is None else passage.scores.tolist()
    return segments.to_json(passage.segment) | {"scores": scores, "mentions": passage.mentions}


@cache
def _description() -> Any:
    return orjson.loads((FOLDER / "openapi.json").read_bytes())
