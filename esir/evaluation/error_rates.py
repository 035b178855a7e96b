"""A transcript's errors against its reference: on all words, on named entities, and out of vocabulary."""

import math
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain
from typing import Literal

from rapidfuzz.distance import Levenshtein

from esir.records import Segment

Normalisation = Literal["basic", "spoken", "none"]


def _basic(token: str) -> tuple[str, ...]:
    """jiwer's ToLowerCase and RemovePunctuation: `Kick-off,` is `kickoff`."""
    word = token.lower()
    if not word.isalnum():
        word = "".join(char for char in word if not unicodedata.category(char).startswith("P"))
    return (word,) if word else ()


def _spoken(token: str) -> tuple[str, ...]:
    from esir.speech.words import spoken

    return spoken(token) or _basic(token)


_NORMALISERS: dict[Normalisation, Callable[[str], tuple[str, ...]]] = {
    "basic": _basic,
    "spoken": _spoken,
    "none": lambda token: (token,),
}


def share(part: int, whole: int) -> float:
    """A fraction, NaN if there is nothing to count."""
    return part / whole if whole else math.nan


@dataclass(frozen=True, slots=True)
class WordErrors:
    """The edits that turn the reference into the hypothesis."""

    words: int
    """In the reference."""
    substitutions: int
    deletions: int
    insertions: int
    entities: int
    """Reference words at an `entities` position."""
    entity_errors: int
    """Those of them that are substituted or deleted."""

    @property
    def errors(self) -> int:
        return self.substitutions + self.deletions + self.insertions

    @property
    def wer(self) -> float:
        return share(self.errors, self.words)

    @property
    def entity_error_rate(self) -> float:
        return share(self.entity_errors, self.entities)


@dataclass(frozen=True, slots=True)
class OutOfVocabulary:
    """Reference words that a recogniser's vocabulary lacks, counted each time they are spoken."""

    words: int
    unknown: int
    entities: int
    unknown_entities: int

    @property
    def rate(self) -> float:
        return share(self.unknown, self.words)

    @property
    def entity_rate(self) -> float:
        return share(self.unknown_entities, self.entities)


class _Codes(dict[str, tuple[int, ...]]):
    """Token to the numbers of its words, so that each distinct token is normalised once."""

    def __init__(self, normalise: Normalisation) -> None:
        self._normalise = _NORMALISERS[normalise]
        self._numbers: dict[str, int] = {}

    def __missing__(self, token: str) -> tuple[int, ...]:
        numbers = self._numbers
        self[token] = codes = tuple(
            [numbers.setdefault(word, len(numbers)) for word in self._normalise(token)]
        )
        return codes


def word_errors(
    references: Iterable[Segment | str],
    hypotheses: Iterable[Segment | str],
    normalise: Normalisation = "basic",
) -> WordErrors:
    """Aligns each hypothesis with the reference at the same position, in memory linear in their length.

    `basic` lowers the case and deletes punctuation; `spoken` also spells out numbers, splits at hyphens
    and drops accents; `none` compares the tokens as they are.
    """
    code = _Codes(normalise).__getitem__
    words = heard = edits = insertions = entities = entity_errors = 0
    for reference, hypothesis in zip(references, hypotheses, strict=True):
        tokens = list(map(code, text_of(reference).split()))
        said = list(chain.from_iterable(tokens))
        recognised = list(chain.from_iterable(map(code, text_of(hypothesis).split())))
        operations = Levenshtein.editops(said, recognised).as_list()
        words, heard, edits = words + len(said), heard + len(recognised), edits + len(operations)
        insertions += [edit[0] for edit in operations].count("insert")
        if isinstance(reference, Segment) and reference.entities:
            named = _word_positions(tokens, reference.entities)
            entities += len(named)
            entity_errors += sum(edit[0] != "insert" and edit[1] in named for edit in operations)
    deletions = words - heard + insertions
    return WordErrors(words, edits - deletions - insertions, deletions, insertions, entities, entity_errors)


def out_of_vocabulary(references: Iterable[Segment | str], vocabulary: Collection[str]) -> OutOfVocabulary:
    """Counts the references' words as spoken, numbers spelled out, against words in lower case."""
    from esir.speech.words import bare

    tokens: Counter[str] = Counter()
    named: Counter[str] = Counter()
    for reference in references:
        split = text_of(reference).split()
        tokens.update(split)
        if isinstance(reference, Segment):
            named.update(split[at] for at in set(reference.entities))

    def count(counter: Counter[str]) -> tuple[int, int]:
        words = unknown = 0
        for token, times in counter.items():
            listed = token in vocabulary or bare(token) in vocabulary
            pieces = () if listed else _spoken(token)
            words += times * (listed or len(pieces))
            unknown += times * sum(piece not in vocabulary for piece in pieces)
        return words, unknown

    return OutOfVocabulary(*count(tokens), *count(named))


def text_of(segment: Segment | str) -> str:
    return segment if isinstance(segment, str) else segment.text


def _word_positions(tokens: Sequence[tuple[int, ...]], chosen: Iterable[int]) -> set[int]:
    """Where the chosen tokens' words are, once each token has become none, one or several."""
    starts = [0, *accumulate(map(len, tokens))]
    return {position for at in chosen for position in range(starts[at], starts[at + 1])}
