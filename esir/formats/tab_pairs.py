"""TSV without a header: an id, a tab and a text, as in MS MARCO's `collection.tsv`."""

import re
from collections.abc import Iterator

from esir.formats import nist, tables
from esir.formats.readers import Document, Options
from esir.formats.source import Source
from esir.records import Segment

_ROW = re.compile(r"\S+ *\t[^\t]+")


def recognises(source: Source) -> bool:
    return source.suffix == ".tsv" and nist.mostly(source, _ROW)


def read(source: Source, options: Options) -> Iterator[Document]:
    for line, (name, *texts) in tables.rows(source, "\t"):
        if len(name.split()) != 1 or not texts:
            raise source.error("expected an id, a tab and a text", line)
        yield Document(Segment(name, " ".join(filter(None, texts))), line)
