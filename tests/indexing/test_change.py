"""Adding, replacing and removing recordings."""

import json
import shutil

import pytest
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st

from esir.errors import NotFound, UsageError

WORDS = ("harbour", "ships", "winter", "bread", "the", "Zabrowski", "the brow ski", "Stock home", "1945")
QUERIES = ["harbour ships ships in winter", "Zabrowski", "bread from Stockholm in 1945"]
RANKINGS = [
    {},
    {"model": "ltc.ltc", "fields": "text,phonetic^0.5,sounds^0.2,keywords^2"},
    {"model": "aps.ntn", "fields": "text,clean,auto_keywords,names"},
    {"model": "nsc.lnc", "scorer": "local"},
    {"model": "dph"},
]

words = st.lists(st.sampled_from(WORDS), min_size=1, max_size=6)
recordings = st.lists(st.tuples(words, words), min_size=1, max_size=3)
names = st.sampled_from("abcd")
steps = st.lists(st.dictionaries(names, recordings, min_size=1) | st.sets(names), min_size=2, max_size=4)


def segments(held):
    return [
        {"id": f"{name}.{n}", "recording": name, "text": " ".join(text), "keywords": keywords[1:]}
        for name, recording in held.items()
        for n, (text, keywords) in enumerate(recording)
    ]


def texts(collection):
    transcripts = map(collection.transcript, collection.recordings())
    return {one.id: " ".join(passage.segment.text for passage in one.passages) for one in transcripts}


def counts(report):
    return report.added, report.replaced, report.unchanged, report.redescribed


def test_any_sequence_of_changes_scores_as_a_fresh_build(new_collection, jsonl, scores):
    """One collection goes through every example, so each also starts from the history of the last."""
    grown, fresh, held = new_collection(), new_collection(), {"a": [(["harbour"], [])]}
    sheet = jsonl([{"recording": name, "names": ["Zabrowski"]} for name in "ab"], "metadata.jsonl")
    grown.index(jsonl(segments(held)), metadata=sheet, shards=2)

    @settings(max_examples=3, database=None, phases=[Phase.explicit, Phase.generate])
    @example([set("abcd"), {"b": [(["the brow ski"], []), (["the"], [])]}, {"b": [(["bread"], [])]}])
    @given(steps)
    def check(steps):
        for step in [*steps, {"e": [(list(WORDS), [])]}]:
            if isinstance(step, dict):
                grown.index(jsonl(segments(step)), metadata=sheet)
                held.update(step)
            else:
                gone = sorted(step & held.keys())
                assert grown.remove(gone) == sum(len(held.pop(name)) for name in gone)
            # Whatever this caches must not outlive the next change.
            for ranking in (RANKINGS[0], {"model": "ltc.ltc"}, RANKINGS[3]):
                scores(grown, QUERIES[:1], **ranking)
        fresh.index(jsonl(segments(dict(sorted(held.items())))), metadata=sheet, replace=True)
        assert grown.info().tokens == fresh.info().tokens
        for ranking in RANKINGS:
            wanted = scores(fresh, QUERIES, **ranking)
            assert scores(grown, QUERIES, **ranking) == [pytest.approx(one, rel=1e-5) for one in wanted]

    check()
    grown.index(jsonl([{"id": "new", "text": "We met Mrs Wolkenbruch there."}]))
    assert grown.search("Volkenbrook")[0].segment.id == "new"


@pytest.fixture
def folder(tmp_path):
    for name, text in {
        "one": "The harbour froze. " * 2 + "We walked on it.",
        "two": "Bread was scarce.",
    }.items():
        (tmp_path / f"{name}.txt").write_text(text)
    return tmp_path


def test_only_what_changed_is_indexed(new_collection, folder):
    collection = new_collection()
    assert counts(collection.index(folder, fields="text", passage_words=4)) == (2, 0, 0, 0)
    first = collection.revision().head
    assert counts(collection.index(folder, passage_words=4)) == (0, 0, 2, 0)
    assert collection.revision().head == first

    (folder / "one.txt").write_text("A ship came.")
    (folder / "three.txt").write_text("Winter ended.")
    assert counts(collection.index(folder, passage_words=4)) == (1, 1, 1, 0)
    assert texts(collection) == {"one": "A ship came.", "two": "Bread was scarce.", "three": "Winter ended."}
    head = collection.revision().head
    assert (head.backing, head.visible) == (first.backing, None)
    assert collection.engine.request("GET", f"/{head.backing}/_count")["count"] == 3

    with pytest.raises(NotFound, match="no recording four"):
        collection.remove(["one", "four"])
    assert collection.remove("one") == 1 and collection.search("ship") == []
    assert counts(collection.index(folder, passage_words=4)) == (1, 0, 2, 0)


def test_a_moved_file_is_the_same_recording_and_a_namesake_is_not(new_collection, folder, tmp_path_factory):
    collection, elsewhere = new_collection(), tmp_path_factory.mktemp("box")
    collection.index(folder, fields="text")
    shutil.move(folder / "one.txt", elsewhere)
    (elsewhere / "two.txt").write_text("Another tape altogether.")
    assert counts(collection.index(elsewhere)) == (1, 0, 1, 0)
    assert counts(collection.index([folder, elsewhere])) == (0, 0, 3, 0)
    assert collection.recordings() == [f"{elsewhere.name}/two", "one", "two"]


def test_metadata_and_settings_change_without_the_files(new_collection, folder, jsonl):
    collection = new_collection()
    collection.index(folder, fields="text")
    before = texts(collection)
    sheet = jsonl([{"recording": "two", "year": 1998}, {"recording": "three", "year": 1998}], "m.jsonl")
    report = collection.index(metadata=sheet)
    assert (counts(report), report.unmatched) == ((0, 0, 0, 1), ("three",))
    collection.index(fields="verbatim", shards=2)
    assert texts(collection) == before

    (folder / "three.txt").write_text("Bread was baked.")
    collection.index(folder / "three.txt")
    hits = collection.search("bread was", phrase=True, where={"year": "1998"})
    assert {hit.segment.recording for hit in hits} == {"two", "three"}


def test_an_id_stays_with_its_recording(new_collection, jsonl):
    collection = new_collection()
    collection.index(jsonl([{"id": "x", "recording": "old", "text": "harbour"}]), fields="text")
    thief = {"id": "x", "recording": "new", "text": "winter"}
    for options in ({}, {"shards": 2}):
        with pytest.raises(UsageError, match="duplicate id x: the collection has it already, in old"):
            collection.index(jsonl([thief]), **options)
        assert texts(collection) == {"old": "harbour"}
    collection.index(jsonl([thief, {"id": "y", "recording": "old", "text": "bread"}]))
    collection.index(jsonl({"id": f"x@{serial}", "text": "ship"} for serial in range(3)))
    assert texts(collection) == {"old": "bread", "new": "winter"} | {f"x@{n}": "ship" for n in range(3)}


def test_export_then_index_loses_nothing(archive, new_collection, tmp_path, scores):
    copy = new_collection()
    archive.export(tmp_path / "first.jsonl")
    copy.index(tmp_path / "first.jsonl")
    copy.export(tmp_path / "second.jsonl")
    lines = (tmp_path / "first.jsonl").read_text("utf-8").splitlines()
    assert (tmp_path / "second.jsonl").read_text("utf-8").splitlines() == lines
    assert (
        json.loads(lines[1]).items()
        >= {
            "id": "anna.1",
            "recording": "anna",
            "speaker": "Anna",
            "start": 10,
            "end": 22,
            "keywords": ["refugees"],
            "auto_keywords": ["sea crossing"],
            "summary": "Arrival by ferry.",
        }.items()
    )
    assert json.loads(lines[1])["words"][5].items() >= {"word": "Sweden", "start": 15, "end": 16}.items()
    assert copy.info() == archive.info()
    assert copy.transcript("anna").metadata == archive.transcript("anna").metadata
    queries = ["Zabrowski", "anguish of refugees on a boat to Stockholm"]
    assert scores(copy, queries) == scores(archive, queries)
