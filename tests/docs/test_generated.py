from pathlib import Path

import pytest

from tools.generate import generated


@pytest.mark.parametrize(
    ("path", "content"), generated().items(), ids=lambda value: isinstance(value, Path) and value.name
)
def test_generated_file_is_current(path, content):
    assert path.read_text("utf-8") == content, "run python -m tools.generate"


def test_every_command_has_an_example():
    sections = next(text for path, text in generated().items() if path.name == "commands.md").split("\n## ")[
        1:
    ]
    assert len(sections) > 20
    assert [section.split("\n")[0] for section in sections if "```text\n" not in section] == []
