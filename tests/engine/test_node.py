import os
import shutil
import socket
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
import urllib3

from esir import Collection
from esir.engine import install
from esir.engine.client import connect
from esir.engine.launch import heap_size
from esir.engine.local import LocalEngine
from esir.errors import EngineUnavailable, UsageError

pytestmark = pytest.mark.skipif(bool(os.environ.get("ESIR_URL")), reason="ESIR_URL selects a cluster")


@pytest.fixture
def local(tmp_path, monkeypatch):
    """The engine of a new home, inside a folder that no other account can enter."""
    tmp_path.chmod(0o700)
    monkeypatch.setenv("ESIR_HOME", str(tmp_path / "my archivé, 1"))
    monkeypatch.setenv("ESIR_HEAP", "512m")
    engine = LocalEngine()
    yield engine
    engine.stop()
    shutil.rmtree(engine.folder, ignore_errors=True)


def test_the_life_of_a_node(local, cli, tmp_path, jsonl):
    """One story, since each start of a JVM takes seconds."""
    pid_file = tmp_path / "my archivé, 1" / "engine.pid"
    pid_file.write_text(str(os.getpid()))  # stale, and reused by another program

    # Two commands at once share one node, and one of them says how to stop it.
    with ThreadPoolExecutor() as pool:
        both = list(pool.map(lambda _: cli("engine", "start", env={"ESIR_API_KEY": "sesame"}), range(2)))
    assert both[0].stdout == both[1].stdout
    assert "".join(done.stderr for done in both).count("esir engine stop") == 1
    engine, node = connect(), local.find()
    assert engine.is_local and engine.url in both[0].stdout

    # It is unprivileged, private, and on loopback.
    process = psutil.Process(node.pid)
    assert process.uids().effective != 0 and process.gids().effective != 0
    assert tmp_path.stat().st_mode & 0o777 == 0o700
    assert node.folder.stat().st_mode & 0o067 == (node.folder / "data").stat().st_mode & 0o077 == 0
    [about] = engine.request("GET", "/_nodes/http,transport")["nodes"].values()
    bound = about["http"]["bound_address"] + about["transport"]["bound_address"]
    assert {address.rpartition(":")[0] for address in bound} == {"127.0.0.1"}
    engine.request("PUT", "/kept/_doc/1", {"word": "Sweden"}, refresh=True)
    from_a_page = urllib3.request(
        "POST", f"{engine.url}/kept/_close", headers={"origin": "https://page.invalid"}
    )
    assert from_a_page.status == 403

    # More new scripts than the default limit of 75 in five minutes.
    for number in range(80):
        answer = engine.request(
            "POST", "/_scripts/painless/_execute", {"script": {"source": f"{number} + 1"}}
        )
        assert answer["result"] == str(number + 1)

    # A damaged pid file leads to the same node.
    pid_file.write_bytes(b"\xff\x00")
    assert local.start() == node

    # Killed while a collection is replaced.
    collection, port = Collection("archive", engine), node.port
    collection.index(jsonl([{"id": "old", "text": "harbour"}]), fields="text")
    many = jsonl({"id": f"new{number}", "text": "harbour"} for number in range(1500))
    with pytest.raises(EngineUnavailable, match="the local engine stopped; run the command again"):
        collection.index(
            many, fields="text", replace=True, progress=lambda done, _: done > 1100 and node.stop(kill=True)
        )
    assert local.find() is None

    # Its port is taken too: an open connection brings it back, with its data.
    with socket.socket() as squatter:
        squatter.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        squatter.bind(("127.0.0.1", port))
        assert engine.request("GET", "/kept/_source/1") == {"word": "Sweden"}
    revived = local.find()
    assert revived.port != port
    assert [hit.segment.id for hit in collection.search("harbour")] == ["old"]
    assert collection.index(many, fields="text", replace=True).segments == 1500
    assert len(engine.request("GET", "/esir.*/_alias")) == 2

    cli("engine", "stop")
    assert not revived.is_alive()
    assert "stopped" in cli("engine", "status", status=3).stdout


def test_another_program_with_the_pid_is_left_alone(local, tmp_path):
    (tmp_path / "my archivé, 1" / "engine.pid").write_text(str(os.getpid()))
    assert not local.stop()
    with pytest.raises(EngineUnavailable, match="esir engine start"):
        connect(start=False)


def test_a_half_done_installation_is_made_again(tmp_path, monkeypatch):
    downloads = []

    def download(prefix, scratch):
        downloads.append(prefix)
        for module in ("lang-painless", "ingest-geoip"):
            folder = install.Programs(prefix).opensearch / "modules" / module
            folder.mkdir(parents=True)
            (folder / "module.jar").write_text("whole")
        if len(downloads) == 1:
            raise KeyboardInterrupt

    monkeypatch.setattr(install, "_cache", lambda: tmp_path)
    monkeypatch.setattr(install, "_download", download)
    with pytest.raises(KeyboardInterrupt):
        install.programs()
    [jar] = install.programs().opensearch.rglob("*.jar")
    install.programs()
    assert len(downloads) == 2
    jar.write_text("cut")
    install.programs()
    assert len(downloads) == 3 and jar.read_text() == "whole"


def test_heap_sizes(monkeypatch):
    monkeypatch.delenv("ESIR_HEAP", raising=False)
    assert 512 <= heap_size() <= 8192
    assert [heap_size(text) for text in ("512m", "4G", "1.5 GB")] == [512, 4096, 1536]
    for text in ("4", "lots", "1m", "4g -Xint"):
        with pytest.raises(UsageError, match="ESIR_HEAP"):
            heap_size(text)
