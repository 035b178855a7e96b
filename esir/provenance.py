"""What a run file cannot say of itself: how to make it again."""

import shlex
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

import orjson

from esir.engine.revision import Revision
from esir.formats.files import atomic


def record_settings(run: Path, topics: Path, options: Mapping[str, Any], revision: Revision) -> None:
    """Writes RUN.json beside the run. `options` are those of `Collection.run`."""
    name = revision.aliases.collection
    given = {option: value for option, value in options.items() if value}
    arguments = [
        f"--{option.replace('_', '-')}={each}"
        for option, value in given.items()
        for each in (value if isinstance(value, list) else [value])
    ]
    summary = revision.summary
    settings = {
        "command": shlex.join(["esir", "run", str(topics), "-c", name, *arguments, "-o", str(run)]),
        "esir": version("esir"),
        "topics": str(topics.resolve()),
        "options": given,
        "collection": {
            "name": name,
            "revision": revision.head.revision,
            "segments": summary.segments,
            "settings": summary.settings,
        },
    }
    with atomic(f"{run}.json") as file:
        file.write(orjson.dumps(settings, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))
