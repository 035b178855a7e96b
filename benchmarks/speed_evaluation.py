"""`esir eval` beside pytrec_eval, and `esir wer` beside jiwer, as processes and in Python.

Each peer is the shortest script that gives the same figure.
"""

import json
import math
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import fmean

import jiwer
import pytrec_eval

from benchmarks.judged import judged
from benchmarks.speed_sweep import BM25s
from benchmarks.timing import ESIR, Row, median_time, process
from esir import evaluate, read_qrels, read_recordings, read_run, write_run
from esir.evaluation.error_rates import word_errors

PYTREC_EVAL = """
import sys, pytrec_eval as p
qrels, run = p.parse_qrel(open(sys.argv[1])), p.parse_run(open(sys.argv[2]))
rows = list(p.RelevanceEvaluator(qrels, {"official"}).evaluate(run).values())
for name in rows[0]:
    print(name, p.compute_aggregated_measure(name, [row[name] for row in rows]))
"""
JIWER = """
import json, sys, jiwer as j
said, heard = ({r["id"]: r["text"] for r in map(json.loads, open(p, "rb"))} for p in sys.argv[1:])
clean = j.Compose([j.ToLowerCase(), j.RemovePunctuation(), j.ReduceToListOfListOfWords()])
print(j.wer(list(said.values()), [heard[name] for name in said], clean, clean))
"""
BASIC = jiwer.Compose([jiwer.ToLowerCase(), jiwer.RemovePunctuation(), jiwer.ReduceToListOfListOfWords()])


def measure(data: Path, work: Path) -> Iterator[Row]:
    nist, meetings, run = data / "trec_eval", judged(data)["meetings"], work / "bm25s.run"
    yield from _retrieval("3 topics x 500", nist / "qrels.test", nist / "results.test", work)
    write_run(run, BM25s(meetings).run(), "bm25s")
    yield from _retrieval(f"{len(meetings.topics)} topics x 1,000", meetings.folder / "qrels.txt", run, work)

    reference, recognised = (
        {s.id: s.text for recording in read_recordings(meetings.folder / name) for s in recording.segments}
        for name in ("reference.jsonl.gz", "asr.jsonl.gz")
    )
    said, heard = list(reference.values()), [recognised.get(id, "") for id in reference]
    yield from _transcripts("10 segments", said[:10], heard[:10], work)
    yield from _transcripts(f"{len(said):,} segments", said, heard, work)
    whole = [" ".join(said[:250])], [" ".join(heard[:250])]
    yield from _transcripts(f"one text of {len(whole[0][0].split()):,} words", *whole, work)


def _seconds(*command: object) -> float:
    return process(*command, repeats=3).seconds


def _retrieval(size: str, qrels_path: Path, run_path: Path, work: Path) -> Iterator[Row]:
    qrels, run = read_qrels(qrels_path), read_run(run_path)
    plain = {topic: dict(zip(*ranked, strict=True)) for topic, ranked in run.items()}

    def library(measure: str) -> float:
        return fmean(
            row["map"] for row in pytrec_eval.RelevanceEvaluator(qrels, {measure}).evaluate(plain).values()
        )

    for measure in ("map", "official"):
        ours, theirs = partial(evaluate, qrels, run, measure), partial(library, measure)
        assert math.isclose(ours()["map"], theirs(), rel_tol=1e-4)
        yield Row(f"`evaluate`, {measure}", size, median_time(ours, 5), "pytrec_eval", median_time(theirs, 5))
    files = qrels_path, run_path
    peer = _seconds(sys.executable, "-c", PYTREC_EVAL, *files)
    yield Row("`esir eval`", size, _seconds(ESIR, "eval", *files), "pytrec_eval", peer)
    yield Row("`esir compare`, two runs", size, process(ESIR, "compare", *files, run_path).seconds)
    yield Row(
        "`esir fuse`, two runs",
        size,
        process(ESIR, "fuse", run_path, run_path, "-o", work / "fused.run").seconds,
    )


def _transcripts(size: str, said: list[str], heard: list[str], work: Path) -> Iterator[Row]:
    ours, theirs = partial(word_errors, said, heard), partial(jiwer.wer, said, heard, BASIC, BASIC)
    assert ours().wer == theirs()
    yield Row("`word_errors`", size, median_time(ours), "jiwer", median_time(theirs))
    files = work / "said.jsonl", work / "heard.jsonl"
    for path, texts in zip(files, (said, heard), strict=True):
        path.write_text("".join(json.dumps({"id": str(n), "text": t}) + "\n" for n, t in enumerate(texts)))
    peer, note = _seconds(sys.executable, "-c", JIWER, *files), "esir also gives cWER, entity and OOV rates"
    yield Row("`esir wer`", size, _seconds(ESIR, "wer", *files), "jiwer", peer, note)
