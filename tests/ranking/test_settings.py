import pytest

from esir.errors import UsageError
from esir.ranking.bm25 import BM25
from esir.ranking.dfr import DPH
from esir.ranking.settings import Field, Ranking
from esir.ranking.smart import Scheme


def test_what_is_left_out():
    assert Ranking.parse().fields == ()
    assert Ranking.parse("lnc.ltc").fields == (Field("text", Scheme("lnc", "ltc")),)
    assert Ranking.parse(fields="sounds").fields == (Field("sounds", BM25()),)


def test_a_ranking_prints_as_it_parses():
    ranking = Ranking.parse(" DPH ", "Text, keywords:bm25(k1=0.9, b=0.4)^2 ,sounds ^ 0.125,", "KL")
    fields = Field("text", DPH()), Field("keywords", BM25(0.9, 0.4), 2), Field("sounds", DPH(), 0.125)
    assert ranking == Ranking(fields, "kl") == Ranking.parse(**ranking.options())


@pytest.mark.parametrize(
    ("model", "fields", "message"),
    [
        ("tfidf", None, "no model 'tfidf'; use bm25"),
        ("", None, "no model"),
        ("bm25(k=1)", None, "parameters"),
        ("bm25(0.9)", None, "parameters"),
        ("dph(c=1)", None, "parameters"),
        ("bm25(b=2)", None, "b between 0 and 1"),
        ("bm25(k1=nan)", None, "k1 between"),
        (None, "title", "no field 'title'; the fields are text"),
        (None, " , ", "empty"),
        *((None, f"text^{boost}", "boost") for boost in ("-1", "nan", "inf", "", "two")),
    ],
)
def test_mistakes_are_named(model, fields, message):
    with pytest.raises(UsageError, match=message):
        Ranking.parse(model, fields)
