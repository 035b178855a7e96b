"""Plain text, with whatever speakers and time stamps a typist or a recogniser put in it."""

import re
from collections.abc import Iterator, Mapping

from esir.formats import speakers, values
from esir.formats.readers import Options, Transcript
from esir.formats.source import Source
from esir.records import Word

_TIME = r"(?:\d{1,2}:)?\d{1,3}:[0-5]\d(?:[.,]\d{1,3})?"
_OPENING = re.compile(
    rf"\s*(?:[\[(]({_TIME})(?:\s*[-–—]+>?\s*({_TIME}))?[\])]:?"
    rf"|(\d{{1,2}}:\d\d:\d\d(?:[.,]\d{{1,3}})?)(?=\s|\Z)|({_TIME})\s*\Z)\s*"
)
_HEADINGS = (
    re.compile(rf"\s*+([^\W\d][^:\t]{{0,40}}?)(?:\s\s++|\t|\s[\[(])({_TIME})[\])]?:?\s*+\Z"),
    re.compile(rf"\s*+([^\W\d][^:\t]{{0,40}}?)\s[\[(]({_TIME})[\])]:\s"),
    re.compile(rf"\s*+\[([^\W\d][^\]]{{0,40}})\]\s({_TIME})\s*+\Z"),
)
"""`Ann  0:12` as Otter has it, `Ann (00:12): Yes` as Rev has it, and Zoom's `[Ann] 10:01:02`."""
_STAMP = re.compile(rf"\[({_TIME})\]")
_UNSPACED = re.compile(r"(?<=[。！？])(?=\w)")


def recognises(source: Source) -> bool:
    return source.suffix in (".txt", ".text", "")


def read(source: Source, options: Options) -> Iterator[Transcript]:
    yield parse(source.text.split("\n"))


def parse(lines: list[str], times: Mapping[tuple[int, int], float] | None = None) -> Transcript:
    """`times` says when the word at a line and position, both counted from 0, is spoken."""
    marks: dict[int, list[tuple[int, float]]] = {}
    for (line, position), time in (times or {}).items():
        marks.setdefault(line, []).append((position, time))
    numbers = [number for number, line in enumerate(lines) if line.strip()]
    openings = [_opening(lines[number]) for number in numbers]
    labelled = speakers.split_labels([opening.text for opening in openings])
    paragraphs: list[list[Word]] = []
    speaker, since, previous = None, None, -2
    for number, opening, (label, text) in zip(numbers, openings, labelled, strict=True):
        speaker = opening.speaker or label or speaker
        since = since if opening.start is None else opening.start
        tokens = (_UNSPACED.sub(" ", text) if len(text) > 200 and not text.isascii() else text).split()
        starts: list[float | None] = [None] * len(tokens)
        skipped = len(lines[number].split()) - len(tokens)
        for position, time in marks.get(number, ()):
            if tokens:
                starts[min(max(position - skipped, 0), len(tokens) - 1)] = time
        spoken = []
        for token, start in zip(tokens, starts, strict=True):
            if token[0] == "[" and (stamp := _STAMP.fullmatch(token)):
                since = values.seconds(stamp[1])
            else:
                spoken.append(Word(token, start if since is None else since, None, None, speaker))
                since = None
        if spoken and opening.end is not None and opening.end >= (opening.start or 0):
            spoken[-1] = spoken[-1]._replace(end=opening.end)
        if number > previous + 1 or opening.start is not None:
            paragraphs.append([])
        paragraphs[-1] += spoken
        previous = number
    return Transcript(paragraphs)


def _opening(line: str) -> Word:
    """The line without the times that open it, as in `[00:12] Yes`, or without its heading."""
    if ":" in line:
        if timed := _OPENING.match(line):
            start = values.seconds(timed[1] or timed[3] or timed[4])
            return Word(line[timed.end() :], start, values.seconds(timed[2]))
        if heading := next(filter(None, (layout.match(line) for layout in _HEADINGS)), None):
            return Word(line[heading.end() :], values.seconds(heading[2]), speaker=values.speaker(heading[1]))
    return Word(line)
