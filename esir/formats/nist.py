"""What NIST's CTM and STM share: comments, tagged words, and channels that talk over each other."""

import re
from collections.abc import Iterator
from itertools import islice

from esir.formats.source import Source
from esir.records import Word

NUMBER = r"-?(?:\d++[.,]?\d*+|\.\d++)(?:[eE][-+]?\d+)?"
_TAGS = re.compile(r"(?<!\\);.*")


def rows(source: Source) -> Iterator[tuple[int, list[str]]]:
    for number, line in source.lines():
        if (cells := line.split()) and not cells[0].startswith((";;", "#")):
            yield number, cells


def mostly(source: Source, row: re.Pattern[str], share: float = 0.5) -> bool:
    """Whether the first lines have this shape. One damaged line leaves a file broken, not of another kind."""
    sample = list(islice((line for line in source.first_lines if not line.startswith((";;", "#"))), 20))
    return sum(bool(row.fullmatch(line[:500])) for line in sample) >= share * len(sample) > 0


def untagged(token: str) -> str:
    """`word;tag` without its tags. A semicolon of the word's own is escaped."""
    return _TAGS.sub("", token).replace("\\;", ";") if ";" in token else token


def in_time_order(utterances: list[list[Word]]) -> list[list[Word]]:
    return sorted(filter(None, utterances), key=lambda utterance: utterance[0].start or 0.0)
