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
        for end in (psutil.Process.kill,) if kill else (psutil.Process.terminate, psutil.Process.kill):
            if self.is_alive():
                with suppress(psutil.NoSuchProcess):
                    end(psutil.Process(self.pid))
            deadline = time.monotonic() + _GRACE_SECONDS
            while self.is_alive() and time.monotonic() < deadline:
                time.sleep(0.05)


def signature(folder: Path) -> str:
    """The argument that ties a JVM to its folder."""
    return f"-Dopensearch.path.conf={folder / 'config'}"


def ports_file(folder: Path) -> Path:
    return folder / "logs" / "http.ports"


def log_file(folder: Path) -> Path:
    return folder / "engine.log"
