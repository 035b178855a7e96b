import logging
import socket
import traceback
import uuid
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import trustme

from esir.engine import client
from esir.engine.address import Address
from esir.engine.client import backoff, connect, dumps, reason
from esir.errors import EngineError, EngineUnavailable, EsirError, UsageError

PASSWORD = "open sesame"
BASIC = "Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ=="  # RFC 7617's example
BULK = b'{"index":{}}\n{"word":"once"}\n'


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The back-off, recorded and not slept."""
    taken = []

    def recorded():
        for delay in backoff():
            taken.append(delay)
            yield 0

    monkeypatch.setattr(client, "backoff", recorded)
    return taken


@pytest.fixture
def env(proxy, monkeypatch):
    """Sets variables in an environment that knows only the proxy."""
    for name in ("ESIR_API_KEY", "ESIR_CA_CERTS", "ESIR_TIMEOUT"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("ESIR_URL", proxy.url)
    return monkeypatch.setenv


@pytest.fixture
def direct(env):
    """A connection through the proxy, with no credentials."""
    return connect()


@pytest.fixture
def index(direct):
    path = f"/esir.test-{uuid.uuid4().hex}.client"
    direct.request("PUT", path, {"settings": {"number_of_replicas": 0}})
    yield path
    direct.request("DELETE", path)


def count(engine, index):
    engine.request("POST", f"{index}/_refresh")
    return engine.request("GET", f"{index}/_count")["count"]


def with_login(url, login):
    return url.replace("://", f"://{login}@")


def test_json_both_ways(direct, index):
    document = {"n": np.int64(3), "x": np.float32(0.5), "v": np.arange(2), "text": "Łódź"}
    direct.request("PUT", f"{index}/_doc/1", document, refresh=True, routing=None)
    assert direct.request("GET", f"{index}/_source/1") == {"n": 3, "x": 0.5, "v": [0, 1], "text": "Łódź"}
    search = b"{}\n" + dumps({"query": {"term": {"n": np.int32(3)}}}) + b"\n"
    answer = direct.ndjson(f"{index}/_msearch", search, filter_path=["responses.hits.hits._id"])
    assert answer == {"responses": [{"hits": {"hits": [{"_id": "1"}]}}]}
    assert direct.request("HEAD", index) == {}
    assert direct.request("PUT", f"{index}/_create/1", {}, allow=(404, 409)) is None
    assert direct.request("HEAD", f"{index}-absent", allow=(404,)) is None
    with pytest.raises(EngineError, match="HTTP 404"):
        direct.request("HEAD", f"{index}-absent")


def test_errors_give_the_root_cause(direct, index):
    answer = direct.ndjson(
        f"{index}/_bulk", b'{"index":{}}\n{"n":1}\n{"index":{}}\n{"n":"many"}\n', refresh=True
    )
    assert 'For input string: "many"' in reason(answer["items"][1]["index"])
    for source, cause in (
        ("doc['absent'].value", r"No field found for \[absent\]"),
        ("1 +", "unexpected end"),
    ):
        query = {"script_score": {"query": {"match_all": {}}, "script": {"source": source}}}
        with pytest.raises(EngineError, match=cause):
            direct.request("POST", f"{index}/_search", {"query": query})


def test_threads_get_their_own_answers(direct, index):
    def echo(word):
        return direct.request("POST", f"{index}/_analyze", {"text": word})["tokens"][0]["token"]

    words = [f"w{number}" for number in range(40)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(echo, words)) == words


def test_deprecation_warnings_stay_inside(proxy, direct):
    proxy.reply_headers["warning"] = '299 Elasticsearch "this is deprecated"'
    with warnings.catch_warnings(action="error"):
        assert direct.describe().product in ("Elasticsearch", "OpenSearch")
    assert not direct.is_local


@pytest.mark.parametrize(
    ("login", "key", "header"),
    [
        ("Aladdin:open%20sesame", None, BASIC),
        ("u:p@/#?:", None, "Basic dTpwQC8jPzo="),
        (None, "aWQ6a2V5\n", "ApiKey aWQ6a2V5"),
        (None, "id:key", "ApiKey aWQ6a2V5"),
    ],
)
def test_authentication(proxy, env, login, key, header):
    proxy.authorization = header
    with pytest.raises(EngineError, match=r"HTTP 401.*check ESIR_API_KEY"):
        connect().describe()
    env("ESIR_URL", with_login(proxy.url, login) if login else proxy.url)
    env("ESIR_API_KEY", key or "")
    assert connect().describe().url == proxy.url


def test_a_key_goes_only_to_its_own_cluster(proxy, env):
    env("ESIR_URL", f"{proxy.url}/another")
    env("ESIR_API_KEY", "c2VjcmV0")
    connect(proxy.url).describe()
    assert "authorization" not in proxy.requests[-1].headers


def test_tls_is_verified(proxy, env, tmp_path):
    proxy.use_tls(tmp_path / "ca.pem")
    env("ESIR_URL", proxy.url)
    with pytest.raises(EngineUnavailable, match=r"certificate.*not accepted.*ESIR_CA_CERTS"):
        connect().describe()
    with pytest.raises(EngineUnavailable, match="needs https://"):
        connect(proxy.url.replace("https", "http")).describe()
    trustme.CA().cert_pem.write_to_path(tmp_path / "other.pem")
    with pytest.raises(EngineUnavailable, match="not accepted"):
        connect(ca_certs=tmp_path / "other.pem").describe()
    assert not proxy.requests
    env("ESIR_CA_CERTS", str(tmp_path / "ca.pem"))
    assert connect().describe().url == proxy.url
    (tmp_path / "notes.txt").write_text("no certificate")
    for name, problem in (("notes.txt", "not a PEM certificate"), ("absent.pem", "No such file")):
        with pytest.raises(UsageError, match=problem):
            connect(ca_certs=tmp_path / name)


def test_a_certificate_for_another_host_is_refused(proxy, tmp_path):
    proxy.use_tls(tmp_path / "ca.pem", host="archive.invalid")
    with pytest.raises(EngineUnavailable, match="not accepted"):
        connect(proxy.url, ca_certs=tmp_path / "ca.pem").describe()


def test_a_rejected_write_is_done_once_after_growing_waits(proxy, direct, index, waits):
    proxy.refuse(429, on="_bulk", times=4)
    assert not direct.ndjson(f"{index}/_bulk", BULK)["errors"]
    assert len(waits) == 4 and waits == sorted(waits)
    assert count(direct, index) == 1


def test_back_off_ends(proxy, direct, waits):
    proxy.refuse(429, times=100)
    with pytest.raises(EngineError, match=r"queue is full.*too busy"):
        direct.describe()
    assert 10 < sum(waits) < 30


@pytest.mark.parametrize(
    ("status", "body", "message"),
    [
        (
            403,
            {"error": {"type": "security_exception", "reason": "action [x] is unauthorized"}},
            "privileges",
        ),
        (429, {"error": {"type": "cluster_block_exception", "reason": "flood-stage watermark"}}, "free some"),
        (413, b"<html><h1>Too Large</h1></html>", "HTTP 413: Too Large; raise"),
        (302, b"<p>Moved</p>", "redirects are not followed"),
        (200, b"<html>Sign in</html>", "does not answer as Elasticsearch"),
        (200, {"name": "something else"}, "does not answer as Elasticsearch"),
    ],
)
def test_refusals_come_with_a_cure_and_no_retry(proxy, direct, status, body, message):
    proxy.refuse(status, body)
    with pytest.raises(EngineError, match=message):
        direct.describe()
    assert len(proxy.requests) == 1


def test_after_an_outage_reads_are_repeated_and_writes_are_not(proxy, direct, index):
    proxy.lose_answer(on="_bulk")
    with pytest.raises(EngineUnavailable, match="closed the connection"):
        direct.ndjson(f"{index}/_bulk", BULK)
    proxy.refuse(503, on="_bulk")
    with pytest.raises(EngineUnavailable, match="HTTP 503"):
        direct.ndjson(f"{index}/_bulk", BULK)
    proxy.lose_answer(on="_count")
    proxy.refuse(503, on="_count")
    assert count(direct, index) == 1


def test_single_items_are_left_to_the_caller(proxy, direct, index):
    proxy.reject_items("_bulk")
    items = direct.ndjson(f"{index}/_bulk", BULK * 3)["items"]
    assert [item["index"]["status"] for item in items] == [429, 201, 429]
    assert reason(items[0]["index"]["error"]) == "es_rejected_execution_exception: the queue is full"
    assert count(direct, index) == 1


def test_time_outs(proxy, env):
    proxy.stall(times=2)
    with pytest.raises(EngineUnavailable, match=r"now 0\.1 seconds"):
        connect().request("GET", "/", request_timeout=0.1)
    env("ESIR_TIMEOUT", "0.2")
    with pytest.raises(EngineUnavailable, match=r"ESIR_TIMEOUT \(now 0\.2 seconds"):
        connect().describe()
    for nonsense in ("soon", "0", "-1", "nan"):
        env("ESIR_TIMEOUT", nonsense)
        with pytest.raises(UsageError, match="ESIR_TIMEOUT"):
            connect()


def test_a_closed_port_fails_at_once(waits):
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        with pytest.raises(EngineUnavailable, match=r"cannot reach.*unset ESIR_URL"):
            connect(f"http://127.0.0.1:{held.getsockname()[1]}").describe()
    assert not waits


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        (" HTTPS://Archive.invalid/ ", "https://archive.invalid:443"),
        ("http://u:p@[::1]:9200/es/", "http://[::1]:9200/es"),
    ],
)
def test_urls_as_typed(typed, url):
    assert Address.parse(typed).url == url


@pytest.mark.parametrize(
    ("url", "key"),
    [
        ("u:sesame@host.invalid:9200", None),
        ("https://u:sesame", None),
        ("https://u:sesame@", None),
        ("ftp://u:sesame@host.invalid", None),
        ("https://u:sesame@host.invalid:99999", None),
        ("https://u:sesame@[oops]", None),
        ("https://host..invalid", "sesame"),
        ("https://host.invalid?token=sesame", None),
        ("https://u:sesame@host.invalid", "sesame"),
        ("https://host.invalid", "open\nsesame"),
    ],
)
def test_malformed_settings_are_not_quoted_back(url, key):
    with pytest.raises(UsageError) as caught:
        Address.parse(url, key)
    assert "sesame" not in "".join(traceback.format_exception(caught.value))


def test_credentials_never_show(proxy, env, cli, caplog):
    def echo(request):
        return 401, {"error": f"user [Aladdin] sent {request.headers['authorization']}, that is {PASSWORD}"}

    caplog.set_level(logging.DEBUG)
    env("ESIR_URL", with_login(proxy.url, "Aladdin:open%20sesame"))
    engine = connect()
    shown = [repr(engine), repr(vars(engine)), repr(engine.describe())]
    proxy.intercept(echo)
    proxy.lose_answer(times=4)
    for _ in range(2):
        with pytest.raises(EsirError) as caught:
            engine.describe()
        shown += traceback.format_exception(caught.value)
    proxy.intercept(echo)
    for status in (1, 0):
        done = cli("engine", "status", status=status)
        shown += [done.stdout, done.stderr]
    assert proxy.url in done.stdout and "HTTP 401" in shown[-3]
    for secret in ("sesame", "Aladdin", BASIC.split()[1]):
        assert secret not in "".join(shown) + caplog.text
