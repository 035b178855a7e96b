"""`esir outliers` and `esir keyphrases`, beside a plain Python loop that only asks the trigram model."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from benchmarks.timing import ESIR, Row, median_time, process
from esir import Segment, read_recordings
from esir.formats.segments import write_recordings
from esir.records import Recording
from esir.speech.keyphrases import keyphrases
from esir.speech.language_model import trigrams
from esir.speech.outliers import Detector
from esir.speech.words import bare, is_content, stem

COLD = """
import sys
from esir import read_recordings
from esir.speech.keyphrases import keyphrases
from esir.speech.outliers import Detector
(recording,) = read_recordings(sys.argv[1])
keyphrases(recording.segments, Detector().scores(recording.segments))
"""


def plain_loop(recordings: Iterable[Recording]) -> list[tuple[int, int]]:
    """Two of `auto`'s kinds of evidence, a word at a time: trigram probability and recurrence."""
    probability, scores = trigrams().prob, []
    for recording in recordings:
        words = [bare(token) for segment in recording.segments for token in segment.text.split()]
        stems = Counter(map(stem, words))
        for at, word in enumerate(words):
            if is_content(word):
                scores.append((probability(words[max(at - 2, 0) : at + 1][::-1]), stems[stem(word)]))
    return scores


def copies(recordings: Sequence[Recording], times: int) -> Iterator[Recording]:
    for copy in range(times):
        for recording in recordings:
            name = f"{recording.id}-{copy}"
            yield Recording(
                name, tuple(replace(s, id=f"{s.id}-{copy}", recording=name) for s in recording.segments)
            )


def measure(data: Path, work: Path) -> Iterator[Row]:
    path = data / "meetings" / "asr.jsonl.gz"
    meetings = list(read_recordings(path))
    tokens = [token for r in meetings for segment in r.segments for token in segment.text.split()]
    size, detector = f"meetings, {len(tokens):,} words", Detector()

    seconds = median_time(lambda: list(detector.score_recordings(meetings)))
    peer = median_time(lambda: plain_loop(meetings), repeats=1)
    yield Row(
        "auto, in Python",
        size,
        seconds,
        "loop with two of its inputs",
        peer,
        f"{len(tokens) / seconds:,.0f} words/s",
    )
    scored = list(zip(meetings, detector.score_recordings(meetings), strict=True))
    seconds = median_time(lambda: [keyphrases(r.segments, scores) for r, scores in scored])
    yield Row("keyphrases from those scores, in Python", size, seconds)

    one, tenfold, long = (work / f"outliers-{name}.jsonl" for name in ("one", "tenfold", "long"))
    write_recordings(one, meetings[:1])
    write_recordings(tenfold, copies(meetings, 10))
    write_recordings(long, [Recording("long", (Segment("long", " ".join(tokens[:100_000])),))])
    outliers = ESIR, "outliers", "-o", work / "outliers.jsonl"
    jobs = [
        ("auto and keyphrases, cold Python", "one meeting", [sys.executable, "-c", COLD, one]),
        ("esir outliers", "one meeting", [*outliers, one]),
        ("esir outliers", size, [*outliers, path]),
        ("esir outliers", "ten times meetings", [*outliers, tenfold]),
        ("esir keyphrases", size, [ESIR, "keyphrases", path]),
        ("esir outliers, window-pmi-3max", size, [*outliers, path, "--method", "window-pmi-3max"]),
        (
            "esir outliers, all-pmi-3max counted on meetings",
            "one segment of 100,000 words",
            [*outliers, long, "--method", "all-pmi-3max", "--background", path],
        ),
    ]
    for job, given, command in jobs:
        done = process(*command, repeats=3 if one in command else 1)
        yield Row(job, given, done.seconds, note=f"{done.megabytes:.0f} MB")
