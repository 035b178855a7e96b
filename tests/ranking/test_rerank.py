import json
from importlib.util import find_spec

import pytest

from esir.cli import _with_reranker
from esir.ranking.rerank import readings, reranked
from esir.ranking.settings import RERANKER
from esir.records import Ranked, Segment
from esir.speech.matches import Matcher

needs_torch = pytest.mark.skipif(not find_spec("torch"), reason="needs the neural extra")


def read(query, text):
    return readings(Matcher(query, ("text", "sounds")), Segment("a", text), ())


def test_a_sound_alike_is_read_as_the_querys_word():
    assert (
        read("annihilated", "the town was an i elated by the flood")[0]
        == "the town was annihilated by the flood"
    )


def test_a_faint_likeness_is_left_as_heard():
    assert read("petrology", "we studied theology")[0] == "we studied theology"


def test_labels_are_read_only_if_the_ranking_used_them():
    segment = Segment("a", "we crossed", keywords=("ferries",))
    assert readings(Matcher("ferry", ("text",)), segment, ())[0] == "we crossed"
    assert readings(Matcher("ferry", ("text", "keywords")), segment, ())[0] == "ferries. we crossed"


def test_the_close_reading_is_around_the_match():
    whole, close = read("ferry to Sweden", "well " * 300 + "the ferry left for sweden " + "yes " * 300)
    assert (len(whole.split()), len(close.split())) == (200, 50)
    assert close.startswith("well")
    assert "ferry left for sweden yes" in close


def test_only_contenders_move_and_scores_still_fall():
    class Longest:
        def relevance(self, query, passages):
            return [len(passage) for passage in passages]

    found = {id: (Segment(id, "word " * (n + 1)), ()) for n, id in enumerate("abcd")}
    ids, scores = reranked(Longest(), "word", Matcher("word", ()), Ranked("abcd", [9, 8, 7, 1]), found)
    assert ids == list("cbad")
    assert scores == sorted(scores, reverse=True)


@pytest.mark.parametrize(
    ("typed", "model"),
    [
        (["--rerank"], RERANKER),
        (["--rerank", "--json"], RERANKER),
        (["--rerank", "either/or choice"], RERANKER),
        (["--rerank", "Sweden"], RERANKER),
        (["--rerank", __file__], RERANKER),
        (["--rerank", "intfloat/e5-small-v2"], "intfloat/e5-small-v2"),
    ],
)
def test_the_model_after_the_option_may_be_left_out(typed, model):
    assert list(_with_reranker(typed))[:2] == ["--rerank", model]


@pytest.fixture(scope="module")
def answers(module_collection, jsonl):
    collection = module_collection()
    texts = {
        "echo": "take the ferry, take my heart, long have we sung at the crossing",
        "answer": "the long ferry crossing takes eleven hours from the old harbour to the far island",
    }
    collection.index(jsonl([{"id": id, "text": text} for id, text in texts.items()]), fields="text")
    return collection


@needs_torch
def test_a_cross_encoder_prefers_the_answer(answers, cli):
    question = "How long does the ferry crossing take?"
    assert answers.search(question)[0].segment.id == "echo"
    lines = cli("search", question, "-c", answers.name, "--rerank", "--json").stdout.splitlines()
    assert [json.loads(line)["id"] for line in lines] == ["answer", "echo"]


@needs_torch
def test_embeddings_judge_by_meaning():
    from esir.ranking.neural import load_reader

    boat, tax = load_reader("sentence-transformers/all-MiniLM-L6-v2").relevance(
        "ferry", ["a boat trip", "income tax"]
    )
    assert boat > tax


def test_a_model_that_cannot_load_is_a_clear_error(answers, cli, tmp_path):
    error = cli("search", "ferry", "-c", answers.name, f"--rerank={tmp_path}", status=1).stderr
    assert "cannot load the reranking model" in error or "neural extra" in error
