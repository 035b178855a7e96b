"""Which names to prompt Whisper with, and how much to believe of what it then says.

A prompted Whisper may recite the prompt, or drop a sentence. So the unprompted draft stands, but for the
stretches where the prompted reading has a name that sounds like the draft's words.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from esir.records import Name, Word
from esir.speech.recognition.spellings import name_words
from esir.speech.sounds import phones
from esir.speech.words import bare

ALIKE = 0.5
"""The least similarity, in sound or in letters, at which a name may replace words of the draft."""

MOST_NAMES = 24
"""In one prompt, which Whisper cuts at 223 tokens."""

_LONGEST_SPAN = 3
_VOWELS = "aeiou"


class Prompter:
    """For one recording's names, however many."""

    def __init__(self, names: Sequence[Name]) -> None:
        self._variants = list(dict.fromkeys(variant for name in names for variant in name))
        self._variant_with: dict[str, str] = {}
        for variant in self._variants:
            for word in name_words([(variant,)]):
                self._variant_with.setdefault(_key(word), variant)
        self._sounds = [_sound([word]) for word in self._variant_with]

    def prompt(self, draft: Sequence[Word]) -> str:
        """All the names, or those most like words of the draft. Empty where there is no speech."""
        if not (draft and self._variant_with):
            return ""
        variants = self._variants if len(self._variants) <= MOST_NAMES else self._likeliest(draft)
        return ", ".join(variants[:MOST_NAMES]) + "."

    def _likeliest(self, draft: Sequence[Word]) -> list[str]:
        keys = [_key(word.text) for word in draft]
        spans = [keys[at : at + size] for at in range(len(keys)) for size in range(1, _LONGEST_SPAN + 1)]
        scorer = Levenshtein.normalized_similarity
        by_sound = process.cdist(self._sounds, list(map(_sound, spans)), scorer=scorer)
        by_letter = process.cdist(list(self._variant_with), list(map("".join, spans)), scorer=scorer)
        # A short name is like something in any draft, so likeness counts for more the longer the name.
        evidence = ((by_sound + by_letter).max(axis=1) / 2 - ALIKE) * [len(sound) for sound in self._sounds]
        variants = list(self._variant_with.values())
        return list(dict.fromkeys(variants[at] for at in (-evidence).argsort(kind="stable")))

    def corrected(self, draft: Sequence[Word], prompted: Sequence[Word]) -> list[Word]:
        """The draft with the prompted reading's names."""
        words: list[Word] = []
        for old, new in _aligned(draft, prompted):
            words += _retimed(new, old) if self._improves(old, new) else old
        return words

    def _improves(self, old: Sequence[Word], new: Sequence[Word]) -> bool:
        before, after = ([_key(word.text) for word in words] for words in (old, new))
        if before == after or not any(key in self._variant_with for key in after):
            return False
        alike = Levenshtein.normalized_similarity
        return max(alike(_sound(before), _sound(after)), alike("".join(before), "".join(after))) >= ALIKE


def _aligned(
    draft: Sequence[Word], prompted: Sequence[Word]
) -> Iterator[tuple[Sequence[Word], Sequence[Word]]]:
    """Both readings in stretches, which by turns agree and differ."""
    steps = Levenshtein.opcodes(*([_key(word.text) for word in words] for words in (draft, prompted)))
    for _, group in groupby(steps, lambda step: step.tag == "equal"):
        run = list(group)
        yield draft[run[0].src_start : run[-1].src_end], prompted[run[0].dest_start : run[-1].dest_end]


def _retimed(new: Sequence[Word], old: Sequence[Word]) -> Iterator[Word]:
    """The new words kept within the old ones' time, so that the transcript stays in order."""
    first, last = old[0].start or 0, old[-1].end or 0
    for word in new:
        start, end = (min(max(time or 0, first), last) for time in (word.start, word.end))
        yield word._replace(start=start, end=end)


def _key(token: str) -> str:
    return bare(token).removesuffix("'s")


def _sound(words: Iterable[str]) -> list[str]:
    """Phones with all vowels as one, since a foreign name's vowels are guesses."""
    return ["a" if phone[0] in _VOWELS else phone for word in words for phone in phones(word)]
