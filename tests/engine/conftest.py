"""A proxy on loopback in front of the real engine, which can ask for credentials, speak TLS and misbehave."""

import json
import os
import re
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import pytest
import trustme
import urllib3

from esir.engine.address import Address
from esir.engine.client import connect

BUSY = {"type": "es_rejected_execution_exception", "reason": "the queue is full"}


class Request(NamedTuple):
    method: str
    target: str
    headers: dict
    body: bytes


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def answer(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        reply = self.server.answer(Request(self.command, self.path, headers, body))
        if reply is None:
            self.close_connection = True
            return
        status, content = reply
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        self.send_header("content-type", "text/html" if content.startswith(b"<") else "application/json")
        self.send_header("content-length", str(len(content)))
        for name, value in self.server.reply_headers.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = answer

    def log_message(self, *args):
        pass


class Proxy(ThreadingHTTPServer):
    """Passes requests on and keeps them in `requests`, until told to do otherwise.

    Each fault takes `on`, a pattern for the URLs that it applies to, and `times`.
    """

    def __init__(self, upstream, pool):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.reply_headers = [], {}
        self.authorization = None  # the header that clients must send
        self.closing = threading.Event()
        self._upstream, self._pool, self._faults, self._lock = upstream, pool, [], threading.Lock()

    def use_tls(self, ca_file, host="127.0.0.1"):
        """Speaks TLS from now on, as `host`, certified by a new authority that goes to `ca_file`."""
        authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.issue_cert(host).configure_cert(context)
        authority.cert_pem.write_to_path(ca_file)
        self.socket = context.wrap_socket(self.socket, server_side=True)
        self.url = self.url.replace("http:", "https:")

    def intercept(self, handle, on="", times=1):
        """`handle(request)` answers, with (status, JSON or bytes), or with None to hang up."""
        self._faults += [(on, handle)] * times

    def refuse(self, status, body=None, **when):
        self.intercept(lambda request: (status, body or {"error": BUSY, "status": status}), **when)

    def lose_answer(self, **when):
        """The engine does the work, and the connection breaks before the answer."""
        self.intercept(lambda request: self.forward(request) and None, **when)

    def stall(self, **when):
        self.intercept(lambda request: self.closing.wait() and None, **when)

    def reject_items(self, on, every=2, times=1, status=429, error=BUSY):
        """Keeps every nth item of a `_bulk` or `_msearch`, from the first, from the engine, and says so."""

        def handle(request):
            lines, items = iter(request.body.splitlines(keepends=True)), []
            for line in lines:
                items.append(line if "delete" in json.loads(line) else line + next(lines))
            member = "items" if "_bulk" in request.target else "responses"
            kept = b"".join(item for number, item in enumerate(items) if number % every)
            answer = json.loads(self.forward(request._replace(body=kept))[1]) if kept else {}
            results = answer.setdefault(member, [])
            for number in range(0, len(items), every):
                failure = {"status": status} | ({"error": error} if error else {})
                if member == "items":
                    [(action, about)] = json.loads(items[number].splitlines()[0]).items()
                    failure, answer["errors"] = {action: about | failure}, True
                results.insert(number, failure)
            return 200, answer

        self.intercept(handle, on=on, times=times)

    def forward(self, request):
        headers = {
            name: value for name, value in request.headers.items() if name in ("accept", "content-type")
        }
        if self._upstream.authorization:
            headers["authorization"] = self._upstream.authorization
        url = self._upstream.url + request.target
        response = self._pool.request(request.method, url, body=request.body or None, headers=headers)
        return response.status, response.data

    def answer(self, request):
        self.requests.append(request)
        if self.authorization not in (None, request.headers.get("authorization")):
            return 401, {"error": {"type": "security_exception", "reason": "unable to authenticate"}}
        with self._lock:
            fault = next((fault for fault in self._faults if re.search(fault[0], request.target)), None)
            if fault:
                self._faults.remove(fault)
        return fault[1](request) if fault else self.forward(request)

    def handle_error(self, request, client_address):
        """Clients hang up on purpose here."""


@pytest.fixture
def proxy():
    """A `Proxy`, which signs in to the engine itself. Reach it with `connect(proxy.url)` or `ESIR_URL`."""
    url = os.environ.get("ESIR_URL")
    upstream = Address.parse(url, os.environ.get("ESIR_API_KEY")) if url else Address(connect().url)
    pool = urllib3.PoolManager(maxsize=16, retries=False, ca_certs=os.environ.get("ESIR_CA_CERTS"))
    with pool, Proxy(upstream, pool) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()
