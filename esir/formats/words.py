"""Giving each whitespace-separated word of a text its time, whatever units the recogniser timed."""

import re
from collections.abc import Iterable, Sequence
from itertools import accumulate, repeat
from types import NoneType
from typing import Any

from esir.formats import limits, values
from esir.records import Word

_NOT_LETTER = re.compile(r"[\W_]+")
TEXT = ("punctuated_word", "word", "text", "body", "content", "value", "transcript")
START = ("start", "start_time", "startTime", "begin", "from")
END = ("end", "end_time", "endTime", "stop", "to")
CONFIDENCE = ("confidence", "probability", "score", "conf", "p")
SPEAKER = ("speaker", "speaker_label", "speaker_id", "speaker_name")


def from_json(records: Sequence[dict[str, Any]], per_second: int = 1, *, strip: bool = True) -> list[Word]:
    """Words, or whole cues, under any of the usual spellings of their keys.

    They are checked a column at a time, which is several times faster than a word at a time.
    """
    present: set[str] = set().union(*records)

    def column(spellings: tuple[str, ...]) -> list[Any]:
        keys = [key for key in spellings if key in present]
        if len(keys) == 1:
            return list(map(dict.get, records, repeat(keys[0])))
        return [values.first(record, *keys) for record in records] if keys else [None] * len(records)

    texts, starts, ends, confidences, speakers = map(column, (TEXT, START, END, CONFIDENCE, SPEAKER))
    if set(map(type, texts)) != {str}:
        texts = [values.text(text, "the text") for text in texts]
    if per_second != 1 or not (_is_clean(starts) and _is_clean(ends)):
        starts = [values.seconds(start, "start", per_second) for start in starts]
        ends = [values.seconds(end, "end", per_second) for end in ends]
    if not _is_clean(confidences):
        confidences = [values.number(confidence, "confidence") for confidence in confidences]
    if not present.isdisjoint(SPEAKER):
        speakers = list(map(values.speaker, speakers))
    return from_columns(map(str.strip, texts) if strip else texts, starts, ends, confidences, speakers)


def from_columns(*columns: Iterable[Any]) -> list[Word]:
    """Words from their five fields, as far as the shortest column goes, at half the cost of `Word(...)`."""
    return list(map(tuple.__new__, repeat(Word), zip(*columns, strict=False)))


def _is_clean(numbers: list[Any]) -> bool:
    kinds = set(map(type, numbers))
    return kinds <= {NoneType} or (kinds == {float} and min(numbers) >= 0 and sum(numbers) < limits.SECONDS)


def letters(word: str) -> str:
    """A word without case and punctuation, for comparing."""
    folded = word.casefold()
    return folded if folded.isalnum() else _NOT_LETTER.sub("", folded)


def align(text: str, pieces: Sequence[Word]) -> list[Word]:
    """`text.split()`, with the times of the pieces that spell each word. A word that none spells has none."""
    tokens = text.split()
    if tokens == [piece.text for piece in pieces]:
        return list(pieces)
    pieces = [part for piece in pieces for part in spread(piece)]
    spelled = [letters(token) or token for token in tokens]
    timed = [letters(piece.text) or piece.text for piece in pieces]
    owner = [index for index, piece in enumerate(timed) for _ in piece]
    partner = _partners("".join(spelled), "".join(timed))
    words = []
    for token, spelling, end in zip(tokens, spelled, accumulate(map(len, spelled)), strict=True):
        found = dict.fromkeys(owner[at] for at in partner[end - len(spelling) : end] if at >= 0)
        words.append(_merged(token, [pieces[index] for index in found]))
    return words


def spread(cue: Word) -> list[Word]:
    """The words of a text that is timed as a whole, each given a share of the time by its length."""
    tokens = cue.text.split()
    _, start, end, confidence, speaker = cue
    if len(tokens) == 1 or start is None or end is None or end < start:
        end = None if start is not None and end is not None and end < start else end
        last = len(tokens) - 1
        return [
            Word(token, start if index == 0 else None, end if index == last else None, confidence, speaker)
            for index, token in enumerate(tokens)
        ]
    marks = list(accumulate([len(token) + 1 for token in tokens], initial=0))
    origin, pace = start * 1000, (end - start) * 1000 / (marks[-1] or 1)
    inner = [int(origin + mark * pace) / 1000 for mark in marks[1:-1]]
    if inner and not start <= inner[0] <= inner[-1] <= end:  # whole milliseconds are too coarse
        inner = [start] * len(inner)
    return from_columns(tokens, [start, *inner], [*inner, end], repeat(confidence), repeat(speaker))


def said_by(words: list[Word], speaker: str | None) -> list[Word]:
    """Gives this speaker the words that have none."""
    if speaker is None or not words:
        return words
    *columns, speakers = zip(*words, strict=True)
    return from_columns(*columns, [own or speaker for own in speakers])


def fill_times(words: list[Word], start: float | None = None, end: float | None = None) -> list[Word]:
    """Gives untimed words, such as WhisperX's numerals, the time between their neighbours or the bounds."""
    untimed = [word.start is None or word.end is None for word in words]
    if not any(untimed) or (start is None and all(word.start is None for word in words)):
        return words
    words = list(words)
    position = 0
    while position < len(words):
        if not untimed[position]:
            position += 1
            continue
        stop = position + 1
        while stop < len(words) and words[stop].start is None and words[stop - 1].end is None:
            stop += 1
        run = words[position:stop]
        since = _known(run[0].start, words[position - 1].end if position else start)
        until = _known(run[-1].end, words[stop].start if stop < len(words) else end)
        words[position:stop] = _between(run, since, until)
        position = stop
    return words


def _between(run: list[Word], since: float | None, until: float | None) -> list[Word]:
    usual = len(run) * 0.4  # 150 words a minute
    if since is None:
        since = max(0.0, round((until or 0.0) - usual, 3))
    if until is None:
        until = round(since + usual, 3)
    shares = spread(Word(" ".join(word.text for word in run), since, max(since, until)))
    return [
        Word(word.text, share.start, share.end, *word[3:]) for word, share in zip(run, shares, strict=True)
    ]


def _known(*times: float | None) -> float | None:
    return next((time for time in times if time is not None), None)


def _partners(ours: str, theirs: str) -> Sequence[int]:
    """For each of our letters, its position among theirs, or -1."""
    if ours == theirs:
        return range(len(ours))
    from rapidfuzz.distance import Levenshtein

    if len(ours) * len(theirs) > 10**11:
        raise ValueError("the timed words do not spell the text, which is too long to align them with")
    partner = [-1] * len(ours)
    for step in Levenshtein.opcodes(ours, theirs):
        if step.tag in ("equal", "replace"):
            partner[step.src_start : step.src_end] = range(step.dest_start, step.dest_end)
    return partner


def _merged(token: str, pieces: list[Word]) -> Word:
    if not pieces:
        return Word(token)
    confidences = [piece.confidence for piece in pieces if piece.confidence is not None]
    return Word(
        token,
        _known(*(piece.start for piece in pieces)),
        _known(*(piece.end for piece in reversed(pieces))),
        min(confidences, default=None),
        pieces[0].speaker,
    )
