"""Expanded queries against the formulas, worked out here from plain word counts.

Every word is its own stem. A query's score is the sum of its words' scores times their weights, which
gives the second search without any of esir's feedback code.
"""

import random
from collections import Counter
from itertools import pairwise, product
from math import log2

import pytest
from scipy.stats import chi2_contingency

from esir import EsirError
from esir.ranking.collocations import find

WORDS = ["".join(letters) + "k" for letters in product("bdfgmnpt", "aou", "lrn")]
QUERIES = ["balk dork", "gunk gunk talk", "mork unheard", " ".join(WORDS[20:34]), "unheard"]
SCORERS = ["engine", "local"]


def documents():
    rng = random.Random(2)
    for n in range(160):
        # Words gather by subject, and some come in fixed pairs.
        words = rng.choices(rng.sample(WORDS[n % 9 :: 9], 5), k=12) + rng.choices(WORDS, k=rng.randint(0, 6))
        rng.shuffle(words)
        words += rng.choice([["balk", "purk"], ["balk", "fulk"], *[[]] * 12])
        yield {"id": f"d{n:03}", "text": " ".join(words), "keywords": rng.choices(WORDS[n % 9 :: 9], k=3)}


DOCUMENTS = list(documents())
BAGS = {
    "text": {d["id"]: Counter(d["text"].split()) for d in DOCUMENTS},
    "keywords": {d["id"]: Counter(d["keywords"]) for d in DOCUMENTS},
}


def largest(weights, number):
    return dict(sorted(weights.items(), key=lambda item: (-round(item[1], 12), item[0]))[:number])


def divergence(method, query, first, bags):
    whole, n = sum(bags.values(), Counter()), len(bags)
    top = [bags[id] for id in list(first)[:3]]
    pooled = sum(top, Counter())
    length, tokens = pooled.total(), whole.total()
    eligible = {t: x for t, x in pooled.items() if t in query or sum(t in bag for bag in top) >= 2}
    if method == "kl":
        weights = {t: x / length * log2(x / length / (whole[t] / tokens)) for t, x in eligible.items()}
    else:
        weights = {
            t: x * log2((n + whole[t]) / whole[t]) + log2(1 + whole[t] / n) for t, x in eligible.items()
        }
    chosen = largest({t: w for t, w in weights.items() if w > 0}, max(10, len(query)))
    expanded = Counter({t: qtf / max(query.values()) for t, qtf in query.items()})
    if chosen:
        m = pooled[next(iter(chosen))]
        z = m / length * log2(tokens / length) if method == "kl" else m * log2((n + m) / m) + log2(1 + m / n)
        expanded.update({t: w / z for t, w in chosen.items()})
    return expanded


def rm3(query, first, bags):
    df, model = Counter(t for bag in bags.values() for t in bag), Counter()
    for id, score in list(first.items())[:10]:
        kept = largest({t: tf for t, tf in bags[id].items() if df[t] <= len(bags) / 10}, 10)
        model.update({t: score * tf / sum(kept.values()) for t, tf in kept.items()})
    chosen = largest(model, 10)
    expanded = Counter({t: qtf / query.total() / 2 for t, qtf in query.items()})
    expanded.update({t: w / sum(chosen.values()) / 2 for t, w in chosen.items()})
    return expanded


def partners(word):
    """By the G-test of each adjacent pair's contingency table."""
    pairs, ratios = [pair for d in DOCUMENTS for pair in pairwise(d["text"].split())], {}
    for (left, right), both in Counter(pairs).items():
        if word in (left, right) and left != right and both >= 2:
            lefts, rights = sum(a == left for a, _ in pairs), sum(b == right for _, b in pairs)
            table = [[both, lefts - both], [rights - both, len(pairs) - lefts - rights + both]]
            test = chi2_contingency(table, correction=False, lambda_="log-likelihood")
            if test.pvalue < 0.001 and both > test.expected_freq[0, 0]:
                other = right if left == word else left
                ratios[other] = max(ratios.get(other, 0), test.statistic)
    return largest(ratios, 3)


@pytest.fixture(scope="module")
def collection(module_collection, jsonl):
    made = module_collection()
    made.index(jsonl(DOCUMENTS), fields="keywords,phonetic", shards=2)
    return made


@pytest.fixture(scope="module")
def summed(collection, scores):
    """Each document's score for a query of weighted words."""

    def total(weights, model, field="text"):
        singles, result = scores(collection, weights, model=model, fields=field, scorer="local"), Counter()
        for weight, single in zip(weights.values(), singles, strict=True):
            result.update({id: weight * score for id, score in single.items()})
        return result

    return total


def held(text):
    return Counter(word for word in text.split() if word in WORDS)


@pytest.mark.parametrize("scorer", SCORERS)
@pytest.mark.parametrize("method", ["kl", "bo1"])
def test_divergence_expands_each_word_field_and_leaves_sounds(collection, scores, summed, method, scorer):
    options = {"model": "in_expc2", "fields": "text,keywords^2,phonetic^0.1", "scorer": scorer}
    sounds = scores(collection, QUERIES, **options | {"fields": "phonetic^0.1"})
    before, after = (scores(collection, QUERIES, feedback=feedback, **options) for feedback in (None, method))
    for text, first, found, by_sound in zip(QUERIES[:-1], before, after, sounds, strict=False):
        wanted = Counter(by_sound)
        for field, boost in ("text", 1), ("keywords", 2):
            expanded = divergence(method, held(text), first, BAGS[field])
            wanted.update(summed(expanded, "in_expc2", f"{field}^{boost}"))
        assert found == pytest.approx(wanted, rel=1e-5)
        assert len(found) > len(first) or len(text) > 40
    assert after[-1] == {}


@pytest.mark.parametrize("scorer", SCORERS)
def test_rm3(collection, scores, summed, scorer):
    before, after = (
        scores(collection, QUERIES, model="bm25", feedback=f, scorer=scorer) for f in (None, "rm3")
    )
    added = set()
    for text, first, found in zip(QUERIES[:-1], before, after, strict=False):
        expanded = rm3(held(text), first, BAGS["text"])
        added |= expanded.keys() - held(text).keys()
        # esir keeps the query's total weight, so that other fields keep their share.
        wanted = {t: weight * held(text).total() for t, weight in expanded.items()}
        assert found == pytest.approx(summed(wanted, "bm25"), rel=1e-5)
    assert len(added) > 5 and after[-1] == {}


@pytest.mark.parametrize("scorer", SCORERS)
def test_collocations(collection, scores, summed, scorer):
    assert {"purk", "fulk"} <= partners("balk").keys() and partners("talk")
    after = scores(collection, QUERIES[:3], model="lnn.ntn", feedback="collocations", scorer=scorer)
    for text, found in zip(QUERIES, after, strict=False):
        wanted = Counter(query := held(text))
        for word, qtf in query.items():
            own = partners(word)
            wanted.update({t: 0.2 * qtf * g / sum(own.values()) for t, g in own.items() if t not in query})
        assert found == pytest.approx(summed(wanted, "lnn.ntn"), rel=1e-5)


def test_a_pair_never_spans_documents_and_nothing_has_no_pairs():
    assert find([["red"], ["cross"]] * 50 + [WORDS]).of("red") == {}
    assert list(find([["red", "cross"]] * 50 + [WORDS]).of("red")) == ["cross"]
    assert find([]).expand({"red": 1}) == find([[], ["red"]]).expand({"red": 1}) == {"red": 1}


@pytest.mark.parametrize("method", ["kl", "bo1", "rm3", "collocations"])
def test_logarithmic_query_weights_stay_positive(collection, scores, method):
    on_engine, in_process = (
        scores(collection, QUERIES, model="lnc.ltc", feedback=method, scorer=scorer) for scorer in SCORERS
    )
    for first, ours, theirs in zip(
        scores(collection, QUERIES, model="lnc.ltc"), in_process, on_engine, strict=True
    ):
        assert ours == pytest.approx(theirs, rel=1e-5) and ours.keys() >= first.keys()


def test_feedback_follows_a_change_to_the_collection(new_collection, jsonl, scores):
    collection = new_collection()
    filler = [{"id": f"f{n}", "text": f"{word} {WORDS[-n]}"} for n, word in enumerate(WORDS[:40])]
    ends = [{"id": "bread", "text": "bread"}, {"id": "ship", "text": "ship"}]
    for partner in "bread", "ship":
        pairs = [{"id": f"p{n}", "text": f"winter {partner}"} for n in range(5)]
        collection.index(jsonl(pairs + filler + ends), fields="text")
        for method in "kl", "collocations":
            (found,) = scores(collection, ["winter"], feedback=method)
            assert found.keys() & {"bread", "ship"} == {partner}


def test_an_unknown_method_is_refused(collection):
    with pytest.raises(EsirError, match="use kl, bo1, rm3, collocations"):
        collection.search("balk", feedback="rocchio")
