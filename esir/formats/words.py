"""Giving each whitespace-separated word of a text its time, whatever units the recogniser timed."""

import re
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any

from esir.formats import values
from esir.records import Word

_NOT_LETTER = re.compile(r"[\W_]+")


def from_json(record: Mapping[str, Any], per_second: int = 1) -> Word:
    """A word under any of the usual spellings of its keys."""
    first = values.first
    start, end = record.get("start"), record.get("end")
    if start is None:
        start, end = first(record, *START), first(record, *END)
    if start is None and isinstance(pair := record.get("timestamp"), list) and len(pair) == 2:
        start, end = pair
    speaker = first(record, *SPEAKER)
    return Word(
        values.text(first(record, *TEXT), "a word"),
        values.seconds(start, "start", per_second),
        values.seconds(end, "end", per_second),
        values.number(first(record, "confidence", "probability", "score", "conf", "p"), "confidence"),
        None if speaker is None else values.label(speaker, "speaker"),
    )


TEXT = ("punctuated_word", "word", "text", "body", "content", "value", "transcript")
START = ("start", "start_time", "startTime", "begin", "from")
END = ("end", "end_time", "endTime", "stop", "to")
SPEAKER = ("speaker", "speaker_label", "speaker_id", "speakerTag")


def letters(word: str) -> str:
    """A word without case and punctuation, for comparing."""
    folded = word.casefold()
    return folded if folded.isalnum() else _NOT_LETTER.sub("", folded)


def align(text: str, pieces: Sequence[Word]) -> list[Word]:
    """`text.split()`, with the times of the pieces that spell each word. A word that none spells has none."""
    tokens = text.split()
    if tokens == [piece.text.strip() for piece in pieces]:
        return [Word(token, *piece[1:]) for token, piece in zip(tokens, pieces, strict=True)]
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
    marks = list(accumulate((len(token) + 1 for token in tokens), initial=0))
    pace = (end - start) / (marks[-1] or 1)
    times = [start, *(min(max(round(start + mark * pace, 3), start), end) for mark in marks[1:-1]), end]
    return [Word(token, times[i], times[i + 1], confidence, speaker) for i, token in enumerate(tokens)]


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
