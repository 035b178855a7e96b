"""After each fault the old collection is whole, the message names the cause, and a second run finishes."""

import json
import os
import queue
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from esir import Collection, connect
from esir.engine import batches, lock
from esir.engine.client import backoff
from esir.errors import EngineError, EngineUnavailable

OLD = [{"id": f"d{n}", "text": text} for n, text in enumerate(["harbour old", "old old ship", "harbour"])]
NEW = [{"id": f"d{n}", "text": "harbour new"} for n in range(1, 600)]
BOTH_WAYS = pytest.mark.parametrize("replace", [False, True], ids=["adding", "replacing"])
DOCUMENTS = r"door~\w+/_bulk"


class Scene:
    """A collection that holds OLD, and a writer who brings NEW through the proxy."""

    def __init__(self, collection, proxy, file):
        self.collection, self.proxy, self.file, self.engine = collection, proxy, file, collection.engine
        self.writer = Collection(collection.name, connect(proxy.url))
        self.before = self.seen()
        assert all(self.before)

    def seen(self):
        """What a plain client finds behind the alias, and how esir scores it."""
        path = f"/esir-{self.collection.name}"
        self.engine.request("POST", f"{path}/_refresh")
        hits = self.engine.request("POST", f"{path}/_search", {"size": 2000})["hits"]["hits"]
        found = self.collection.search("harbour old", model="ltc.nnn")
        return sorted((hit["_source"]["id"], hit["_source"]["text"]) for hit in hits), found

    def write(self, replace=False):
        return self.writer.index(self.file, fields="text", replace=replace)

    def start(self, replace=False):
        command = ["index", self.file, "-c", self.collection.name, "--fields=text", *["--replace"] * replace]
        return subprocess.Popen(
            [sys.executable, "-m", "esir", *command],
            env=os.environ | {"ESIR_URL": self.proxy.url},
            stderr=subprocess.PIPE,
            text=True,
        )

    def hold(self, on):
        """Delays a request: gives a queue in which it arrives, and an event that lets it on."""
        arrived, go = queue.Queue(), threading.Event()

        def handle(request):
            arrived.put(request)
            go.wait(60)
            return self.proxy.forward(request)

        self.proxy.intercept(handle, on=on)
        return arrived, go

    def is_old(self):
        return self.seen() == self.before

    def finish(self, replace=False):
        self.write(replace)
        self.check_new(replace)

    def check_new(self, replace=False):
        wanted = NEW if replace else OLD[:1] + NEW
        assert self.seen()[0] == sorted((one["id"], one["text"]) for one in wanted)
        assert self.collection.info().tokens == {"text": 2 * len(wanted)}
        # Nothing is left over: an index and its ledger, three aliases, and no hidden document.
        indices = self.engine.request("GET", f"/esir.{self.collection.name}.*/_alias")
        assert sorted(len(index["aliases"]) for index in indices.values()) == [1, 2]
        backing = self.collection.revision().head.backing
        assert self.engine.request("GET", f"/{backing}/_count")["count"] == len(wanted)


@pytest.fixture
def scene(new_collection, proxy, jsonl, monkeypatch):
    monkeypatch.setattr(batches, "backoff", lambda: (0 for _ in backoff()))
    collection = new_collection()
    collection.index(jsonl(OLD), fields="text", shards=2)
    return Scene(collection, proxy, jsonl(NEW))


@BOTH_WAYS
def test_esir_killed(scene, replace, caplog):
    caplog.set_level("INFO", "esir")
    arrived, go = scene.hold("ledger/_bulk")  # every document is in the engine by then
    with scene.start(replace) as process:
        arrived.get(timeout=60)
        assert scene.is_old()
        process.kill()
    go.set()
    assert scene.is_old()
    scene.finish(replace)
    assert "was cut off" in caplog.text and "Waiting" not in caplog.text


def test_esir_killed_between_the_commit_and_the_clearing_up(scene):
    scene.proxy.intercept(scene.proxy.forward, on="/_aliases")
    arrived, go = scene.hold("/_aliases")
    with scene.start() as process:
        commit = arrived.get(timeout=60)
        process.kill()
    assert scene.proxy.forward(commit)[0] == 200
    assert len(scene.seen()[0]) == 600
    scene.finish()
    # The same request once more, as from a writer who stalled.
    assert scene.proxy.forward(commit)[0] == 404
    go.set()
    scene.check_new()


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
@BOTH_WAYS
def test_ctrl_c(scene, replace):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # background jobs inherit it ignored
    arrived, go = scene.hold(DOCUMENTS)
    with scene.start(replace) as process:
        arrived.get(timeout=60)
        process.send_signal(signal.SIGINT)
        go.set()
        message = process.stderr.read()
    assert process.returncode == 130
    assert "interrupted" in message and "Traceback" not in message
    assert scene.is_old()
    scene.finish(replace)


def test_items_that_the_engine_is_too_busy_for_are_sent_again(scene):
    scene.proxy.reject_items(DOCUMENTS, times=4)
    scene.proxy.reject_items("_msearch", times=2)
    scene.finish()


@BOTH_WAYS
def test_items_that_the_engine_refuses(scene, replace):
    error = {"type": "mapper_parsing_exception", "reason": "failed to parse"}
    scene.proxy.reject_items(DOCUMENTS, every=100, status=400, error=error)
    with pytest.raises(EngineError, match="refused a document: mapper_parsing_exception"):
        scene.write(replace)
    assert scene.is_old()
    scene.finish(replace)


def test_documents_that_are_written_twice_as_when_a_replica_takes_over(scene):
    scene.proxy.intercept(
        lambda request: scene.proxy.forward(request) and scene.proxy.forward(request), on=DOCUMENTS
    )
    scene.finish()


def test_items_that_vanish(scene):
    scene.proxy.reject_items(DOCUMENTS, every=100, status=201, error=None)
    with pytest.raises(EngineError, match="segments where 600 belong, so nothing was changed"):
        scene.write()
    assert scene.is_old()
    scene.finish()


@BOTH_WAYS
def test_documents_that_arrive_after_their_writer_gave_up(scene, replace):
    late = []
    scene.proxy.intercept(late.append, on=DOCUMENTS)
    with pytest.raises(EngineUnavailable, match="closed the connection"):
        scene.write(replace)
    scene.proxy.forward(late[0])
    assert scene.is_old()
    scene.finish(replace)
    scene.proxy.forward(late[0])
    scene.check_new(replace)


def test_a_commit_whose_answer_is_lost_is_whole(scene):
    scene.proxy.lose_answer(on="/_aliases")
    with pytest.raises(EngineUnavailable):
        scene.write(replace=True)
    assert len(scene.seen()[0]) == len(NEW)
    assert scene.write().unchanged == len(NEW)
    scene.check_new(replace=True)


def test_a_disk_block(scene):
    def block(state):
        path = f"/esir.{scene.collection.name}.*/_settings"
        scene.engine.request("PUT", path, {"index.blocks.read_only_allow_delete": state})

    def fill_disk(request):
        block(True)
        return scene.proxy.forward(request)

    scene.proxy.intercept(fill_disk, on=DOCUMENTS)
    for _ in ("during the change", "before it"):
        with pytest.raises(EngineError, match="free some space on the engine's disk"):
            scene.write()
        assert scene.is_old()
        block(True)  # engines lift the block when they next find the disk free
    block(None)
    scene.finish()
    block(True)
    scene.collection.delete()
    assert scene.engine.request("GET", f"/esir.{scene.collection.name}.*") == {}


def test_two_writers_take_turns(scene, jsonl, caplog):
    caplog.set_level("INFO", "esir")
    arrived, go = scene.hold(DOCUMENTS)
    with scene.start() as first, ThreadPoolExecutor() as pool:
        arrived.get(timeout=60)
        second = pool.submit(scene.collection.index, jsonl([{"id": "late", "text": "winter"}]))
        while f"Waiting for process {first.pid}" not in caplog.text:
            assert not second.done()
            go.wait(0.02)
        go.set()
        assert (first.wait(), second.result().segments) == (0, 601)
    scene.collection.remove("late")
    scene.check_new()


def test_a_stalled_writer_is_shut_out(scene, jsonl, monkeypatch):
    monkeypatch.setattr(lock, "_SILENCE", 0.3)
    monkeypatch.setattr(lock, "_HEARTBEAT", 600)
    arrived, go = scene.hold(DOCUMENTS)
    with ThreadPoolExecutor() as pool:
        stalled = pool.submit(scene.write)
        arrived.get(timeout=60)
        scene.collection.index(jsonl([{"id": "d7", "text": "winter"}]))
        scene.before = scene.seen()
        go.set()
        with pytest.raises(EngineError, match="another writer"):
            stalled.result()
    assert len(scene.before[0]) == 4 and scene.is_old()
    scene.finish()


@pytest.mark.parametrize(
    ("at", "replace", "options"),
    [
        ("_mapping", True, {"model": "bm25"}),
        ("_source", False, {"model": "bm25"}),
        ("_analyze", True, {"model": "bm25"}),
        ("_msearch", False, {"model": "bm25"}),
        ("_msearch", False, {"model": "ltc.nnn"}),
        ("_msearch", True, {"model": "ltc.nnn", "scorer": "local"}),
    ],
)
def test_a_run_that_a_change_overtakes_is_made_again(scene, scores, at, replace, options):
    def change(request):
        scene.collection.index(scene.file, fields="text", replace=replace)
        return scene.proxy.forward(request)

    scene.proxy.intercept(change, on=at)
    [overtaken] = scores(scene.writer, ["harbour new"], **options)
    assert [overtaken] == scores(scene.collection, ["harbour new"], **options)
    assert scene.collection.info().segments >= len(NEW)


def test_a_shard_that_fails_or_times_out_is_an_error(scene, scores):
    for damage, message in (
        ({"timed_out": True}, "timed out"),
        ({"_shards": {"failed": 1}}, "a shard failed"),
    ):

        def partial(request, damage=damage):
            [answer] = json.loads(scene.proxy.forward(request)[1])["responses"]
            return 200, {"responses": [answer | damage]}

        scene.proxy.intercept(partial, on="_msearch")
        with pytest.raises(EngineError, match=message):
            scores(scene.writer, ["harbour"], model="bm25")

    # A document with no length makes the script fail, on its own shard only.
    path = f"/esir-{scene.collection.name}/_doc/stray"
    scene.engine.request("PUT", path, {"id": "stray", "text": "harbour"}, refresh=True)
    with pytest.raises(EngineError, match=r"a search failed: .* doesn't have a value"):
        scores(scene.collection, ["harbour"], model="bm25")
