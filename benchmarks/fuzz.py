"""Feeds mutated files to the readers for a bounded time: `python -m benchmarks.fuzz --seconds 60`.

A reader must raise an EsirError of our own wording or give sound records, and be quick about either.
"""

import argparse
import gzip
import json
import logging
import random
import re
import signal
import tempfile
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from esir.errors import EsirError
from esir.formats.corpus import read_recordings
from esir.formats.metadata import match_recordings, read_metadata
from esir.formats.qrels import read_qrels
from esir.formats.runs import read_run
from esir.formats.segments import write_recordings
from esir.formats.topics import read_topics

SAMPLES = Path(__file__).parents[1] / "tests" / "formats" / "samples"
PATIENCE = 2.0
"""Seconds of CPU for one file, which is at most a few hundred kilobytes."""

TOKENS = [
    *"<>/{}[]()\"',;:|=&#*%@.-+\\ \t\n\r\0\x1c\x85\xa0\u2028\ufeff²٣İ中😀",
    *("-1", "1e999", "1e-999", "nan", "inf", "9" * 400, "9" * 5000, "99:99:99", "0.0", "-->", "\n\n", ", "),
    *("<!--", "<![CDATA[", "&#0;", "&#xD800;", "&#32;", "\\ud800", "<v ", "</DOC>", "<top>", "[Music]"),
]
VALUES = [None, True, -1, 0, 1.5, 1e308, 10**30, "", " ", "a b", "\0", [], {}, [[]], [{}], [None], ["a", 1]]
PYTHONS_WORDS = re.compile(r"\w\(\)|literal for|not convert|to unpack|math domain|codec|Exceeds|not in list")


class TooSlow(BaseException):
    pass


def check_recordings(path: Path) -> None:
    recordings = list(read_recordings(path, passage_words=4))
    for recording in recordings:
        for segment in recording.segments:
            assert not segment.words or [word.text for word in segment.words] == segment.text.split()
            assert not recording.digest or (segment.text and (segment.start or 0) <= (segment.end or 0))
    write_recordings(export := path.with_name("export.jsonl"), recordings)
    try:
        again = list(read_recordings(export))
    except EsirError as error:
        raise AssertionError("the export cannot be read") from error
    assert [(one.segments, one.metadata) for one in again] == [(r.segments, r.metadata) for r in recordings]


READERS: dict[str, Callable[[Path], object]] = {
    "topics": read_topics,
    "trec_topics": read_topics,
    "qrels": read_qrels,
    "runs": read_run,
    "metadata": lambda path: match_recordings(read_metadata(path), ["talk", "a/7"]),
}


def mutate_text(text: str, other: str, rng: random.Random) -> str:
    pieces = re.findall(rng.choice([r"\w+|\W", r"[^\n]*\n?", r"[\d.:]+|[^\d.:]+"]), text) or [""]
    first = rng.randrange(len(pieces))
    last = first + rng.choice([0, 1, 1, 1, 2, 5])
    old = "".join(pieces[first:last])
    at = rng.randrange(len(other))
    new = rng.choice(
        [rng.choice(TOKENS), rng.choice(TOKENS), "", old * 2, rng.choice(pieces), other[at:][:60]]
    )
    if rng.random() < 0.01:  # shows up anything quadratic
        unit = rng.choice([old, new, old + new]) or " "
        new = unit * (100_000 // len(unit))
    return "".join([*pieces[:first], new, *(pieces[last:] if rng.random() > 0.03 else ())])


def mutate_value(value: Any, rng: random.Random) -> Any:
    """Replaces or drops one member of a JSON value, at any depth."""
    if not value or not isinstance(value, dict | list) or rng.random() < 0.1:
        return rng.choice([*VALUES, [value], rng.choice(TOKENS)])
    copy = value.copy()
    key = rng.choice(list(copy)) if isinstance(copy, dict) else rng.randrange(len(copy))
    if rng.random() < 0.1:
        del copy[key]
    else:
        copy[key] = mutate_value(copy[key], rng)
    return copy


def mutant(seed: Path, other: Path, rng: random.Random) -> bytes:
    text = seed.read_text("utf-8", "replace")
    if seed.suffix.startswith(".json") and rng.random() < 0.7:
        try:
            records = [json.loads(text)]
        except ValueError:
            records = list(map(json.loads, text.splitlines()))
        for at in rng.choices(range(len(records)), k=rng.randint(1, 3)):
            records[at] = mutate_value(records[at], rng)
        text = "\n".join(map(json.dumps, records))
    else:
        for _ in range(rng.randint(1, 3)):
            text = mutate_text(text, other.read_text("utf-8", "replace"), rng)
    data = text.encode(rng.choices(["utf-8", "utf-16", "cp1252"], [30, 1, 1])[0], "replace")
    if rng.random() < 0.03:
        data = gzip.compress(data)
    if data and rng.random() < 0.03:
        at = rng.randrange(len(data))
        data = data[:at] + rng.randbytes(1) + data[at + 1 :]
    return data


def fault(read: Callable[[Path], object], path: Path) -> str | None:
    """What went wrong and where, if anything did."""
    signal.setitimer(signal.ITIMER_VIRTUAL, PATIENCE)
    try:
        read(path)
    except EsirError as error:
        return f"Python's own message: {found[0]}" if (found := PYTHONS_WORDS.search(str(error))) else None
    except (Exception, TooSlow) as error:
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if "formats" in frame.filename]
        frame = (frames or traceback.extract_tb(error.__traceback__))[-1]
        return f"{type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}"
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return None


def interrupt(*_: object) -> None:
    raise TooSlow


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60, help="of CPU")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--data", type=Path, help="also mutate the small files in DATA/formats")
    parser.add_argument("--out", type=Path, help="where to keep a file for each fault")
    args = parser.parse_args()
    logging.disable()
    signal.signal(signal.SIGVTALRM, interrupt)
    rng = random.Random(args.seed)
    seeds = sorted(SAMPLES.glob("*/*"))
    if args.data:
        seeds += sorted(path for path in args.data.glob("formats/*/*") if path.stat().st_size < 5000)
    out = args.out or Path(tempfile.mkdtemp(prefix="esir-fuzz-"))
    out.mkdir(parents=True, exist_ok=True)
    faults: set[str] = set()
    tried = 0
    with tempfile.TemporaryDirectory() as folder:
        while time.process_time() < args.seconds:
            tried += 1
            seed, other = rng.choices(seeds, k=2)
            (path := Path(folder, seed.name)).write_bytes(mutant(seed, other, rng))
            found = fault(READERS.get(seed.parent.name, check_recordings), path)
            if found and found not in faults:
                faults.add(found)
                (kept := out / f"{tried}-{seed.parent.name}-{seed.name}").write_bytes(path.read_bytes())
                print(f"{found}: {kept}", flush=True)
    print(f"{tried:,} files, {len(faults)} faults")
    raise SystemExit(bool(faults))


if __name__ == "__main__":
    main()
