"""Recordings parked in a temporary database, so that a corpus of any size is read in little memory."""

import pickle
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from itertools import groupby, islice
from operator import attrgetter, itemgetter
from typing import Any

from esir.errors import EsirError, InputError
from esir.formats.readers import Document
from esir.records import Metadata, Recording, Segment, Word

_SCHEMA = """
CREATE TABLE files (path BLOB);
CREATE TABLE recordings (id TEXT UNIQUE, file INTEGER, whole INTEGER);
CREATE TABLE parts (recording INTEGER, data BLOB);
CREATE INDEX parts_in_order ON parts (recording);
CREATE TABLE segments (id TEXT PRIMARY KEY, file INTEGER, line INTEGER) WITHOUT ROWID;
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
            "SELECT id, data FROM parts JOIN recordings ON recordings.rowid = recording "
            "ORDER BY recording, parts.rowid"
        )
        for _, parts in groupby(rows, itemgetter(0)):
            yield _joined([unpack(data) for _, data in parts])

    def add_documents(self, path: str, documents: Iterable[Document]) -> None:
        """Adds all of a file's documents, or raises and adds none."""
        with self._file(path) as file:
            for name, run in groupby(documents, lambda found: found.segment.recording or found.segment.id):
                while part := list(islice(run, 1000)):
                    metadata = _sum(found.metadata for found in part if found.metadata)
                    media = next((found.media for found in part if found.media), None)
                    segments = tuple(found.segment for found in part)
                    recording = Recording(name, segments, metadata, path, media)
                    self._add(file, recording, [found.line for found in part], whole=False)

    def add_recording(self, recording: Recording) -> None:
        """Adds a recording that no other file may add to."""
        with self._file(str(recording.source)) as file:
            self._add(file, recording, [None] * len(recording.segments), whole=True)

    @contextmanager
    def _file(self, path: str) -> Iterator[int]:
        try:
            with self._database:
                yield (
                    self._database.execute("INSERT INTO files VALUES (?)", [pickle.dumps(path)]).lastrowid
                    or 0
                )
        except sqlite3.OperationalError as error:
            raise EsirError(f"cannot keep a temporary copy of the input ({error}); set TMPDIR") from error

    def _add(self, file: int, recording: Recording, lines: list[int | None], *, whole: bool) -> None:
        execute = self._database.execute
        for segment, line in zip(recording.segments, lines, strict=True):
            if not execute(
                "INSERT OR IGNORE INTO segments VALUES (?, ?, ?)", (segment.id, file, line)
            ).rowcount:
                earlier = execute("SELECT file, line FROM segments WHERE id = ?", [segment.id]).fetchone()
                problem = f"duplicate id {segment.id}, first at {self._place(*earlier)}"
                raise InputError(self._place(file), problem, line)
        added = execute("INSERT OR IGNORE INTO recordings VALUES (?, ?, ?)", (recording.id, file, whole))
        row = added.lastrowid
        if not added.rowcount:
            query = "SELECT rowid, file, whole FROM recordings WHERE id = ?"
            row, other, closed = execute(query, [recording.id]).fetchone()
            if whole or closed:
                problem = f"duplicate recording {recording.id}, first in {self._place(other)}"
                raise InputError(self._place(file), problem, lines[0])
        execute("INSERT INTO parts VALUES (?, ?)", (row, pack(recording)))

    def _place(self, file: int, line: int | None = None) -> str:
        path = pickle.loads(
            self._database.execute("SELECT path FROM files WHERE rowid = ?", [file]).fetchone()[0]
        )
        return f"{path}:{line}" if line else str(path)


def pack(recording: Recording) -> bytes:
    """As plain tuples, which pickle many times faster than the records do."""
    rows = [list(_as_tuple(segment)) for segment in recording.segments]
    for row in rows:
        if row[_WORDS]:
            row[_WORDS] = tuple(zip(*row[_WORDS], strict=True))
    known = recording.metadata
    rest = (recording.source, recording.media, recording.digest)
    return pickle.dumps((recording.id, rows, known.names, known.fields, rest), pickle.HIGHEST_PROTOCOL)


def unpack(data: bytes) -> Recording:
    rows: list[list[Any]]
    name, rows, names, columns, rest = pickle.loads(data)
    for row in rows:
        if row[_WORDS]:
            row[_WORDS] = tuple(map(Word._make, zip(*row[_WORDS], strict=True)))
    return Recording(name, tuple(Segment(*row) for row in rows), Metadata(names, columns), *rest)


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
