"""AWS Transcribe's JSON, with speakers, channels and alternatives, and that of its Call Analytics."""

from typing import Any

from esir.formats import values, words
from esir.formats.readers import Alternative, Transcript
from esir.records import Word

Record = dict[str, Any]


def recognises(first: Record) -> bool:
    results = first.get("results")
    if isinstance(results, dict):
        return "transcripts" in results or ("items" in results and "jobName" in first)
    return isinstance(first.get("Transcript"), list)


def parse(records: list[Record]) -> Transcript:
    if len(records) > 1:
        raise ValueError("several AWS Transcribe jobs in one file; save each by itself")
    if "Transcript" in records[0]:
        return Transcript(list(map(_turn, values.objects(records[0]["Transcript"], "Transcript"))), True)
    results = records[0]["results"]
    items = values.objects(results.get("items"), "items")
    if not items:
        texts = words.from_json(values.objects(results.get("transcripts"), "transcripts"))
        return Transcript(list(map(words.spread, texts)))
    labels = _labels(results)
    best, alternatives = [], []
    for item in items:
        first, *others = values.objects(item.get("alternatives"), "alternatives") or [{}]
        time = (str(item.get("start_time")), str(item.get("end_time")))
        speaker = values.first(item, "speaker_label", "channel_label") or labels.get(time)
        best.append(item | first | {"speaker": speaker})
        alternatives += [item | other for other in others]
    for segment in values.objects(results.get("segments"), "segments"):
        for hypothesis in values.objects(segment.get("alternatives"), "alternatives")[1:]:
            alternatives += values.objects(hypothesis.get("items"), "items") or [segment | hypothesis]
    off_path = [
        Alternative(word.text, word.start, word.confidence or 0.0)
        for phrase in words.from_json(alternatives)
        for word in words.spread(phrase)
    ]
    return Transcript([_punctuated(best)], word_times=True, alternatives=off_path)


def _labels(results: Record) -> dict[tuple[str, str], Any]:
    """Older results keep who spoke each word apart from the words, under the same times."""
    labels = {}
    for key, parts, label in (
        ("channel_labels", "channels", "channel_label"),
        ("speaker_labels", "segments", "speaker_label"),
    ):
        for part in values.objects(values.mapping(results.get(key), key).get(parts), parts):
            for item in values.objects(part.get("items"), "items"):
                labels[str(item.get("start_time")), str(item.get("end_time"))] = part.get(label)
    return labels


def _turn(turn: Record) -> list[Word]:
    spellings = {
        "type": "Type",
        "content": "Content",
        "confidence": "Confidence",
        "start": "BeginOffsetMillis",
        "end": "EndOffsetMillis",
    }
    items = [
        {ours: item.get(theirs) for ours, theirs in spellings.items()}
        | {"speaker": turn.get("ParticipantRole")}
        for item in values.objects(turn.get("Items"), "Items") or [turn]
    ]
    return _punctuated(items, per_second=1000)


def _punctuated(items: list[Record], per_second: int = 1) -> list[Word]:
    """Punctuation comes as items of its own, and joins the word before it."""
    spoken: list[Word] = []
    for item, word in zip(items, words.from_json(items, per_second), strict=True):
        if item.get("type") != "punctuation":
            spoken += words.spread(word)
        elif spoken and len(spoken[-1].text) < 100:
            spoken[-1] = spoken[-1]._replace(text=spoken[-1].text + "".join(word.text.split()))
    return spoken
