"""Vosk's JSON: one result an utterance, each perhaps with alternatives."""

from typing import Any

from esir.formats import values, words
from esir.formats.readers import Alternative, Transcript
from esir.records import Word

Record = dict[str, Any]


def recognises(first: Record) -> bool:
    alternatives = first.get("alternatives")
    if isinstance(alternatives, list) and alternatives and isinstance(alternatives[0], dict):
        return "text" in alternatives[0]
    return "partial" in first or (isinstance(first.get("result"), list) and "text" in first)


def parse(records: list[Record]) -> Transcript:
    transcript = Transcript([])
    for record in records:
        best, *others = map(
            _hypothesis, values.objects(record.get("alternatives"), "alternatives") or [record]
        )
        transcript.cues.append(best)
        transcript.word_times |= bool(best) and best[0].start is not None
        for rank, other in enumerate(others, 2):
            transcript.alternatives += [
                Alternative(word.text, word.start, 1 / rank, len(transcript.cues) - 1) for word in other
            ]
    return transcript


def _hypothesis(record: Record) -> list[Word]:
    timed = words.from_json(values.objects(record.get("result"), "result"))
    return words.align(
        values.text(record.get("text"), "the text") or " ".join(word.text for word in timed), timed
    )
