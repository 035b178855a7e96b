"""What the speed benchmarks share: a result row, and ways to time a call or a process."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

ESIR = str(Path(sys.executable).with_name("esir"))
HEADING = "| job | input | esir | peer | its time | peer / esir | note |\n|---|---|--:|---|--:|--:|---|"


class Row(NamedTuple):
    """One job, timed in seconds for esir and, where there is one, for a peer doing the same."""

    job: str
    input: str
    seconds: float
    peer: str = ""
    peer_seconds: float | None = None
    note: str = ""
    """Any other figure: words a second, peak memory, p99."""

    def __str__(self) -> str:
        peer = (
            ("", "")
            if self.peer_seconds is None
            else (_shown(self.peer_seconds), f"{self.peer_seconds / self.seconds:.3g}")
        )
        return (
            "| "
            + " | ".join((self.job, self.input, _shown(self.seconds), self.peer, *peer, self.note))
            + " |"
        )


def _shown(seconds: float) -> str:
    return (
        f"{seconds * 1000:.3g} ms"
        if seconds < 1
        else f"{seconds:.3g} s"
        if seconds < 999
        else f"{seconds:.0f} s"
    )


class Finished(NamedTuple):
    seconds: float
    megabytes: float
    """Peak resident memory."""


def elapsed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def median_time(work: Callable[[], object], repeats: int = 3) -> float:
    return statistics.median(elapsed(work) for _ in range(repeats))


def process(*command: object, repeats: int = 1) -> Finished:
    """Runs a command to its successful end, with its output discarded, and gives the median run."""

    def once() -> Finished:
        start = time.perf_counter()
        with subprocess.Popen(
            list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
        ) as child:
            assert child.stderr
            errors = child.stderr.read()
            _, status, usage = os.wait4(child.pid, 0)
            child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            raise SystemExit(f"{' '.join(map(str, command))} failed:\n{errors.decode(errors='replace')}")
        return Finished(time.perf_counter() - start, usage.ru_maxrss / 1024)

    return sorted(once() for _ in range(repeats))[repeats // 2]
