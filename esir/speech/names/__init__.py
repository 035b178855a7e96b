"""Finds the names in a recording's metadata where its transcript has them, rightly or wrongly recognised."""

from collections.abc import Sequence

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from esir.records import Mention, Name, Segment
from esir.speech.sounds import phones
from esir.speech.words import bare, is_content

REWRITE = 0.6
"""The confidence from which the text is rewritten."""


def _sound(tokens: Sequence[str]) -> tuple[str, ...]:
    return tuple(phone for token in tokens for phone in phones(token))


def find_mentions(
    segments: Sequence[Segment], names: Sequence[Name], variants: Sequence[Name] = ()
) -> list[list[Mention]]:
    """For each segment of one recording, the stretches that sound like one of its names."""
    widened = [
        name + tuple(v for group in variants if set(group) & set(name) for v in group) for name in names
    ]
    forms = [
        (form, tuple(dict.fromkeys(name)))
        for name in widened
        for variant in name
        for form in dict.fromkeys([variant, *variant.split()])
        if is_content(bare(form))
    ]
    sounds = [_sound(form.split()) for form, _ in forms]
    found = []
    for segment in segments:
        tokens = segment.text.split()
        spans = [(i, i + n) for n in (1, 2, 3) for i in range(len(tokens) - n + 1)]
        heard = [_sound(tokens[first:last]) for first, last in spans]
        alike = process.cdist(heard, sounds, scorer=Levenshtein.normalized_similarity, score_cutoff=0.7)
        found.append(
            [
                Mention(*spans[s], " ".join(tokens[slice(*spans[s])]), *forms[f], float(alike[s, f]) ** 4)
                for s, f in np.argwhere(alike)
                if len(sounds[f]) > 4 or alike[s, f] == 1
            ]
        )
    return found


def index_forms(mention: Mention) -> tuple[str, ...]:
    """What an index should hold for a mention: what was probably said, and its counterparts in the variants."""
    return tuple(dict.fromkeys((mention.likely, *(mention.name if mention.likely in mention.name else ()))))
