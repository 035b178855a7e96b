"""The pages, and the hits as a spreadsheet."""

import math
import re
from dataclasses import replace
from itertools import groupby

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from esir.errors import EsirError
from esir.records import Hit
from esir.web import media, results, timeline
from esir.web.library import Library
from esir.web.parameters import MOST_HITS, Asked, collection_name, number, recording_id
from esir.web.rendering import page
from esir.web.transcript import Reading

HITS_A_PAGE = 20
GROUPS_A_PAGE = 10
RECORDINGS_A_PAGE = 50
_MARKED_PASSAGES = 200
_WEAK = 0.5
"""Below this share of the best score in a recording, a passage is marked only for a word or a name."""


def home(library: Library, request: Request) -> Response:
    if "q" in request.query_params:
        return RedirectResponse(Asked.parse(request.query_params).url())
    try:
        starting = library.is_starting
        summaries, problem = {} if starting else library.summaries(), None
    except EsirError as error:
        summaries, problem = {}, error
    readable = [name for name, found in summaries.items() if not isinstance(found, EsirError)]
    return page("home.html", summaries=summaries, readable=readable, problem=problem, starting=starting)


def search(library: Library, request: Request) -> Response:
    asked, names = Asked.parse(request.query_params), library.names()
    if not request.query_params.get("collection") and names and asked.collection not in names:
        asked = replace(asked, collection=names[0])
    size = GROUPS_A_PAGE if asked.group else HITS_A_PAGE
    current = number(request.query_params, "page", 1, most=MOST_HITS // size)
    collection, first = library.collection(asked.collection), (current - 1) * size
    hits = asked.hits(collection, first + size + 1) if asked.q else []
    if asked.group:
        groups = [list(group) for _, group in groupby(hits, results.recording_of)]
    else:
        groups = [[hit] for hit in hits]
    facets = library.facets(collection)
    shown = [results.Result.of(group, asked, facets.catalogue) for group in groups[first : first + size]]
    more = len(groups) > first + size and first + size < MOST_HITS
    return page(
        "search.html",
        asked=asked,
        names=names,
        facets=facets,
        results=shown,
        first=first,
        page=current,
        more=more,
    )


def spreadsheet(library: Library, request: Request) -> Response:
    asked = Asked.parse(request.query_params)
    n = number(request.query_params, "n", MOST_HITS, most=MOST_HITS)
    table = results.table(asked.hits(library.collection(asked.collection), n), asked, str(request.base_url))
    name = "-".join([asked.collection, *re.findall(r"[a-z0-9]+", asked.q.lower())])[:120]
    # Excel takes a file for UTF-8 only if it starts with a byte order mark.
    return Response(
        table.to_csv().encode("utf-8-sig"),
        headers={"content-disposition": f'attachment; filename="{name}.csv"'},
        media_type="text/csv",
    )


def recordings(library: Library, request: Request) -> Response:
    collection = library.collection(collection_name(request.query_params))
    facets, find = library.facets(collection), request.query_params.get("find", "").strip()
    found = facets.find(find)
    pages = max(1, math.ceil(len(found) / RECORDINGS_A_PAGE))
    current = min(number(request.query_params, "page", 1), pages)
    return page(
        "recordings.html",
        asked=Asked(collection.name),
        summary=collection.info(),
        catalogue=facets.catalogue,
        find=find,
        total=len(found),
        shown=found[(current - 1) * RECORDINGS_A_PAGE :][:RECORDINGS_A_PAGE],
        page=current,
        pages=pages,
    )


def recording(library: Library, request: Request) -> Response:
    asked = Asked.parse(request.query_params)
    collection = library.collection(asked.collection)
    transcript, settings = (
        collection.transcript(recording_id(request.query_params)),
        collection.info().settings,
    )
    within = replace(asked, recording=(transcript.id,), group=False)
    here = request.query_params.get("segment")
    hits = _worth_marking(within.hits(collection, _MARKED_PASSAGES), here) if asked.q else []
    return page(
        "recording.html",
        asked=asked,
        transcript=transcript,
        reading=Reading(transcript.passages, settings, hits),
        gist=timeline.gist(transcript, settings),
        source=media.source(collection.name, transcript.id, transcript.media),
        here=here,
    )


def _worth_marking(hits: list[Hit], here: str | None) -> list[Hit]:
    def is_worth(hit: Hit) -> bool:
        kinds = {match.kind for match in hit.matches} - {"nearby"}
        is_strong = hit.score >= _WEAK * hits[0].score
        return hit.segment.id == here or bool(kinds if is_strong else kinds - {"sound"})

    return list(filter(is_worth, hits))
