import json

import pytest

from esir import read_recordings

HEARD = (
    "time now for a geography was they were traveling down river to a city that like many russian cities has "
    "had several names but this one stanza is the scene of ethnic and national and world war two in which "
    "the nazis were nine elated"
)
SAID = HEARD.replace("stanza", "stands out").replace("nine elated", "annihilated")
STRIPPED = HEARD.replace("stanza", "…").replace("elated", "…")


@pytest.fixture
def esir(cli, tmp_path):
    words = [{"word": word, "start": at, "end": at + 1} for at, word in enumerate(HEARD.split())]
    segment = {"id": "s", "recording": "quiz", "start": 0, "end": len(words)}
    files = {
        "heard.jsonl": segment | {"text": HEARD, "words": words},
        "said.jsonl": segment | {"text": SAID},
        "names.jsonl": {"recording": "quiz", "names": ["Maria Stanza"]},
        "escape.jsonl": {"id": "\x1b[2J", "text": "the river \x1b]0;title\x07 froze"},
    }
    for name, record in files.items():
        (tmp_path / name).write_text(json.dumps(record) + "\n", "utf-8")
    return lambda line, **options: cli(*line.split(), cwd=tmp_path, **options)


def test_outliers_are_replaced_or_removed_and_words_keep_their_times(esir, tmp_path):
    done = esir("outliers heard.jsonl -o out.jsonl")
    assert (done.stdout, done.stderr) == ("", "2 outliers among 45 words in 1 segment.\n")
    assert next(read_recordings(tmp_path / "out.jsonl")).segments[0].text == STRIPPED
    esir("outliers heard.jsonl --remove -o out.jsonl")
    (segment,) = next(read_recordings(tmp_path / "out.jsonl")).segments
    assert segment.text == STRIPPED.replace(" …", "")
    assert [HEARD.split()[int(word.start)] for word in segment.words] == segment.text.split()


def test_outliers_are_struck_through(esir):
    assert "one ~~stanza~~ is" in esir("outliers heard.jsonl", env={"FORCE_COLOR": ""}).stdout
    terminal = {"FORCE_COLOR": "1", "TERM": "xterm"}
    assert "\x1b[9mstanza\x1b[0m" in esir("outliers heard.jsonl -o out.jsonl", env=terminal).stdout


@pytest.mark.parametrize("command", ["outliers", "keyphrases"])
def test_a_transcript_cannot_steer_the_terminal(esir, command):
    assert "\x1b" not in esir(f"{command} escape.jsonl").stdout


def test_scores_are_parallel_to_the_words_and_spare_names(esir):
    record = json.loads(esir("outliers heard.jsonl --scores --metadata names.jsonl -o -").stdout)
    scores = dict(zip(record["text"].split(), record["scores"], strict=True))
    assert record["text"] == HEARD
    assert scores["the"] is None
    assert scores["elated"] < 0.5 < scores["river"] < scores["stanza"] == 1


def test_wer_measures_a_filter_alike_in_all_three_forms(esir):
    esir("outliers heard.jsonl -o stripped.jsonl")
    esir("outliers heard.jsonl --scores -o scored.jsonl")
    ways = (
        "heard.jsonl --method auto",
        "scored.jsonl --threshold 0.5",
        "stripped.jsonl --unfiltered heard.jsonl",
    )
    for way in ways:
        row = json.loads(esir(f"wer said.jsonl {way} --json").stdout)
        assert (row["unfiltered_cwer"], row["cwer"], row["lost"]) == pytest.approx((3 / 22, 1 / 20, 0))


def test_wer_adds_listed_names_to_the_vocabulary_and_spares_them(esir, tmp_path):
    (tmp_path / "lexicon").write_text("\n".join(set(HEARD.split()) - {"stanza"}), "utf-8")
    line = "wer heard.jsonl heard.jsonl --vocabulary lexicon --method auto --json"
    rows = [json.loads(esir(line + option).stdout) for option in ("", " --metadata names.jsonl")]
    assert [row["oov_rate"] for row in rows] == pytest.approx([1 / 45, 0])
    assert [row["lost"] for row in rows] == pytest.approx([2 / 22, 1 / 22])


def test_pmi_warns_of_too_little_text(esir):
    done = esir("outliers heard.jsonl --method window-pmi-3max -k 100 -o -")
    assert json.loads(done.stdout)["text"] == HEARD
    assert "too little text" in done.stderr


def test_keyphrases(esir):
    assert esir("keyphrases heard.jsonl").stdout.startswith("s  0:00:00  russian cities, ")
    record = json.loads(esir("keyphrases heard.jsonl --by recording --method none -n 3 --json").stdout)
    assert (record["id"], len(record["keyphrases"])) == ("quiz", 3)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("outliers heard.jsonl -o heard.jsonl", "also an input"),
        ("keyphrases . -o heard.jsonl", "in an input folder"),
        ("outliers absent.jsonl -o heard.jsonl", "absent.jsonl"),
        ("outliers said.jsonl --scores --remove -o heard.jsonl", "choose one"),
        ("keyphrases said.jsonl -n 0 -o heard.jsonl", "1 or more"),
    ],
)
def test_a_refusal_loses_nothing(esir, tmp_path, line, message):
    before = (tmp_path / "heard.jsonl").read_bytes()
    assert message in esir(line, status=1).stderr
    assert (tmp_path / "heard.jsonl").read_bytes() == before
