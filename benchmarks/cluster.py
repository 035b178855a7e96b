"""Three nodes on loopback with three shards and a replica, beside one node, and with nodes killed.

    python -m benchmarks.cluster --data DIR

It starts the nodes itself, with 768 MB of heap each, and exits 1 if any result is wrong.
"""

import argparse
import secrets
import socket
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from itertools import islice
from pathlib import Path

import numpy as np

from esir import Collection, connect, read_recordings, read_topics
from esir.engine.client import Engine
from esir.engine.launch import await_ready, launch
from esir.errors import EngineError
from esir.evaluation.tables import Table
from esir.formats.segments import write_recordings
from esir.records import Run, Topic

FIELDS = "text,sounds,context"
RANKINGS = [{}, {"model": "ltc.ltc"}, {"model": "lnc.ltc"}, {"model": "dph", "fields": "text,context^0.2"}]
TOPICS = 64


class Cluster:
    def __init__(self, folder: Path) -> None:
        self._folder, self.nodes = folder, {}
        with ExitStack() as stack:
            listeners = {name: stack.enter_context(socket.create_server(("127.0.0.1", 0))) for name in "abc"}
            self._ports = {name: listener.getsockname()[1] for name, listener in listeners.items()}

    def start(self, *names: str) -> None:
        for name in names:
            settings = {
                "node.name": name,
                "transport.port": self._ports[name],
                "discovery.type": None,
                "discovery.seed_hosts": [f"127.0.0.1:{port}" for port in self._ports.values()],
                "cluster.initial_cluster_manager_nodes": list(self._ports),
            }
            self.nodes[name] = launch(self._folder / name, settings, heap="768m")
        for name in names:
            await_ready(self.nodes[name])

    def kill(self, *names: str) -> None:
        for name in names or list(self.nodes):
            self.nodes[name].stop(kill=True)


def settle(engine: Engine, nodes: int, status: str) -> None:
    wanted = {"wait_for_nodes": nodes, "wait_for_status": status, "timeout": "5m"}
    engine.request("GET", "/_cluster/health", request_timeout=310, **wanted)


def same(run: Run, wanted: Run) -> bool:
    """Whether scores agree to 1e-6 rank by rank, with the same documents above the last score."""
    for topic, (ids, scores) in wanted.items():
        found = dict(zip(*run[topic], strict=True))
        if len(found) != len(ids) or not np.allclose(run[topic].scores, scores, 1e-6, 0):
            return False
        above = [(id, score) for id, score in zip(ids, scores, strict=True) if score > scores[-1] * 1.00001]
        if any(abs(found.get(id, 0) - score) > 1e-6 * score for id, score in above):
            return False
    return True


def trials(
    cluster: Cluster, single: Collection, part: Path, whole: Path, topics: Sequence[Topic]
) -> Iterator[tuple[str, str, bool]]:
    """Each trial's name, what came of it, and whether that is right."""

    def runs(collection: Collection) -> list[Run]:
        return [collection.run(topics, **ranking) for ranking in RANKINGS]

    def compare(wanted: Sequence[Run], error_will_do: bool = False) -> tuple[str, bool]:
        try:
            is_same = all(map(same, runs(spread), wanted))
        except EngineError as error:
            return f"error: {error}", error_will_do
        return "runs equal one node's" if is_same else "runs differ", is_same

    single.index(part, fields=FIELDS)
    before = runs(single)
    single.index(whole)
    after = runs(single)

    cluster.start("a", "b", "c")
    [about] = connect(cluster.nodes["a"].url).request("GET", "/_cat/cluster_manager", format="json")
    manager = about["node"]
    entrance, other = (name for name in cluster.nodes if name != manager)
    engine = connect(cluster.nodes[entrance].url)
    settle(engine, 3, "green")
    spread = Collection("meetings", engine)
    spread.index(part, fields=FIELDS, shards=3)
    settle(engine, 3, "green")
    copies = engine.request("GET", "/_cluster/health/esir-meetings")["active_shards"]
    yield "three shards and a replica", f"{copies} copies", copies == 6
    yield "all nodes up", *compare(before)

    threading.Timer(0.3, cluster.kill, [other]).start()
    yield "a node killed during the runs", *compare(before, error_will_do=True)
    settle(engine, 2, "yellow")
    yield "the runs again", *compare(before)

    cluster.start(other)
    settle(engine, 3, "green")
    try:
        spread.index(whole, progress=lambda done, total: done > total / 2 and cluster.kill(manager))
        outcome, wanted = "finished", after
    except EngineError as error:
        outcome, wanted = f"error: {error}", before
    yield "the cluster manager killed during indexing", outcome, not cluster.nodes[manager].is_alive()
    settle(engine, 2, "yellow")
    yield "the collection after that", *compare(wanted)
    spread.index(whole)
    yield "indexing again", *compare(after)

    cluster.kill(other)
    yield "two nodes of three dead", *compare(after, error_will_do=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    meetings = parser.parse_args().data / "meetings"
    whole, topics = meetings / "asr.jsonl.gz", read_topics(meetings / "topics.tsv")[:TOPICS]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        folder.chmod(0o711)  # under root, the nodes run as nobody
        write_recordings(folder / "part.jsonl", islice(read_recordings(whole), 0, None, 2))
        cluster, single = Cluster(folder), Collection(f"benchmark-{secrets.token_hex(4)}")
        try:
            results = list(trials(cluster, single, folder / "part.jsonl", whole, topics))
        finally:
            cluster.kill()
            with suppress(EngineError):
                if single.exists():
                    single.delete()
    rows = [(trial, outcome, "yes" if right else "NO") for trial, outcome, right in results]
    print(Table("", ("trial", "outcome", "right"), rows).to_markdown())
    raise SystemExit(not all(right for *_, right in results))


if __name__ == "__main__":
    main()
