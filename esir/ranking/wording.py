"""A query as the default ranker reads it: which words carry the need, and how often they were heard."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple
from unicodedata import normalize

from esir.ranking.model import Statistics
from esir.ranking.query import Index
from esir.speech.words import DATA, bare, spoken, stem

_REQUEST_STEMS = frozenset(map(stem, (DATA / "request_words.txt").read_text("utf-8").split()))
"""Words that frame a request, as in "find accounts that describe", and say nothing of its subject."""


class QueryWord(NamedTuple):
    token: str
    weight: float
    stems: list[str]
    """Empty for a stop word."""
    df: float
    """In how many transcripts its rarest stem is."""


@dataclass(frozen=True, slots=True)
class Wording:
    words: list[QueryWord]
    length: float
    """0 for one or two words, rising to 1 at six."""
    stems: dict[str, float]
    """The weight of each term, for the fields that are stemmed."""
    in_text: Statistics
    """Of `stems`."""
    spellings: dict[str, float]
    """The same for the fields that hold names."""


def read_queries(index: Index, texts: Sequence[str]) -> Iterator[Wording]:
    queries = [text.split() for text in texts]
    tokens = list(dict.fromkeys(chain.from_iterable(queries)))
    stems = dict(zip(tokens, index.terms("text", list(map(_forms, tokens))), strict=True))
    name_field = next((field for field in ("mentions", "names") if field in index.fields), None)
    spellings = dict(zip(tokens, index.terms(name_field, tokens), strict=True)) if name_field else {}

    for query in queries:
        length = min(1, max(0, (len(query) - 2) / 4))
        weights = [0.1**length if stem(bare(token)) in _REQUEST_STEMS else 1 for token in query]
        by_stem: dict[str, float] = defaultdict(float)
        by_spelling: dict[str, float] = defaultdict(float)
        for token, weight in zip(query, weights, strict=True):
            for term in dict.fromkeys(stems[token]):
                by_stem[term] += weight
            # Will and Don are stop words, and may be all that a short query says.
            for term in spellings.get(token, ()):
                by_spelling[term] += weight if stems[token] else 1 - length
        in_text = index.statistics("text", list(by_stem))
        df = dict(zip(by_stem, in_text.df.tolist(), strict=True))
        words = [
            QueryWord(token, weight, stems[token], min(map(df.__getitem__, stems[token]), default=0))
            for token, weight in zip(query, weights, strict=True)
        ]
        yield Wording(words, length, by_stem, in_text, by_spelling)


def _forms(token: str) -> str:
    """Recognisers write 1945 either way, and files hold accented letters composed or not."""
    read = spoken(token) if any(map(str.isdigit, token)) else ()
    return " ".join(dict.fromkeys((normalize("NFC", token), normalize("NFD", token), *read)))
