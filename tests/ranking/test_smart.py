import pytest

from esir.errors import UsageError
from esir.ranking.smart import SLIDES_TRIPLES, Scheme


def test_the_cosine_example_of_the_slides(new_collection, jsonl, scores):
    vectors = {"D1": (2, 3, 5), "D2": (3, 7, 1)}
    collection = new_collection()
    texts = ({"id": id, "text": "oak " * a + "elm " * b + "ash " * c} for id, (a, b, c) in vectors.items())
    collection.index(jsonl(texts), fields="text")
    [found] = scores(collection, ["ash ash"], model="nnc.nnc")
    assert {id: round(score, 2) for id, score in found.items()} == {"D1": 0.81, "D2": 0.13}


def test_the_slides_have_sixty_triples_and_each_prints_as_it_parses():
    schemes = {f"{triple}.{triple[0]}tn" for triple in SLIDES_TRIPLES}
    assert len(schemes) == 60
    assert {str(Scheme.parse(scheme)) for scheme in schemes} == schemes


@pytest.mark.parametrize("typed", ["Inn.ntn", "LNN.NTN"])
def test_schemes_as_they_are_printed_elsewhere(typed):
    assert Scheme.parse(typed) == Scheme("lnn", "ntn")


@pytest.mark.parametrize("typed", ["lnc", "lnc.lt", "lnc.ltc.ltc", "xnc.ltc", "lnc.lxc", "lnc.ltx", "."])
def test_a_wrong_scheme_is_answered_with_the_letters(typed):
    with pytest.raises(UsageError, match=r"\[nmalsb\], then \[ntps\], then \[nsc\]"):
        Scheme.parse(typed)
