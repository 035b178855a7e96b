"""Word-for-word translation from a FreeDict dictionary in dictd's format, as Debian installs them."""

import gzip
import re
import zlib
from base64 import b64decode
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from esir.errors import InputError
from esir.formats.source import Source
from esir.speech.words import FUNCTION_WORDS, bare, stem

SENSES = 2
"""How many English words stand for each foreign one."""

_SHORTEST_PART = 4
_LONGEST_ENDING = 3
_LONGEST_WORD = 60
_ASIDE = re.compile(r"\[[^\]]*\]|\([^)]*\)|\{[^}]*\}|(?<!\S)/[^/]+/|^\d+\.|\b(?:sb|sth)\.(?:'s)?")
_SEPARATOR = re.compile(r"[,;]|<[^>]*>")


def translate_words(index: Path, lines: list[str]) -> list[str]:
    """Each word's likeliest senses. Words that the dictionary lacks, names above all, stay as they are."""
    entries = _entries(index)
    tokens = {token for line in lines for token in line.split()}
    headwords = {token: _headwords(bare(token), entries) for token in tokens}
    wanted = {place for found in headwords.values() for word in found for place in entries[word]}
    try:
        texts = dict(_definitions(index, wanted))
    except (ValueError, EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise InputError(index, f"a damaged dictd dictionary ({error})") from None
    english = {
        token: " ".join(sense for word in found for sense in _senses(map(texts.__getitem__, entries[word])))
        for token, found in headwords.items()
        if found
    }
    return [" ".join(filter(None, (english.get(token, token) for token in line.split()))) for line in lines]


def _entries(index: Path) -> dict[str, list[str]]:
    """Each one-word headword's places in the dictionary, as the index writes them."""
    source, entries = Source(index), defaultdict(list)
    for number, line in source.lines():
        word, _, place = line.partition("\t")
        if place.count("\t") != 1 and line:
            raise source.error("expected a dictd index: a headword, an offset and a length", number)
        if " " not in word:
            entries[word.lower()].append(place)
    return dict(entries)


def _headwords(word: str, entries: Collection[str]) -> list[str]:
    """The word itself, or without its ending, or else the two halves of a compound."""
    if not word or len(word) > _LONGEST_WORD or word[0].isdigit():
        return []
    if found := _uninflected(word, entries):
        return [found]
    if "-" in word:
        parts = [_uninflected(part, entries) for part in word.split("-")]
        return list(filter(None, parts)) if all(parts) else []
    for cut in range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1):
        if (head := _uninflected(word[cut:], entries, 2)) and (start := _uninflected(word[:cut], entries, 1)):
            return [start, head]
    return []


def _uninflected(word: str, entries: Collection[str], ending: int = _LONGEST_ENDING) -> str | None:
    forms = [word, *(word[:-n] for n in range(1, ending + 1) if len(word) - n >= _SHORTEST_PART)]
    return next((form for form in forms if form in entries), None)


def _definitions(index: Path, places: Iterable[str]) -> Iterator[tuple[str, str]]:
    def span(place: str) -> list[int]:
        return [int.from_bytes(b64decode(digits.rjust(8, "A"))) for digits in place.split("\t")]

    packed = index.with_suffix(".dict.dz")
    with gzip.open(packed) if packed.exists() else index.with_suffix(".dict").open("rb") as file:
        for place in sorted(places, key=span):
            offset, length = span(place)
            file.seek(offset)
            yield place, file.read(length).decode(errors="replace")


def _senses(definitions: Iterable[str]) -> list[str]:
    """The words that most entries give, and give first. None, if one is a function word."""
    votes: defaultdict[str, float] = defaultdict(float)
    spelling: dict[str, str] = {}
    for definition in definitions:
        lines = [line for line in definition.split("\n")[1:] if line and not line.startswith(("  ", " see:"))]
        glosses = [gloss.split() for line in lines for gloss in _SEPARATOR.split(_ASIDE.sub("", line))]
        for rank, gloss in enumerate(filter(None, glosses), 1):
            words = list(filter(None, map(bare, gloss)))
            for word in [word for word in words if word not in FUNCTION_WORDS] or words:
                spelling.setdefault(stem(word), word)
                votes[stem(word)] += 1 / (rank * len(gloss) ** 2)
    best = [spelling[word] for word in sorted(votes, key=votes.__getitem__, reverse=True)[:SENSES]]
    return best if FUNCTION_WORDS.isdisjoint(best) else []
