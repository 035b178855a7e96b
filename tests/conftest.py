import os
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
