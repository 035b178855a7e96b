"""OpenSearch and a JDK from conda-forge, installed once for all of a user's homes."""

import asyncio
import logging
import os
import shutil
import sys
import tempfile
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import orjson
import platformdirs
from filelock import FileLock

from esir.engine.account import is_root
from esir.errors import EngineUnavailable
from esir.home import home

OPENSEARCH, JDK = "3.5.0", "25.0.2"
# Each further module lengthens the start, and some fetch from the network.
MODULES = {"analysis-common", "lang-mustache", "lang-painless", "reindex", "transport-netty4"}

log = logging.getLogger(__name__)


class Programs(NamedTuple):
    """An installation."""

    prefix: Path

    @property
    def jdk(self) -> Path:
        return self.prefix / ("Library/lib/jvm" if sys.platform == "win32" else "lib/jvm")

    @property
    def opensearch(self) -> Path:
        return self.prefix / "libexec" / "opensearch"

    @property
    def manifest(self) -> Path:
        """The size of each file. It is written last, so a half-done installation has none."""
        return self.prefix / "esir-manifest.json"

    def is_whole(self) -> bool:
        try:
            sizes = orjson.loads(self.manifest.read_bytes())
            return all((self.prefix / name).stat().st_size == size for name, size in sizes.items())
        except (OSError, orjson.JSONDecodeError):
            return False


def programs() -> Programs:
    """The installation, made or mended if need be."""
    found = Programs(_cache() / f"opensearch-{OPENSEARCH}-jdk-{JDK}")
    if not found.is_whole():
        with FileLock(f"{found.prefix}.lock"):
            if not found.is_whole():
                _install(found)
    return found


def _cache() -> Path:
    # Root's own cache is out of reach of the account that runs the JVM.
    folder = platformdirs.site_cache_path("esir") if is_root() else platformdirs.user_cache_path("esir")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if is_root():
            folder.chmod(0o755)
    except OSError:
        return home("programs")
    return folder if os.access(folder, os.W_OK) else home("programs")


def _install(target: Programs) -> None:
    log.info(
        "Installing OpenSearch %s and Java from conda-forge (350 MB, once) in %s", OPENSEARCH, target.prefix
    )
    shutil.rmtree(target.prefix, ignore_errors=True)
    target.prefix.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.prefix) as downloads:
        _download(target.prefix, Path(downloads))
    for module in (target.opensearch / "modules").iterdir():
        if module.name not in MODULES:
            shutil.rmtree(module)
    (target.opensearch / "plugins").mkdir(exist_ok=True)
    paths = [path for path in (target.prefix, *target.prefix.rglob("*")) if not path.is_symlink()]
    for path in paths:  # whatever the umask, the JVM's account reads them and only the owner writes
        path.chmod(0o755 if path.stat().st_mode & 0o100 else 0o644)
    sizes = {str(path.relative_to(target.prefix)): path.stat().st_size for path in paths if path.is_file()}
    target.manifest.write_bytes(orjson.dumps(sizes))


def _download(prefix: Path, downloads: Path) -> None:
    import rattler

    async def fetch() -> None:
        records = await rattler.solve(
            ["conda-forge"],
            [f"opensearch =={OPENSEARCH}", f"openjdk =={JDK}"],
            gateway=rattler.Gateway(cache_dir=downloads / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, prefix, cache_dir=downloads / "packages", show_progress=True)

    try:
        _run(fetch())
    except Exception as error:  # rattler's errors share no base class
        raise EngineUnavailable(
            f"could not install the local engine from conda-forge ({' '.join(str(error).split())}); "
            "check the network and free disk space, or set ESIR_URL to a cluster"
        ) from None


def _run(work: Coroutine[None, None, None]) -> None:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return asyncio.run(work)
    with ThreadPoolExecutor(1) as thread:  # a notebook's own thread is taken by its event loop
        return thread.submit(asyncio.run, work).result()
