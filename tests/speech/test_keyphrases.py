from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import esir
from esir import Segment, read_recordings
from esir.evaluation.content_words import GOOD, WRONG, label_words
from esir.speech.keyphrases import annotate, find_keyphrases, keyphrases, recording_keyphrases
from esir.speech.outliers import Detector

SAMPLE = Path(esir.__file__).parent / "sample" / "interviews.jsonl"
BBN = (
    "time now for a geography was they were traveling down river to a city that like many russian cities has "
    "had several names but this one stanza is the scene of ethnic and national and world war two in which "
    "the nazis were nine elated"
)


def phrases(text, **options):
    return keyphrases([Segment("s", text)], **options)[0]


def test_the_slides_example():
    assert {"russian cities", "river", "nazis", "stanza"} <= set(phrases(BBN, detector=None))
    assert {"russian cities", "river"} <= set(phrases(BBN))
    assert "stanza" not in phrases(BBN)
    assert "stanza" in phrases(BBN, names=["Maria Stanza"], detector=Detector(k=500))


@pytest.mark.parametrize("method", ["all-vectors-3max", "all-roget-avg"])
def test_a_word_that_fits_no_other_keyword_goes_unless_it_is_a_name(method):
    text = "the baker put the bread in the oven with the flour and the trombone and the dough for the cake"
    detector = Detector.parse(method)
    assert "trombone" in phrases(text, detector=None)
    assert "dough" in phrases(text, detector=detector)
    assert "trombone" not in phrases(text, detector=detector)
    assert "trombone" in phrases(text, detector=detector, names=["Al Trombone"])


def test_a_phrase_stops_at_punctuation_and_ends_in_a_noun():
    found = phrases("We bought powdered milk, bread and [Music] my grandfather's old bakery's", detector=None)
    assert sorted(found) == ["bread", "powdered milk"]


def test_a_modifier_goes_with_its_misheard_noun():
    text = "we had powdered milk in the kitchen"
    scores = np.array([np.nan, np.nan, 0.99, 0.01, np.nan, np.nan, 0.99])
    assert phrases(text, scores=[scores]) == ["kitchen"]


@given(st.lists(st.text(max_size=8) | st.sampled_from(BBN.split()), max_size=40), st.integers(1, 5))
def test_phrases_are_short_and_few_and_filtering_adds_no_word(tokens, n):
    text = " ".join(tokens)
    whole, filtered = phrases(text, n=n, detector=None), phrases(text, n=n)
    assert max(len(whole), len(filtered)) <= n
    assert all(1 <= len(phrase.split()) <= 3 for phrase in whole)
    assert set(" ".join(filtered).split()) <= set(" ".join(whole).split())


def test_files_give_what_each_recording_gives_alone():
    recordings = list(read_recordings(SAMPLE))
    alone = [found for r in recordings for found in keyphrases(r.segments, Detector().scores(r.segments))]
    assert [found.keyphrases for found in find_keyphrases(SAMPLE)] == alone
    for detector in Detector(), Detector.parse("all-vectors-max"), None:
        assert [found for each in annotate(recordings, detector) for found in each.keyphrases] == alone
    whole = {found.id: found.keyphrases for found in find_keyphrases(SAMPLE, by="recording")}
    assert whole == {r.id: recording_keyphrases(r.segments) for r in recordings}


@pytest.mark.parametrize("name", ["squad/wer54", "calls/wer49"])
def test_filtering_halves_the_error_rate_and_keeps_most_good_keywords(data, name):
    reference = read_recordings((data / name).with_name("reference.jsonl.gz"))
    said = {segment.id: segment for recording in reference for segment in recording.segments}

    def counts(method):
        lists = list(find_keyphrases(data / f"{name}.jsonl.gz", method))
        labels = np.concatenate(
            label_words([said[f.id] for f in lists], [" ".join(f.keyphrases) for f in lists])
        )
        return (labels == GOOD).sum(), (labels == WRONG).sum()

    (good, wrong), (good_kept, wrong_kept) = counts("none"), counts("auto")
    assert wrong_kept / (good_kept + wrong_kept) <= wrong / (good + wrong) / 2
    assert good_kept >= 0.7 * good
