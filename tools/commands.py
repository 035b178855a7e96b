"""The command reference, made from the commands' own help."""

from collections.abc import Iterator
from typing import Any

from typer.main import get_command

from esir.cli import build


def reference() -> str:
    opening = "# Commands\n\nMade from `esir COMMAND --help` by `python -m tools.generate`.\n"
    return "\n".join([opening, *_sections("esir", get_command(build()))])


def _sections(name: str, command: Any) -> Iterator[str]:
    if commands := getattr(command, "commands", None):
        for own, subcommand in commands.items():
            yield from _sections(f"{name} {own}", subcommand)
        return
    description, *examples = (part.strip() for part in (command.help or "").split("Example:"))
    yield f"## {name}\n\n{description}\n"
    if examples:
        yield "```text\n" + "\n".join(examples) + "\n```\n"
    if rows := [_row(parameter) for parameter in command.params if not parameter.hidden]:
        yield "\n".join(["| argument | meaning | default |", "|---|---|---|", *rows, ""])


def _row(parameter: Any) -> str:
    if parameter.param_type_name == "argument":
        written = parameter.metavar or parameter.name.upper()
    else:
        value = "" if parameter.is_flag else f" {parameter.metavar or parameter.name.upper()}"
        written = ", ".join(parameter.opts + parameter.secondary_opts) + value
    has_default = parameter.default is not None and not isinstance(parameter.default, bool)
    default = "required" if parameter.required else f"`{parameter.default}`" if has_default else ""
    cells = (f"`{written}`", parameter.help or "", default)
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"
