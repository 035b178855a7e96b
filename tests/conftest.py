import json
import os
import secrets
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile("esir", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("esir")


@pytest.fixture(scope="session")
def data():
    """The folder of public collections, which is not part of the repository."""
    folder = Path(os.environ.get("ESIR_TEST_DATA") or Path(__file__).parents[2] / "shared" / "data")
    if not folder.is_dir():
        pytest.skip("the public collections are absent; set ESIR_TEST_DATA to their folder")
    return folder


@pytest.fixture(scope="session")
def cli():
    """Runs `esir` as a process and checks its exit status."""

    def run(*args, status=0, env=None, **options):
        done = subprocess.run(
            [sys.executable, "-m", "esir", *map(str, args)],
            capture_output=True,
            encoding="utf-8",
            env=os.environ | {"COLUMNS": "200"} | (env or {}),
            **options,
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def engine():
    """The cluster at ESIR_URL, or the local engine, which is left as it was found."""
    from esir.engine.client import connect
    from esir.engine.local import LocalEngine

    ours = not os.environ.get("ESIR_URL") and LocalEngine().find() is None
    yield connect()
    if ours:
        LocalEngine().stop()


def _collections(engine):
    from esir import Collection

    made = []

    def make():
        made.append(Collection(f"test-{secrets.token_hex(5)}", engine))
        return made[-1]

    yield make
    for collection in made:
        if collection.exists():
            collection.delete()


@pytest.fixture
def new_collection(engine):
    """Makes empty collections with names of their own, and deletes them after the test."""
    yield from _collections(engine)


@pytest.fixture(scope="module")
def module_collection(engine):
    """As `new_collection`, for collections that a module's tests share."""
    yield from _collections(engine)


@pytest.fixture(scope="session")
def jsonl(tmp_path_factory):
    """Writes records to a new JSON Lines file."""

    def write(records, name="segments.jsonl"):
        path = tmp_path_factory.mktemp("jsonl") / name
        path.write_text("".join(json.dumps(record) + "\n" for record in records), "utf-8")
        return path

    return write
