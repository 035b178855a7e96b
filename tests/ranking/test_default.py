import json
import shlex
from unicodedata import normalize

import pytest

from esir.engine import scorer
from esir.records import Topic

TALK = {
    "harbour": [
        "we left the farm in spring and walked for a week",
        "the ferry crossed to sweden at night with the children",
        "nobody slept and the cook gave us soup",
        "years later i opened a shop that sold buttons",
        "my wife kept the accounts and i kept the door",
        "the town was an i elated by the flood in nineteen forty five",
    ],
    "mill": [
        "we left the mill in spring and walked for a week",
        "the foreman rang a bell and locked the gate",
        "nobody slept and the cook gave us soup",
        "i went to the bank to close my account",
        "they talk and talk and we discuss and discuss it",
        "the loom was strong and loud",
    ],
}
EXTRAS = {"mill-1": {"keywords": ["labour dispute"]}, "mill-5": {"alternatives": ["buttons"]}}


@pytest.fixture(scope="module")
def archive(module_collection, jsonl):
    segments = [
        {"id": f"{name}-{n}", "recording": name, "start": 10 * n, "end": 10 * n + 9, "text": text}
        for name, texts in TALK.items()
        for n, text in enumerate(texts)
    ]
    collection = module_collection()
    collection.index(jsonl([segment | EXTRAS.get(segment["id"], {}) for segment in segments]))
    return collection


def ids(collection, query, **options):
    return [hit.segment.id for hit in collection.search(query, **options)]


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("annihilated", "harbour-5"),
        ("1945", "harbour-5"),
        ("labour dispute", "mill-1"),
        ("bank account", "mill-3"),
        ("Summarize the talk in which they discuss the ferry", "harbour-1"),
    ],
)
def test_finds(archive, query, first):
    assert ids(archive, query)[0] == first


@pytest.mark.parametrize("word", ["zebra", "xylophone", "Kowalski"])
def test_a_word_that_nothing_sounds_like_finds_nothing(archive, word):
    assert ids(archive, word) == []


def test_words_alone_miss_what_sound_finds(archive):
    assert ids(archive, "annihilated", model="bm25") == []


def test_context_tells_equal_passages_apart(archive):
    found = ids(archive, "who gave soup to the children on the ferry")
    assert found.index("harbour-2") < found.index("mill-2")


def test_a_short_query_does_not_find_neighbours(archive):
    assert {"mill-0", "mill-1", "mill-2"}.intersection(ids(archive, "foreman")) == {"mill-1"}


def test_an_alternative_ranks_below_the_best_path(archive):
    assert ids(archive, "buttons")[:2] == ["harbour-3", "mill-5"]


@pytest.mark.parametrize("query", ["", "  ", "the of", "?!", "\ud800"])
def test_a_query_with_no_words_is_no_error(archive, query):
    assert all(hit.score > 0 for hit in archive.search(query))


def test_composed_and_decomposed_letters_find_each_other(new_collection, jsonl):
    collection = new_collection()
    texts = [{"id": form, "text": normalize(form, "новый 서울")} for form in ("NFC", "NFD")]
    collection.index(jsonl(texts), fields="text")
    for query in ("новый", normalize("NFD", "서울")):
        assert sorted(ids(collection, query)) == ["NFC", "NFD"]


def test_engine_and_local_scorers_agree(archive):
    topics = [
        Topic(str(n), text) for n, text in enumerate(["Sweden", "the town that was annihilated in 1945"])
    ]
    engine, local = (archive.run(topics, scorer=name) for name in ("engine", "local"))
    for topic in topics:
        assert list(local[topic.id].ids) == engine[topic.id].ids != []
        assert list(local[topic.id].scores) == pytest.approx(engine[topic.id].scores, rel=1e-5)


def test_a_shortlist_keeps_exact_scores_and_filters(archive, monkeypatch):
    query = "who gave soup to the children on the ferry"
    exhaustive = [archive.search(query, 3, recording=only) for only in ((), "mill")]
    monkeypatch.setattr(scorer, "_QUICK_POSTINGS", 0)
    assert [archive.search(query, 3, recording=only) for only in ((), "mill")] == exhaustive


def test_a_run_records_the_command_that_makes_it_again(archive, cli, tmp_path):
    (tmp_path / "my topics.tsv").write_text("1\tferry to Sweden\n")
    options = ("--model", "bm25(k1=0.9)", "--fields", "text,sounds^0.2", "--depth", 2)
    cli("run", "my topics.tsv", "-c", archive.name, *options, "-o", "a.run", cwd=tmp_path)
    first = (tmp_path / "a.run").read_text()
    (tmp_path / "a.run").unlink()
    cli(*shlex.split(json.loads((tmp_path / "a.run.json").read_text())["command"])[1:], cwd=tmp_path)
    assert (tmp_path / "a.run").read_text() == first != ""
