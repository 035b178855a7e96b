import math
import random
from functools import cache

import numpy as np
import pytest

from esir.records import Segment
from esir.speech.names import REWRITE, find_mentions, index_forms
from esir.speech.names.channel import NOTHING, Stretches, likelihoods
from esir.speech.names.model import fitted
from esir.speech.variants import Variants

ALICIA = ("Alicia Wojcik", "Alicja Wojcik", "Chana")
PETERSBURG = ("St. Petersburg", "Leningrad", "Petrograd")


def mentions(text, names, variants=()):
    return find_mentions([Segment("s", text)], names, variants)[0]


def indexed(text, names, variants=()):
    sure = [mention for mention in mentions(text, names, variants) if mention.confidence >= REWRITE]
    return {form for mention in sure for form in index_forms(mention)}


def test_the_channel_agrees_with_a_plain_recursion():
    table, rng = fitted().confusions, random.Random(0)

    @cache
    def best(said, heard):
        moves = []
        if said:
            moves.append(table[ord(said[0]), NOTHING] + best(said[1:], heard))
        if heard:
            moves.append(table[NOTHING, ord(heard[0])] + best(said, heard[1:]))
        if said and heard:
            moves.append(table[ord(said[0]), ord(heard[0])] + best(said[1:], heard[1:]))
        return max(moves, default=0.0)

    def sounds(least):
        return ["".join(map(chr, rng.choices(range(NOTHING), k=rng.randint(least, 8)))) for _ in range(200)]

    said, heard = sounds(1), sounds(0)
    found = likelihoods(table, Stretches.of(said), Stretches.of(heard))
    np.testing.assert_allclose(found, list(map(best, said, heard)), atol=1e-3)


def test_a_mention_crosses_word_boundaries_and_points_at_what_was_heard():
    text = "so we walked from bialy stock to the coast"
    best = max(mentions(text, [("Białystok",)]), key=lambda mention: mention.confidence)
    assert (best.first, best.last, best.heard, best.likely) == (4, 6, "bialy stock", "Białystok")
    assert best.confidence > 0.8


def test_any_variant_stands_for_the_others():
    assert indexed("she was born in lenin grad", [PETERSBURG]) == set(PETERSBURG)
    assert {"Chana", "Alicia Wojcik"} <= indexed("At home they called me Chana.", [ALICIA])


def test_a_given_name_does_not_make_its_surname_sure():
    assert indexed("and she said Alicia come here", [ALICIA]) == {"Alicia", "Alicja", "Chana"}


def test_the_collections_variants_widen_only_listed_names():
    text = "she was born in lenin grad"
    assert indexed(text, [("Petrograd",)], [PETERSBURG]) == set(PETERSBURG)
    assert indexed(text, [("Halifax",)], [PETERSBURG]) == set()


def test_an_unspoken_name_is_not_believed():
    text = "We went to the market in the morning and my mother bought some bread for the children."
    assert all(m.confidence < REWRITE for m in mentions(text, [("Mark Brett",), ("Zelda Rabinowitz",)]))


def test_a_title_alone_is_no_mention():
    assert (
        indexed("Then the doctor came and my sister left.", [("Doctor Banerjee",), ("Sister Ada",)]) == set()
    )


def test_a_name_does_not_run_over_a_sentence_or_a_segment():
    assert "Białystok" not in indexed("We had a bialy. Stock was low.", [("Białystok",)])
    halves = find_mentions([Segment("a", "we left bialy"), Segment("b", "stock by train")], [("Białystok",)])
    assert all(len(mention.heard.split()) < 3 and " stock" not in mention.heard for mention in halves[0])


@pytest.mark.parametrize("text", ["", " ", "a", "привет мир", "<unk> [noise] --", "x" * 5000])
def test_text_without_names_and_names_without_sounds(text):
    assert indexed(text, [("???",), ("北京",), ("Zelda Rabinowitz",), ("word " * 50,)]) == set()


def test_a_name_is_found_among_two_thousand():
    rng, syllables = random.Random(1), [c + v for c in "bdgklmnprstvz" for v in ("a", "e", "i", "o", "un")]
    crowd = [(" ".join("".join(rng.choices(syllables, k=3)).title() for _ in "ab"),) for _ in range(2000)]
    text = "when the rate was cut it was rosa feld stine who switched off the power and climbed on the table"
    found = mentions(text, [*crowd, ("Rosa Feldstein",)])
    assert {mention.name for mention in found if mention.confidence >= REWRITE} == {("Rosa Feldstein",)}
    assert all(math.isfinite(mention.confidence) and 0 < mention.confidence <= 1 for mention in found)


def test_collection_variants_are_found_as_spelled_whatever_the_case_and_accents():
    variants = Variants([PETERSBURG, ("Łódź", "Litzmannstadt"), ("US", "America")])
    found = variants.find("They sent us from LODZ's ghetto to st petersburg.")
    assert [(m.first, m.last, m.likely) for m in found] == [(4, 5, "Łódź"), (7, 9, "St. Petersburg")]
    assert [mention.first for mention in variants.find("They let us into the US.")] == [5]
    assert set(variants.of("leningrad")) == {"leningrad", *PETERSBURG}
    assert variants.of("Chana") == ["Chana"]
    assert set(variants.of("Chana", [ALICIA])) == set(ALICIA)
