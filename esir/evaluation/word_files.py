"""The files that `esir wer` reads besides transcripts: a vocabulary, and saved outlier scores."""

import math
import re
from pathlib import Path

from esir.formats import json_values, segments, values
from esir.formats.files import StrPath
from esir.formats.source import Source

_FIRST_WORD = re.compile(r'^[ \t"]*([^\s,;("]+)', re.MULTILINE)


def read_vocabulary(path: StrPath | None = None) -> frozenset[str]:
    """The first word of each line of a word list or lexicon, in lower case; by default, pocketsphinx's."""
    if path is None:
        from esir.speech.language_model import MODELS

        return frozenset(_FIRST_WORD.findall((MODELS / "cmudict-en-us.dict").read_text("utf-8")))
    source = Source(path)
    if not (words := frozenset(_FIRST_WORD.findall(source.text.lower()))):
        raise source.error("no words; a vocabulary has one at the start of each line")
    return words


def read_scores(path: StrPath) -> dict[str, list[float]] | None:
    """Each segment's `scores` as `esir outliers --scores` writes them, or None if the file has none."""
    source = Source(path)
    if not Path(path).is_file() or not isinstance(json_values.first_record(source).get("scores"), list):
        return None
    scores = {}
    for line, record in json_values.records(source):
        with values.located(source, line):
            segment, row = segments.from_json(record), record.get("scores", [])
            if not isinstance(row, list) or len(row) != len(segment.text.split()):
                raise ValueError(f"segment {segment.id} must have a score for each word of its text")
            if not {int, float, type(None)}.issuperset(map(type, row)):
                raise ValueError(f"the scores of segment {segment.id} must be numbers or null")
            scores[segment.id] = [math.nan if score is None else score for score in row]
    return scores
