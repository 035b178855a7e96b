"""How files are cut and told apart, over several commands."""

import logging
import random

WORDS = [
    f"{a}{b}" for a in ("bar", "fen", "mol", "tig", "wes") for b in ("an", "el", "ick", "ot", "um", "ed")
]


def test_a_phrase_across_an_overlapping_cut_is_found(new_collection, tmp_path):
    (tmp_path / "tape.txt").write_text(" ".join(WORDS))
    collection = new_collection()
    collection.index(tmp_path, fields="verbatim", passage_words=8, overlap=2)
    for start in range(len(WORDS) - 4):
        assert collection.search(" ".join(WORDS[start : start + 5]), phrase=True), start
        assert not collection.search(f"{WORDS[start + 1]} {WORDS[start]}", phrase=True), start


def test_a_phrase_is_marked_as_whole_words(new_collection, jsonl):
    collection = new_collection()
    collection.index(jsonl([{"id": "a", "text": "the party loved art"}]), fields="verbatim")
    (hit,) = collection.search("art", phrase=True)
    assert [match.first for match in hit.matches] == [3]


def test_the_size_of_passages_is_kept(new_collection, tmp_path):
    (tmp_path / "tape.txt").write_text(" ".join(WORDS))
    collection = new_collection()
    segments = collection.index(tmp_path, fields="text", passage_words=10).segments
    again = collection.index(tmp_path)
    assert (again.unchanged, again.segments) == (1, segments)
    assert (
        collection.index(tmp_path, passage_words=100).segments
        == collection.index(tmp_path).segments
        == 1
        < segments
    )


def test_a_corrected_file_replaces_its_restored_recording(new_collection, tmp_path):
    dice, tape = random.Random(0), tmp_path / "tapes" / "tape.txt"
    said = dice.choices(WORDS, k=300)
    tape.parent.mkdir()
    tape.write_text(" ".join(said))
    first, restored = new_collection(), new_collection()
    first.index(tape, fields="text")
    first.export(tmp_path / "backup.jsonl")
    restored.index(tmp_path / "backup.jsonl", fields="text")

    other = tmp_path / "others" / "tape.txt"
    other.parent.mkdir()
    other.write_text(" ".join(dice.choices(WORDS, k=300)))
    tape.write_text(" ".join("mended" if place % 5 == 0 else word for place, word in enumerate(said)))
    assert restored.index(other).added == 1
    assert restored.index(tape).replaced == 1
    assert restored.recordings() == ["others/tape", "tape"]


def test_a_mistyped_filter_is_named(archive, caplog):
    with caplog.at_level(logging.WARNING):
        assert archive.search("bakery", recording="tape.mp3", where={"yaer": "1994"}) == []
    assert "tape.mp3" in caplog.text
    assert "yaer" in caplog.text
