"""A connection to the engine: JSON in, JSON out, and errors that give a cause and a cure."""

import os
import random
import re
import time
from collections.abc import Callable, Container, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import orjson
from elasticsearch import ApiError, ConnectionTimeout, TransportError

from esir.engine.address import Address
from esir.engine.failures import never_sent, no_answer, reason, with_cure
from esir.engine.transport import JSON, NDJSON, open_client
from esir.errors import EngineError, EngineUnavailable, UsageError

__all__ = ["Engine", "Server", "backoff", "connect", "dumps", "reason", "with_cure"]

_TIMEOUT = 120.0
_OUTAGES = (502, 503, 504)
_OUTAGE_RETRIES = 3
# Requests that change nothing although they are POSTed. A scroll is not one: it moves on.
_READS = re.compile(r"/_(m?search(/template)?|count|mget|m?termvectors|analyze|field_caps|refresh)$")


def backoff() -> Iterator[float]:
    """Seconds to wait before each new try of rejected work: nine waits, 15 to 30 seconds in all."""
    for attempt in range(9):
        yield min(0.1 * 2**attempt, 8.0) * random.uniform(0.5, 1)


def dumps(value: Any) -> bytes:
    """JSON for a request, NumPy's numbers and arrays included."""
    try:
        return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS)
    except orjson.JSONEncodeError as error:
        if "surrogates" not in str(error):
            raise
        raise UsageError("an argument is not valid Unicode; set the terminal to UTF-8") from None


class Server(NamedTuple):
    """Who answers. The URL holds no credentials."""

    product: str
    version: str
    url: str

    def __str__(self) -> str:
        return f"{self.product} {self.version} at {self.url}"


class Engine:
    """A cluster, or the local node. Threads may share one.

    `revive`, given for the local node, starts it again if it has died and returns its URL.
    """

    def __init__(
        self,
        address: Address,
        *,
        ca_certs: str | Path | None = None,
        timeout: float = _TIMEOUT,
        revive: Callable[[], str] | None = None,
    ) -> None:
        self._address, self._timeout, self._revive = address, timeout, revive
        self._client = open_client(address, ca_certs, timeout)

    def __repr__(self) -> str:
        return f"Engine({self.url!r})"

    @property
    def url(self) -> str:
        return self._address.url

    @property
    def is_local(self) -> bool:
        return self._revive is not None

    def describe(self) -> Server:
        match self.request("GET", "/"):
            case {"version": {"number": str(number)} as version}:
                product = "OpenSearch" if version.get("distribution") == "opensearch" else "Elasticsearch"
                return Server(product, number, self.url)
        raise self._stranger()

    def request(self, method: str, path: str, body: Any = None, **params: Any) -> Any:
        """The parsed answer to a request whose body is JSON; `{}` for HEAD.

        Keywords become the query string, but for two: `allow` lists the statuses that give None and
        not an error, and `request_timeout` is the seconds that this request may take.
        """
        return self._send(method, path, None if body is None else dumps(body), JSON, **params)

    def ndjson(self, path: str, payload: bytes, **params: Any) -> Any:
        """Posts the lines of a `_bulk` or `_msearch`. Single items may have failed: the caller looks."""
        return self._send("POST", path, payload, NDJSON, **params)

    def close(self) -> None:
        self._client.close()

    def _send(
        self,
        method: str,
        path: str,
        payload: bytes | None,
        media_type: str,
        /,
        *,
        allow: Container[int] = (),
        request_timeout: float | None = None,
        **params: Any,
    ) -> Any:
        path = f"/{path.removeprefix('/')}"
        headers = None if payload is None else {"content-type": media_type}
        params = {name: value for name, value in params.items() if value is not None}
        # After an outage nobody knows whether a write took place, so only reads are tried again.
        reads = "/scroll" not in path and (method in ("GET", "HEAD") or _READS.search(path))
        after_outage, after_rejection = islice(backoff(), _OUTAGE_RETRIES if reads else 0), backoff()
        while True:
            client = (
                self._client.options(request_timeout=request_timeout) if request_timeout else self._client
            )
            try:
                response = client.perform_request(method, path, params=params, headers=headers, body=payload)
                status, content = response.meta.status, response.body
            except ApiError as error:
                status, content = error.meta.status, error.body
            except TransportError as error:
                hopeless = isinstance(error, ConnectionTimeout) or (never_sent(error) and not self.is_local)
                if hopeless or not _pause(after_outage):
                    problem = no_answer(error, self.url, request_timeout or self._timeout, self.is_local)
                    raise EngineUnavailable(problem) from None
                self._follow_local_node()
                continue
            if status < 300:
                return {} if method == "HEAD" else self._parse(content)
            if status in allow:
                return None
            cause = self._cause(content)
            # A full disk is also a 429, but waiting does not cure it.
            if status == 429 and "cluster_block_exception" not in cause and _pause(after_rejection):
                continue
            if status in _OUTAGES and _pause(after_outage):
                continue
            failure = EngineUnavailable if status in _OUTAGES else EngineError
            raise failure(
                f"{self.url} answered {method} {path} with HTTP {status}: {with_cure(cause, status)}"
            )

    def _follow_local_node(self) -> None:
        if self._revive and (url := self._revive()) != self.url:
            self._address = Address(url)
            self._client = open_client(self._address, None, self._timeout)

    def _parse(self, content: bytes) -> Any:
        try:
            return orjson.loads(content)
        except orjson.JSONDecodeError:
            raise self._stranger() from None

    def _cause(self, content: Any) -> str:
        try:
            return reason(orjson.loads(content), self._address.redact)
        except orjson.JSONDecodeError:
            page = content.decode(errors="replace") if isinstance(content, bytes) else ""
            return reason(re.sub(r"<[^<>]*>", " ", self._address.redact(page))) or "no reason given"

    def _stranger(self) -> EngineError:
        return EngineUnavailable(f"{self.url} does not answer as Elasticsearch or OpenSearch; check ESIR_URL")


def _pause(delays: Iterator[float]) -> bool:
    """Waits for the next try, if one is left."""
    delay = next(delays, None)
    if delay is not None:
        time.sleep(delay)
    return delay is not None


def connect(
    url: str | None = None,
    *,
    api_key: str | None = None,
    ca_certs: str | Path | None = None,
    start: bool = True,
) -> Engine:
    """The cluster at `url` or `ESIR_URL`; or else the local engine, started if need be and `start` allows."""
    configured = os.environ.get("ESIR_URL", "").strip()
    if url := url or configured:
        # The key in the environment belongs to the cluster in the environment, and goes to no other.
        if api_key is None and (not configured or Address.parse(configured).url == Address.parse(url).url):
            api_key = os.environ.get("ESIR_API_KEY")
        ca_certs = ca_certs or os.environ.get("ESIR_CA_CERTS")
        return Engine(Address.parse(url, api_key), ca_certs=ca_certs, timeout=_timeout())

    from esir.engine.local import LocalEngine

    local, timeout = LocalEngine(), _timeout()

    def locate() -> str:
        node = local.start() if start else local.find()
        if node is None:
            raise EngineUnavailable("the local engine is not running; start it with `esir engine start`")
        return node.url

    return Engine(Address(locate()), timeout=timeout, revive=locate)


def _timeout() -> float:
    text = os.environ.get("ESIR_TIMEOUT", "").strip()
    if not text:
        return _TIMEOUT
    number = re.fullmatch(r"(\d{1,7}|\d{0,7}\.\d+) *s?", text)
    if not number or not float(number[1]):
        raise UsageError(f"ESIR_TIMEOUT is {text!r}; give a number of seconds above 0")
    return float(number[1])
