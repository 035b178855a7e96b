"""The slides' method against a plain reading of its five steps."""

import math
import random
import tracemalloc
from functools import cache
from itertools import product
from statistics import fmean

import numpy as np
import pytest

from esir import Segment
from esir.errors import EsirError, UsageError
from esir.records import Recording
from esir.speech.outliers import Detector
from esir.speech.outliers.coherence import relative_coherence
from esir.speech.similarity import similarity
from esir.speech.similarity.vectors import shipped_vectors

WORDS = (
    "river city war army bread oven flour boat harbor fish school teacher book train station winter snow "
    "garden tree horse farm church bell doctor fever letter market coin song dance"
)
AGGREGATES = {"avg": fmean, "max": max, "3max": lambda values: fmean(sorted(values)[-3:])}


def texts(seed, count=12):
    rng = random.Random(seed)
    topics = (rng.sample(WORDS.split(), 14) for _ in range(count))
    return [" ".join(rng.choices(topic, k=rng.randint(8, 50))) for topic in topics]


def plain_pmi(corpus):
    contexts = [
        set(words[at : at + 20]) for words in map(str.split, corpus) for at in range(0, len(words), 20)
    ]

    def count(*words):
        return sum(context.issuperset(words) for context in contexts)

    return lambda a, b: math.log(max(count(a, b) * len(contexts) / (count(a) * count(b)), 1))


def plain_scores(words, measure, neighbourhood, aggregate):
    measure = cache(measure)
    scores = []
    for at, word in enumerate(words):
        near = set(words if neighbourhood == "all" else words[max(at - 10, 0) : at + 11])
        coherence = {a: AGGREGATES[aggregate]([measure(a, b) for b in near - {a}]) for a in near}
        scores.append(coherence[word] / fmean(coherence.values()))
    return scores


@pytest.mark.parametrize(
    ("near", "name", "aggregate"), list(product(["all", "window"], ["pmi", "roget"], AGGREGATES))
)
def test_the_twelve_variants(near, name, aggregate):
    corpus = texts(seed=1)
    segments = tuple(Segment(str(at), text) for at, text in enumerate(corpus))
    found = Detector.parse(f"{near}-{name}-{aggregate}").fit([Recording("r", segments)]).scores(segments)
    for at in 0, 5:
        measure = plain_pmi(corpus[:at] + corpus[at + 1 :]) if name == "pmi" else similarity("roget")
        np.testing.assert_allclose(
            found[at], plain_scores(corpus[at].split(), measure, near, aggregate), atol=2e-4
        )


def test_a_background_corpus_is_counted_whole_and_unknown_words_are_no_outliers(jsonl):
    corpus = texts(seed=2)
    path = jsonl({"id": str(at), "text": text} for at, text in enumerate(corpus))
    detector = Detector.parse("window-pmi-3max", 120, path)
    assert (detector.needs_collection, detector.threshold) == (False, 1.2)
    (scores,) = detector.scores([Segment("s", f"the piano {corpus[0]}")])
    assert np.isnan(scores[:2]).all()
    expected = plain_scores(corpus[0].split(), plain_pmi(corpus), "window", "3max")
    np.testing.assert_allclose(scores[2:], expected, atol=2e-4)


def test_pmi_on_the_collection_must_be_fitted():
    with pytest.raises(UsageError, match="call fit first"):
        Detector.parse("all-pmi-avg").scores([Segment("s", "the river froze")])


def test_all_needs_no_matrix_of_words_by_words():
    words = random.Random(0).choices(list(shipped_vectors().stems)[:6000], k=100_000)
    tracemalloc.start()
    scores = relative_coherence(words, similarity("vectors"), "all", "3max")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.isfinite(scores).mean() > 0.9
    assert peak < 6000**2 * 4 / 2


def test_roget_gives_sixteen_within_a_semicolon_group():
    roget = similarity("roget")
    assert roget("gem", "jewel") == 16
    assert roget("gems", "jewels") >= roget("journey", "car") > roget("noon", "string")
    assert math.isnan(roget("gem", "zzyzx"))


@pytest.mark.parametrize("name", ["pmi", "cosine", "correlation", "lsa", "vectors"])
def test_related_words_are_closer_than_unrelated_ones(name):
    corpus = [
        "bread flour oven",
        "bread flour baker",
        "river boat harbour",
        "river boat sailor",
        "snow winter",
    ]
    measure = similarity(name, corpus)
    assert measure("bread", "flour") == pytest.approx(measure("Flour", "breads"))
    assert measure("bread", "flour") > measure("bread", "boat") >= 0


def test_leacock_chodorow_agrees_with_nltk():
    try:
        measure = similarity("wordnet")
    except EsirError as error:
        pytest.skip(str(error))
    from nltk.corpus import wordnet

    for pair in ("car", "automobile"), ("coast", "hill"), ("monk", "oracle"), ("noon", "string"):
        senses = product(*(wordnet.synsets(word, "n") for word in pair))
        assert measure(*pair) == pytest.approx(max(a.lch_similarity(b) for a, b in senses))
