import re

import pytest

HEAVY = {"elasticsearch", "nltk", "numpy", "scipy", "torch"}


def imported(cli, *args):
    report = cli(*args, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    return set(re.findall(r"\| +(\w+)$", report, re.MULTILINE))


def test_help_imports_nothing_heavy(cli):
    modules = imported(cli, "--help")
    assert "typer" in modules and not modules & HEAVY


@pytest.mark.parametrize("ranking", [[], ["--model", "lnc.ltc"]])
def test_a_search_imports_only_the_client_and_numpy(cli, archive, ranking):
    assert imported(cli, "search", "boat", "-c", archive.name, *ranking) & HEAVY == {"elasticsearch", "numpy"}
