import math

import jiwer
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from esir.errors import UsageError
from esir.evaluation.assessment import assess, removal_scores
from esir.evaluation.content_words import ContentWords, label_words
from esir.evaluation.error_rates import out_of_vocabulary, word_errors
from esir.evaluation.pairing import pair_transcripts
from esir.formats.corpus import read_recordings
from esir.records import Recording, Segment

TOKENS = st.sampled_from(["the", "The", "river,", "river", "Łódź", "it's", "its", "—", "kick-off", "$5", "…"])
TEXT = st.lists(TOKENS, max_size=12).map(" ".join)
BASIC = jiwer.Compose([jiwer.ToLowerCase(), jiwer.RemovePunctuation(), jiwer.ReduceToListOfListOfWords()])


@given(st.lists(st.tuples(TEXT, TEXT), min_size=1, max_size=3), st.sampled_from(["basic", "none"]))
def test_agrees_with_jiwer(pairs, normalise):
    references, hypotheses = [f"so {said}" for said, _ in pairs], [heard for _, heard in pairs]
    transform = BASIC if normalise == "basic" else jiwer.wer_default
    theirs = jiwer.process_words(references, hypotheses, transform, transform)
    ours = word_errors(references, hypotheses, normalise)
    assert (ours.wer, ours.substitutions, ours.deletions, ours.insertions) == (
        *(theirs.wer, theirs.substitutions, theirs.deletions, theirs.insertions),
    )


def test_spoken_normalisation():
    pair = ["A kick-off in Łódź, 1945"], ["a kick off in lodz nineteen forty five"]
    assert word_errors(*pair, "spoken").errors == 0 < word_errors(*pair).errors


def test_entities_keep_their_place_when_tokens_vanish_or_split():
    reference = Segment("s", "— 1945 : Chana Lederman met Maureen today", entities=(3, 4, 6))
    for normalise in ("basic", "spoken"):
        errors = word_errors([reference], ["1945 CHANA letterman met today again"], normalise)
        assert (errors.entities, errors.entity_errors) == (3, 2)
    assert word_errors([reference], ["1945 chana uh lederman met maureen today"]).entity_errors == 0
    assert math.isnan(word_errors(["a"], ["a"]).entity_error_rate)


def test_out_of_vocabulary():
    reference = Segment("s", "Chana, met 20 — Anna met", entities=(0, 4))
    unknown = out_of_vocabulary([reference], {"met", "twenty", "anna"})
    assert (unknown.rate, unknown.entity_rate) == (1 / 5, 1 / 2)


def test_content_words_are_matched_by_stem_with_numbers_spelled_out():
    (labels,) = label_words(["Russian cities, 25 of them"], ["the Russian city ox stanza twenty-five five …"])
    assert labels.tolist() == [-1, 1, 1, -1, 0, 1, 1, -1]


def test_the_slides_measures():
    content = ContentWords.of(
        ["volga river city battle scene"],
        ["volga river city battle stanza elated ethnic the"],
        [[0.1, 0.9, math.nan, 0.5, 0.2, 0.3, 0.8, 0.0]],
    )
    assert (content.unfiltered.cwer, content.unfiltered.lost) == (3 / 7, 0)
    point = content.at(0.5)
    assert (point.cwer, point.lost, point.precision, point.recall, point.f) == (0.25, 0.25, 0.75, 0.75, 0.75)
    assert (content.halved().threshold, content.lost_at_half) == (0.9, 0.5)
    assert [p.good_lost + p.wrong_removed for p in content.curve()] == [0, 1, 2, 3, 4, 5]


@given(st.lists(st.tuples(st.booleans(), st.sampled_from([0, 1, 2, 3, math.nan])), min_size=1))
def test_halving_equals_trying_every_threshold(words):
    good, scores = map(np.array, zip(*words, strict=True))
    costs = [
        (good & ~kept).sum()
        for kept in (~(scores < threshold) for threshold in range(5))
        if kept.any() and (~good[kept]).mean() <= (~good).mean() / 2 + 1e-12
    ]
    halved = ContentWords(good, scores).halved()
    assert (halved.good_lost if halved else None) == min(costs, default=None)


def recording(name, *texts, digest=None, step=10):
    segments = (Segment(f"{name}.{n}", text, name, start=n * step) for n, text in enumerate(texts))
    return Recording(name, tuple(segments), digest=digest)


@pytest.mark.parametrize(
    "hypothesis",
    [
        recording("a", "one", "two three", digest="cut by esir"),
        recording("a", "one", "two three", step=4),
        recording("another name", "one", "two three"),
    ],
)
def test_transcripts_cut_in_different_places_are_compared_whole(hypothesis):
    assert assess([recording("a", "one two", "three")], [hypothesis]).errors.wer == 0


def test_crosstalk_between_channels_is_no_error(tmp_path):
    (tmp_path / "said.stm").write_text("r A ann 0 6 we sailed down the volga\nr B bob 1 3 really lovely\n")
    words = [("A", 0, "we"), ("A", 2, "sailed"), ("A", 3, "down"), ("A", 4, "the"), ("A", 5, "stanza")]
    words += [("B", 1, "really"), ("B", 2.5, "lovely")]
    (tmp_path / "heard.ctm").write_text("".join(f"r {side} {at} 0.2 {word}\n" for side, at, word in words))
    reference, hypothesis = (list(read_recordings(tmp_path / name)) for name in ("said.stm", "heard.ctm"))
    scores = {s.id: [float(word != "stanza") for word in s.text.split()] for s in hypothesis[0].segments}
    assessment = assess(reference, hypothesis, scores=scores, threshold=0.5)
    assert (assessment.errors.errors, assessment.filtering.cwer, assessment.filtering.lost) == (1, 0, 0)


def test_unmatched_ids_are_reported_and_do_not_flatter(caplog):
    reference = [recording("a", "one two", "three"), recording("b", "four")]
    hypothesis = [recording("c", "five"), recording("a", "one two")]
    assert pair_transcripts(reference, hypothesis)[1:] == (["a.1", "b.0"], ["c.0"])
    assert "a.1, b.0" in caplog.text
    assert assess(reference, hypothesis).errors.wer == 0.5
    assert assess(reference, hypothesis, complete=False).errors.wer == 0
    with pytest.raises(UsageError, match="no id is in both"):
        assess(reference, hypothesis[:1])


@pytest.mark.parametrize("filtered", ["volga … … river", "volga … river", "volga river"])
def test_removals_are_recovered_from_a_filtered_transcript(filtered):
    whole = [recording("a", "volga stanza elated river")]
    assert removal_scores(whole, [recording("a", filtered)]) == {"a.0": [1, 0, 0, 1]}
    with pytest.raises(UsageError, match="'thames'"):
        removal_scores(whole, [recording("a", f"{filtered} thames")])
