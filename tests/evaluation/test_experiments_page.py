import re
import shlex
import shutil
from pathlib import Path

from esir.demo import SAMPLE

PAGE = (Path(__file__).parents[2] / "docs" / "experiments.md").read_text("utf-8")


def test_the_researchers_path_runs_on_the_sample(cli, new_collection, tmp_path, monkeypatch):
    shutil.copytree(SAMPLE, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    names = {}
    page = re.sub(r'(?<=-c )study|(?<=")study', new_collection().name, PAGE)
    for language, block in re.findall(r"```(\w*)\n(.*?)```", page, re.DOTALL):
        if language == "toml":
            Path("sweep.toml").write_text(block)
        elif language == "python":
            exec(block, names)
        else:
            for line in block.splitlines():
                cli(*shlex.split(line)[1:])
    assert "MAP by SMART scheme" in Path("sweep.html").read_text("utf-8")
    assert "TerrierKL" in Path("tables.md").read_text("utf-8")
    assert len(names["result"].settings) == 7200
    assert all(row["map"] for row in names["rows"] if row["table"] == "Weighting schemes")
