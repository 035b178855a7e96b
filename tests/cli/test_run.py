import math

import numpy as np

TOPICS = """<top>
<num> Number: 051
<title> Topic: boat
<desc> Description: a train
</top>
<top>
<num> Number: 052
<title> Topic: zeppelin
<desc> Description: zeppelins
</top>
"""


def test_a_run_has_nine_digits_and_the_order_of_trec_eval(cli, archive, tmp_path):
    (topics := tmp_path / "topics.txt").write_text(TOPICS)
    command = ("run", topics, "-c", archive.name, "--model", "nnn.ntn", "--topic-fields", "TD", "--depth", 4)
    boat, train = math.log(10 / 5), math.log(10 / 1)
    wanted = {"clara.1": train, "anna.3": 3 * boat, "boris.1": boat, "anna.4": boat}
    for scorer in ("engine", "local"):
        done = cli(*command, "--scorer", scorer, "-o", tmp_path / "run")
        assert "nothing found for 1 topic: 052" in done.stderr
        rows = [line.split() for line in (tmp_path / "run").read_text().splitlines()]
        assert [row[:4] for row in rows] == [
            ["051", "Q0", id, str(rank)] for rank, id in enumerate(wanted, 1)
        ]
        assert np.allclose([float(row[4]) for row in rows], list(wanted.values()), rtol=1e-6)
        assert rows[-1][4] == "0.693147182"


def test_a_run_that_fails_leaves_the_old_file(cli, archive, tmp_path):
    (topics := tmp_path / "topics.tsv").write_text("1\tboat\n2\t" + "boat " * 20_000 + "\n")
    (run := tmp_path / "run").write_text("old")
    assert "limit" in cli("run", topics, "-c", archive.name, "-o", run, status=1).stderr
    assert run.read_text() == "old" and len(list(tmp_path.iterdir())) == 2


def test_the_topics_are_not_overwritten(cli, archive, tmp_path):
    (topics := tmp_path / "topics.tsv").write_text("1\tboat\n")
    assert "also an input" in cli("run", topics, "-c", archive.name, "-o", topics, status=1).stderr
    assert topics.read_text() == "1\tboat\n"
