"""Files and folders, read as recordings."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from esir.errors import InputError, UsageError
from esir.formats import identity, registry, values
from esir.formats.files import StrPath
from esir.formats.gathering import File, Gathering
from esir.formats.identity import renamed, same_transcript
from esir.formats.readers import Document, Options, Stray
from esir.formats.source import Source
from esir.formats.spool import Spool
from esir.records import MetadataSheet, Recording

__all__ = ["PASSAGE_WORDS", "Corpus", "read_recordings", "renamed", "same_transcript"]

log = logging.getLogger(__name__)

PASSAGE_WORDS = 150
"""About a minute of speech."""


class Corpus:
    """Reads every file once, then yields whole recordings any number of times, in little memory.

    Transcripts are cut into passages of at most `passage_words` words, of which `overlap` repeat the last
    passage's. `asr_field` chooses among the transcripts in CL-SR documents. A transcript for which
    `known(source, digest)` is true is not parsed.
    """

    def __init__(
        self,
        paths: StrPath | Iterable[StrPath],
        *,
        passage_words: int = PASSAGE_WORDS,
        overlap: int = 0,
        asr_field: str | None = None,
        known: Callable[[str, str], bool] | None = None,
    ) -> None:
        if not 0 <= overlap < passage_words:
            raise UsageError(
                "passages need at least one word, and the overlap must be from 0 to fewer than that"
            )
        self.problems: list[InputError] = []
        """The broken files, each of which is left out whole."""
        self.skipped = 0
        """How many files in the folders were no transcripts."""
        self.unchanged: list[str] = []
        self.sheet = MetadataSheet()
        """The metadata that exports among the files carry."""
        self._options = Options(passage_words, overlap, asr_field)
        self._spool = Spool()
        given = [Path(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
        self._named = {_absolute(path) for path in given if not os.path.isdir(path)}  # noqa: PTH112
        try:
            self._read(given, known)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._spool.close()

    def __len__(self) -> int:
        return len(self._spool)

    def __iter__(self) -> Iterator[Recording]:
        return iter(self._spool)

    def _read(self, given: list[Path], known: Callable[[str, str], bool] | None) -> None:
        by_stem: dict[str, list[File]] = {}
        seen: set[str] = set()
        for path in (path for top in given for path in self._walk(top, seen)):
            with self._guard(path):
                source = Source(path)
                found = registry.identify(source, named=path in self._named)
                if path != path.encode(errors="replace").decode():
                    raise source.error("its name is not valid Unicode; rename it")
                if found.own_ids:
                    self._add_documents(source, found)
                else:
                    file = File(path, found, source.encoding, source if source.path.is_fifo() else None)
                    by_stem.setdefault(identity.as_id(identity.stem(source)), []).append(file)
        gathering = Gathering(
            self._spool, self._options._replace(asr_field=None), known, self._guard, self.unchanged
        )
        for files in by_stem.values():
            gathering.read(files)
        gathering.finish()

    def _walk(self, top: Path, seen: set[str]) -> Iterator[str]:
        """Each file once, in the order of their names, however often links and arguments lead to it."""
        pending = [_absolute(top)]
        while pending:
            path = pending.pop()
            is_folder = os.path.isdir(path)  # noqa: PTH112
            path = os.path.realpath(path) if is_folder else path
            if path in seen:
                continue
            seen.add(path)
            if not is_folder:
                yield path
                continue
            try:
                entries = sorted(os.scandir(path), key=lambda entry: entry.name, reverse=True)
            except OSError as error:
                self.problems.append(InputError(path, str(error.strerror).lower()))
                continue
            for entry in entries:
                is_special = os.path.exists(entry) and not (entry.is_file() or entry.is_dir())  # noqa: PTH110
                if entry.path not in self._named and (is_special or registry.is_hidden(entry.name)):
                    self.skipped += 1
                else:
                    pending.append(entry.path)

    @contextmanager
    def _guard(self, path: str) -> Iterator[None]:
        try:
            with values.located(Source(path)):
                yield
        except InputError as problem:
            # Without its traceback, which would keep the file's text in memory.
            self.problems.append(InputError(problem.path, problem.problem, problem.line))
        except Stray as stray:
            if path in self._named:
                self.problems.append(InputError(path, f"not a transcript: it is {stray}"))
            else:
                self.skipped += 1
                log.log(logging.WARNING if stray.warn else logging.DEBUG, "skipped %s: it is %s", path, stray)

    def _add_documents(self, source: Source, found: registry.Format) -> None:
        sheets: list[MetadataSheet] = []

        def documents() -> Iterator[Document]:
            has_text = False
            for document in found.read(source, self._options):
                segment = document.segment
                has_text = has_text or bool(segment.text.strip() or segment.keywords or segment.summary)
                if document.sheet:
                    sheets.append(document.sheet)
                yield document
            if not has_text:
                raise source.error("holds no text")

        self._spool.add_documents(str(source.path), documents())
        for sheet in sheets:
            self.sheet.recordings.update(sheet.recordings)
        variants = (name for sheet in (self.sheet, *sheets) for name in sheet.variants)
        self.sheet = MetadataSheet(self.sheet.recordings, tuple(dict.fromkeys(variants)))


def read_recordings(paths: StrPath | Iterable[StrPath], **options: Any) -> Iterator[Recording]:
    """The recordings of a `Corpus` with these options. Raises the first problem, if there is one."""
    with Corpus(paths, **options) as corpus:
        if corpus.problems:
            raise corpus.problems[0]
        yield from corpus


def _absolute(path: Path) -> str:
    """A link to a file keeps its own name and folder, which name the recording and hold its media."""
    return str(Path(os.path.realpath(path.parent), path.name))
