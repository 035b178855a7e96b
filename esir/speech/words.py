"""From written tokens to the words that were spoken."""

import re
import threading
from functools import lru_cache
from pathlib import Path

import Stemmer
from anyascii import anyascii

DATA = Path(__file__).parent / "data"

FUNCTION_WORDS = frozenset((DATA / "function_words.txt").read_text("utf-8").split())
"""NLTK's English stop list."""

_EDGES = re.compile(r"[^\W_](?:.*[^\W_])?", re.DOTALL)
_ALPHABETIC = re.compile(r"[\u00aa\u00b5\u00ba\u00c0-\u00d6\u00d8-\u052f\u1e00-\u1fff\u2019\ufb00-\ufb06]+")
_PIECES = re.compile(
    r"(?P<currency>[$£€])?(?P<whole>[0-9]{1,3}(?:,[0-9]{3})+(?![0-9])|[0-9]+)(?:\.(?P<fraction>[0-9]+))?"
    r"(?:(?P<ordinal>st|nd|rd|th)\b|(?P<plural>'?s)\b)?"
    r"|(?P<word>[a-z]+(?:'[a-z]+)*|[%&])"
)
_SIGNS = {"%": "percent", "&": "and", "$": "dollars", "£": "pounds", "€": "euros"}
_LONGEST_NUMBER = 12
_stemmers = threading.local()


def bare(token: str) -> str:
    """A token in lower case, without the punctuation around it."""
    found = _EDGES.search(token)
    return found[0].lower().replace("’", "'") if found else ""


def is_content(word: str) -> bool:
    """Whether a bare word has three letters or more and is not a function word."""
    return word not in FUNCTION_WORDS and sum(map(str.isalpha, word)) >= 3


def stem(word: str) -> str:
    """The Snowball stem of a bare word."""
    if not hasattr(_stemmers, "english"):
        _stemmers.english = Stemmer.Stemmer("english")
    return str(_stemmers.english.stemWord(word))


def romanised(text: str) -> str:
    """Latin, Greek and Cyrillic letters as plain lower-case ones; other scripts are left as they are."""
    return _ALPHABETIC.sub(lambda run: anyascii(run[0]), text).lower()


@lru_cache(maxsize=1 << 18)
def spoken(token: str) -> tuple[str, ...]:
    """The English words that a token is read as: `1945,` is nineteen forty five, `Łódź` is lodz."""
    words: list[str] = []
    for piece in _PIECES.finditer(romanised(token)):
        words += [_SIGNS.get(piece["word"], piece["word"])] if piece["word"] else _number(piece)
    return tuple(words)


def _number(piece: re.Match[str]) -> list[str]:
    whole = piece["whole"].replace(",", "")
    if len(whole) > _LONGEST_NUMBER or whole.startswith("0"):
        words = _digits(whole)
    elif piece["ordinal"]:
        words = _spell(whole, "ordinal")
    else:
        is_year = len(piece["whole"]) == 4 and "1100" <= whole < "2100" and not piece["currency"]
        words = _spell(whole, "year" if is_year else "cardinal")
    if piece["fraction"]:
        words += ["point", *_digits(piece["fraction"])]
    if piece["plural"]:
        words[-1] = re.sub("y$", "ie", words[-1]) + "s"
    if piece["currency"]:
        words.append(_SIGNS[piece["currency"]])
    return words


def _digits(digits: str) -> list[str]:
    names = {digit: _spell(digit, "cardinal")[0] for digit in set(digits)}
    return [names[digit] for digit in digits]


def _spell(digits: str, kind: str) -> list[str]:
    from num2words import num2words

    return [word for word in re.findall("[a-z]+", num2words(int(digits), to=kind)) if word != "and"]
