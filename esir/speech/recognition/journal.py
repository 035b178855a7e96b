"""What has been heard of a recording so far, kept on disk so that a stopped run can go on."""

from collections.abc import Iterator
from pathlib import Path

import orjson

from esir.records import Word
from esir.speech.recognition.audio import RATE
from esir.speech.recognition.recogniser import Arc, Heard, Lattice


class Journal:
    """A line that names the job, then a line for each piece. Another job's lines, and torn ones, go."""

    def __init__(self, path: Path, job: str) -> None:
        self.path = path
        self.samples = 0
        header = f"{job}\n".encode()
        with path.open("a+b") as file:
            file.seek(0)
            sound = len(header) if file.readline() == header else 0
            for line in file if sound else ():
                try:
                    self.samples = orjson.loads(line if line.endswith(b"\n") else b"")[0]
                except orjson.JSONDecodeError:
                    break
                sound += len(line)
            file.truncate(sound)
            file.write(b"" if sound else header)

    def add(self, samples: int, heard: Heard) -> None:
        """Records the next piece, with its times counted from the start of the recording."""

        def at(time: float | None) -> float:
            return round(self.samples / RATE + min(time or 0, samples / RATE), 2)

        words = [(word.text, at(word.start), at(word.end), word.confidence) for word in heard.words]
        times, arcs = heard.lattice
        entry = (self.samples + samples, words, list(map(at, times)), list(map(tuple, arcs)))
        with self.path.open("ab") as file:
            file.write(orjson.dumps(entry, option=orjson.OPT_APPEND_NEWLINE))
        self.samples += samples

    def __iter__(self) -> Iterator[Heard]:
        with self.path.open("rb") as file:
            file.readline()
            for _, words, times, arcs in map(orjson.loads, file):
                yield Heard([Word(*word) for word in words], Lattice(times, [Arc(*arc) for arc in arcs]))
