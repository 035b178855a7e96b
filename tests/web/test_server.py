import signal
import socket
import subprocess
import sys
from urllib.request import urlopen

import pytest

from esir.engine.client import connect
from esir.errors import UsageError
from esir.web.guard import Access
from esir.web.library import Library

TOKEN = "a-token-of-enough-length"


def test_the_command_serves_on_loopback_until_it_is_interrupted(site, cli):
    command = [sys.executable, "-m", "esir", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().strip()
            assert url.startswith("http://127.0.0.1:")
            with urlopen(f"{url}api/collections") as answer:
                assert site.collection in answer.read().decode()
        finally:
            server.send_signal(signal.SIGINT)
        assert "Traceback" not in server.stderr.read()
    assert server.returncode == 0
    assert "already in use" in cli("serve", "--port", site.server.port, status=1).stderr


@pytest.mark.parametrize(
    "options", [{"host": "0.0.0.0"}, {"names": ("archive.example",)}, {"token": "short"}]
)
def test_sharing_needs_a_good_token(options):
    with pytest.raises(UsageError, match="token"):
        Access(**options)


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:80", 200),
        ("[::1]:8000", 200),
        ("other.example", 400),
        ("localhost.example", 400),
        ("", 400),
    ],
)
def test_only_our_own_host_names_are_answered(site, host, status):
    assert (site.collection in site.get("/api/collections", status, {"host": host}).text) == (status == 200)


def test_a_token_guards_everything_but_the_styles(engine, site, serve):
    with serve(Library(engine), site.collection, Access(names=("archive.example",), token=TOKEN)) as guarded:
        for path in ("/", "/search", "/search.csv", "/recording", "/media", "/api/search"):
            asked = {"q": "Sweden", "id": "wojcik"}
            guarded.get(path, 401, **asked)
            guarded.get(path, 401, {"authorization": f"Bearer {TOKEN}x"}, **asked)
            guarded.get(path, 307 if path == "/" else 200, {"authorization": f"Bearer {TOKEN}"}, **asked)
        guarded.get("/static/base.css", headers={"host": "archive.example"})
        assert "not the token" in guarded.get("/search", 401, method="POST", body="token=wrong").text
        cookie = guarded.get("/search", 303, method="POST", body=f"token={TOKEN}").headers["set-cookie"]
        assert "HttpOnly" in cookie and TOKEN not in cookie
        guarded.get("/search", headers={"cookie": cookie.partition(";")[0]})


@pytest.mark.parametrize("method", ["POST", "PUT", "DELETE"])
def test_nothing_can_be_changed(site, method):
    assert "read-only" in site.get("/recording", 405, method=method, id="wojcik").text


def test_media_is_served_in_ranges(site, archive):
    answer = site.get("/media", 206, {"range": "bytes=8-99"}, id="lighthouse")
    assert answer.content == (archive.folder / "lighthouse.wav").read_bytes()[8:100]
    assert answer.headers["content-type"] == "audio/wav"


def test_no_other_file_is_served(site, archive):
    for id in ("okonkwo", "wojcik.wav", archive.folder / "wojcik.wav"):
        site.get("/media", 404, id=id)
    site.get("/static/../guard.py", 404)


def test_pages_follow_the_collection_and_its_media(engine, new_collection, serve, silence, tmp_path):
    collection, audio = new_collection(), tmp_path / "tape.wav"
    (tmp_path / "tape.srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nthe harbour froze\n")
    silence(audio, 2)
    collection.index(tmp_path)
    with serve(Library(engine), collection.name) as site:
        assert "data-media" in site.get("/search", q="harbour").text
        audio.unlink()
        audio.symlink_to(tmp_path / "tape.srt")
        assert "has moved" in site.get("/media", 404, id="tape").text
        assert "data-media" not in site.get("/search", q="harbour").text
        (tmp_path / "later.txt").write_text("the harbour thawed")
        collection.index(tmp_path)
        assert "thawed" in site.get("/search", q="harbour").text
        assert "later" in site.get("/recordings").text
        collection.delete()
        assert "See the collections" in site.get("/search", 404, q="harbour").text
        assert collection.name not in site.get("/").text


def test_with_no_collection_the_front_page_says_how_to_make_one(engine, serve):
    class Empty(Library):
        def names(self):
            return []

    with serve(Empty(engine)) as site:
        assert "esir index FOLDER" in site.get("/").text


def test_a_stopped_local_engine_is_explained_and_not_started(serve, monkeypatch, tmp_path):
    monkeypatch.delenv("ESIR_URL", raising=False)
    monkeypatch.setenv("ESIR_HOME", str(tmp_path))
    with serve(Library()) as site:
        assert "<code>esir engine start</code>" in site.get("/").text
        assert "<code>esir engine start</code>" in site.get("/search", 503, q="a").text
        assert "esir engine start" in site.get("/api/search", 503, q="a").json()["error"]


def test_an_unreachable_cluster_is_named_without_its_password(serve):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        with serve(Library(connect(f"http://me:hush-hush@{address}"))) as site:
            for text in (site.get("/").text, site.get("/search", 503, q="a").text):
                assert address in text and "hush-hush" not in text
