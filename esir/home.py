"""Where esir keeps its local state."""

import os
from pathlib import Path

import platformdirs


def home(*parts: str) -> Path:
    """A folder under `ESIR_HOME`, made if need be and private to the user."""
    root = Path(os.environ.get("ESIR_HOME") or platformdirs.user_data_path("esir")).expanduser().absolute()
    root.mkdir(parents=True, exist_ok=True)
    folder = root
    for part in parts:
        folder /= part
        folder.mkdir(mode=0o700, exist_ok=True)
    return folder
