"""`esir repair` as a process and in Python. No other package does this job, so there is no peer."""

import random
from collections.abc import Iterator
from pathlib import Path

import orjson

from benchmarks.names import Case, cases
from benchmarks.timing import ESIR, Row, median_time, process
from esir.speech.language_model import unigrams
from esir.speech.names import repair
from esir.speech.sounds import dictionary


def _words(some: list[Case]) -> int:
    return sum(len(segment.text.split()) for case in some for segment in case.heard)


def _row(job: str, size: str, some: list[Case], seconds: float, more: str = "") -> Row:
    return Row(
        job, f"{_words(some):,} words, {size}", seconds, note=f"{_words(some) / seconds:,.0f} words/s{more}"
    )


def _crowded(case: Case, size: int) -> Case:
    """The list filled up with pairs of the dictionary's rarest words, which are mostly surnames."""
    known, rng = unigrams(), random.Random(0)
    rare = [word.title() for word in dictionary() if word.isalpha() and word not in known]
    return case._replace(
        names=case.names + [(" ".join(rng.sample(rare, 2)),) for _ in range(size - len(case.names))]
    )


def _files(some: list[Case], work: Path) -> tuple[Path, Path]:
    segments = (
        {"id": s.id, "recording": case.recording, "text": s.text} for case in some for s in case.heard
    )
    lists = ({"recording": case.recording, "names": case.names} for case in some)
    paths = work / "unrepaired.jsonl", work / "lists.jsonl"
    for path, rows in zip(paths, (segments, lists), strict=True):
        path.write_bytes(b"\n".join(map(orjson.dumps, rows)))
    return paths


def measure(data: Path, work: Path) -> Iterator[Row]:
    calls = cases(data, "calls", "wer18")
    for size, some in (
        ("1 segment", [calls[0]._replace(heard=calls[0].heard[:1])]),
        (f"{len(calls)} calls", calls),
        ("1 call, 2,000 names", [_crowded(calls[0], 2000)]),
    ):
        segments, lists = _files(some, work)
        done = process(
            ESIR, "repair", segments, "--metadata", lists, "-o", work / "repaired.jsonl", repeats=3
        )
        yield _row("esir repair", size, some, done.seconds, f"; {done.megabytes:.0f} MB")

        def in_python(some: list[Case] = some) -> None:
            for case in some:
                repair(case.heard, case.names)

        in_python()
        yield _row("repair(), warm", size, some, median_time(in_python))
