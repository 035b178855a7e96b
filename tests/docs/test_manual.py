"""The manual's commands and Python examples, run as they are printed."""

import json
import re
import secrets
import shlex
import shutil
from itertools import groupby
from pathlib import Path

import pytest
from typer.main import get_command

from esir import Collection
from esir.cli import build
from esir.demo import SAMPLE

ROOT = Path(__file__).parents[2]
PAGES = {path.name: path for path in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))}
COMMANDS = get_command(build()).commands


def blocks(page, language):
    found = re.findall(r"^```(\w*)\n(.*?)^```", PAGES[page].read_text("utf-8"), re.DOTALL | re.MULTILINE)
    return [text for kind, text in found if kind in language]


def commands(page):
    lines = "".join(blocks(page, ("", "sh", "text"))).replace("\\\n", " ").splitlines()
    written = (re.split(r" [|>] ", line)[0] for line in lines if line.startswith("esir "))
    return [shlex.split(line, comments=True)[1:] for line in written]


def options(command):
    return {option for parameter in command.params for option in parameter.opts + parameter.secondary_opts}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The files that the manual speaks of."""
    shutil.copytree(SAMPLE, tmp_path, dirs_exist_ok=True)
    (tmp_path / "interviews").mkdir()
    segments = map(json.loads, (SAMPLE / "interviews.jsonl").read_text().splitlines())
    for recording, own in groupby(segments, lambda segment: segment["recording"]):
        cues = (
            f"{_clock(each['start'])} --> {_clock(each['end'])}\n<v {each['speaker']}>{each['text']}\n\n"
            for each in own
        )
        (tmp_path / "interviews" / f"{recording}.vtt").write_text("WEBVTT\n\n" + "".join(cues))
    (tmp_path / "people.csv").write_text(blocks("archive.md", ("csv",))[0], "utf-8")
    (tmp_path / "sweep.toml").write_text(blocks("experiments.md", ("toml",))[0])
    monkeypatch.chdir(tmp_path)


def _clock(seconds):
    return f"{int(seconds // 60):02}:{seconds % 60:06.3f}"


@pytest.fixture
def name(engine):
    """Stands in for the manual's collection names, which a reader may be using."""
    collection = Collection(f"test-{secrets.token_hex(5)}", engine)
    yield collection.name
    if collection.exists():
        collection.delete()


@pytest.mark.parametrize("page", PAGES)
def test_commands_and_their_options_exist(page):
    for command, *arguments in commands(page):
        used = {word.partition("=")[0] for word in arguments if re.match(r"--?[a-zA-Z]", word)}
        used = {word if word.startswith("--") else word[:2] for word in used}
        assert used <= options(COMMANDS[command]) | {"--help"}, command


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[page].read_text("utf-8")):
        linked = PAGES[page].parent / target if target else PAGES[page]
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]


@pytest.mark.parametrize(
    "pages", [("archive.md", "ranking.md"), ("experiments.md", "kibana.md")], ids=" ".join
)
def test_a_readers_path_works(cli, folder, name, pages):
    written = [
        line for page in pages for line in commands(page) if line[0] != "serve" and "--rerank" not in line
    ]
    assert len(written) > 8
    for command, *arguments in written:
        own = ["-c", name] if "--collection" in options(COMMANDS[command]) else []
        done = cli(command, *arguments, *own)
        assert done.stdout or "-o" in arguments, arguments


def test_python_examples_run(folder, name, capsys):
    source = "\n".join(blocks("python.md", ("python",)) + blocks("experiments.md", ("python",)))
    exec(re.sub(r'Collection\("\w+"\)', f"Collection({name!r})", source), {})
    assert "-> Bialystok" in capsys.readouterr().out
