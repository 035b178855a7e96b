"""How words sound: CMUdict where it has them, letter-to-sound elsewhere."""

import re
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

from esir.speech.words import spoken

LONGEST_WORD = 40
"""A longer run of letters is not speech, and has no sound."""

_REDUCED = {"AH0": ("ax",), "ER0": ("ax", "r")}


def package_file(package: str, *parts: str) -> Path:
    """A data file of an installed package, found without the cost of importing the package."""
    spec = find_spec(package)
    if not spec or not spec.origin:
        raise ModuleNotFoundError(package)
    return Path(spec.origin).parent.joinpath(*parts)


@cache
def dictionary() -> dict[str, str]:
    """CMUdict's entries as written; a word's second pronunciation is under `word(2)`."""
    lines = package_file("cmudict", "data", "cmudict.dict").read_text("utf-8").splitlines()
    return dict(line.split(" ", 1) for line in lines)


def pronunciations(word: str) -> list[list[str]]:
    """Each way to say a spoken word, the usual one first, in ARPAbet with stress marks where known."""
    entries = dictionary()
    if word in entries:
        keys = (word, f"{word}(2)", f"{word}(3)", f"{word}(4)")
        return [entries[key].partition("#")[0].split() for key in keys if key in entries]
    from esir.speech.espeak import letter_to_sound

    return [letter_to_sound(word) if len(word) <= LONGEST_WORD else []]


@lru_cache(maxsize=1 << 18)
def pronounce(word: str) -> tuple[str, ...]:
    """A spoken word in the phones of Inkpen's slides: lower-case ARPAbet, with `ax` for the schwa."""
    return tuple(
        part
        for phone in pronunciations(word)[0]
        for part in _REDUCED.get(phone, (phone.rstrip("012").lower(),))
    )


def phones_by_word(token: str) -> list[tuple[str, ...]]:
    """The phones of each word that a written token is read as."""
    # A spelled letter a is not the article; the dictionary lists letters with a full stop.
    stop = "." if re.fullmatch(r"(?:[Aa]\.|(?:[A-Za-z][._]){2,})\W*", token) else ""
    return [said for word in spoken(token) if (said := pronounce(word + stop))]


def phones(token: str) -> tuple[str, ...]:
    """The phones of a written token, with its numbers and signs read out."""
    return tuple(phone for word in phones_by_word(token) for phone in word)
