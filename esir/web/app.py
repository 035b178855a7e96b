"""The ASGI application: its routes, and the status of each error."""

from collections.abc import Callable
from functools import partial

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from esir.engine.ledger import Changed
from esir.errors import EngineError, EngineUnavailable, EsirError, MissingExtra, NotFound, UsageError
from esir.web import api, media, pages
from esir.web.guard import Access, Guard
from esir.web.library import Library
from esir.web.rendering import FOLDER, failure

ROUTES: dict[str, Callable[[Library, Request], Response]] = {
    "/": pages.home,
    "/search": pages.search,
    "/search.csv": pages.spreadsheet,
    "/recordings": pages.recordings,
    "/recording": pages.recording,
    "/media": media.serve,
    "/api": api.reference,
    "/openapi.json": api.description,
    "/api/collections": api.collections,
    "/api/search": api.search,
    "/api/recordings": api.recordings,
    "/api/transcript": api.transcript,
}

_STATUSES: dict[type, int] = {
    UsageError: 400,
    NotFound: 404,
    MissingExtra: 501,
    EngineError: 502,
    EngineUnavailable: 503,
    Changed: 503,
}
_PROBLEMS = {404: "there is nothing at this address", 405: "nothing can be changed here; use GET"}


def create_app(library: Library | None = None, access: Access | None = None) -> ASGIApp:
    """By default, the collections at `ESIR_URL` or in the local engine, for visitors on loopback."""
    library = library or Library()
    routes = [Route(path, partial(view, library), methods=["GET"]) for path, view in ROUTES.items()]
    app = Starlette(
        routes=[*routes, Mount("/static", StaticFiles(directory=FOLDER / "static"))],
        exception_handlers=dict.fromkeys((EsirError, HTTPException, Exception), _explain),
    )
    return Guard(app, access or Access())


def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        response = failure(request, error.status_code, _PROBLEMS.get(error.status_code, error.detail))
        response.headers.update(error.headers or {})
        return response
    if isinstance(error, EsirError):
        status = next((_STATUSES[kind] for kind in type(error).__mro__ if kind in _STATUSES), 500)
        return failure(request, status, str(error))
    return failure(
        request, 500, "this is a fault in esir; the terminal that runs `esir serve` has the details"
    )
