import http.client
import json
import secrets
import shutil
import threading
import wave
from contextlib import closing, contextmanager
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlencode

import pytest

import esir
from esir.web.guard import Access
from esir.web.library import Library
from esir.web.server import Server

SAMPLE = Path(esir.__file__).parent / "sample"
CAPTIONS = """WEBVTT

00:00:02.000 --> 00:00:06.000
<v Ruth>The lighthouse was annihilated by the storm.

00:00:06.000 --> 00:00:12.000
<v Tom>We rebuilt it with granite from the quarry.
"""
MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script>'
ODD = {
    "id": "odd#1",
    "recording": '../<i>odd</i>&"#?',
    "speaker": "=<u>Eve</u>",
    "text": f'=HYPERLINK("x") walrus {MARKUP} café',
    "keywords": ["<s>tusks</s>"],
    "summary": "<s>A walrus</s>",
}


class Site:
    """A running server, and a client that asks it about one collection."""

    def __init__(self, server, collection):
        self.server, self.collection = server, collection

    def url(self, path, **parameters):
        return self.server.url.removesuffix("/") + self._path(path, parameters)

    def get(self, path, status=200, headers=None, method="GET", body=None, **parameters):
        with closing(http.client.HTTPConnection("127.0.0.1", self.server.port, timeout=60)) as connection:
            connection.request(method, self._path(path, parameters), body, headers or {})
            response = connection.getresponse()
            content = response.read()
        text = content.decode(errors="replace")
        assert response.status == status, text
        return SimpleNamespace(
            headers=response.headers, content=content, text=text, json=lambda: json.loads(text)
        )

    def _path(self, path, parameters):
        return f"{path}?{urlencode({'collection': self.collection} | parameters, doseq=True)}"


@pytest.fixture(scope="session")
def serve():
    @contextmanager
    def running(library, collection="default", access=None):
        server = Server(access or Access(), 0, library)
        thread = threading.Thread(target=server.run)
        thread.start()
        try:
            yield Site(server, collection)
        finally:
            server.stop()
            thread.join()

    return running


@pytest.fixture(scope="session")
def silence():
    def write(path, seconds):
        with wave.open(str(path), "wb") as file:
            file.setparams((1, 1, 8000, 0, "NONE", ""))
            file.writeframes(b"\x80" * 8000 * seconds)

    return write


@pytest.fixture(scope="session")
def archive(engine, tmp_path_factory, silence):
    """The sample, with audio for one interview; captions with audio beside them; a passage full of markup."""
    folder = tmp_path_factory.mktemp("archive")
    segments = list(map(json.loads, (SAMPLE / "interviews.jsonl").read_text("utf-8").splitlines()))
    segments[0]["media"] = "wojcik.wav"
    (folder / "interviews.jsonl").write_text("\n".join(map(json.dumps, [*segments, ODD])))
    (folder / "lighthouse.vtt").write_text(CAPTIONS)
    silence(folder / "wojcik.wav", 160)
    silence(folder / "lighthouse.wav", 12)
    collection = esir.Collection(f"test-{secrets.token_hex(5)}", engine)
    collection.index(folder, metadata=SAMPLE / "metadata.jsonl")
    yield SimpleNamespace(collection=collection, folder=folder, segments=segments, odd=ODD, markup=MARKUP)
    collection.delete()


@pytest.fixture(scope="session")
def site(engine, archive, serve):
    with serve(Library(engine), archive.collection.name) as running:
        yield running


@pytest.fixture(scope="module")
def browser():
    found = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not found:
        pytest.skip("no Chromium or Chrome is on PATH")
    from playwright.sync_api import sync_playwright

    with (
        sync_playwright() as playwright,
        closing(playwright.chromium.launch(executable_path=found)) as launched,
    ):
        yield launched


@pytest.fixture
def page(browser):
    """Fails the test if a script fails, the page's policy blocks something, or it asks another host."""
    problems = []
    with closing(browser.new_context(viewport={"width": 1200, "height": 700})) as context:
        page = context.new_page()
        page.on("pageerror", problems.append)
        page.on(
            "console", lambda message: "Content Security" in message.text and problems.append(message.text)
        )
        own = ("http://127.0.0.1:", "data:")
        page.on("request", lambda request: request.url.startswith(own) or problems.append(request.url))
        yield page
    assert not problems
