import json
import re
from collections import defaultdict

import numpy as np
import pytest

from esir.errors import UsageError
from esir.formats.corpus import read_recordings
from esir.speech.language_model import MODELS
from esir.speech.recognition import choose_recogniser, transcribe
from esir.speech.recognition.lattice import slf_lines
from esir.speech.recognition.recogniser import Arc, Lattice

NAMES = [
    ("Siranoush Nazarian", "Sirán"),
    ("Aleppo",),
    ("Krikor Minassian",),
    ("北京",),
    ("J. R. (Bob) O'Neil-Smith",),
]


def said(heard):
    return [word.text for word in heard.words]


@pytest.fixture(scope="module")
def sphinx():
    return choose_recogniser("sphinx", lattices=True)


@pytest.fixture(scope="module")
def adapted(sphinx):
    return sphinx.listener(NAMES)


def test_listed_names_are_heard_and_do_not_reach_the_next_recording(sphinx, adapted, speech):
    words = said(adapted(speech))
    assert words[:3] == ["my", "grandmother", "Siranoush"] and "Aleppo" in words
    assert not {"Krikor", "Minassian", "Nazarian"} & set(words)
    assert "siranoush" not in " ".join(said(sphinx.listener([])(speech))).lower()


def test_no_names_are_heard_without_speech(adapted, no_speech):
    assert not [word for word in said(adapted(no_speech)) if word[0].isupper()]


def test_a_piece_is_heard_the_same_whatever_came_before(sphinx, adapted, speech):
    adapted(np.random.default_rng(1).normal(speech // 2, 500).astype(np.int16))
    assert adapted(speech) == sphinx.listener(NAMES)(speech)


def test_lattice_holds_the_best_path_and_rivals_with_nearly_all_the_probability(adapted, speech):
    words, (times, arcs) = adapted(speech)
    assert {(word.text, word.start) for word in words} < {(arc.word, times[arc.source]) for arc in arcs}
    assert {arc.source for arc in arcs} == set(range(len(times) - 1))
    assert {arc.target for arc in arcs} == set(range(1, len(times)))
    for node in range(len(times) - 1):
        assert 0.6 < sum(arc.posterior for arc in arcs if arc.source <= node < arc.target) < 1.02


def test_lattices_are_joined_end_to_end():
    first = Lattice([0, 1], [Arc(0, 1, "a", 0.75), Arc(0, 1, "b", 0.25)])
    text = "".join(slf_lines(lambda: [first, Lattice(), Lattice([30, 31.5], [Arc(0, 1, "c", 1)])]))
    assert re.findall(r" t=(\S+)", text) == ["0.00", "0.00", "1.00", "30.00", "31.50"]
    assert "start=0\nend=4\nN=5 L=5\n" in text
    links = defaultdict(list)
    for source, target, word in re.findall(r"S=(\d) E=(\d) W=(\S+)", text):
        links[source + target].append(word)
    assert links == {"01": ["!NULL"], "12": ["a", "b"], "23": ["!NULL"], "34": ["c"]}


def test_options_that_do_not_apply_are_refused(tmp_path):
    for name, options, cause in [
        ("whisper", {"lattices": True}, "no lattices"),
        ("sphinx", {"language": "de"}, "English"),
        ("sphinx", {"model": str(tmp_path)}, "needs one"),
    ]:
        with pytest.raises(UsageError, match=cause):
            choose_recogniser(name, **options)


def test_the_command_writes_what_the_index_reads(cli, clip, tmp_path):
    (tmp_path / "people.csv").write_text("recording,names\nsiranoush.opus,Siranoush; Aleppo\n")
    (tmp_path / "bad.wav").write_text("not audio")
    out = tmp_path / "out"
    options = ["--recogniser", "sphinx", "--metadata", tmp_path / "people.csv", "-o", out]
    done = cli("transcribe", tmp_path / "bad.wav", clip, "--lattices", *options, status=1)
    assert done.stdout == f"{out / 'siranoush.json'}\n" and "bad.wav: cannot be read" in done.stderr
    assert "1 up to date" in cli("transcribe", clip, *options).stderr

    (recording,) = read_recordings([out])
    assert recording.id == "siranoush" and recording.segments[0].alternatives
    for suffix in ".json", ".slf":
        (recording,) = read_recordings([out / f"siranoush{suffix}"])
        (name,) = (word for word in recording.segments[0].words if word.text == "Siranoush")
        assert name.start == pytest.approx(1.12, abs=0.1)

    cli("transcribe", clip, "--recogniser", "sphinx", "-o", out)
    assert "Siranoush" not in json.loads((out / "siranoush.json").read_text())["text"]
    assert not (out / "siranoush.slf").exists()


def test_a_transcript_leads_back_to_its_audio(sphinx, clip, tmp_path):
    (recording,) = read_recordings(transcribe([clip], tmp_path, sphinx).written)
    assert recording.media == str(clip)


def test_a_blank_tape_is_done_once_and_its_lattice_is_empty(sphinx, record, tmp_path):
    tape, out = record(tmp_path / "blank.wav", [0, 0]), tmp_path / "out"
    for model, is_new in (
        (sphinx, True),
        (sphinx, False),
        (choose_recogniser("sphinx", str(MODELS), lattices=True), True),
    ):
        assert bool(transcribe([tape], out, model).written) == is_new
    assert not json.loads((out / "blank.json").read_text())["segments"]
    assert not (out / "blank.slf").read_bytes()
    assert not list(read_recordings([out]))
    (out / "spoken.txt").write_text("the other tape has words")
    assert [recording.id for recording in read_recordings([out])] == ["spoken"]
