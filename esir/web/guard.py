"""Who may ask, and what a browser may do with the answer."""

import hmac
import re
import secrets
import socket
from dataclasses import dataclass, field
from ipaddress import ip_address
from urllib.parse import parse_qs

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from esir.errors import UsageError
from esir.web.rendering import failure, is_api, page

SHORTEST_TOKEN = 16

_HEADERS = {
    "content-security-policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; media-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
    "cache-control": "private, no-cache",
}
_HOST = re.compile(r"(?:\[(?P<bracketed>[0-9a-f:.]+)\]|(?P<plain>[\w.-]+?)\.?)(?::[0-9]+)?")
_LONGEST_FORM = 8192
_MAKE_ONE = 'python -c "import secrets; print(secrets.token_urlsafe())" makes one'


@dataclass(frozen=True, slots=True)
class Access:
    """The address to listen on, further names that it goes by, and the token that visitors must give."""

    host: str = "127.0.0.1"
    names: tuple[str, ...] = ()
    token: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if self.token is None:
            for name in (self.host, *self.names):
                if not _is_loopback(name.lower()):
                    raise UsageError(
                        f"serving as {name!r} lets other machines read every collection, "
                        f"so it needs a token; set ESIR_TOKEN ({_MAKE_ONE})"
                    )
        elif not re.fullmatch(rf"[!-~]{{{SHORTEST_TOKEN},1000}}", self.token):
            raise UsageError(
                f"a token needs at least {SHORTEST_TOKEN} ASCII characters and no spaces ({_MAKE_ONE})"
            )

    def answers_to(self, header: str) -> bool:
        """Whether a Host header is ours, and not a stranger's name that was pointed at this address."""
        if not (name := _host_name(header)):
            return False
        if _is_loopback(name) or name in map(_host_name, (self.host, *self.names)):
            return True
        if _is_loopback(self.host):
            return False
        own = socket.gethostname().lower()
        return name in (own, f"{own}.local") or _is_address(name)


class Guard:
    """Checks each request's Host and token, and puts the security headers on each response."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access
        # Browsers send a host's cookies to all its ports, so the cookie is not the token.
        self._cookie, self._session = f"esir-{secrets.token_hex(4)}", secrets.token_urlsafe(32)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = await self._refusal(Request(scope, receive))
        return await (refusal or self._app)(scope, receive, send_guarded)

    async def _refusal(self, request: Request) -> Response | None:
        if not self._access.answers_to(request.headers.get("host", "")):
            problem = "this server does not answer to that host name; `esir serve --allow-host NAME` adds one"
            return failure(request, 400, problem)
        token = self._access.token
        if token is None or request.scope["path"].startswith("/static/") or self._is_known(request, token):
            return None
        if is_api(request):
            refusal = failure(request, 401, "send the server's token as `Authorization: Bearer TOKEN`")
        elif request.method == "POST" and _same(await _typed_token(request), token):
            # The form is posted to the page that was asked for. A bare query cannot lead to another site.
            welcome = RedirectResponse(f"?{request.scope['query_string'].decode('latin-1')}", 303)
            welcome.set_cookie(self._cookie, self._session, httponly=True, secure=request.url.is_secure)
            return welcome
        else:
            refusal = page("sign_in.html", 401, wrong=request.method == "POST")
        refusal.headers["www-authenticate"] = "Bearer"
        return refusal

    def _is_known(self, request: Request, token: str) -> bool:
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return _same(given, token)
        return request.method != "POST" and _same(request.cookies.get(self._cookie, ""), self._session)


async def _typed_token(request: Request) -> str:
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > _LONGEST_FORM:
            return ""
    return parse_qs(body.decode("latin-1")).get("token", [""])[0]


def _same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.strip().encode(), secret.encode())


def _host_name(header: str) -> str | None:
    found = _HOST.fullmatch(header.lower())
    return (found["bracketed"] or found["plain"]) if found else None


def _is_address(name: str) -> bool:
    try:
        ip_address(name)
    except ValueError:
        return False
    return True


def _is_loopback(name: str) -> bool:
    return name == "localhost" or (_is_address(name) and ip_address(name).is_loopback)
