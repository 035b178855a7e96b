"""`esir eval` beside pytrec_eval, and `esir wer` beside jiwer, as processes and in Python.

python -m benchmarks.speed_evaluation --data DIR
"""

import argparse
import gzip
import json
import logging
import math
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import fmean, median

import bm25s
import jiwer
import pytrec_eval

from esir.evaluation.error_rates import word_errors
from esir.evaluation.measures import evaluate
from esir.evaluation.tables import Table
from esir.formats.qrels import read_qrels
from esir.formats.runs import read_run, write_run
from esir.formats.topics import read_topics
from esir.records import Ranked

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


def process(*arguments):
    return lambda: subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)


def bm25_run(topics, texts, path):
    """A real run of depth 1000, made without an engine."""
    index = bm25s.BM25()
    index.index(bm25s.tokenize(list(texts.values()), show_progress=False), show_progress=False)
    queries = bm25s.tokenize([topic.title for topic in topics], show_progress=False)
    ids, scores = index.retrieve(queries, corpus=list(texts), k=1000, show_progress=False)
    rankings = map(Ranked, ids.tolist(), scores.tolist())
    write_run(path, dict(zip((topic.id for topic in topics), rankings, strict=True)), "bm25s")
    return path


def retrieval_cases(size, qrels_path, run_path):
    qrels, run = read_qrels(qrels_path), read_run(run_path)
    plain = {topic: dict(zip(*ranked, strict=True)) for topic, ranked in run.items()}
    for measure in ("map", "official"):

        def ours(measure=measure):
            return evaluate(qrels, run, measure)["map"]

        def theirs(measure=measure):
            rows = pytrec_eval.RelevanceEvaluator(qrels, {measure}).evaluate(plain)
            return fmean(row["map"] for row in rows.values())

        assert math.isclose(ours(), theirs(), rel_tol=1e-4)
        yield f"evaluate, {measure}", size, "pytrec_eval", ours, theirs
    files = qrels_path, run_path
    yield (
        "esir eval",
        size,
        "pytrec_eval",
        process("-m", "esir", "eval", *files),
        process("-c", PYTREC_EVAL, *files),
    )


def transcript_cases(size, said, heard, folder):
    def ours():
        return word_errors(said, heard).wer

    def theirs():
        return jiwer.wer(said, heard, BASIC, BASIC)

    assert ours() == theirs()
    yield "word_errors", size, "jiwer", ours, theirs
    files = folder / "said.jsonl", folder / "heard.jsonl"
    for path, texts in zip(files, (said, heard), strict=True):
        path.write_text("".join(json.dumps({"id": str(n), "text": t}) + "\n" for n, t in enumerate(texts)))
    yield "esir wer", size, "jiwer", process("-m", "esir", "wer", *files), process("-c", JIWER, *files)


def cases(data, folder):
    def texts(name):
        with gzip.open(data / "meetings" / name) as lines:
            return {record["id"]: record["text"] for record in map(json.loads, lines)}

    reference, recognised = texts("reference.jsonl.gz"), texts("asr.jsonl.gz")
    nist, qrels = data / "trec_eval", data / "meetings" / "qrels.txt"
    yield from retrieval_cases("3 topics x 500", nist / "qrels.test", nist / "results.test")
    run = bm25_run(read_topics(data / "meetings" / "topics.tsv"), recognised, folder / "run.txt")
    yield from retrieval_cases(f"{len(read_qrels(qrels))} topics x 1,000", qrels, run)
    said, heard = list(reference.values()), [recognised[name] for name in reference]
    yield from transcript_cases("10 segments", said[:10], heard[:10], folder)
    yield from transcript_cases(f"{len(said):,} segments", said, heard, folder)
    whole = [" ".join(said[:250])], [" ".join(heard[:250])]
    yield from transcript_cases(f"one text of {len(whole[0][0].split()):,} words", *whole, folder)


def seconds(call):
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    logging.disable()
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        # Both sides start from compiled bytecode, as after an ordinary install; the first turn writes it.
        os.environ.update(PYTHONDONTWRITEBYTECODE="", PYTHONPYCACHEPREFIX=folder)
        for job, size, peer, *calls in cases(options.data, Path(folder)):
            turns = [[seconds(call) for call in calls] for _ in range(options.repeats + 1)][1:]
            ours, theirs = map(median, zip(*turns, strict=True))
            rows.append([job, size, ours, peer, theirs, theirs / ours])
    notes = [
        f"Medians of {options.repeats} alternating runs. The peers run as the shortest script that gives the "
        "same figure; esir wer also computes cWER and the entity and out-of-vocabulary rates."
    ]
    columns = ["job", "input", "esir (s)", "peer", "peer (s)", "times as fast"]
    print(Table("Evaluation speed", columns, rows, notes, {"times as fast": ".1f"}).to_markdown())


if __name__ == "__main__":
    main()
