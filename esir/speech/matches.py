"""Why a segment answers a query, and where in it."""

import re
from bisect import bisect_right
from collections.abc import Container, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from operator import add

from esir.records import Match, Mention, Segment
from esir.speech.grams import letters, sound_of
from esir.speech.words import FUNCTION_WORDS, bare, romanised, stem

_PIECES = re.compile(r"[^\s\-–—/,;:!?()\[\]<>\"]+")
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_CLASSES = ("əɑæɒɐɛeioɔʊu", "pb", "td", "kɡ", "vð", "sfθʃʒʧʤ", "mnŋ")
_TO_CLASS = str.maketrans({phone: alike[0] for alike in _CLASSES for phone in alike})
_ALIKE = 0.62
_FAINTLY_ALIKE = 0.55
"""A sound-alike this poor is shown only where nothing else explains the hit."""
_SHORTEST_SOUND = 3
_NEAR = 12
"""Matches within so many words of each other count as one moment."""


@lru_cache(maxsize=1 << 17)
def _words(token: str) -> tuple[str, ...]:
    pieces = (romanised(bare(piece)).removesuffix("'s") for piece in _PIECES.findall(token))
    return tuple(filter(None, pieces))


@lru_cache(maxsize=1 << 17)
def _stems(text: str) -> frozenset[str]:
    """A function word stays whole, in capitals, so that it is not taken for the stem of `wills`."""
    return frozenset(word.upper() if word in FUNCTION_WORDS else stem(word) for word in _words(text))


@lru_cache(maxsize=1 << 17)
def _classes(token: str) -> str:
    return letters(token).translate(_TO_CLASS)


def _sound_alikes(
    tokens: Sequence[str], wanted: Sequence[str], least: float
) -> Iterator[tuple[float, Match]]:
    """Runs of one to three whole words that sound like one of `wanted`, each with its likeness.

    Likeness is by edit distance on phones. A like phone costs half, and every word pays half an edit,
    since short ones resemble much by chance.
    """
    from rapidfuzz import process
    from rapidfuzz.distance.Levenshtein import normalized_similarity as similarity

    ones = list(map(_classes, tokens))
    twos = list(map(add, ones, ones[1:]))
    for width, runs in enumerate((ones, twos, list(map(add, twos, ones[2:]))), 1):
        for word in wanted:
            sound = letters(word)
            if len(sound) < _SHORTEST_SOUND:
                continue
            chance = 0.5 / len(sound)
            near = process.extract_iter(_classes(word), runs, scorer=similarity, score_cutoff=least + chance)
            for _, roughly, first in near:
                heard = tokens[first : first + width]
                likeness = (roughly + similarity(sound, sound_of(heard))) / 2 - chance
                if likeness >= least:
                    yield likeness, Match("sound", " ".join(heard), word, first, first + width)


def places(match: Match) -> range:
    """The positions of a match's words in `text.split()`; none if it is not in the transcript."""
    return range(match.first or 0, match.last or 0)


def _apart(match: Match, others: Sequence[Match]) -> bool:
    return all(set(places(match)).isdisjoint(places(other)) for other in others)


def _answered(matches: Sequence[Match]) -> set[str]:
    return {root for match in matches for root in _stems(match.likely)}


class Matcher:
    """One query, held against segment after segment. `fields` are those that the ranking used."""

    def __init__(self, query: str, fields: Container[str]) -> None:
        self._query, self._fields = query, fields
        asked = [piece for piece in _PIECES.findall(query) if bare(piece)]
        roots = {root: piece.strip(".'") for piece in asked for root in _stems(piece)}
        # Will and Don are function words, and may be all that is asked for.
        self._asked = {root: word for root, word in roots.items() if not root.isupper()} or roots
        self._unspaced = [bare(piece) for piece in asked if _UNSPACED.search(piece)]
        # Two words may be heard as one.
        words = dict.fromkeys(self._asked.values())
        self._sounded = [*words, *(f"{a} {b}" for a, b in pairwise(asked) if a in words and b in words)]

    def matches(self, segment: Segment, mentions: Sequence[Mention], context: str = "") -> tuple[Match, ...]:
        """Those in the transcript in its order, then those beside it. `context` is the neighbours' text."""
        tokens = segment.text.split()
        found, answered = self._with_names(list(self._by_word(tokens)), mentions)
        beside = list(self._beside_text(segment))
        if not found and not beside and self.uses("context"):
            nearby = dict.fromkeys(match.likely for match in self._by_word(context.split()))
            beside = [Match("nearby", word, word) for word in nearby]
        if self.uses("sounds", "phonetic", "suspects"):
            found += self._by_sound(tokens, found, answered, explained=bool(found or beside))
        return (*sorted(found, key=lambda match: match.first or 0), *beside)

    def phrase(self, segment: Segment, verbatim: str) -> tuple[Match, ...]:
        """Where the whole query starts in the segment; `verbatim` runs on into the next."""
        own, tokens = len(segment.text.split()), verbatim.split()
        words = ["".join(_words(token)) for token in tokens]
        ends = list(accumulate(map(len, words)))
        wanted = "".join(_words(self._query))
        edges = {0, *accumulate(len(word) for token in tokens for word in _words(token))}
        spans = (
            (bisect_right(ends, found.start()), bisect_right(ends, found.end() - 1) + 1)
            for found in re.finditer(re.escape(wanted), "".join(words))
            if edges.issuperset(found.span()) or _UNSPACED.search(wanted)
        )
        matches = [Match("word", " ".join(tokens[a:b]), self._query, a, b) for a, b in spans if wanted]
        if not matches:  # the engine cut the words otherwise
            return (Match("word", self._query, self._query),)
        return tuple(
            Match("word", match.heard, match.likely, match.first, min(own, match.last or own))
            for match in matches
            if (match.first or 0) < own
        )

    def uses(self, *fields: str) -> bool:
        return any(field in self._fields for field in fields)

    def _by_word(self, tokens: Sequence[str]) -> Iterator[Match]:
        roots = self._asked.keys()
        for place, token in enumerate(tokens):
            if not roots.isdisjoint(_stems(token)):
                yield Match("word", token, self._asked[min(roots & _stems(token))], place, place + 1)
            elif self._unspaced and (inside := [word for word in self._unspaced if word in token]):
                yield Match("word", token, inside[0], place, place + 1)

    def _with_names(self, found: list[Match], mentions: Sequence[Mention]) -> tuple[list[Match], set[str]]:
        """The matches with the query's names added, and the stems that they answer."""
        answered = _answered(found)
        if not self.uses("names", "mentions"):
            return found, answered
        related = [mention for mention in mentions if self._naming((mention.likely, *mention.name))]
        for mention in sorted(related, key=lambda mention: -mention.confidence):
            from esir.speech.names import REWRITE, index_forms

            named = self._naming(index_forms(mention))
            match = Match("name", mention.heard, mention.likely, mention.first, mention.last)
            kept = [other for other in found if other.kind != "word" or _apart(other, [match])]
            is_another = bool(named) and mention.confidence >= REWRITE and _apart(match, found)
            if is_another or (named - answered and _apart(match, kept)):
                found, answered = [*kept, match], answered | named
        return found, answered

    def _naming(self, forms: Sequence[str]) -> set[str]:
        """The stems of the query's words that are in a name as spelled: `nursing` is not Nurse Urquhart."""
        shared = set(_words(self._query)).intersection(_words(" ".join(forms)))
        return self._asked.keys() & _stems(" ".join(shared))

    def _by_sound(
        self, tokens: Sequence[str], found: Sequence[Match], answered: set[str], explained: bool
    ) -> list[Match]:
        """The best sound-alike of each word that is not answered yet."""
        missed = [words for words in self._sounded if answered.isdisjoint(_stems(words))]
        if not missed:
            return []
        chosen: list[Match] = []
        alikes = _sound_alikes(tokens, missed, _ALIKE if explained else _FAINTLY_ALIKE)
        for likeness, match in sorted(alikes, key=lambda pair: -pair[0]):
            if chosen and likeness < _ALIKE:
                break
            if _answered(chosen).isdisjoint(_stems(match.likely)) and _apart(match, [*found, *chosen]):
                chosen.append(match)
        return chosen

    def _beside_text(self, segment: Segment) -> Iterator[Match]:
        for kind, field, labels in (
            ("name", "names", segment.names),
            ("keyword", "keywords", segment.keywords),
            ("keyword", "auto_keywords", segment.auto_keywords),
            ("summary", "summary", [segment.summary or ""]),
            ("alternative", "alternatives", segment.alternatives),
        ):
            for label in dict.fromkeys(labels) if self.uses(field) else ():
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
