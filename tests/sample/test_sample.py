from importlib.resources import files

from esir.evaluation.error_rates import word_errors
from esir.formats.corpus import read_recordings
from esir.formats.metadata import read_metadata
from esir.formats.qrels import read_qrels
from esir.formats.topics import read_topics

SAMPLE = files("esir") / "sample"


def segments(name):
    return {s.id: s for recording in read_recordings([SAMPLE / name]) for s in recording.segments}


def test_transcripts_are_timed_and_have_real_errors():
    heard, said = segments("interviews.jsonl"), segments("reference.jsonl")
    assert list(heard) == list(said)
    for segment in heard.values():
        assert [word.text for word in segment.words] == segment.text.split()
        assert segment.start <= segment.words[0].start < segment.words[-1].end <= segment.end
        assert segment.keywords and not segment.entities
    errors = word_errors(said.values(), heard.values())
    assert 0.1 < errors.wer < 0.5 < errors.entity_error_rate and errors.entities > 200


def test_topics_judgments_and_metadata_fit_the_interviews():
    said, qrels = segments("reference.jsonl"), read_qrels(SAMPLE / "qrels.txt")
    topics = read_topics(SAMPLE / "topics.txt", "TDN")
    assert [topic.id for topic in topics] == list(qrels)
    assert all(topic.title and topic.description and topic.narrative for topic in topics)
    assert {id for judged in qrels.values() for id in judged} <= set(said)
    sheet = read_metadata(SAMPLE / "metadata.jsonl")
    assert set(sheet.recordings) == {segment.recording for segment in said.values()}
    for recording, metadata in sheet.recordings.items():
        text = " ".join(segment.text for segment in said.values() if segment.recording == recording)
        spoken = [
            any(word in text for variant in name for word in variant.split()) for name in metadata.names
        ]
        assert 2 <= spoken.count(False) < spoken.count(True)
