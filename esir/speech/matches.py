"""Why a segment answers a query, and where in it."""

import re
from bisect import bisect_right
from collections.abc import Container, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate

from esir.records import Match, Mention, Segment
from esir.speech.grams import letters
from esir.speech.words import FUNCTION_WORDS, bare, romanised, stem

_PIECES = re.compile(r"[^\s\-–—/,;:!?()\[\]<>\"]+")
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_LEAST_LIKENESS = 70
_SHORTEST_SOUND = 4
_NEAR = 12
"""Matches within so many words of each other count as one moment."""


@lru_cache(maxsize=1 << 17)
def _words(token: str) -> tuple[str, ...]:
    pieces = (romanised(bare(piece)).removesuffix("'s") for piece in _PIECES.findall(token))
    return tuple(filter(None, pieces))


@lru_cache(maxsize=1 << 17)
def _stems(text: str) -> frozenset[str]:
    return frozenset(stem(word) for word in _words(text) if word not in FUNCTION_WORDS)


class Matcher:
    """One query, held against segment after segment. `fields` are those that the ranking used."""

    def __init__(self, query: str, fields: Container[str]) -> None:
        self._query, self._fields = query, fields
        asked = [piece for piece in _PIECES.findall(query) if bare(piece)]
        self._asked = {root: piece.strip(".'") for piece in asked for root in _stems(piece)}
        self._unspaced = [bare(piece) for piece in asked if _UNSPACED.search(piece)]

    def matches(self, segment: Segment, mentions: Sequence[Mention]) -> tuple[Match, ...]:
        tokens = segment.text.split()
        found = list(self._by_word(tokens))
        taken = {match.first for match in found}
        answered = {root for match in found for root in _stems(match.likely)}
        if "names" in self._fields or "mentions" in self._fields:
            for mention in sorted(mentions, key=lambda mention: -mention.confidence):
                span, roots = range(mention.first, mention.last), self._named(mention)
                if roots and not (taken.intersection(span) and roots <= answered):
                    found = [match for match in found if match.kind != "word" or match.first not in span]
                    found.append(Match("name", mention.heard, mention.likely, mention.first, mention.last))
                    taken.update(span)
                    answered |= roots
        if "sounds" in self._fields or "phonetic" in self._fields:
            missed = dict.fromkeys(word for root, word in self._asked.items() if root not in answered)
            found += self._by_sound(tokens, list(missed), taken)
        found.sort(key=lambda match: match.first or 0)
        return (*found, *self._beside_text(segment))

    def phrase(self, segment: Segment, verbatim: str) -> tuple[Match, ...]:
        """Where the whole query starts in the segment; `verbatim` runs on into the next."""
        own, tokens = len(segment.text.split()), verbatim.split()
        words = ["".join(_words(token)) for token in tokens]
        ends = list(accumulate(map(len, words)))
        wanted = "".join(_words(self._query))
        spans = (
            (bisect_right(ends, found.start()), bisect_right(ends, found.end() - 1) + 1)
            for found in re.finditer(re.escape(wanted), "".join(words))
        )
        matches = [Match("word", " ".join(tokens[a:b]), self._query, a, b) for a, b in spans if wanted]
        if not matches:  # the engine cut the words otherwise
            return (Match("word", self._query, self._query),)
        return tuple(
            Match("word", match.heard, match.likely, match.first, min(own, match.last or own))
            for match in matches
            if (match.first or 0) < own
        )

    def _by_word(self, tokens: Sequence[str]) -> Iterator[Match]:
        roots = self._asked.keys()
        for place, token in enumerate(tokens):
            if not roots.isdisjoint(_stems(token)):
                yield Match("word", token, self._asked[min(roots & _stems(token))], place, place + 1)
            elif self._unspaced and (inside := [word for word in self._unspaced if word in token]):
                yield Match("word", token, inside[0], place, place + 1)

    def _named(self, mention: Mention) -> set[str]:
        from esir.speech.names import index_forms

        return self._asked.keys() & _stems(" ".join(index_forms(mention)))

    @staticmethod
    def _by_sound(
        tokens: Sequence[str], words: Sequence[str], taken: Container[int | None]
    ) -> Iterator[Match]:
        from rapidfuzz.fuzz import partial_ratio_alignment

        sounds = [" " if place in taken else letters(token) for place, token in enumerate(tokens)]
        ends, heard = list(accumulate(map(len, sounds))), "".join(sounds)
        for word in words:
            if len(letters(word)) < _SHORTEST_SOUND:
                continue
            if best := partial_ratio_alignment(letters(word), heard, score_cutoff=_LEAST_LIKENESS):
                # An alignment is as long as the word, so its ends may be a neighbour's phones.
                start, end = best.dest_start, best.dest_end - 1
                start += heard[start] not in letters(word)[:2]
                end -= heard[end] not in letters(word)[-2:]
                first, last = bisect_right(ends, start), bisect_right(ends, end) + 1
                if first < last and not any(place in taken for place in range(first, last)):
                    yield Match("sound", " ".join(tokens[first:last]), word, first, last)

    def _beside_text(self, segment: Segment) -> Iterator[Match]:
        for kind, field, labels in (
            ("name", "names", segment.names),
            ("keyword", "keywords", segment.keywords),
            ("keyword", "auto_keywords", segment.auto_keywords),
            ("keyword", "summary", [segment.summary or ""]),
            ("alternative", "alternatives", segment.alternatives),
        ):
            for label in dict.fromkeys(labels) if field in self._fields else ():
                if shared := [word for root, word in self._asked.items() if root in _stems(label)]:
                    yield Match(kind, label, " ".join(shared))  # type: ignore[arg-type]


def focus(matches: Sequence[Match]) -> int | None:
    """The position of the word from which most of the query is matched."""
    placed = [(match.first, match) for match in matches if match.first is not None]
    firsts = [first for first, _ in placed]

    def worth(at: int) -> float:
        near = placed[at : bisect_right(firsts, firsts[at] + _NEAR)]
        return sum(
            {match.likely: len(match.likely) / (1 + (match.kind == "sound")) for _, match in near}.values()
        )

    return firsts[max(range(len(placed)), key=worth)] if placed else None


def moment(segment: Segment, matches: Sequence[Match]) -> float | None:
    """When the matched words are spoken; the segment's start if its words have no times."""
    place = focus(matches)
    earlier = () if place is None else reversed(segment.words[: place + 1])
    return next((word.start for word in earlier if word.start is not None), segment.start)
