"""NIST's CTM, a word a line: `recording channel start duration word [confidence]`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from esir.formats import nist, values, words
from esir.formats.readers import Alternative, Options, Transcript
from esir.formats.source import Source
from esir.records import Word

_TIME = rf"(?:{nist.NUMBER}|\*)"
_ROW = re.compile(rf"\S+\s+\S+\s+{_TIME}\s+{_TIME}\s+\S+(?:\s+(?:{nist.NUMBER}|NA)(?:\s+\S+){{0,2}})?")
_PAUSE = 0.5


@dataclass
class _Recording:
    channels: dict[str, list[Word]] = field(default_factory=dict)
    alternatives: list[Alternative] = field(default_factory=list)


def recognises(source: Source) -> bool:
    return nist.mostly(source, _ROW)


def read(source: Source, options: Options) -> Iterator[Transcript]:
    recordings: dict[str, _Recording] = {}
    off_path = False
    for line, cells in nist.rows(source):
        try:
            if not 5 <= len(cells) <= 8:
                raise ValueError("expected: recording channel start duration word [confidence]")
            if cells[4] in ("<ALT_BEGIN>", "<ALT>", "<ALT_END>"):
                off_path = cells[4] == "<ALT>"
                continue
            word = _word(cells)
        except ValueError as error:
            raise source.error(str(error), line) from error
        recording = recordings.get(cells[0]) or recordings.setdefault(cells[0], _Recording())
        if off_path:
            recording.alternatives.append(Alternative(word.text, word.start))
        elif word.text not in ("", "@"):
            recording.channels.setdefault(cells[1], []).append(word)
    for name in list(recordings):
        recording = recordings.pop(name)
        utterances = [
            words.said_by(utterance, channel if len(recording.channels) > 1 else None)
            for channel, spoken in recording.channels.items()
            for utterance in _utterances(spoken)
        ]
        yield Transcript(nist.in_time_order(utterances), True, name, recording.alternatives)


def _word(cells: list[str]) -> Word:
    start, duration = values.seconds(cells[2], "the start"), values.seconds(cells[3], "the duration")
    if start is None or duration is None:
        raise ValueError("a word has no time")
    confidence = values.number(cells[5], "the confidence") if len(cells) > 5 and cells[5] != "NA" else None
    speaker = cells[7] if len(cells) > 7 and cells[7] not in ("NA", "null", "unknown") else None
    return Word(nist.untagged(cells[4]), start, round(start + duration, 6), confidence, speaker)


def _utterances(channel: list[Word]) -> list[list[Word]]:
    """One channel's words, cut at pauses, so that the other channel does not break into a phrase."""
    utterances: list[list[Word]] = []
    for word in sorted(channel, key=lambda word: word.start or 0.0):
        if not utterances or (word.start or 0.0) - (utterances[-1][-1].end or 0.0) > _PAUSE:
            utterances.append([])
        utterances[-1].append(word)
    return utterances
