from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import esir
from esir import Segment, read_recordings
from esir.errors import UsageError
from esir.evaluation.content_words import ContentWords
from esir.records import Recording, Word
from esir.speech.language_model import NATS, trigrams
from esir.speech.outliers import Detector
from esir.speech.outliers.ngrams import ngrams

SAMPLE = Path(esir.__file__).parent / "sample"
BBN = (
    "time now for a geography was they were traveling down river to a city that like many russian cities has "
    "had several names but this one stanza is the scene of ethnic and national and world war two in which "
    "the nazis were nine elated"
)


def outliers(text, names=()):
    (scores,) = Detector().scores([Segment("s", text)], names)
    return [word for word, score in zip(text.split(), scores, strict=True) if score < Detector().threshold]


def scored(recordings):
    return [row for rows in Detector().score_recordings(recordings) for row in rows]


def lost_at_half(heard, reference):
    said = {segment.id: segment for recording in read_recordings(reference) for segment in recording.segments}
    segments = [segment for recording in heard for segment in recording.segments]
    return ContentWords.of([said[s.id] for s in segments], segments, scored(heard)).lost_at_half


def test_finds_the_outliers_of_the_slides_example():
    assert outliers(BBN) == ["stanza", "elated"]


def test_case_changes_nothing():
    assert outliers(BBN.upper()) == ["STANZA", "ELATED"]


def test_only_content_words_are_scored():
    (scores,) = Detector().scores([Segment("s", "So we go to the harbour, — in 1947 by boat.")])
    assert np.flatnonzero(np.isfinite(scores)).tolist() == [5, 10]


def test_a_listed_name_is_never_an_outlier():
    assert outliers(BBN, [["Maria Stanzas", "Mary Stanza"]]) == ["elated"]


@pytest.mark.parametrize(
    "text",
    [
        "Ich bin in einem kleinen Dorf geboren und mein Vater war Bäcker",
        "¿Qué documento presentó James Hutton en 1785 a la Sociedad Real de Edimburgo?",
        "Мы жили в маленьком городе на берегу реки",
        "東京 は 日本 の 首都 です",
    ],
)
def test_another_language_is_left_alone_while_the_english_beside_it_is_judged(text):
    english, other = Detector().scores([Segment("a", BBN), Segment("b", text)])
    assert np.isnan(other).all()
    assert english[BBN.split().index("stanza")] < 0.5


def test_a_recordings_scores_do_not_depend_on_the_others():
    recordings = list(read_recordings(SAMPLE / "interviews.jsonl"))
    alone = [row for recording in recordings for row in scored([recording])]
    np.testing.assert_array_equal(np.concatenate(scored(recordings)), np.concatenate(alone))


@given(st.lists(st.lists(st.text(max_size=12) | st.sampled_from(BBN.split()), max_size=12), max_size=4))
def test_any_text_gets_a_probability_or_nan_for_each_token(token_lists):
    recordings = [Recording("", (Segment("s", " ".join(tokens)),)) for tokens in token_lists]
    for recording, row in zip(recordings, scored(recordings), strict=True):
        assert len(row) == len(recording.segments[0].text.split())
        assert not ((row < 0) | (row > 1)).any()
        np.testing.assert_array_equal(row, scored([recording])[0])


def test_confidences_help_unless_they_are_all_the_same():
    heard = list(read_recordings(SAMPLE / "interviews.jsonl"))
    bare = [replace(r, segments=tuple(replace(s, words=()) for s in r.segments)) for r in heard]
    reference = SAMPLE / "reference.jsonl"
    assert lost_at_half(heard, reference) < 0.7 * lost_at_half(bare, reference)
    filled = Segment("s", BBN, words=tuple(Word(word, confidence=0.0) for word in BBN.split()))
    np.testing.assert_array_equal(Detector().scores([filled]), Detector().scores([Segment("s", BBN)]))


def test_trigrams_agree_with_pocketsphinx():
    words, model = BBN.split(), ngrams()
    found = model.predict(np.array([model.ids[word] for word in words]), np.arange(len(words)) == 0)
    expected = [trigrams().prob(words[at - 2 : at + 1][::-1]) * NATS for at in range(2, len(words))]
    np.testing.assert_allclose(found.trigram[2:], expected, atol=0.03)


@pytest.mark.parametrize(("name", "most"), [("squad/wer54", 0.22), ("calls/wer49", 0.08)])
def test_halves_the_error_rate_of_real_transcripts(data, name, most):
    heard = list(read_recordings(data / f"{name}.jsonl.gz"))
    assert lost_at_half(heard, (data / name).with_name("reference.jsonl.gz")) < most


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["window-pmi"], "unknown outlier method"),
        (["auto", -1], "percentage"),
        (["auto", float("nan")], "percentage"),
        (["all-roget-max", 100, "corpus.txt"], "no background corpus"),
    ],
)
def test_refuses_bad_settings(arguments, message):
    with pytest.raises(UsageError, match=message):
        Detector.parse(*arguments)
