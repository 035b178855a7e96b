"""Folders: strays, copies, namesakes and broken files."""

import json
import tracemalloc

import pytest

from esir.errors import InputError
from esir.formats.corpus import Corpus, read_recordings


def ids(path):
    return [recording.id for recording in read_recordings(path)]


def test_strays_are_skipped_and_counted(samples, write, tmp_path, caplog):
    write("talk.txt", "We left.")
    strays = {
        "talk.mp3": b"ID3\x03\0\0\0",
        "photo.png": b"\x89PNG\r\n\x1a\n" + bytes(40),
        "._talk.txt": b"\0\5\x16\7",
        "README.txt": "About these files.",
        "empty.vtt": "",
        "next.json.part": '{"text": "cut',
        "settings.json": '{"model": "small"}',
        "notes.docx": b"PK\3\4",
        "other.sbv": "0:00:01.000,0:00:03.000\nWe left.\n",
    }
    for kind in ("qrels", "runs", "metadata", "topics"):
        strays |= {f"{kind}/{kind}.{path.name}": path.read_bytes() for path in (samples / kind).iterdir()}
    for name, content in strays.items():
        write(name, content)
    with Corpus(tmp_path) as corpus:
        assert [(r.id, r.media) for r in corpus] == [("talk", str(tmp_path / "talk.mp3"))]
        assert (corpus.skipped, corpus.problems) == (len(strays), [])
    assert [message.split(": ")[0].rpartition("/")[2] for message in caplog.messages] == [
        "notes.docx",
        "other.sbv",
    ]


def test_a_stray_that_is_asked_for_is_an_error(samples):
    with pytest.raises(InputError, match="not a transcript: it is qrels"):
        ids(samples / "qrels" / "trec.txt")


def test_one_transcript_in_several_formats_is_read_once(samples, write, tmp_path):
    for name in ("typed.txt", "subrip.srt", "teams.vtt", "whisperx.json", "whisper.tsv"):
        suffix = name.partition(".")[2]
        write(f"{suffix}/talk.{suffix}", (samples / "transcripts" / name).read_bytes())
    (recording,) = read_recordings(tmp_path)
    assert (recording.id, recording.source) == ("talk", str(tmp_path / "json" / "talk.json"))


def test_one_collection_in_several_formats_is_read_once(samples):
    assert ids(samples / "documents") == ["d1", "007", "d3"]


def test_different_recordings_of_one_name_stay_apart(write, tmp_path, segments):
    write("1995/tape 1.txt", "We left in spring.")
    write("1996/tape 1.txt", "Nobody came back.")
    write("1996/tape 2.wav.txt", "Nobody came back.")
    assert [s.id for s in segments(tmp_path)] == ["1995/tape_1.000", "1996/tape_1.000", "tape_2.000"]


def test_a_lattice_lends_its_words_to_the_transcript_beside_it(samples, write, tmp_path, segments):
    write("talk.slf", (samples / "transcripts" / "lattice.slf").read_bytes())
    write("talk.vtt", (samples / "transcripts" / "teams.vtt").read_bytes())
    assert [(s.speaker, s.alternatives) for s in segments(tmp_path)] == [("Ann", ("Munich",)), ("Ben", ())]


def test_a_broken_file_is_left_out_whole(write, tmp_path):
    write("a.csv", "id,text\na,x\n")
    write("b.jsonl", '{"id": "b", "text": "x"}\n{"id": "a", "text": "y"}\n')
    write("c.jsonl", '{"id": "b", "text": "z"}\n')
    with Corpus([tmp_path, tmp_path / "gone.vtt"]) as corpus:
        assert [(r.id, r.segments[0].text) for r in corpus] == [("a", "x"), ("b", "z")]
        assert list(map(str, corpus.problems)) == [
            f"{tmp_path}/b.jsonl:2: duplicate id a, first at {tmp_path}/a.csv:2",
            f"{tmp_path}/gone.vtt: no such file or directory",
        ]


def test_a_recording_may_be_spread_over_lines_and_files(write, tmp_path):
    for name, rows in (("a", [(1, "r"), (2, "s"), (3, "r")]), ("b", [(4, "r")])):
        write(f"{name}.jsonl", "\n".join(json.dumps({"id": n, "text": "x", "recording": r}) for n, r in rows))
    found = {r.id: [s.id for s in r.segments] for r in read_recordings(tmp_path)}
    assert found == {"r": ["1", "3", "4"], "s": ["2"]}


def test_links_lead_to_each_file_once(write, tmp_path):
    path = write("in/talk.txt", "We left.")
    (tmp_path / "in" / "loop").symlink_to(tmp_path)
    assert ids([tmp_path, path]) == ["talk"]


def test_only_changed_transcripts_are_read_again(write, tmp_path):
    same, edited = write("a.txt", "We left."), write("b.txt", "Where to?")
    stored = {(r.source, r.digest) for r in read_recordings(tmp_path)}
    edited.write_text("Where from?")
    with Corpus(tmp_path, known=lambda *file: file in stored) as corpus:
        assert ([r.id for r in corpus], corpus.unchanged) == (["b"], [str(same)])
    with Corpus(tmp_path, known=lambda *file: file in stored, passage_words=9) as corpus:
        assert ([r.id for r in corpus], corpus.unchanged) == (["a", "b"], [])


def test_memory_holds_no_transcript_but_the_current_one(write, tmp_path):
    text = " ".join(f"word{number}" for number in range(1000))

    def peak(count):
        for number in range(count):
            write(f"{count}/{number}.txt", text)
        tracemalloc.start()
        assert sum(1 for _ in read_recordings(tmp_path / str(count))) == count
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    peak(1)  # loads the libraries
    assert (peak(60) - peak(10)) / 50 < len(text) / 3
