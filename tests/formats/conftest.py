from pathlib import Path

import pytest

from esir.formats.corpus import read_recordings


@pytest.fixture(scope="session")
def samples():
    return Path(__file__).with_name("samples")


@pytest.fixture
def write(tmp_path):
    """Saves text or bytes under a name in the test's folder."""

    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture(scope="session")
def segments():
    """All the segments of a file or folder."""
    return lambda path, **options: [s for found in read_recordings(path, **options) for s in found.segments]
