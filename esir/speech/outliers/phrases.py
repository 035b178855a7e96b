"""Choosing the phrases of one to three words that best stand for a stretch of transcript."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from esir.speech.arrays import (
    Flags,
    Floats,
    Integers,
    classes,
    extent,
    numbered,
    pair,
    ranges,
    running_totals,
)
from esir.speech.outliers.batch import Batch
from esir.speech.outliers.language import foreign
from esir.speech.outliers.ngrams import ngrams
from esir.speech.words import DATA, bare, is_content, spoken, stem

LONGEST = 3
NEVER, MODIFIER, NOUN = range(3)

_ORDINARY = 6.0
"""The surprise, in nats, of a word that says nothing of the subject."""

_RAREST = 13.0
"""Rarer words are no more telling, only likelier to be errors."""

_NO_KEYWORD = re.compile(r"^[<[%{]|[]>}]\W*$|(?:n['’]t|['’](?:d|ll|m|re|ve))\W*$", re.IGNORECASE)
"""Marks such as <unk>, [Music] and %HESITATION, and contractions."""


class Phrases(NamedTuple):
    """The phrases' tokens, by group, then best phrase first, then in spoken order."""

    token: Integers
    phrase: Integers
    noun: Flags

    def without(self, dropped: Flags) -> "Phrases":
        """What is left of each phrase, cut in two at a gap, as far as it still ends in a noun."""
        token, phrase, noun = self.token[~dropped], self.phrase[~dropped], self.noun[~dropped]
        piece = np.cumsum((np.diff(token, prepend=-2) != 1) | (np.diff(phrase, prepend=-1) != 0))
        nouns = running_totals(noun)
        kept = nouns[extent(piece)[1]] > nouns[:-1]
        return Phrases(token[kept], piece[kept], noun[kept])


class _Spelling(NamedTuple):
    stem: str
    role: int
    rarity: float
    opens: bool
    closes: bool


@cache
def _roles() -> dict[str, int]:
    """The words that are not nouns. Any other, such as a name, is taken for one."""
    lists = {"phrase_modifiers.txt": MODIFIER, "phrase_breakers.txt": NEVER, "phrase_fillers.txt": NEVER}
    return {word: role for name, role in lists.items() for word in (DATA / name).read_text("utf-8").split()}


@lru_cache(maxsize=1 << 17)
def _spelling(token: str) -> _Spelling:
    word, model = bare(token), ngrams()
    base = word.removesuffix("'s")
    usable = is_content(word) and is_content(base) and not _NO_KEYWORD.search(token)
    surprises = [-float(model.unigram[model.ids.get(part, model.unknown)]) for part in spoken(base)]
    rarity = min(max(*surprises, _ORDINARY + 0.5), _RAREST) - _ORDINARY if surprises else 0
    role = _roles().get(base, NOUN) if usable and rarity else NEVER
    role = role if base == word else min(role, MODIFIER)
    return _Spelling(stem(word), role, rarity, not token[0].isalnum(), not token[-1].isalnum())


def choose(batch: Batch, groups: Integers, n: int) -> Phrases:
    """Up to `n` phrases, with no stem twice, for each group of tokens: its segment or its recording."""
    facts = list(map(_spelling, batch.spellings))
    table = np.array([fact[1:] for fact in facts], np.float32).reshape(-1, 4)
    usable = (table[:, 0] != NEVER)[batch.spelling]
    usable[batch.token[foreign(batch)]] = False
    tokens = np.flatnonzero(usable)
    role, rarity, opens, closes = table[batch.spelling[tokens]].T
    stems = numbered([fact.stem for fact in facts])[1][batch.spelling[tokens]]
    segments = batch.token_segment[tokens]

    terms, in_group = classes(pair(groups[tokens], stems))
    topics, in_recording = classes(pair(batch.segment_recording[segments], stems))
    weights = rarity * (1 + np.log(in_group)) * (1 + 0.25 * np.log(np.minimum(in_recording / in_group, 8)))
    joined = np.zeros(len(tokens), bool)
    joined[1:] = (np.diff(tokens) == 1) & (np.diff(segments) == 0) & (np.diff(terms) != 0)
    joined[1:] &= opens[1:] + closes[:-1] == 0

    last, length, worth = _candidates(weights, joined, role == NOUN, topics)
    order = np.argsort(-worth, kind="stable")
    order = order[np.argsort(groups[tokens[last[order]]], kind="stable")]
    last, length = last[order], length[order]
    kept = np.flatnonzero(_without_overlap(last, length, terms))
    kept = kept[np.arange(len(kept)) - extent(groups[tokens[last[kept]]])[0] < n]

    chosen = ranges(last[kept] - length[kept] + 1, length[kept])
    return Phrases(tokens[chosen], np.repeat(np.arange(len(kept)), length[kept]), role[chosen] == NOUN)


def _candidates(
    weights: Floats, joined: Flags, nouns: Flags, topics: Integers
) -> tuple[Integers, Integers, Floats]:
    """The last word, length and worth of each run of up to three joined words that ends in a noun."""
    last = np.flatnonzero(nouns)
    keys, total, best = topics[last], weights[last], weights[last]
    found = [(last, np.ones(len(last), np.int64), total)]
    for length in range(2, LONGEST + 1):
        longer = joined[last - length + 2]
        last = last[longer]
        added = last - length + 1
        keys, repeats = classes(pair(keys[longer], topics[added]))
        total, best = total[longer] + weights[added], np.maximum(best[longer], weights[added])
        # A phrase that the recording repeats is a term; one said once may be an accident.
        share = np.where(repeats > 1, 0.6, 0.2 if length == 2 else 0.1)
        found.append((last, np.full(len(last), length), best + share * (total - best)))
    last, lengths, worth = (np.concatenate(column) for column in zip(*found, strict=True))
    return last, lengths, worth


def _without_overlap(last: Integers, length: Integers, terms: Integers) -> Flags:
    """Of candidates given best first, those that share no term with a better one that is kept."""
    words = terms[np.maximum(last - np.arange(LONGEST)[:, None], last - length + 1)]
    kept, taken = np.zeros(len(last), bool), np.zeros(len(terms), bool)
    waiting = np.arange(len(last))
    while len(waiting):
        best = np.full(len(terms), len(last))
        for row in words:
            np.minimum.at(best, row, waiting)
        winners = (best[words] == waiting).all(axis=0)
        kept[waiting[winners]] = taken[words[:, winners]] = True
        free = ~taken[words].any(axis=0)
        waiting, words = waiting[free], words[:, free]
    return kept
