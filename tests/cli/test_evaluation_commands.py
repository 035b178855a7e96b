import json
from xml.etree import ElementTree

import pytest


@pytest.fixture
def esir(cli, tmp_path):
    """Runs a command in a folder of small runs and transcripts."""
    said = "We travel down the Volga river to a Russian city."
    heard = "we travel down the stanza river to a russian city"
    scores = [None, 0.2, None, None, 0.1, 0.9, None, None, 0.8, 0.7]
    files = {
        "qrels": "51 0 a 1\n51 0 b 0\n52 0 c 1\n",
        "one.run": "051 Q0 a 1 1.0 one\n051 Q0 b 2 1.0 one\n",
        "two.run": "51 Q0 a 1 2 two\n51 Q0 b 2 1 two\n52 Q0 c 1 1 two\n",
        "said.jsonl": json.dumps({"id": "s", "text": said, "entities": [4]}),
        "heard.jsonl": json.dumps({"id": "s", "text": heard}),
        "scored.jsonl": json.dumps({"id": "s", "text": heard, "scores": scores}),
        "filtered.jsonl": json.dumps({"id": "s", "text": "we … down the … river to a russian city"}),
        "lexicon": "WE W IY\ntravel(2) T\ndown\nthe\nriver\nto\na\nrussian\ncity\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text + "\n", "utf-8")
    return lambda line, **options: cli(*line.split(), cwd=tmp_path, **options)


def test_eval_names_a_missing_topic_and_breaks_ties_by_falling_id(esir):
    done = esir("eval qrels one.run -mmap -q")
    assert done.stdout.split() == ["map", "51", "0.5000", "map", "52", "0.0000", "map", "all", "0.2500"]
    assert "counted as 0: 52" in done.stderr
    row = json.loads(esir("eval qrels one.run -m map --no-complete --json").stdout)
    assert row == {"measure": "map", "topic": "all", "value": 0.5}


def test_outputs_never_replace_inputs(esir, tmp_path):
    before = (tmp_path / "one.run").read_text()
    for line in ("eval qrels one.run", "fuse one.run two.run"):
        assert "also an input" in esir(f"{line} -o ./one.run", status=1).stderr
    assert (tmp_path / "one.run").read_text() == before


def test_compare_chooses_the_format_by_extension(esir, tmp_path):
    assert "2/0/0" in esir("compare qrels one.run two.run").stdout
    assert not esir("compare qrels one.run two.run -o report.HTML").stdout
    assert "two.run minus one.run" in (tmp_path / "report.HTML").read_text("utf-8")
    esir("compare qrels one.run two.run -q -o topics.csv")
    assert (tmp_path / "topics.csv").read_text().splitlines()[1] == "map,52,two.run,1.0,one.run,0.0,1.0"
    assert "cannot write .png" in esir("compare qrels one.run two.run -o x.png", status=1).stderr


def test_fuse_records_its_settings(esir):
    lines = esir("fuse one.run two.run -w 1,2 -o -").stdout.splitlines()
    assert lines[0] == "051 Q0 a 1 3 score-minmax:one.run^1,two.run^2"


def test_wer(esir):
    row = json.loads(esir("wer said.jsonl heard.jsonl --vocabulary lexicon --json").stdout)
    expected = {
        "wer": 0.1,
        "cwer": 0.2,
        "lost": 0,
        "entity_error_rate": 1,
        "oov_rate": 0.1,
        "entity_oov_rate": 1,
    }
    assert {name: row[name] for name in expected} == expected


@pytest.mark.parametrize("way", ["scored.jsonl --threshold 0.5", "filtered.jsonl --unfiltered heard.jsonl"])
def test_wer_of_a_filter(esir, way):
    row = json.loads(esir(f"wer said.jsonl {way} --json").stdout)
    assert [row[name] for name in ("wer", "unfiltered_cwer", "cwer", "lost", "recall")] == [
        0.1,
        0.2,
        0,
        0.25,
        0.75,
    ]


def test_wer_does_not_claim_that_a_filtered_transcript_lost_nothing(esir):
    done = esir("wer said.jsonl filtered.jsonl --json")
    assert json.loads(done.stdout)["lost"] is None
    assert "--unfiltered" in done.stderr


def test_wer_over_a_range_of_k(esir, tmp_path):
    done = esir("wer said.jsonl heard.jsonl --curve --json --plot curves.svg")
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    assert (rows[0]["k"], rows[0]["cwer"], rows[0]["lost"]) == (0, 0.2, 0)
    assert min(row["cwer"] for row in rows if row["cwer"] is not None) == 0
    labels = {element.text for element in ElementTree.parse(tmp_path / "curves.svg").iter()}
    assert {"Precision", "Recall", "K (%)", "cWER", "%Lost", "F"} <= labels
