"""What went wrong with a request, as a cause and a cure."""

from collections.abc import Callable
from ssl import SSLCertVerificationError
from typing import Any

from elasticsearch import ConnectionTimeout, SSLError
from urllib3.exceptions import NameResolutionError, NewConnectionError
from urllib3.util.ssl_match_hostname import CertificateError

_LONGEST = 600  # characters of a server's words that we repeat

_CURES_BY_STATUS = {
    401: "check ESIR_API_KEY, or the user and password in ESIR_URL",
    403: "the account needs the privileges listed in docs/clusters.md",
    413: "raise http.max_content_length, or the limit of the proxy in front of the cluster",
    429: "the cluster is still too busy after several waits; try again later",
    **dict.fromkeys(
        (301, 302, 303, 307, 308), "set ESIR_URL to the cluster itself; redirects are not followed"
    ),
    **dict.fromkeys((502, 503, 504), "check the cluster's health and try again"),
}
_FULL_DISK = ("flood-stage", "read-only / allow delete")
_LOST_NODE = ("node_not_connected", "node_disconnected", "node_closed", "no_shard_available")
_CURES_BY_PHRASE = {
    **dict.fromkeys(_FULL_DISK, "free some space on the engine's disk; the block then lifts by itself"),
    "[require_alias]": "another writer has taken the collection over; run the command again",
    **dict.fromkeys(_LOST_NODE, "check the cluster's health and try again"),
    "cluster_block_exception": "lift the block in the settings of the cluster or index",
    "shards open": "delete collections that you no longer need, or raise cluster.max_shards_per_node",
    "script compilations": "wait a few minutes, or use --scorer local",
    "Data too large": "give the engine more heap (ESIR_HEAP, for the local one)",
}


def reason(error: Any, redact: Callable[[str], str] = str) -> str:
    """The root cause in an answer, bulk item or shard failure, or in its `error` member, on one line."""
    error = _root(error)
    if isinstance(error, dict) and "type" in error:
        error = ": ".join(str(error[key]) for key in ("type", "reason") if error.get(key))
    text = " ".join(redact(str(error)).split())
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST]}..."


def _root(error: Any) -> Any:
    if not isinstance(error, dict):
        return error
    # A shard's failure comes first: root_cause stops at "script_exception: runtime error".
    for key in ("error", "failed_shards", "failures", "caused_by", "root_cause"):
        if inner := error.get(key):
            deeper = _root(inner[0] if isinstance(inner, list) else inner)
            wordless = isinstance(deeper, dict) and not deeper.get("reason")
            return error if wordless and error.get("reason") else deeper
    return _root(error["reason"]) if isinstance(error.get("reason"), dict) else error


def with_cure(cause: str, status: int | None = None) -> str:
    """A server's complaint followed by what to do about it, if we know."""
    known = (cure for phrase, cure in _CURES_BY_PHRASE.items() if phrase in cause)
    cure = next(known, None) or _CURES_BY_STATUS.get(status or 0)
    return f"{cause.rstrip('.;')}; {cure}" if cure else cause


def is_disk_full(error: BaseException) -> bool:
    return any(phrase in str(error) for phrase in _FULL_DISK)


def no_answer(error: BaseException, url: str, timeout: float, local: bool) -> str:
    """Why a request got no HTTP answer."""
    cause = error.__cause__ or error
    if isinstance(error, ConnectionTimeout):
        return f"{url} did not answer in time; check it, or raise ESIR_TIMEOUT (now {timeout:g} seconds)"
    if local:
        return "the local engine stopped; run the command again, and see `esir engine status` if it recurs"
    if isinstance(error, SSLError):
        problem = cause.args[0] if cause.args else cause
        if isinstance(problem, SSLCertVerificationError | CertificateError):
            detail = getattr(problem, "verify_message", None) or str(problem)
            return (
                f"the TLS certificate of {url} was not accepted ({detail.rstrip('.')}); set ESIR_CA_CERTS "
                "to the cluster's CA certificate, and use a host name that the certificate lists"
            )
        return f"TLS with {url} failed ({cause}); if the cluster has no TLS, use http:// in ESIR_URL"
    if isinstance(cause, NameResolutionError):
        return f"the host of {url} is unknown; check ESIR_URL"
    if isinstance(cause, NewConnectionError):
        detail = getattr(cause.__cause__, "strerror", None) or "no connection"
        return f"cannot reach {url} ({detail}); start the cluster, or unset ESIR_URL to use the local engine"
    hint = ", and whether ESIR_URL needs https://" if url.startswith("http:") else ""
    return f"{url} closed the connection without an answer; check that the cluster is up{hint}"


def never_sent(error: BaseException) -> bool:
    """Whether the request failed before it had a connection."""
    return isinstance(error, SSLError) or isinstance(error.__cause__, NewConnectionError)
