"""The words of a recording's names, as a transcript should spell them."""

import re
import unicodedata
from collections.abc import Iterable

from esir.records import Name
from esir.speech.words import FUNCTION_WORDS

_WORD = re.compile(r"[^\W_]+(?:['’&-][^\W_]+)*")


def name_words(names: Iterable[Name]) -> list[str]:
    """The distinct words of every variant, without initials and words such as `of`."""
    words: dict[str, str] = {}
    for name in names:
        for word in _WORD.findall(unicodedata.normalize("NFC", " ".join(name))):
            if len(word) > 1 and word.lower() not in FUNCTION_WORDS:
                words.setdefault(word.lower(), word)
    return list(words.values())
