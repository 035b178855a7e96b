from pathlib import Path

import jiwer
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import esir
from esir.evaluation.error_rates import word_errors
from esir.formats.corpus import read_recordings
from esir.formats.metadata import read_metadata
from esir.records import Mention, Segment, Word
from esir.speech.names import repair, repair_text, rewrite

SAMPLE = Path(esir.__file__).parent / "sample"


@pytest.mark.parametrize(
    ("heard", "name", "written"),
    [
        ("welcome to the Monroe inks earnings call", "Monro Inc", "welcome to the Monro Inc earnings call"),
        ("WELCOME TO THE MONROE INKS CALL", "Monro Inc", "WELCOME TO THE Monro Inc CALL"),
        ("Monroe inks", "Monro Inc", "Monro Inc"),
        ("a question from brian nagle", "Nagel, Brian, 1950-", "a question from Brian Nagel"),
        ("My teacher was Mr. Voychik, a Pole.", "Tadeusz Wójcik", "My teacher was Mr. Wójcik, a Pole."),
        (
            "they took us to bergen bells in by train",
            "Bergen-Belsen",
            "they took us to Bergen-Belsen by train",
        ),
        ("I joined the Hashomer hot sair.", "Hashomer Hatzair", "I joined the Hashomer Hatzair."),
        ("I met  (Bannerjee's)\nwife.", "Doctor Banerjee", "I met  (Banerjee's)\nwife."),
        ("she was born in lenin grad", ("St. Petersburg", "Leningrad"), "she was born in Leningrad"),
    ],
)
def test_one_sentence(heard, name, written):
    assert repair_text(heard, [name]).segment.text == written


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (
            "We went to the market in the morning and my mother bought some bread for the children.",
            "Mark Brett",
        ),
        ("She married him in the spring, and he grew tomatoes.", "Shigeru Hashimoto"),
        ("My brother Brian went to school.", "Brian Nagel"),
        ("We lived in Lodz until the war.", "Łódź"),
        ("She was born in Leningrad.", ("St. Petersburg", "Leningrad")),
        ("Write to info@monroe.com today.", "Monro"),
    ],
)
def test_what_is_right_is_left(text, name):
    assert repair_text(text, [name]) == (Segment("", text), ())


def test_new_words_take_the_time_of_the_old():
    texts = ["from", "bialy", "stock", "to", "malmo"]
    words = tuple(Word(text, at, at + 1, 0.2, "A") for at, text in enumerate(texts))
    segment = Segment("s", " ".join(texts), words=words, entities=(4,))
    new, (change,) = rewrite(segment, [Mention(1, 3, "bialy stock", "Bialystok", ("Bialystok",), 0.9)])
    assert new.words == (words[0], Word("Bialystok", 1, 3, 0.9, "A"), *words[3:])
    assert (new.entities, change.position, change.time) == ((3,), 1, 1)


WORDS = [
    "rosa",
    "Feld",
    "stine,",
    "feldstine's",
    "(bialy",
    "stock).",
    "from",
    "we",
    "met",
    "<unk>",
    "1945",
    "—",
]


@settings(max_examples=40)
@given(st.lists(st.sampled_from(WORDS), max_size=14))
def test_the_changes_undo_the_repair(texts):
    words = tuple(Word(text, at, at + 1) for at, text in enumerate(texts))
    ((new, changes),) = repair(
        [Segment("s", " ".join(texts), words=words)], [("Rosa Feldstein",), ("Bialystok",)]
    )
    undone = new.text.split()
    assert [word.text for word in new.words] == undone
    assert [word.start for word in new.words] == sorted(word.start for word in new.words)
    for change in reversed(changes):
        place = slice(change.position, change.position + len(change.likely.split()))
        assert undone[place] == change.likely.split()
        undone[place] = change.heard.split()
    assert undone == texts


def repaired(folder, file, **options):
    """The segments of a file by id, before and after."""
    sheet, before, after = read_metadata(folder / "metadata.jsonl"), {}, {}
    for recording in read_recordings(folder / file):
        before |= {segment.id: segment for segment in recording.segments}
        done = repair(recording.segments, sheet.recordings[recording.id].names, **options)
        after |= {segment.id: segment for segment, _ in done}
    return before, after


def test_the_sample_which_the_weights_never_saw():
    said, retyped = repaired(SAMPLE, "reference.jsonl")
    heard, mended = repaired(SAMPLE, "interviews.jsonl")
    _, cautious = repaired(SAMPLE, "interviews.jsonl", threshold=0.9)
    errors = [word_errors(said.values(), map(version.get, said)) for version in (heard, cautious, mended)]
    assert errors[0].entity_errors > errors[1].entity_errors > errors[2].entity_errors
    assert errors[2].entity_errors < 0.6 * errors[0].entity_errors
    assert errors[2].wer < errors[0].wer
    assert word_errors(said.values(), retyped.values()).wer < 0.001


def test_a_real_recognisers_errors_fall_by_jiwers_count(data):
    said = {s.id: s for one in read_recordings(data / "calls" / "reference.jsonl.gz") for s in one.segments}
    heard, mended = repaired(data / "calls", "wer18.jsonl.gz")
    truth = [said[id].text.lower() for id in heard]
    before, after = (jiwer.wer(truth, [s.text.lower() for s in some.values()]) for some in (heard, mended))
    assert after < before - 0.001
