"""Responses: pages, JSON, and errors as either."""

from pathlib import Path
from typing import Any

import orjson
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from esir.phrasing import counted
from esir.records import Metadata
from esir.searching.presentation import clock
from esir.web.facets import CHOICES
from esir.web.parameters import LONGEST_QUERY, MOST_HITS, url

FOLDER = Path(__file__).parent

_LONGEST_LABEL = 40
_HEADINGS = {
    400: "That cannot be done",
    404: "Not found",
    405: "This site is read-only",
    502: "The search engine refused",
    503: "The search engine is not answering",
}


def _length(seconds: float) -> str:
    hours, minutes = divmod(round(seconds / 60), 60)
    if hours:
        return f"{hours:,} h {minutes} min" if minutes else f"{hours:,} h"
    return f"{minutes} min" if seconds >= 60 else f"{seconds:.0f} s"


def _labels(metadata: Metadata) -> list[str]:
    """The first few short values, to stand beside a recording's title."""
    values = (", ".join(values) for name, values in metadata.fields.items() if name != "title")
    return [value for value in values if 0 < len(value) <= _LONGEST_LABEL][:3]


def _sentence(message: object) -> Markup:
    """An error's message, with the commands that it quotes set as code."""
    pieces = str(message).split("`")
    if len(pieces) % 2 == 0:
        pieces = [str(message)]
    if pieces[0].startswith(("no ", "the ", "this ", "there ", "cannot ", "unknown ")):
        pieces[0] = pieces[0][0].upper() + pieces[0][1:]
    code = Markup("<code>{}</code>")
    return Markup().join(code.format(piece) if at % 2 else escape(piece) for at, piece in enumerate(pieces))


_templates = Environment(
    loader=FileSystemLoader(FOLDER / "templates"),
    autoescape=True,
    auto_reload=False,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters.update(
    labels=_labels, clock=clock, counted=counted, length_of_time=_length, sentence=_sentence
)
_templates.globals.update(url=url, CHOICES=CHOICES, LONGEST_QUERY=LONGEST_QUERY, MOST_HITS=MOST_HITS)


def page(template: str, status: int = 200, /, **values: Any) -> Response:
    return HTMLResponse(_templates.get_template(template).render(values), status)


def json(value: Any, status: int = 200) -> Response:
    return Response(
        orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY), status, media_type="application/json"
    )


def is_api(request: Request) -> bool:
    return bool(request.scope["path"].startswith(("/api/", "/openapi.json")))


def failure(request: Request, status: int, problem: str) -> Response:
    if is_api(request):
        return json({"error": problem, "status": status}, status)
    heading = _HEADINGS.get(status, "Something went wrong")
    return page("failure.html", status, heading=heading, problem=problem, status=status)
