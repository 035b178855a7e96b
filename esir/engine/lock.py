"""One writer at a time for each collection, on whichever machine it runs."""

import contextlib
import logging
import os
import socket
import threading
import time
from itertools import count
from typing import Any

import psutil

from esir.engine.aliases import Aliases
from esir.engine.ledger import Ledger
from esir.errors import EngineError

log = logging.getLogger(__name__)

_HEARTBEAT = 5.0
_SILENCE = 60.0
"""A holder not heard from for so long is taken for dead."""

_tickets = count()
_held: set[int] = set()
"""The tickets of this process's living locks. One that could not be released is not among them."""


class Lock:
    """A document in the ledger, rewritten every few seconds to show that its holder lives."""

    def __init__(self, aliases: Aliases) -> None:
        self._aliases, self._engine = aliases, aliases.engine
        self._path = f"/{aliases.ledger}/_doc/lock"
        self._ticket = next(_tickets)
        self._holder = {
            "host": socket.gethostname(),
            "boot": _boot(),
            "pid": os.getpid(),
            "ticket": self._ticket,
        }
        self._version: dict[str, int] = {}
        self._renewing, self._released = threading.Lock(), threading.Event()

    def acquire(self) -> None:
        _held.add(self._ticket)
        try:
            self._wait_for_turn()
        except BaseException:
            _held.remove(self._ticket)
            raise
        threading.Thread(target=self._beat, daemon=True).start()

    def _wait_for_turn(self) -> None:
        seen: dict[str, int] = {}
        since = 0.0
        while True:
            Ledger(self._aliases).ensure()
            if self._write(op_type="create"):
                break
            if held := self._engine.request("GET", self._path, allow=(404,)):
                holder = held["_source"]
                if _version(held) != seen:
                    since = time.monotonic()
                is_gone = self._is_dead(holder) or time.monotonic() - since > _SILENCE
                if is_gone and self._write(**_version(held)):
                    log.info("The last change to %s was cut off; clearing up.", self._aliases.collection)
                    break
                if not seen:
                    log.info(
                        "Waiting for process %s on %s, which is changing %s.",
                        *(holder["pid"], holder["host"], self._aliases.collection),
                    )
                seen = _version(held)
            time.sleep(0.25)

    def confirm(self) -> None:
        """Raises unless the lock is still this writer's."""
        with self._renewing:
            if self._released.is_set() or self._write(**self._version):
                return
            # A renewal whose answer was lost still counts.
            held = self._engine.request("GET", self._path, allow=(404,))
            if not held or held["_source"] != self._holder:
                raise EngineError(
                    f"another writer took over {self._aliases.collection} while this one was stalled; "
                    "run the command again"
                )
            self._version = _version(held)

    def release(self) -> None:
        with self._renewing, contextlib.suppress(EngineError):
            self._released.set()
            _held.discard(self._ticket)
            self._engine.request("DELETE", self._path, allow=(404, 409), **self._version)

    def _beat(self) -> None:
        while not self._released.wait(_HEARTBEAT):
            with contextlib.suppress(EngineError):
                self.confirm()

    def _write(self, **condition: Any) -> bool:
        answer = self._engine.request(
            "PUT", self._path, self._holder, allow=(404, 409), require_alias="true", **condition
        )
        if answer:
            self._version = _version(answer)
        return bool(answer)

    def _is_dead(self, holder: dict[str, Any]) -> bool:
        if (holder["host"], holder["boot"]) != (self._holder["host"], self._holder["boot"]):
            return False
        if holder["pid"] == os.getpid():
            return holder["ticket"] not in _held
        try:
            return bool(psutil.Process(holder["pid"]).status() == psutil.STATUS_ZOMBIE)
        except psutil.NoSuchProcess:
            return True


def _version(answer: dict[str, Any]) -> dict[str, int]:
    return {"if_seq_no": answer["_seq_no"], "if_primary_term": answer["_primary_term"]}


def _boot() -> int:
    """Tells apart machines and containers that share a host name: when their first process began."""
    return round(float(psutil.Process(psutil.pids()[0]).create_time()))
