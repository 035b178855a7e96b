"""How fast files are read, beside a bare parse of the same files, and in how much memory."""

import gc
import gzip
import json
import sys
from collections.abc import Iterator
from itertools import cycle, groupby, islice
from pathlib import Path

import webvtt

from benchmarks.timing import ESIR, Row, median_time, process
from esir import read_recordings
from esir.cli import GC_THRESHOLD

_WORD_SECONDS = 0.4
_READ = "import sys, esir; sum(1 for _ in esir.read_recordings(sys.argv[1]))"


def measure(data: Path, work: Path) -> Iterator[Row]:
    gc.set_threshold(GC_THRESHOLD)  # as inside `esir index`, and for the peers too
    collection = data / "meetings" / "asr.jsonl.gz"
    meetings = [
        [word for segment in group for word in segment["text"].split()]
        for _, group in groupby(_json_lines(collection), lambda segment: segment["recording"])
    ]
    as_whisper = _folder(work / "formats-whisper", ".json", map(_whisper, meetings[::2]))
    as_captions = _folder(work / "formats-captions", ".vtt", map(_captions, meetings[::2]))
    for layout, path, peer, parse in (
        ("meetings as JSON Lines", collection, "json", lambda: _json_lines(collection)),
        (
            "half of meetings as Whisper JSON",
            as_whisper,
            "json",
            lambda: [json.loads(f.read_bytes()) for f in as_whisper.iterdir()],
        ),
        (
            "half of meetings as WebVTT",
            as_captions,
            "webvtt-py",
            lambda: [webvtt.read(str(f)) for f in as_captions.iterdir()],
        ),
    ):
        seconds = median_time(lambda path=path: sum(1 for _ in read_recordings(path)))
        indexing = process(ESIR, "index", path, "-c", "speed-formats", "--replace").seconds
        note = f"{seconds / indexing:.0%} of `esir index`"
        yield Row("read_recordings", layout, seconds, peer, median_time(parse), note)
    process(ESIR, "delete", "-c", "speed-formats", "--yes")

    for count in (500, 5000):
        texts = (_captions(words[:300]) for words in islice(cycle(meetings), count))
        done = process(sys.executable, "-c", _READ, _folder(work / f"formats-{count}", ".vtt", texts))
        yield Row(
            "read_recordings", f"{count:,} caption files", done.seconds, note=f"{done.megabytes:.0f} MB"
        )


def _json_lines(path: Path) -> list[dict]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return list(map(json.loads, file))


def _folder(folder: Path, suffix: str, texts: Iterator[str]) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for number, text in enumerate(texts):
        (folder / f"{number}{suffix}").write_text(text, "utf-8")
    return folder


def _cues(words: list[str]) -> Iterator[list[dict]]:
    timed = [
        {"word": f" {word}", "start": at * _WORD_SECONDS, "end": (at + 1) * _WORD_SECONDS, "probability": 0.9}
        for at, word in enumerate(words)
    ]
    return (timed[first : first + 12] for first in range(0, len(timed), 12))


def _text(cue: list[dict]) -> str:
    return "".join(word["word"] for word in cue)


def _whisper(words: list[str]) -> str:
    cues = [{"start": c[0]["start"], "end": c[-1]["end"], "text": _text(c), "words": c} for c in _cues(words)]
    return json.dumps({"text": " ".join(words), "segments": cues})


def _captions(words: list[str]) -> str:
    def clock(seconds: float) -> str:
        minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
        return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"

    cues = (f"{clock(c[0]['start'])} --> {clock(c[-1]['end'])}\n{_text(c).strip()}\n" for c in _cues(words))
    return "\n".join(["WEBVTT\n", *cues])
