"""Makes the demo's transcripts and metadata: `python -m benchmarks.sample --work DIR`."""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import orjson

from benchmarks.adaptation import recognise
from benchmarks.synthesis import Interview, interviews
from esir.formats.segments import write_recordings
from esir.records import Recording, Segment, Word
from esir.speech.recognition import choose_recogniser

SAMPLE = Path(__file__).parents[1] / "esir" / "sample"


def passages(interview: Interview, heard: list[Word]) -> Iterator[Segment]:
    """The reference's passages, each with the words that were heard in its time."""
    for passage in interview.reference:
        words = tuple(word for word in heard if passage.start <= (word.start + word.end) / 2 < passage.end)
        yield replace(passage, text=" ".join(word.text for word in words), words=words, entities=())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, required=True, help="where audio and transcripts are kept")
    work = parser.parse_args().work
    speech = interviews(work)
    heard = recognise(speech, work / "passes" / "sphinx-stock" / "static", choose_recogniser("sphinx"), False)
    write_recordings(
        SAMPLE / "interviews.jsonl",
        (Recording(one.id, tuple(passages(one, words))) for one, words in zip(speech, heard, strict=True)),
    )
    write_recordings(SAMPLE / "reference.jsonl", (Recording(one.id, one.reference) for one in speech))
    with (SAMPLE / "metadata.jsonl").open("wb") as file:
        for one in speech:
            names = [name if len(name) > 1 else name[0] for name in one.metadata.names]
            fields = {key: value for key, (value,) in one.metadata.fields.items()}
            file.write(orjson.dumps({"recording": one.id, "names": names, **fields}) + b"\n")


if __name__ == "__main__":
    main()
