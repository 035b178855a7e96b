"""Bytes to text, and the limits."""

import gzip
import os
import threading
import zipfile

import openpyxl
import pytest

from esir.errors import InputError
from esir.formats import limits
from esir.formats.files import atomic
from esir.formats.metadata import read_metadata
from esir.formats.source import Source
from esir.formats.topics import read_topics

TEXT = "José’s café in Zürich\nwas “closed” – for good\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_unicode_is_read_without_a_word(write, caplog, encoding, newline, pack):
    caplog.set_level("DEBUG", "esir")
    assert Source(write("a.txt", pack(TEXT.replace("\n", newline).encode(encoding)))).text == TEXT
    assert caplog.messages == []


@pytest.mark.parametrize(
    "text",
    [
        *("a", "é", "中", "😀", "1 0 d1 1\n", "~{ab~} +AGE-"),
        '<?xml version="1.0" encoding="windows-1252"?><a>plain</a>',
        '<DOC><meta charset="koi8-r">Zürich</DOC>',
        "plain\n" * 200_000 + "Zürich",
    ],
    ids=lambda text: text[:12],
)
def test_ascii_and_utf8_never_draw_a_warning(write, caplog, text):
    caplog.set_level("DEBUG", "esir")
    assert Source(write("a.txt", text)).text == text
    assert caplog.messages == []


def test_a_legacy_encoding_is_named_once_with_a_sample(write, caplog):
    source = Source(write("a.txt", TEXT.encode("cp1252")))
    assert source.text == "".join(source.blocks()) == TEXT
    (warning,) = caplog.messages
    assert "is not Unicode" in warning and "which gives 'José’s'" in warning


def test_bytes_that_turn_bad_are_refused(write):
    with pytest.raises(InputError, match="not valid utf-8 at or after this line"):
        list(Source(write("a.txt", b"plain\n" * 200_000 + b"Z\xfcrich")).lines())


def test_only_a_mark_that_opens_a_line_is_dropped(write):
    assert Source(write("a.txt", "\ufeffa\n\ufeffb\ufeffc")).text == "a\nb\ufeffc"


def test_a_pipe_is_read_like_a_file(tmp_path, segments):
    os.mkfifo(pipe := tmp_path / "talk")
    threading.Thread(target=pipe.write_text, args=["We left."], daemon=True).start()
    assert [s.text for s in segments(pipe)] == ["We left."]


def test_a_failed_write_leaves_the_old_file(write, tmp_path):
    path = write("a.run", "old")
    with pytest.raises(KeyboardInterrupt), atomic(path) as file:
        file.write(b"new")
        raise KeyboardInterrupt
    assert [(found, found.read_text()) for found in tmp_path.iterdir()] == [(path, "old")]


@pytest.mark.parametrize(
    ("name", "opening", "filling", "message"),
    [
        ("a.txt", "", "we left\n", "over the limit of 2 MB for input that is read at once"),
        ("a.jsonl", '{"id": "a", "text": "x"}\n{"id": "b", "text": "', "we left ", "a.jsonl:2: line over"),
        ("a.sgml", "<DOC><DOCNO>a</DOCNO>", "we left\n", "a.sgml:1: document over the limit of 1 MB"),
        ("a.all", ".I 1\n.W\n", "we left\n", "a.all:1: document over the limit of 1 MB"),
    ],
)
def test_sizes(segments, write, monkeypatch, name, opening, filling, message):
    monkeypatch.setattr(limits, "WHOLE_FILE", 2 * limits.MEGABYTE)
    monkeypatch.setattr(limits, "LINE", limits.MEGABYTE)
    with pytest.raises(InputError, match=message):
        segments(write(name, opening + filling * 400_000))


@pytest.mark.parametrize("depth", [limits.NESTING + 1, 100_000])
def test_nesting(segments, write, depth):
    with pytest.raises(InputError, match="JSON nested deeper than the limit of 100"):
        segments(write("a.json", '{"text": "a", "x": ' + "[" * depth + "]" * depth + "}"))
    with pytest.raises(InputError, match="XML nested deeper than the limit of 100"):
        segments(write("a.xml", "<ROOT><record>" + "<a>" * depth))


def test_gzip_expansion_and_damage(segments, write):
    with pytest.raises(InputError, match="unpacks to over 200 times its size"):
        segments(write("a.txt.gz", gzip.compress(b"a\n" * 8 * limits.MEGABYTE)))
    with pytest.raises(InputError, match="damaged or incomplete gzip"):
        segments(write("a.txt.gz", gzip.compress(b"We left.")[:-6]))


@pytest.mark.parametrize("entity", ['"ha ha"', 'SYSTEM "other.txt"'])
def test_xml_entities_are_never_expanded(segments, write, entity):
    declaration = f"<!DOCTYPE ROOT [<!ENTITY a {entity}>]>"
    with pytest.raises(InputError, match="declares XML entities"):
        segments(write("a.xml", f"{declaration}<ROOT><record><transcript>&a;</transcript></record></ROOT>"))
    with pytest.raises(InputError, match="declares XML entities"):
        read_topics(write("b.xml", f'{declaration}<topic number="1"><query>&a;</query></topic>'))


def test_spreadsheet_expansion(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/worksheets/sheet1.xml", bytes(16 * limits.MEGABYTE))
    with pytest.raises(InputError, match="unpacks to over 200 times its size"):
        read_metadata(path)


@pytest.mark.parametrize("cells", [["XFD1048576"], ["A1", "XFD1048576"]])
def test_a_far_flung_cell(tmp_path, cells):
    book = openpyxl.Workbook()
    for cell in cells:
        book.active[cell] = "x"
    book.save(path := tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="limit"):
        read_metadata(path)
