"""Recordings parked in a temporary database, so that a corpus of any size is read in little memory."""

import pickle
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from itertools import groupby, islice, starmap
from operator import attrgetter, itemgetter
from typing import Any

from esir.errors import EsirError, InputError
from esir.formats import words
from esir.formats.readers import Document
from esir.records import Metadata, Recording, Segment

_SCHEMA = """
CREATE TABLE files (path TEXT);
CREATE TABLE recordings (id TEXT UNIQUE, file INTEGER, whole INTEGER);
CREATE TABLE parts (recording INTEGER, data BLOB, words INTEGER);
CREATE TABLE words (data BLOB);
CREATE TABLE drafts (data BLOB, words INTEGER);
CREATE INDEX parts_in_order ON parts (recording);
CREATE TABLE segments (id TEXT PRIMARY KEY, file INTEGER, line INTEGER, hash INTEGER) WITHOUT ROWID;
"""
_FIELDS = [field.name for field in fields(Segment)]
_WORDS = _FIELDS.index("words")
_as_tuple = attrgetter(*_FIELDS)


class Spool:
    def __init__(self) -> None:
        # With no name, SQLite keeps the database in a file that is gone however the process ends.
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.executescript(_SCHEMA)

    def close(self) -> None:
        self._database.close()

    def __len__(self) -> int:
        return int(self._database.execute("SELECT count(*) FROM recordings").fetchone()[0])

    def __iter__(self) -> Iterator[Recording]:
        rows = self._database.execute(
            "SELECT recording, parts.data, words.data FROM parts "
            "LEFT JOIN words ON words.rowid = parts.words "
            "ORDER BY recording, parts.rowid"
        )
        for _, parts in groupby(rows, itemgetter(0)):
            yield _joined([_unpack(data, columns) for _, data, columns in parts])

    def add_documents(self, path: str, documents: Iterable[Document]) -> None:
        """Adds all of a file's documents, or raises and adds none."""
        with self._file(path) as file:
            new = (found for found in documents if self._claim(found.segment, file, found.line))
            for name, run in groupby(new, lambda found: found.segment.recording or found.segment.id):
                while part := list(islice(run, 1000)):
                    metadata = _sum(found.metadata for found in part if found.metadata)
                    media = next((found.media for found in part if found.media), None)
                    segments = tuple(found.segment for found in part)
                    bare, held = self._hold_words(Recording(name, segments, metadata, path, media))
                    self._add(file, bare, held, part[0].line, whole=False)

    def add_draft(self, recording: Recording) -> int:
        """Parks a recording that may yet be renamed or dropped, and returns its number."""
        with self._transaction():
            bare, held = self._hold_words(recording)
            return self._insert("drafts", _pack(bare), held)

    def draft(self, number: int) -> Recording:
        """A parked recording, without its `words`."""
        return _unpack(self._row("drafts", number)[0])

    def accept(self, number: int, recording: Recording) -> None:
        """Adds a draft in its final form. No other file may add to it."""
        with self._file(str(recording.source)) as file:
            self._add(file, recording, self._row("drafts", number)[1], None, whole=True)
            for segment in recording.segments:
                self._claim(segment, file, None)

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        try:
            with self._database:
                yield
        except sqlite3.OperationalError as error:
            raise EsirError(f"cannot keep a temporary copy of the input ({error}); set TMPDIR") from error

    @contextmanager
    def _file(self, path: str) -> Iterator[int]:
        with self._transaction():
            yield self._insert("files", path)

    def _insert(self, table: str, *row: object) -> int:
        marks = ", ".join("?" * len(row))
        return self._database.execute(f"INSERT INTO {table} VALUES ({marks})", row).lastrowid or 0

    def _row(self, table: str, number: int) -> Any:
        return self._database.execute(f"SELECT * FROM {table} WHERE rowid = ?", [number]).fetchone()

    def _hold_words(self, recording: Recording) -> tuple[Recording, int | None]:
        """Stores the words apart, as columns, which pickle many times faster."""
        if not any(segment.words for segment in recording.segments):
            return recording, None
        columns = [tuple(zip(*segment.words, strict=True)) for segment in recording.segments]
        bare = tuple(replace(segment, words=()) for segment in recording.segments)
        return replace(recording, segments=bare), self._insert("words", pickle.dumps(columns))

    def _claim(self, segment: Segment, file: int, line: int | None) -> bool:
        """Takes the segment's id. False if another file has the very same segment, as a copy of it would."""
        row = (segment.id, file, line, hash(segment))
        if self._database.execute("INSERT OR IGNORE INTO segments VALUES (?, ?, ?, ?)", row).rowcount:
            return True
        earlier = self._database.execute("SELECT * FROM segments WHERE id = ?", [segment.id]).fetchone()
        if earlier[1] != file and earlier[3] == row[3]:
            return False
        problem = f"duplicate id {segment.id}, first at {self._place(*earlier[1:3])}"
        raise InputError(self._place(file), problem, line)

    def _add(
        self, file: int, recording: Recording, held: int | None, line: int | None, *, whole: bool
    ) -> None:
        execute = self._database.execute
        added = execute("INSERT OR IGNORE INTO recordings VALUES (?, ?, ?)", (recording.id, file, whole))
        row = added.lastrowid
        if not added.rowcount:
            query = "SELECT rowid, file, whole FROM recordings WHERE id = ?"
            row, other, closed = execute(query, [recording.id]).fetchone()
            if whole or closed:
                problem = f"duplicate recording {recording.id}, first in {self._place(other)}"
                raise InputError(self._place(file), problem, line)
        self._insert("parts", row, _pack(recording), held)

    def _place(self, file: int, line: int | None = None) -> str:
        path = self._row("files", file)[0]
        return f"{path}:{line}" if line else str(path)


def _pack(recording: Recording) -> bytes:
    known = recording.metadata
    rows = list(map(_as_tuple, recording.segments))
    return pickle.dumps(
        (recording.id, rows, known.names, known.fields, recording.source, recording.media, recording.digest)
    )


def _unpack(data: bytes, word_columns: bytes | None = None) -> Recording:
    name, rows, names, columns, *rest = pickle.loads(data)
    if word_columns:
        rows = [
            (*row[:_WORDS], tuple(words.from_columns(*own)), *row[_WORDS + 1 :])
            for row, own in zip(rows, pickle.loads(word_columns), strict=True)
        ]
    return Recording(name, tuple(starmap(Segment, rows)), Metadata(names, columns), *rest)


def _joined(parts: list[Recording]) -> Recording:
    if len(parts) == 1:
        return parts[0]
    return replace(
        parts[0],
        segments=tuple(segment for part in parts for segment in part.segments),
        metadata=_sum(part.metadata for part in parts),
        media=next((part.media for part in parts if part.media), None),
    )


def _sum(many: Iterable[Metadata]) -> Metadata:
    known = list(many)
    names = dict.fromkeys(name for metadata in known for name in metadata.names)
    return Metadata(
        tuple(names), {key: value for metadata in known for key, value in metadata.fields.items()}
    )
