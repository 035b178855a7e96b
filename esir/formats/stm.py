"""NIST's STM, an utterance a line: `recording channel speaker start end [<labels>] words`."""

import re
from collections.abc import Iterator

from esir.formats import nist, values, words
from esir.formats.readers import Alternative, Options, Transcript
from esir.formats.source import Source
from esir.records import Word

_ROW = re.compile(rf"\S+\s+\w{{1,4}}\s+\S+\s+{nist.NUMBER}\s+{nist.NUMBER}(?:\s.*)?")
_CHOICE = re.compile(r"\{([^{}]*+)\}")
_OPTIONAL = re.compile(r"\(([^\s()]+)\)")


def recognises(source: Source) -> bool:
    return nist.mostly(source, _ROW)


def read(source: Source, options: Options) -> Iterator[Transcript]:
    transcripts: dict[str, Transcript] = {}
    for line, cells in nist.rows(source):
        with values.located(source, line):
            if len(cells) < 5:
                raise ValueError("expected: recording channel speaker start end [<labels>] words")
            start, end = values.seconds(cells[3], "the start"), values.seconds(cells[4], "the end")
        tokens = cells[6:] if cells[5:] and re.fullmatch("<.*>", cells[5]) else cells[5:]
        text, others = _first_choices(" ".join(map(nist.untagged, tokens)))
        if text and text.replace("_", "").upper() != "IGNORETIMESEGMENTINSCORING":
            transcript = transcripts.setdefault(cells[0], Transcript([], name=cells[0]))
            transcript.cues.append(words.spread(Word(text, start, end, None, cells[2])))
            transcript.alternatives += [Alternative(other, start) for other in others]
    for transcript in transcripts.values():
        transcript.cues = nist.in_time_order(transcript.cues)
        yield transcript


def _first_choices(text: str) -> tuple[str, list[str]]:
    """`{ um / uh / @ }` offers choices, of which `@` is nothing; `(word)` may be left out."""
    others = [
        word
        for choice in _CHOICE.findall(text)
        for word in choice.partition("/")[2].replace("/", " ").split()
    ]
    text = _OPTIONAL.sub(r"\1", _CHOICE.sub(lambda choice: f" {choice[1].partition('/')[0]} ", text))
    return " ".join(token for token in text.split() if token != "@"), others
