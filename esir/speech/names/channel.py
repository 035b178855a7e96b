"""The noisy channel: how likely a recogniser is to write some phones when others were said."""

from collections.abc import Iterable, Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray

_CLASSES = [
    group.split()
    for group in (
        "aa ae ah ao aw ax ay eh ow oy uh uw",
        "ey ih iy y",
        "b p f v",
        "d t dh th",
        "g k hh",
        "s z",
        "ch jh sh zh",
        "m n ng",
        "l w",
        "er r",
    )
]
PHONES = [phone for group in _CLASSES for phone in group]
_CODES = {phone: chr(code) for code, phone in enumerate(PHONES)}
_WITH_CLASS = {
    ord(_CODES[phone]): chr(len(PHONES) + number) + _CODES[phone]
    for number, group in enumerate(_CLASSES)
    for phone in group
}

_AS_CLASS = {code: both[0] for code, both in _WITH_CLASS.items()}
_VOWELS = [ord(_CODES[phone]) for phone in PHONES if phone[0] in "aeiou"]
_NO_VOWELS = dict.fromkeys(_VOWELS)
_ONLY_VOWELS = dict.fromkeys(_WITH_CLASS.keys() - _VOWELS)
_BEATS = _ONLY_VOWELS | dict.fromkeys(_VOWELS, "a")

NOTHING = len(PHONES)
"""The row of insertions and the column of deletions in a table of confusions."""

SIBILANTS = frozenset(_CODES[phone] for phone in ("s", "z", "sh", "zh", "ch", "jh"))
HISSES = frozenset(_CODES[phone] for phone in ("s", "z"))


def encode(phones: Iterable[str]) -> str:
    """Phones as a string, one character each."""
    return "".join([_CODES[phone] for phone in phones])


def with_classes(sound: str) -> str:
    """Each phone after its class, so that a plain string comparison gives like phones half marks."""
    return sound.translate(_WITH_CLASS)


def classes(sound: str) -> str:
    return sound.translate(_AS_CLASS)


def consonants(sound: str) -> str:
    return sound.translate(_NO_VOWELS)


def vowels(sound: str) -> str:
    return sound.translate(_ONLY_VOWELS)


def syllables(sound: str) -> str:
    """The same letter for each vowel."""
    return sound.translate(_BEATS)


class Stretches:
    """Many strings of phones, held as places in one."""

    def __init__(self, sound: str, starts: NDArray[np.intp], lengths: NDArray[np.intp]) -> None:
        self.codes = np.frombuffer(sound.encode() + b"\0", np.uint8)
        self.starts, self.lengths = starts, lengths

    @classmethod
    def of(cls, sounds: Sequence[str]) -> Self:
        lengths = np.fromiter(map(len, sounds), np.intp)
        return cls("".join(sounds), np.cumsum(lengths) - lengths, lengths)

    def columns(self, which: NDArray[np.intp]) -> NDArray[np.uint8]:
        """Some of the strings side by side, each running on to the length of the longest."""
        steps = np.arange(self.lengths[which].max())[:, None]
        return self.codes.take(self.starts[which] + steps, mode="clip")


def likelihoods(confusions: NDArray[np.float64], said: Stretches, heard: Stretches) -> NDArray[np.float64]:
    """log P(heard | said) of each pair, on its best alignment.

    `confusions[a, b]` is log P(b | a). Starting from the alignment that deletes all that was said and
    inserts all that was heard, pairing two phones gains a fixed amount: a weighted common subsequence.
    """
    deleted, inserted = confusions[:NOTHING, NOTHING], confusions[NOTHING, :NOTHING]
    gains = (confusions[:NOTHING, :NOTHING] - deleted[:, None] - inserted).astype(np.float32).ravel()
    result = np.zeros(len(said.lengths))
    for length in np.flatnonzero(np.bincount(said.lengths)):
        alike = np.flatnonzero(said.lengths == length)
        for which in np.array_split(alike, len(alike) // 4096 + 1):
            wanted, written = said.columns(which), heard.columns(which)
            best = np.zeros((len(written) + 1, len(which)), np.float32)
            for phones in wanted.astype(np.intp) * NOTHING:
                np.maximum(best[1:], best[:-1] + gains.take(phones + written), out=best[1:])
                for step in range(1, len(best)):
                    np.maximum(best[step], best[step - 1], out=best[step])
            best[1:] += inserted.take(written).cumsum(axis=0)
            result[which] = best[heard.lengths[which], np.arange(len(which))] + deleted.take(wanted).sum(
                axis=0
            )
    return result
