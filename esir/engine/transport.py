"""The official client, set up to speak to Elasticsearch 8 and 9 and to OpenSearch alike."""

import ssl
from pathlib import Path
from typing import Any

from elastic_transport import HttpHeaders, Serializer, Urllib3HttpNode
from elasticsearch import Elasticsearch
from urllib3 import Timeout

from esir.engine.address import Address
from esir.errors import UsageError

JSON, NDJSON = "application/json", "application/x-ndjson"
_CONNECT_SECONDS = 10
_SOCKET_BUFFER = 1 << 16


class Bridge(Urllib3HttpNode):
    """Undoes what ties the client to its own major version: vendor media types and the product header."""

    def perform_request(
        self,
        method: str,
        target: str,
        body: bytes | None = None,
        headers: HttpHeaders | None = None,
        request_timeout: Any = None,
    ) -> Any:
        headers = HttpHeaders(headers)
        headers["accept"] = JSON
        if "content-type" in headers:
            headers["content-type"] = NDJSON if "ndjson" in headers["content-type"] else JSON
        # A dead host should fail soon, but urllib3 holds an upload to the limit for connecting too.
        if len(body or b"") < _SOCKET_BUFFER:
            request_timeout = Timeout(connect=min(_CONNECT_SECONDS, request_timeout), read=request_timeout)
        response = super().perform_request(method, target, body, headers, request_timeout)
        response.meta.headers.update({"x-elastic-product": "Elasticsearch", "content-type": JSON})
        response.meta.headers.pop("warning", None)
        return response

    def _log_request(self, *args: Any, **kwargs: Any) -> None:
        """Keeps bodies out of debug logs: they hold transcripts, and a server may echo a credential."""


class _Bytes(Serializer):
    """Leaves bodies alone, so that a proxy's HTML error page keeps its status."""

    def dumps(self, data: bytes) -> bytes:
        return data

    def loads(self, data: bytes) -> bytes:
        return data


def open_client(address: Address, ca_certs: str | Path | None, timeout: float) -> Elasticsearch:
    """A client that sends and returns bytes, verifies TLS and never repeats a request."""
    media_types = (
        JSON,
        NDJSON,
        "application/vnd.elasticsearch+json",
        "application/vnd.elasticsearch+x-ndjson",
    )
    return Elasticsearch(
        address.url,
        headers={"authorization": address.authorization} if address.authorization else {},
        node_class=Bridge,
        serializers=dict.fromkeys(media_types, _Bytes()),
        request_timeout=timeout,
        max_retries=0,
        connections_per_node=32,
        **(_trust(ca_certs) if address.url.startswith("https:") else {}),
    )


def _trust(ca_certs: str | Path | None) -> dict[str, Any]:
    if not ca_certs:
        return {"ssl_context": ssl.create_default_context()}  # the system's authorities, besides certifi's
    path = Path(ca_certs).expanduser()
    try:
        ssl.create_default_context(cafile=path)
    except OSError as error:
        problem = "not a PEM certificate" if isinstance(error, ssl.SSLError) else error.strerror
        raise UsageError(f"ESIR_CA_CERTS: {path}: {problem}") from None
    return {"ca_certs": str(path)}
