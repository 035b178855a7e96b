"""Scores against dense matrices, which share no code with esir: terms come from `_analyze`."""

import random
from collections import Counter
from functools import cache
from itertools import islice, product

import numpy as np
import pytest

from esir.speech.language_model import unigrams

TRIPLES = ["".join(letters) for letters in product("nmalsb", "ntps", "nsc")]
BOOSTS = {"text": 1, "keywords": 2.5, "summary": 0.3}
WORDS = """harbour ship ships sailing winter bread mother's school train border letter soldier village
river Łódź café 1945 well-known doctor market forest garden uncle the of and""".split()  # noqa: SIM905
QUERIES = [
    "ship ship ship sailing in winter, to the harbour",
    "story of a soldier's letter from Lodz to an uncle, unheard unheard unheard unheard",
    "story",
    "harbour story garden garden",
    "the unheard",
]


def smart(triple, tf, df, n):
    peak, idf = tf.max(1, keepdims=True, initial=1), np.log(n / df)
    local = {"n": tf, "m": tf / peak, "a": 0.5 + 0.5 * tf / peak, "l": 1 + np.log(tf), "s": tf**2, "b": 1}
    rarity = {"n": 1, "t": idf, "p": np.maximum(0, np.log((n - df) / df)), "s": idf**2}
    weights = np.where(tf > 0, local[triple[0]] * rarity[triple[1]], 0)
    norm = {"n": np.ones(len(tf)), "s": weights.sum(1), "c": np.sqrt((weights**2).sum(1))}[triple[2]]
    return np.nan_to_num(weights / norm[:, None])


@np.errstate(all="ignore")
def dense(model, qtf, tf):
    """A score for each query and document, from their term frequencies."""
    n, df, cf, dl = len(tf), (tf > 0).sum(0), tf.sum(0), tf.sum(1, keepdims=True)
    avgdl, qtw = dl.mean(), qtf / qtf.max(1, keepdims=True, initial=1)
    if model.startswith("bm25"):
        k1, b = (1.2, 0.75) if model == "bm25" else (0.9, 0.4)
        qtw, terms = qtf, np.log(1 + (n - df + 0.5) / (df + 0.5)) * tf / (tf + k1 * (1 - b + b * dl / avgdl))
    elif model == "in_expc2":
        tfn, ne = tf * np.log(1 + avgdl / dl), n * (1 - np.exp(-cf / n))
        terms = tfn * np.log2((n + 1) / (ne + 0.5)) * (cf + 1) / (df * (tfn + 1))
    elif model == "pl2":
        tfn, mean = tf * np.log2(1 + avgdl / dl), cf / n
        terms = (tfn * np.log2(tfn / mean) + (mean - tfn) / np.log(2) + np.log2(2 * np.pi * tfn) / 2) / (
            tfn + 1
        )
    elif model == "dph":
        f = np.where(tf == dl, 0.99999, tf / dl)
        gain = tf * np.log2(tf * (avgdl / dl) * n / cf) + np.log2(2 * np.pi * tf * (1 - f)) / 2
        terms = (1 - f) ** 2 / (tf + 1) * gain
    else:
        qtw, terms = smart(model[4:], qtf, df, n), smart(model[:3], tf, df, n)
    return qtw @ np.where(tf > 0, np.maximum(0, terms), 0).T


class Oracle:
    def __init__(self, collection, documents, queries):
        self.collection, self.documents, self.queries = collection, documents, queries
        self.matrices = cache(self._matrices)

    def _matrices(self, field):
        def count(text):
            body = {"field": field, "text": text or ""}
            answer = self.collection.engine.request("POST", f"/esir-{self.collection.name}/_analyze", body)
            return Counter(token["token"] for token in answer["tokens"])

        held = [count(document.get(field if field in BOOSTS else "text")) for document in self.documents]
        terms = sorted(set().union(*held))
        return [
            np.array([[bag[t] for t in terms] for bag in bags], float)
            for bags in (map(count, self.queries), held)
        ]

    def check(self, scores, model, boosts=BOOSTS, depth=1000, scorer="engine"):
        fields = [f"{field}^{boost}" for field, boost in boosts.items()]
        found = scores(self.collection, self.queries, model=model, fields=fields, depth=depth, scorer=scorer)
        wanted = sum(boost * dense(model, *self.matrices(field)) for field, boost in boosts.items())
        assert wanted.any()
        for ranking, row in zip(found, wanted, strict=True):
            truth = dict(zip((document["id"] for document in self.documents), row, strict=True))
            close = {"abs": 1e-5 * row.max(), "rel": 0}
            assert ranking == pytest.approx({id: truth[id] for id in ranking}, **close), model
            assert list(ranking.values()) == pytest.approx(sorted(row[row > 0])[::-1][:depth], **close), model
            pairs = [(score, id) for id, score in ranking.items()]
            assert pairs == sorted(pairs, reverse=True)


@pytest.fixture(scope="module", params=[1, 3], ids=["one shard", "three shards"])
def oracle(request, module_collection, jsonl):
    rng = random.Random(1)

    def some(most):
        return rng.choices(WORDS, [1 / rank for rank in range(1, len(WORDS) + 1)], k=rng.randint(0, most))

    # "story" is in every text, so it has no idf; the first has nothing else. Lucene would round 300.
    documents = [
        {
            "id": f"d{n}",
            "text": " ".join(["story", *some(most)]),
            "keywords": some(3),
            "summary": " ".join(some(9)),
        }
        for n, most in enumerate([0, 300, 300, *[25] * 37])
    ]
    collection = module_collection()
    collection.index(jsonl(documents), fields=list(BOOSTS), shards=request.param)
    return Oracle(collection, documents, QUERIES)


@pytest.mark.parametrize("scorer", ["engine", "local"])
def test_every_document_triple_and_every_query_triple(oracle, scores, scorer):
    for document, query in zip(TRIPLES, random.Random(2).sample(TRIPLES, len(TRIPLES)), strict=True):
        oracle.check(scores, f"{document}.{query}", scorer=scorer)


@pytest.mark.parametrize("scorer", ["engine", "local"])
def test_bm25_and_divergence_from_randomness(oracle, scores, scorer):
    for model in ("bm25", "bm25(k1=0.9,b=0.4)", "in_expc2", "pl2", "dph"):
        oracle.check(scores, model, scorer=scorer)
        oracle.check(scores, model, {"text": 1}, depth=5, scorer=scorer)


def test_mpc_ranks_as_npc(oracle, scores):
    first, second = (scores(oracle.collection, QUERIES, model=model) for model in ("mpc.ntn", "npc.ntn"))
    assert any(first) and list(map(list, first)) == list(map(list, second))


def test_a_topic_with_more_grams_than_a_request_holds(new_collection, jsonl, scores):
    rng, words = random.Random(3), [word for word in islice(unigrams(), 3000) if word.isalpha()]
    documents = [{"id": f"d{n}", "text": " ".join(rng.choices(words, k=40))} for n in range(60)]
    collection = new_collection()
    collection.index(jsonl(documents), fields="phonetic", shards=3)
    oracle = Oracle(collection, documents, [" ".join(rng.choices(words, k=2500)), documents[7]["text"]])
    assert np.count_nonzero(oracle.matrices("phonetic")[0][0]) > 1024
    oracle.check(scores, "lnc.ltc", {"phonetic": 0.5, "text": 1})
    oracle.check(scores, "lnn.ntn", {"phonetic": 1}, depth=2)


def test_ties_fall_by_id_also_at_the_cut_off_and_past_the_result_window(new_collection, jsonl, scores):
    ids = [*map(str, range(10_040)), "a", "Z", "é", "ｚ", "😀"]
    collection = new_collection()
    collection.index(jsonl({"id": id, "text": "harbour"} for id in ids), fields="text", shards=3)
    falling = sorted(ids, key=str.encode, reverse=True)  # trec_eval compares with strcmp
    for scorer, depth in product(("engine", "local"), (7, 10_020, 20_000)):
        [found] = scores(collection, ["harbour"], model="bm25", depth=depth, scorer=scorer)
        assert list(found) == falling[:depth]
    assert [hit.segment.id for hit in collection.search("harbour", 7)] == falling[:7]


def test_the_scorers_agree_on_the_default_ranker_and_on_every_field(archive, scores):
    queries = [
        "Stockholm",
        "child survivors in Sweden",
        "who sold bread from a boat near the ferry",
        "Zabrofsky",
    ]
    for ranking in ({}, {"model": "atc.ltc", "fields": archive.info().settings.fields}):
        engine, local = (scores(archive, queries, scorer=scorer, **ranking) for scorer in ("engine", "local"))
        assert all(engine) and engine == [pytest.approx(found, rel=1e-5) for found in local]
