"""Kaldi's text layout, `utterance words`, and its N-best lists, whose ids end in `-1`, `-2` and so on."""

import re
from collections.abc import Iterator
from itertools import groupby, islice

from esir.formats import cleaning, values
from esir.formats.readers import Document, Options
from esir.formats.source import Source
from esir.records import Segment

_SUFFIXES = (".txt", ".text", ".tra", ".hyp", ".ref", "")
_ID = re.compile(r"(?=\S*\d)[^\W_][\w.+#/-]*\w")
_NOT_AN_ID = re.compile(r"(?i)\d+(?:st|nd|rd|th|s|[ap]m)?|\d{1,4}[./-]\d{1,2}(?:[./-]\d{1,4})?")
_RANKED = re.compile(r"(.+)-([1-9]\d{0,5})")
_ARC = re.compile(r"\d+\s+\d+\s+\S+\s+(?:\S+\s+)?[-+.\de]+,[-+.\de]+(?:,[\d_]*)?")


def recognises(source: Source) -> bool:
    lines = source.first_lines
    ids = [line.split(None, 1)[0] for line in lines]
    likely = {name for name in ids if _ID.fullmatch(name) and not _NOT_AN_ID.fullmatch(name)}
    named = source.stem == "text" or source.suffix == ".nbest"
    # A few lines of prose may each open with something like `B-52`, but hardly with the same letter.
    in_series = len(likely) >= 5 or (len(likely) > 1 and len({name[0] for name in likely}) == 1)
    enough = len(likely) >= 0.8 * len(lines) and ids != lines
    return enough and (named or (in_series and source.suffix in _SUFFIXES))


def is_lattice(source: Source) -> bool:
    return any(map(_ARC.fullmatch, source.first_lines[1:3]))


def read(source: Source, options: Options) -> Iterator[Document]:
    if not _is_nbest(source):
        for line, name, tokens in _rows(source):
            yield Document(Segment(name, " ".join(tokens)), line)
        return
    for name, group in groupby(_rows(source), lambda row: _utterance(row[1])):
        (line, _, best), *others = sorted(group, key=lambda row: _rank(row[1]))
        heard = set(map(str.casefold, best))
        off_path = (token for row in others for token in row[2] if token.casefold() not in heard)
        alternatives = values.unique(filter(cleaning.is_speech, off_path))
        yield Document(Segment(name, " ".join(best), alternatives=alternatives), line)


def _rows(source: Source) -> Iterator[tuple[int, str, list[str]]]:
    for number, line in source.lines():
        if tokens := line.split():
            yield number, tokens[0], tokens[1:]


def _utterance(name: str) -> str:
    return ranked[1] if (ranked := _RANKED.fullmatch(name)) else name


def _rank(name: str) -> int:
    return int(ranked[2]) if (ranked := _RANKED.fullmatch(name)) else 0


def _is_nbest(source: Source) -> bool:
    """The segments of a recording may be numbered in the same way, but they do not share their words."""
    from difflib import SequenceMatcher

    rows = list(islice(_rows(source), 200))
    if not all(_rank(name) for _, name, _ in rows):
        return False
    likeness = []
    for _, group in groupby(rows, lambda row: _utterance(row[1])):
        best, *others = (tokens[:100] for _, _, tokens in group)
        likeness += [SequenceMatcher(None, best, other).ratio() for other in others]
    return "nbest" in values.key(source.path.name) or sum(likeness) >= 0.45 * len(likeness) > 0
