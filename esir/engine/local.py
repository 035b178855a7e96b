"""The engine that esir runs itself: one node for each `ESIR_HOME`, shared by all commands."""

import logging
import os
import shutil
import tempfile
from contextlib import AbstractContextManager
from pathlib import Path

from esir.engine import account
from esir.engine.node import Node
from esir.errors import EngineUnavailable
from esir.home import home

# Where root's data goes when the JVM's account cannot enter ESIR_HOME.
_SYSTEM_FOLDER = Path("/var/lib/esir")

log = logging.getLogger(__name__)


class LocalEngine:
    """The node of the present `ESIR_HOME`."""

    def __init__(self) -> None:
        self._home = home()
        self._link = self._home / "engine"
        self._pid_file = self._home / "engine.pid"  # written once the node is ready

    @property
    def folder(self) -> Path:
        """Where the node keeps its data and its log."""
        return self._link.resolve()

    def find(self) -> Node | None:
        """The node, if it is up."""
        return self._recorded() or next((node for node in Node.all_in(self.folder) if node.port), None)

    def start(self) -> Node:
        """The node, started unless it is up."""
        if node := self._recorded():
            return node
        with self._lock():
            return self._recorded() or self._bring_up()

    def stop(self) -> bool:
        """Stops the node, and says whether there was one."""
        with self._lock():
            self._pid_file.unlink(missing_ok=True)
            nodes = list(Node.all_in(self.folder))
            for node in nodes:
                node.stop()
            return bool(nodes)

    def _recorded(self) -> Node | None:
        try:
            node = Node(self.folder, int(self._pid_file.read_text()))
        except (OSError, ValueError):
            return None
        return node if node.is_alive() and node.port else None

    def _lock(self) -> AbstractContextManager[object]:
        from filelock import FileLock

        if self._link.exists() and hasattr(os, "geteuid") and self._link.stat().st_uid != os.geteuid():
            raise EngineUnavailable(f"{self._link} belongs to another user; be that user, or set ESIR_HOME")
        return FileLock(self._home / "engine.lock", mode=0o600)

    def _bring_up(self) -> Node:
        from esir.engine.launch import await_ready, launch

        self._pid_file.unlink(missing_ok=True)
        # A node outlives a lost pid file, or a command that was interrupted while it waited.
        node = next(Node.all_in(self.folder), None)
        if node and not (self.folder / "data").is_dir():
            node.stop(kill=True)  # its home was deleted under it
        if not node or not node.is_alive():
            self._make_folder()
            node = launch(self.folder)
            log.info("Starting the local engine. It keeps running until you say: esir engine stop")
        await_ready(node)
        self._pid_file.write_text(f"{node.pid}\n")
        return node

    def _make_folder(self) -> None:
        """Root's folders are never opened up: the data goes outside them, behind a link."""
        if self._link.is_symlink():
            if self._link.exists():
                return
            raise EngineUnavailable(
                f"{self._link} points to {self.folder}, which is gone; "
                "restore that folder, or delete the link to start with no collections"
            )
        if account.can_enter(self._home):
            return
        _SYSTEM_FOLDER.mkdir(exist_ok=True)
        _SYSTEM_FOLDER.chmod(0o711)
        outside = Path(tempfile.mkdtemp(prefix="engine-", dir=_SYSTEM_FOLDER))
        if self._link.exists():
            outside.rmdir()
            shutil.move(self._link, outside)
        self._link.symlink_to(outside)
        log.info("The engine cannot run as root or enter %s, so its data is in %s", self._home, outside)
