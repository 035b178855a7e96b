"""What an engineer types into Kibana's Dev Tools, and what `explain` says."""

import json
import re

import pytest

from esir.errors import NotFound

RANKINGS = [{}, {"model": "lnc.ltc", "fields": "text,phonetic^0.5"}, {"model": "ltc.ltc"}, {"model": "pl2"}]


def match(archive, field, text):
    body = {"query": {"match": {field: text}}}
    answer = archive.engine.request("POST", f"/esir-{archive.name}/_search", body)
    return [hit["_source"]["id"] for hit in answer["hits"]["hits"]]


def test_the_grams_of_the_paper(archive):
    body = {"field": "phonetic", "text": "child survivors in Sweden"}
    answer = archive.engine.request("POST", f"/esir-{archive.name}/_analyze", body)
    assert " ".join(token["token"] for token in answer["tokens"]) == (
        "ch_ay_l_d s_ax_r_v ax_r_v_ay r_v_ay_v v_ay_v_ax ay_v_ax_r v_ax_r_z ih_n s_w_iy_d w_iy_d_ax iy_d_ax_n"
    )


@pytest.mark.parametrize(
    ("field", "text", "best"),
    [
        ("text", "Survivor", "anna.1"),
        ("keywords", "refugee", "anna.1"),
        ("auto_keywords", "sea", "anna.1"),
        ("summary", "ferries", "anna.1"),
        ("names", "lind", "anna.2"),
        ("names", "zabrowski", "boris.1"),
        ("phonetic", "child survivors in Sweden", "anna.1"),
        ("phonetic", "knight", "clara.1"),
        ("phonetic", "Przemysl", "anna.2"),
        ("sounds", "Stockholm", "clara.1"),
        ("sounds", "sweet case", "clara.1"),
        ("sounds", "Przemyśl", "anna.2"),
        ("sounds", "Zabrowski", "boris.1"),
    ],
)
def test_a_plain_match(archive, field, text, best):
    assert match(archive, field, text)[0] == best


def test_a_plain_match_on_the_words_that_are_not_outliers(archive):
    [page] = archive.revision().pages(["id", "text", "clean"])
    kept = [source for source in page if archive.revision().terms("clean", [source.get("clean", "")])[0]]
    assert kept and all(source["id"] in match(archive, "clean", source["text"]) for source in kept)


def test_the_engine_hears_a_query_as_python_does(archive):
    text = "Five of the children's teachers left Przemysl, for Gothenburg!"
    for field in ("phonetic", "sounds"):
        body = {"analyzer": field, "text": text}
        answer = archive.engine.request("POST", f"/esir-{archive.name}/_analyze", body)
        assert [[token["token"] for token in answer["tokens"]]] == archive.revision().terms(field, [text])


@pytest.mark.parametrize("ranking", RANKINGS)
def test_the_shares_add_up_to_the_score(archive, ranking):
    query = "the boat of a child in Sweden"
    hits = archive.search(query, 2, **ranking)
    for hit, id in zip(hits, (None, hits[1].segment.id), strict=True):
        explanation = archive.explain(query, id, **ranking)
        assert (explanation.id, explanation.score) == (hit.segment.id, pytest.approx(hit.score))
        assert sum(share.score for share in explanation.shares) == pytest.approx(hit.score, rel=1e-5)


def test_a_share_has_the_counts(archive):
    [share] = archive.explain("boats", "anna.3", model="nnn.nnn").shares
    assert (share.field, share.term, share.tf, share.df, share.score) == ("text", "boat", 3, 5, 3)
    assert archive.explain("boats", "clara.0", model="nnn.nnn").score == 0
    with pytest.raises(NotFound, match="no segment nobody"):
        archive.explain("boats", "nobody")


@pytest.mark.parametrize("ranking", RANKINGS)
def test_the_printed_request_runs(archive, ranking):
    query = 'the "boat" in Sweden'
    line, body = archive.console(query, **ranking).split("\n", 1)
    answer = archive.engine.request(*line.split(), json.loads(body))
    found = {hit["_source"]["id"]: hit["_score"] for hit in answer["hits"]["hits"]}
    assert found == pytest.approx({hit.segment.id: hit.score for hit in archive.search(query, **ranking)})


def test_all_rankings_together_need_fewer_scripts_than_elasticsearch_compiles_in_five_minutes(archive):
    models = [f"{tf}{idf}{norm}.ntn" for tf in "nmalsb" for idf in "nt" for norm in "nsc"]
    models += ["in_expc2", "pl2", "dph", *(f"bm25(k1={k1},b=0.{k1})" for k1 in range(9))]
    request = archive.console("boat", fields=[f"text:{model}" for model in models])
    scripts = set(re.findall(r'"source": .*', request))
    by_field = sum("stats.text." in script for script in scripts)
    assert by_field and len(scripts) + by_field * (len(archive.info().settings.fields) - 1) < 150
