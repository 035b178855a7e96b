"""Writes the files that are made from the source."""

import json
from pathlib import Path

from tools.commands import reference
from tools.templates import templates

ROOT = Path(__file__).parents[1]


def generated() -> dict[Path, str]:
    return {
        ROOT / "docs" / "commands.md": reference(),
        ROOT / "mappings" / "templates.json": json.dumps(templates(), indent=2) + "\n",
    }


if __name__ == "__main__":
    for path, content in generated().items():
        path.write_text(content, "utf-8")
