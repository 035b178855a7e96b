"""Properties of cutting, and of the export."""

import json
import tempfile
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from esir.errors import UsageError
from esir.formats.corpus import Corpus, read_recordings
from esir.formats.segments import write_recordings
from esir.records import Metadata, MetadataSheet, Recording, Segment, Word


@contextmanager
def scratch(name):
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder, name)


def cut(cues, **options):
    with scratch("talk.json") as path:
        path.write_text(json.dumps({"segments": cues}))
        (recording,) = read_recordings(path, **options)
    return recording.segments


def cue(text, start, speaker=None):
    words = [
        {"word": word, "start": start + at, "end": start + at + 1} for at, word in enumerate(text.split())
    ]
    return {"text": text, "words": words, "speaker": speaker}


@st.composite
def conversations(draw):
    """Cues whose words all differ, so that none is taken for a loop."""
    cues, clock, said = [], 0, 0
    turns = st.tuples(st.integers(1, 30), st.sampled_from(".,? "), st.sampled_from([0, 1, 99]), st.booleans())
    for length, ending, pause, is_ann in draw(st.lists(turns, min_size=1, max_size=12)):
        text = " ".join(f"W{said + at}" for at in range(length)) + ending
        cues.append(cue(text, clock + pause, "Ann" if is_ann else "Ben"))
        clock, said = clock + pause + length, said + length
    return cues


def spoken(cues):
    return [Word(w["word"], w["start"], w["end"], None, cue["speaker"]) for cue in cues for w in cue["words"]]


@given(conversations(), st.integers(1, 40))
def test_passages_hold_every_word_once(cues, size):
    passages = cut(cues, passage_words=size)
    assert [word for passage in passages for word in passage.words] == spoken(cues)
    assert [passage.id for passage in passages] == [f"talk.{at:03}" for at in range(len(passages))]
    for passage in passages:
        assert passage.text.split() == [word.text for word in passage.words]
        assert len(passage.words) <= size
        assert (passage.start, passage.end) == (passage.words[0].start, passage.words[-1].end)
        assert {word.speaker for word in passage.words} == {passage.speaker}


@given(conversations(), st.integers(2, 40), st.data())
def test_overlapping_passages_lose_nothing(cues, size, data):
    overlap = data.draw(st.integers(1, size - 1))
    seen = {}
    for passage in cut(cues, passage_words=size, overlap=overlap):
        repeated = sum(word in seen for word in passage.words)
        assert repeated <= overlap and repeated < len(passage.words) <= size
        seen.update(dict.fromkeys(passage.words))
    assert list(seen) == spoken(cues)


@given(conversations(), st.integers(1, 40))
def test_ids_outlast_a_corrected_word_and_a_further_turn(cues, size):
    before = cut(cues, passage_words=size)
    corrected = json.loads(json.dumps(cues).replace("W0", "Warsaw"))
    after = cut([*corrected, cue("One more thing.", 10_000, "Eve")], passage_words=size)
    assert [(p.id, p.start, p.end) for p in after[: len(before)]] == [(p.id, p.start, p.end) for p in before]


def test_cuts_prefer_a_sentence_end_then_a_pause():
    def texts(*cues):
        return [passage.text for passage in cut(cues, passage_words=8)]

    assert texts(cue("a b c d e. f Dr. g h i j k", 0)) == ["a b c d e.", "f Dr. g h i j k"]
    assert texts(cue("a b c d e", 0), cue("f g h i j k", 6)) == ["a b c d e", "f g h i j k"]


def test_a_murmur_does_not_end_a_turn():
    (passage,) = cut([cue("We left.", 0, "Ann"), cue("Mhm.", 2, "Ben"), cue("It was dark.", 3, "Ann")])
    assert (passage.speaker, passage.words[2].speaker) == ("Ann", "Ben")


def test_overlap_must_be_smaller_than_a_passage():
    with pytest.raises(UsageError, match="overlap"):
        cut([cue("a", 0)], passage_words=5, overlap=5)


tokens = st.text("aZ07.,;|/()[]<&#*'\"\\é\u0301\ufeff中😀", min_size=1, max_size=6)
speakers = st.none() | st.sampled_from(["Ann", "Zoë Roth"])
times = st.none() | st.floats(0, 1e6)
lists = st.lists(tokens, max_size=2).map(tuple)
names = st.lists(st.lists(tokens, min_size=1, max_size=3).map(tuple), max_size=2, unique=True).map(tuple)
metadata = st.builds(Metadata, names, st.dictionaries(tokens, lists, max_size=2))


@st.composite
def any_segment(draw):
    words = draw(st.lists(st.builds(Word, tokens, times, times, times, speakers), min_size=1, max_size=3))
    text = draw(st.sampled_from([" ", "\n", "\u2028"])).join(word.text for word in words)
    optional = {"start": times, "end": times, "speaker": speakers, "summary": st.none() | tokens}
    optional |= dict.fromkeys(("keywords", "auto_keywords", "names", "alternatives"), lists)
    optional |= {"words": st.sampled_from([(), tuple(words)]), "entities": st.sampled_from([(), (0,)])}
    return Segment("", text, **draw(st.fixed_dictionaries(optional)))


@given(
    st.dictionaries(
        tokens, st.tuples(st.lists(any_segment(), min_size=1, max_size=3), metadata), min_size=1, max_size=3
    ),
    st.builds(MetadataSheet, st.dictionaries(tokens, metadata, max_size=2), names),
    st.sampled_from(["export.jsonl", "export.jsonl.gz"]),
)
def test_an_export_reads_back_whole(contents, sheet, file_name):
    recordings = [
        Recording(
            name, tuple(replace(s, id=f"{name} {at}", recording=name) for at, s in enumerate(held)), known
        )
        for name, (held, known) in contents.items()
    ]
    with scratch(file_name) as path:
        write_recordings(path, recordings, sheet)
        with Corpus(path) as corpus:
            assert corpus.problems == []
            assert [replace(recording, source=None) for recording in corpus] == recordings
            assert corpus.sheet == sheet
