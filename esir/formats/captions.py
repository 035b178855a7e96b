"""WebVTT and SubRip, which differ in little that matters here.

The caption libraries pass over a damaged cue in silence; this names its line.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from esir.formats import markup, speakers, values, words
from esir.formats.readers import Options, Transcript
from esir.formats.source import Source
from esir.records import Word

_TIME = r"(?:\d{1,4}:)?\d{1,3}:\d\d?(?:[.,]\d{1,9})?"
_TIMING = re.compile(rf"\s*({_TIME})\s*-{{1,2}}>\s*({_TIME})(?:\s.*)?")
_DAMAGED = re.compile(
    r"\S{0,12}\d:\d\S{0,12}\s*--|\S{0,20}\s*-->\s*\S{0,12}\d:\d|\d+:\d\d:\d\d[.,]\d{3}(?:\s|\Z)"
)
_ASIDE = re.compile(r"(?:WEBVTT|NOTE|STYLE|REGION)(?:\s|\Z)")
_MARK = re.compile(rf"<v(?:\.[^\s<>]*+)?\s([^<>]*+)>|<({_TIME})>|(</v>)")
_STYLE = re.compile(r"(?i)</?(?:[biusc]|font|ruby|rt|lang|span|em|strong)(?:[.\s][^<>]*+)?>|\{\\[^{}]*+\}")
_BREAK = re.compile(r"(?i)<br\s*/?>|\\[Nh]")


class _Cue(NamedTuple):
    start: float | None
    end: float | None
    lines: list[str]


def recognises(source: Source) -> bool:
    return source.head.startswith("WEBVTT") or any(map(_TIMING.fullmatch, source.first_lines[:6]))


def read(source: Source, options: Options) -> Iterator[Transcript]:
    yield parse(source, source.text)


def parse(source: Source, text: str) -> Transcript:
    cues = _without_rolling(_cues(source, text))
    texts = [_STYLE.sub("", _BREAK.sub(" ", " ".join(cue.lines))) for cue in cues]
    has_voices = any("<v" in text for text in texts)
    labelled = [(None, text) for text in texts] if has_voices else speakers.split_labels(texts)
    spoken, speaker = [], None
    for cue, (label, said) in zip(cues, labelled, strict=True):
        cue_words, speaker = _words(cue, said, label or speaker)
        spoken.append(cue_words)
    return Transcript(spoken, word_times=bool(re.search(rf"<{_TIME}>", text)))


def _cues(source: Source, text: str) -> list[_Cue]:
    cues: list[_Cue] = []
    is_vtt = text.lstrip().startswith("WEBVTT")
    aside, previous, gap = False, "", True
    last_is_label = False
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if not line:
            aside, gap = False, True
            continue
        if ">" in line and (timing := _TIMING.fullmatch(line)):
            if last_is_label and (previous.isdecimal() or not gap):
                cues[-1].lines.pop()
            cues.append(_Cue(values.seconds(timing[1]), values.seconds(timing[2]), []))
            aside = last_is_label = False
        elif aside or (gap and is_vtt and _ASIDE.match(line)):
            aside, last_is_label = True, False
        elif _DAMAGED.match(line):
            raise source.error(
                f"not a cue's times, such as 00:01:02.500 --> 00:01:04.000: {line[:60]}", number
            )
        elif cues:
            # A cue's number or name is known for one only when its times follow.
            last_is_label = gap or (
                line.isdecimal() and bool(cues[-1].lines) and int(line[:9]) == len(cues) + 1
            )
            cues[-1].lines.append(line)
        previous, gap = line, False
    return cues


def _without_rolling(cues: list[_Cue]) -> list[_Cue]:
    """YouTube shows each line again at the top of the next cue."""

    def shown(line: str) -> list[str]:
        return _STYLE.sub("", _MARK.sub("", line)).split()

    if not any(len(cue.lines) > 1 for cue in cues):
        return cues
    repeats = [
        bool(last.lines and cue.lines)
        and last.lines[-1][:1] == cue.lines[0][:1]
        and shown(last.lines[-1]) == shown(cue.lines[0])
        for last, cue in pairwise(cues)
    ]
    if 2 * sum(repeats) < len(repeats):
        return cues
    rest = (cue._replace(lines=cue.lines[again:]) for cue, again in zip(cues[1:], repeats, strict=True))
    return [cues[0], *rest]


def _words(cue: _Cue, text: str, speaker: str | None) -> tuple[list[Word], str | None]:
    """The cue's words, and who is speaking at its end. Tags inside it may change the voice or give times."""
    if "<" not in text:
        return words.spread(Word(markup.unescape(text), cue.start, cue.end, None, speaker)), speaker
    parts = [*_MARK.split(text), None, None, None]
    pieces: list[Word] = []
    since = cue.start
    for said, voice, time, closing in zip(*[iter(parts)] * 4, strict=True):
        if tokens := markup.unescape(said or "").split():
            pieces += [
                Word(tokens[0], since, speaker=speaker),
                *(Word(t, speaker=speaker) for t in tokens[1:]),
            ]
            since = None
        if time:
            since = values.seconds(time)
        elif voice or closing:
            speaker = values.speaker(markup.unescape(voice or ""))
    whole = markup.unescape(_MARK.sub(lambda mark: "" if mark[2] else " ", text))
    backwards = cue.start is not None and cue.end is not None and cue.end < cue.start
    return words.align(whole, words.fill_times(pieces, cue.start, None if backwards else cue.end)), speaker
