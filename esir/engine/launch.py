"""Starting a node: its settings, its JVM, and the wait until it serves."""

import os
import re
import shutil
import subprocess
import threading
import time
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

import orjson
import psutil

from esir.engine import account
from esir.engine.address import Address
from esir.engine.client import Engine
from esir.engine.install import Programs, programs
from esir.engine.node import Node, log_file, ports_file, signature
from esir.errors import EngineUnavailable, UsageError

SETTINGS: dict[str, Any] = {
    "cluster.name": "esir",
    "node.name": "esir",
    "node.portsfile": True,
    # Alone, on loopback, on ports that the system finds free.
    "discovery.type": "single-node",
    "network.host": "127.0.0.1",
    "http.port": 0,
    "transport.port": 0,
    # CORS with no origin allowed turns away whatever a page of another site sends.
    "http.cors.enabled": True,
    "action.destructive_requires_name": True,
    # The default shares of the disk block writes on a laptop with many gigabytes left.
    "cluster.routing.allocation.disk.watermark.low": "500mb",
    "cluster.routing.allocation.disk.watermark.high": "400mb",
    "cluster.routing.allocation.disk.watermark.flood_stage": "300mb",
    "cluster.max_shards_per_node": 3000,
    "cluster.routing.allocation.node_initial_primaries_recoveries": 16,
    "script.max_compilations_rate": "1000000/1m",
    "script.cache.max_size": 2000,
    # The parallel collector lets garbage fill the heap, which this breaker would take for load.
    "indices.breaker.total.use_real_memory": False,
}

_JVM_OPTIONS = (
    "-XX:+UseParallelGC",
    "-XX:+UseCompactObjectHeaders",
    "-XX:+ExitOnOutOfMemoryError",
    "-XX:-UsePerfData",
    "--enable-native-access=ALL-UNNAMED",
    "--sun-misc-unsafe-memory-access=allow",
    "-Djava.awt.headless=true",
    "-Djava.net.preferIPv4Stack=true",
    "-Djava.locale.providers=SPI,CLDR",
    "-Djna.nosys=true",
    "-Dio.netty.noUnsafe=true",
    "-Dio.netty.noKeySetOptimization=true",
    "-Dio.netty.recycler.maxCapacityPerThread=0",
    "-Dio.netty.allocator.numDirectArenas=0",
    "-Dlog4j.shutdownHookEnabled=false",
    "-Dlog4j2.disable.jmx=true",
    "-Dorg.apache.lucene.store.MMapDirectory.sharedArenaMaxPermits=1",
    "-Dopensearch.distribution.type=tar",
    "-Dopensearch.bundled_jdk=false",
)

_LOGGING = """\
status = error
appender.console.type = Console
appender.console.name = console
appender.console.layout.type = PatternLayout
appender.console.layout.pattern = [%d{ISO8601}][%p][%c{1}] %m%n
rootLogger.level = warn
rootLogger.appenderRef.console.ref = console
"""

_START_SECONDS = 300


def launch(folder: Path, settings: Mapping[str, Any] | None = None, *, heap: str | None = None) -> Node:
    """Starts a node in `folder` and returns at once; `await_ready` waits for it.

    `settings` go over the defaults, and None takes one away. The JVM's account must be able to
    enter the folder's parent.
    """
    heap_mb, installed = heap_size(heap), programs()
    folder.mkdir(mode=0o700, exist_ok=True)
    folder = folder.resolve()
    _prepare(folder, settings or {})
    with log_file(folder).open("wb") as log:
        process = subprocess.Popen(
            _command(installed, folder, heap_mb),
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            cwd=folder / "logs",
            # Neither the user's secrets nor their Java options reach the JVM.
            env={"LC_ALL": "C.UTF-8"} | {k: v for k, v in os.environ.items() if k == "SYSTEMROOT"},
            start_new_session=True,
            umask=0o077,
            **account.process_options(),
        )
    threading.Thread(target=process.wait, daemon=True).start()  # leaves no zombie
    return Node(folder, process.pid)


def await_ready(node: Node) -> None:
    """Waits until the node listens and has opened its indices."""
    deadline = time.monotonic() + _START_SECONDS
    while time.monotonic() < deadline:
        time.sleep(0.05)
        if not node.is_alive():
            raise EngineUnavailable(f"the local engine did not start: {_last_words(node.folder)}")
        if node.port and _has_recovered(node):
            return
    raise EngineUnavailable(
        f"the local engine is not ready after {_START_SECONDS} s; see {log_file(node.folder)}"
    )


def heap_size(wanted: str | None = None) -> int:
    """Megabytes: as wanted, or `ESIR_HEAP`, or a quarter of the memory, from 512 MB to 8 GB."""
    if wanted := wanted or os.environ.get("ESIR_HEAP", "").strip():
        size = re.fullmatch(r"(\d+(?:\.\d+)?) *([mg])(?:i?b)?", wanted.lower())
        megabytes = int(float(size[1]) * (1024 if size[2] == "g" else 1)) if size else 0
        if megabytes < 256:
            raise UsageError(f"ESIR_HEAP is {wanted!r}; give a size of at least 256m, such as 512m or 4g")
        return megabytes
    memory = psutil.virtual_memory().total
    container = Path("/sys/fs/cgroup/memory.max")
    if container.exists() and (limit := container.read_text().strip()).isdigit():
        memory = min(memory, int(limit))
    return int(min(max((memory >> 20) // 4, 512), 8192))


def _prepare(folder: Path, settings: Mapping[str, Any]) -> None:
    own = {"path.data": [str(folder / "data")], "path.logs": str(folder / "logs")}
    chosen = {name: value for name, value in {**SETTINGS, **own, **settings}.items() if value is not None}
    account.admit(folder)
    ports_file(folder).unlink(missing_ok=True)
    for name in ("config", "tmp"):
        shutil.rmtree(folder / name, ignore_errors=True)
    parts = [folder / name for name in ("config", "data", "logs", "tmp")]
    for part in parts:
        part.mkdir(mode=0o700, exist_ok=True)
    (folder / "config" / "opensearch.yml").write_bytes(orjson.dumps(chosen, option=orjson.OPT_INDENT_2))
    (folder / "config" / "log4j2.properties").write_text(_LOGGING)
    for part in parts:
        account.hand_over(part)


def _command(installed: Programs, folder: Path, heap_mb: int) -> list[str]:
    # The package's shell scripts would start further JVMs only to work out these arguments.
    return [
        str(installed.jdk / "bin" / "java"),
        *_JVM_OPTIONS,
        f"-Xms{min(heap_mb, 1024)}m",
        f"-Xmx{heap_mb}m",
        f"-javaagent:{installed.opensearch / 'agent' / 'opensearch-agent.jar'}",
        f"-Djava.io.tmpdir={folder / 'tmp'}",
        f"-Duser.home={folder / 'tmp'}",
        f"-Dopensearch.path.home={installed.opensearch}",
        signature(folder),
        "-cp",
        str(installed.opensearch / "lib" / "*"),
        "org.opensearch.bootstrap.OpenSearch",
    ]


def _has_recovered(node: Node) -> bool:
    with closing(Engine(Address(node.url))) as engine:
        try:
            if engine.request(
                "GET", "/_cluster/health", wait_for_status="yellow", timeout="3s", allow=(408,)
            ):
                return True
            health = engine.request("GET", "/_cluster/health", wait_for_events="languid")
        except EngineUnavailable:
            return False
    # A damaged index stays red, and must not keep the user from the others, or from deleting it.
    opening = health["initializing_shards"] or health["number_of_in_flight_fetch"]
    return bool(health["unassigned_shards"] and not opening)


def _last_words(folder: Path) -> str:
    log = log_file(folder)
    lines = [line for line in log.read_text(errors="replace").splitlines() if line[:1].strip()]
    causes = [line for line in lines if re.search("Exception|Error", line)] or lines or ["it was killed"]
    return f"{causes[-1][:400]}; see {log}"
