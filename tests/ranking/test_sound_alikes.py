"""Name search without metadata. The transcripts are model-written."""

import math
import random
import subprocess
import sys
from collections import Counter
from functools import cache

import numpy as np
import pytest

from esir.evaluation.measures import evaluate
from esir.formats.qrels import read_qrels
from esir.ranking.counts import LONGEST_SOUND, keys, sounds_of
from esir.ranking.sound_alikes import TERMS_A_QUERY, sound_alikes, suspects
from esir.records import Segment, Topic, Word
from esir.speech.grams import ALPHABET, sound_of
from esir.speech.mishearing import BEAM, Tree, fitted_edits, places, spelled

TEXTS = {
    "split": "and then my teacher mister foley on oh who died that winter gave us the books",
    "near": "our next question comes from the line of sean one rock from the bank please go ahead",
    "chance": "there was only one rock on the beach and we sat on it for the whole of the day",
    "written": "i worked for doctor furman until the shop was closed by the soldiers",
    "misheard": "my uncle david vermin said that we should leave before the winter",
    "ordinary": "we carried water from the well every morning and it was very cold",
    "walter": "his brother walter who was born in the city came to see us in the summer",
}


def suspicion(segment, scores=None):
    (field,) = suspects([segment], scores)
    return Counter(field.split())


def random_sounds(number, seed):
    chance = random.Random(seed)
    return sorted(
        {"".join(chance.choices(ALPHABET, k=chance.randint(1, LONGEST_SOUND))) for _ in range(number)}
    )


def summed_alignments(said, written):
    edits = np.exp(fitted_edits().astype(float))

    @cache
    def odds(i, j):
        total = float(i == j == 0)
        total += odds(i - 1, j) * edits[said[i - 1], 0] if i else 0
        total += odds(i, j - 1) * edits[0, written[j - 1]] if j else 0
        return total + (odds(i - 1, j - 1) * edits[said[i - 1], written[j - 1]] if i and j else 0)

    return math.log(odds(len(said), len(written)))


@pytest.mark.parametrize("word", ["Oji", "Wondrack", "Schottelius"])
def test_a_tree_narrower_than_the_beam_is_searched_exactly(word):
    sounds, said = random_sounds(BEAM // 4, seed=1), places(sound_of([word]))
    rows, odds = Tree.of(sounds_of(keys(sounds))).search(said, fitted_edits())
    expected = {sound: summed_alignments(said, places(sound)) for sound in sounds}
    found = {sounds[row]: value for row, value in zip(rows, odds, strict=True)}
    # Single precision cannot hold the most hopeless.
    likely = [sound for sound in sounds if expected[sound] > -60]
    assert [found[sound] for sound in likely] == pytest.approx([expected[s] for s in likely], abs=1e-3)


def test_the_beam_keeps_a_mishearing_among_many_sounds():
    heard = sound_of(["one", "rock"])
    sounds = sounds_of(keys([*random_sounds(100_000, seed=2), heard]))
    rows, odds = Tree.of(sounds).search(places(sound_of(["Wondrack"])), fitted_edits())
    assert spelled(sounds[rows[odds.argmax()]]) == heard
    assert len(rows) < len(sounds) / 4


def test_the_same_words_are_more_suspect_where_a_name_is_due():
    sound = sound_of(["one", "rock"])
    due, chance = (suspicion(Segment(id, TEXTS[id]))[sound] for id in ("near", "chance"))
    assert due > chance + 1


def test_doubt_raises_suspicion_whether_the_detector_or_the_recogniser_has_it():
    words = TEXTS["misheard"].split()

    def trusting(trust):
        return np.where(np.array(words) == "vermin", trust, 0.9)

    scored = [suspicion(Segment("s", TEXTS["misheard"]), [trusting(trust)]) for trust in (0.01, 0.99)]
    assert scored[0].total() > scored[1].total()
    stated = tuple(Word(word, confidence=trust) for word, trust in zip(words, trusting(0.01), strict=True))
    assert suspicion(Segment("s", TEXTS["misheard"], words=stated)) == scored[0]


@pytest.mark.parametrize(
    "texts",
    [[], [""], ["", " "], ["a"], ["<unk> [noise] ..."], ["東京 " + "x" * 500], ["mister", "", "kowalski"]],
)
def test_every_segment_gets_a_value_of_its_own_words(texts):
    fields = list(suspects([Segment(str(n), text) for n, text in enumerate(texts)], None))
    for text, field in zip(texts, fields, strict=True):
        assert set(field.split()) <= {sound_of([word]) for word in text.split() if word.isalpha()}


def test_a_roll_call_does_not_swell_the_index():
    text = "mister kowalski doctor furman missus wondrack professor lee " * 100
    found = [Counter(field.split()) for field in suspects([Segment("s", text[:600])] * 50, None)]
    assert 0 < sum(map(Counter.total, found)) <= 0.31 * 50 * len(text[:600].split())
    assert all(len(sound) <= LONGEST_SOUND for sounds in found for sound in sounds)


def test_the_query_side_imports_nothing_heavy():
    heavy = {"pocketsphinx", "rapidfuzz", "scipy", "nltk"}
    code = "import sys, esir.ranking.sound_alikes; print(*sys.modules)"
    assert not heavy & set(subprocess.check_output([sys.executable, "-c", code], text=True).split())


@pytest.fixture(scope="module")
def collection(module_collection, jsonl):
    made = module_collection()
    made.index(jsonl({"id": id, "text": text} for id, text in TEXTS.items()))
    return made


@pytest.mark.parametrize(("name", "expected"), [("Foliano", "split"), ("Wondrack", "near")])
def test_a_misheard_name_is_found(collection, name, expected):
    revision = collection.revision()
    assert revision.local.rank([sound_alikes(revision, {name: 1})], 1)[0].ids == [expected]
    assert collection.search(name)[0].segment.id == expected


@pytest.mark.parametrize(("word", "expected"), [("Furman", ["written", "misheard"]), ("water", ["ordinary"])])
def test_the_very_word_comes_first(collection, word, expected):
    assert [hit.segment.id for hit in collection.search(word)][: len(expected)] == expected


def test_both_scorers_agree(collection):
    topics = [Topic("1", "Wondrack"), Topic("2", "David Fuhrman")]
    engine, local = (collection.run(topics, scorer=scorer) for scorer in ("engine", "local"))
    for topic in topics:
        assert list(engine[topic.id].ids) == list(local[topic.id].ids)
        assert list(engine[topic.id].scores) == pytest.approx(list(local[topic.id].scores), rel=1e-5)


@pytest.mark.parametrize("word", ["...", "東京", "x" * 500, "o"])
def test_a_word_with_no_usable_sound_adds_nothing(collection, word):
    assert sound_alikes(collection.revision(), {word: 1}) == []


def test_surnames_are_found_in_real_calls(new_collection, data):
    calls = new_collection()
    calls.index(data / "calls" / "wer18.jsonl.gz")
    run = calls.run(data / "calls" / "topics.tsv", depth=100)
    assert evaluate(read_qrels(data / "calls" / "qrels.txt"), run, "map")["map"] > 0.6

    names = "Kujawa Skonieczny Yakavonis Chavelas Fudukidis Molchanov Lambujon Schottelius"
    (part,) = sound_alikes(calls.revision(), dict.fromkeys(names.split(), 1))
    assert len(part) == TERMS_A_QUERY
