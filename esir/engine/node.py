"""One OpenSearch process and its folder."""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from esir.engine import account

_GRACE_SECONDS = 30


@dataclass(frozen=True)
class Node:
    """A process that was started on `folder`. It is known by its command line, since pids are reused."""

    folder: Path
    pid: int

    @classmethod
    def all_in(cls, folder: Path) -> Iterator["Node"]:
        """Looks through every process, for when the pid is lost."""
        return (node for pid in psutil.pids() if (node := cls(folder, pid)).is_alive())

    @property
    def port(self) -> int | None:
        """The HTTP port, which the node itself writes down once it listens."""
        try:
            return int(ports_file(self.folder).read_text().split()[0].rpartition(":")[2])
        except (OSError, ValueError, IndexError):
            return None

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def is_alive(self) -> bool:
        try:
            process = psutil.Process(self.pid)
            ours = psutil.WINDOWS or account.runs_nodes(process.uids().real)
            return ours and signature(self.folder) in process.cmdline()
        except (psutil.Error, ValueError, OverflowError):
            return False

    def stop(self, *, kill: bool = False) -> None:
        """Asks the node to end, and kills it if it does not, or at once with `kill`."""
        if not self.is_alive():
            return
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(self.pid)
            for end in (process.kill,) if kill else (process.terminate, process.kill):
                end()
                deadline = time.monotonic() + _GRACE_SECONDS
                while time.monotonic() < deadline:
                    # A zombie's other threads may still hold the port and the data's lock.
                    if process.status() == psutil.STATUS_ZOMBIE and process.num_threads() <= 1:
                        return
                    time.sleep(0.05)


def signature(folder: Path) -> str:
    """The argument that ties a JVM to its folder."""
    return f"-Dopensearch.path.conf={folder / 'config'}"


def ports_file(folder: Path) -> Path:
    return folder / "logs" / "http.ports"


def log_file(folder: Path) -> Path:
    return folder / "engine.log"
