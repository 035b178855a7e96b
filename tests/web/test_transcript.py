import re

import numpy as np

from esir.engine.catalogue import Settings
from esir.engine.documents import Passage
from esir.records import Segment, Word
from esir.web.transcript import Reading


def shown(reading):
    return [
        (turn.speaker, turn.words.striptags()) for paragraph in reading.paragraphs for turn in paragraph.turns
    ]


def test_overlapping_passages_are_read_once_and_turn_by_turn():
    words = [Word(f"w{at}", float(at), speaker="AB"[at > 3]) for at in range(6)]
    parts = (words[:3], words[1:])
    passages = [
        Passage(Segment("s", " ".join(word.text for word in part), words=tuple(part))) for part in parts
    ]
    assert shown(Reading(passages, Settings())) == [("A", "w0 w1 w2"), ("A", "w3"), ("B", "w4 w5")]


def test_words_that_are_really_repeated_stay():
    passages = [Passage(Segment("s", text)) for text in ("and I said no", "I said no again")]
    assert shown(Reading(passages, Settings())) == [(None, "and I said no"), (None, "I said no again")]


def test_the_worst_words_are_dimmed_but_never_most():
    def dimmed(scores):
        reading = Reading([Passage(Segment("s", "a b c d e f"), np.array(scores))], Settings())
        return re.findall(r'class="doubt">(\w)', reading.paragraphs[0].turns[0].words)

    assert dimmed([0.9, 0.1, np.nan, 0.8, 0.7, 0.6]) == ["b"]
    assert dimmed([0.4, 0.1, np.nan, 0.3, 0.2, 0.45]) == ["b", "e"]
