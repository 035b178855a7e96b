"""Arrays worked out from one revision of a collection, kept on this machine until the next."""

import shutil
import tempfile
from collections.abc import Callable, Sequence
from hashlib import blake2b
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from esir.engine.aliases import Aliases
from esir.home import home


class Cache:
    def __init__(self, aliases: Aliases) -> None:
        # The local engine may come back on another port.
        cluster = "local" if aliases.engine.is_local else aliases.engine.url
        self._folder = home("cache") / f"{aliases.collection}.{blake2b(cluster.encode()).hexdigest()[:12]}"

    def arrays(
        self, revision: str, name: str, number: int, make: Callable[[], Sequence[NDArray[Any]]]
    ) -> list[NDArray[Any]]:
        """So many arrays, mapped from disk; `make` is called if they are not there."""
        paths = [self._folder / revision / f"{name}.{place}.npy" for place in range(number)]
        try:
            return [np.asarray(np.load(path, mmap_mode="r")) for path in paths]
        except (OSError, ValueError, EOFError):
            made = list(make())
        self.clear(but=revision)
        for path, array in zip(paths, made, strict=True):
            _save(path, array)
        return made

    def clear(self, but: str | None = None) -> None:
        for folder in self._folder.glob("*") if but else [self._folder]:
            if folder.name != but:
                shutil.rmtree(folder, ignore_errors=True)


def _save(path: Path, array: NDArray[Any]) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            np.save(Path(scratch, path.name), array)
            Path(scratch, path.name).replace(path)
    except OSError:
        pass  # a full disk, or a newer revision clearing this one, must not stop a search
