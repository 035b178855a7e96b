"""Files and folders, read as recordings."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, Self

from esir.errors import InputError
from esir.formats import segments, smart, trec
from esir.formats.files import StrPath
from esir.formats.readers import Options
from esir.formats.source import Source
from esir.formats.spool import Spool
from esir.records import MetadataSheet, Recording

PASSAGE_WORDS = 150


class Corpus:
    def __init__(
        self,
        paths: StrPath | Iterable[StrPath],
        *,
        passage_words: int = PASSAGE_WORDS,
        overlap: int = 0,
        asr_field: str | None = None,
        known: Callable[[str, str], bool] | None = None,
    ) -> None:
        self.problems: list[InputError] = []
        self.skipped = 0
        self.unchanged: list[str] = []
        self.sheet = MetadataSheet()
        self._spool = Spool()
        options = Options(passage_words, overlap, asr_field)
        for path in map(Path, [paths] if isinstance(paths, str | os.PathLike) else paths):
            for file in sorted(p for p in path.rglob("*") if p.is_file()) if path.is_dir() else [path]:
                source = Source(file)
                try:
                    if reader := next((f for f in (segments, trec, smart) if f.recognises(source)), None):
                        self._spool.add_documents(str(file.resolve()), reader.read(source, options))
                    elif file == path:
                        raise source.error("not a transcript")
                    else:
                        self.skipped += 1
                except InputError as problem:
                    self.problems.append(problem)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._spool.close()

    def __len__(self) -> int:
        return len(self._spool)

    def __iter__(self) -> Iterator[Recording]:
        return iter(self._spool)


def read_recordings(paths: StrPath | Iterable[StrPath], **options: Any) -> Iterator[Recording]:
    with Corpus(paths, **options) as corpus:
        if corpus.problems:
            raise corpus.problems[0]
        yield from corpus
