"""Tells the formats apart, by content. A new format is a module and a row in FORMATS."""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from esir.formats import (
    captions,
    ctm,
    json_transcripts,
    kaldi,
    media,
    nist,
    ohms,
    plain_text,
    segments,
    slf,
    smart,
    stm,
    tab_pairs,
    table_cues,
    table_documents,
    tables,
    topics,
    trec,
)
from esir.formats.readers import Options, Stray
from esir.formats.source import Source


class Format(NamedTuple):
    recognises: Callable[[Source], bool]
    read: Callable[[Source, Options], Iterator[Any]]
    own_ids: bool = False
    """If so, `read` yields a Document for each; otherwise Transcripts, which are cut into passages."""


LATTICE = Format(slf.recognises, slf.read)
PLAIN_TEXT = Format(plain_text.recognises, plain_text.read)
FORMATS = (  # from the most distinctive to the least
    Format(segments.recognises, segments.read, own_ids=True),
    Format(json_transcripts.recognises, json_transcripts.read),
    Format(ohms.recognises, ohms.read),
    Format(trec.recognises, trec.read, own_ids=True),
    Format(smart.recognises, smart.read, own_ids=True),
    Format(captions.recognises, captions.read),
    LATTICE,
    Format(table_documents.recognises, table_documents.read, own_ids=True),
    Format(table_cues.recognises, table_cues.read),
    Format(ctm.recognises, ctm.read),
    Format(stm.recognises, stm.read),
    Format(tab_pairs.recognises, tab_pairs.read, own_ids=True),
    Format(kaldi.recognises, kaldi.read, own_ids=True),
    PLAIN_TEXT,
)

_EXPECTED = {
    ".vtt": "WebVTT",
    ".srt": "SubRip",
    ".ctm": "CTM",
    ".stm": "STM",
    ".slf": "an HTK lattice",
    ".json": "JSON",
    ".jsonl": "JSON Lines",
    ".ndjson": "JSON Lines",
    ".sgml": "TREC SGML",
    ".trec": "TREC SGML",
}
_PARTIAL = (".partial", ".part", ".tmp", ".temp", ".crdownload", ".download", ".bak", ".orig", ".swp", "~")
_WORD_PROCESSED = (".doc", ".docx", ".odt", ".pdf", ".rtf")
_OTHER_TRANSCRIPTS = (".ass", ".cha", ".dfxp", ".eaf", ".sbv", ".scc", ".ssa", ".textgrid", ".trs", ".ttml")
_ABOUT_THE_FOLDER = re.compile(
    r"(?i)read_?me.*|licen[cs]e|copying|sources?|change(?:s|log)|credits|manifest.*|bag-?i(?:t|nfo)"
)
_QUERIES = re.compile(r"(?i)(?<![a-z])(?:topics?|query|queries|qry)(?![a-z])")
_KALDI_TABLES = frozenset({"utt2spk", "spk2utt", "utt2dur", "reco2dur", "segments", "spk2gender"})
_OTHER_ROWS = {
    "a run": re.compile(
        rf"\S+\s+(?:[Qq]0|0)\s+\S+\s+\d+\s+{nist.NUMBER}\s+(?!{nist.NUMBER}\Z)\S+|\S+\s+[Qq]0\s+\S+\s+\d+\s.*"
    ),
    "qrels": re.compile(r"\S+\s+(?:[Qq]0|[\d.]+)\s+\S+\s+-?\d+|\S*\d\S*\s+\S*\d\S*\s+-?\d+"),
}
_SYMBOL = re.compile(r"\S+\s+\d+")


def identify(source: Source, *, named: bool) -> Format:
    """Raises Stray if the file is no transcript. `named`: the user gave this very file, not its folder."""
    if not named:
        _check_name(source)
    if source.suffix in (*media.SUFFIXES, *tables.WORKBOOKS, *_WORD_PROCESSED):
        raise Stray(_kind_of_binary(source.suffix), warn=source.suffix in _WORD_PROCESSED)
    if source.encoding is None:
        if source.suffix in _EXPECTED:
            raise source.error(f"not text, though its name says {_EXPECTED[source.suffix]}")
        raise Stray("not text", warn=source.suffix == ".txt")
    if not source.head:
        raise Stray("empty")
    _check_content(source)
    found = next((format for format in FORMATS if format.recognises(source)), None)
    if not named and (found is PLAIN_TEXT or (found and found.own_ids)) and _holds_queries(source, found):
        raise Stray("topics")
    if found in (None, PLAIN_TEXT) and source.head.startswith(("<?xml", "<!DOCTYPE", "<!doctype", "<html")):
        raise Stray("XML or HTML, but not OHMS", warn=source.suffix in _OTHER_TRANSCRIPTS)
    if found:
        return found
    if source.suffix in _EXPECTED:
        raise source.error(f"not {_EXPECTED[source.suffix]}, though its name says so", 1)
    if named and source.suffix not in (".csv", ".tsv"):
        return PLAIN_TEXT
    if named:
        raise Stray("a table whose header has neither id and text, nor start and text")
    raise Stray("in no format that esir reads", warn=source.suffix in _OTHER_TRANSCRIPTS)


def is_hidden(name: str) -> bool:
    return name.startswith((".", "~$", "__MACOSX"))


def _check_name(source: Source) -> None:
    name = source.path.name
    if name.lower().endswith(_PARTIAL):
        raise Stray("unfinished")
    if name in _KALDI_TABLES or (
        source.suffix in (".txt", ".md", "") and _ABOUT_THE_FOLDER.fullmatch(source.stem)
    ):
        raise Stray("about the folder")


def _kind_of_binary(suffix: str) -> str:
    if suffix in media.SUFFIXES:
        return "audio or video; esir transcribe makes a transcript of it"
    return (
        "a spreadsheet; save it as CSV"
        if suffix in tables.WORKBOOKS
        else "a formatted document; save it as plain text"
    )


def _check_content(source: Source) -> None:
    if source.head.startswith(("{", "WEBVTT")) or source.suffix in (".ctm", ".stm", ".srt"):
        return
    if topics.is_marked_up(source) and not trec.recognises(source) and not ohms.recognises(source):
        raise Stray("topics")
    if kaldi.is_lattice(source):
        raise source.error(
            "a Kaldi lattice, which esir does not read; convert it to HTK SLF, CTM or an N-best list"
        )
    for kind, row in _OTHER_ROWS.items():
        if nist.mostly(source, row, share=0.75):
            raise Stray(kind)
    if len(source.first_lines) > 2 and nist.mostly(source, _SYMBOL, share=0.75):
        raise Stray("a symbol table")


def _holds_queries(source: Source, found: Format) -> bool:
    """Queries and documents can have the very same layout, so here the file's name decides."""
    if found is PLAIN_TEXT:
        return source.stem.lower() in ("topics", "queries")
    if found.read is trec.read or '"recording"' in source.head:
        return False
    if found.read is tab_pairs.read:
        return not re.search(r"(?i)collection|corpus|doc|passage|segment|transcript", source.path.name)
    return bool(_QUERIES.search(source.path.name))
