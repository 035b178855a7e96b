"""How well listed names are repaired and found: python -m benchmarks.names --data DIR

The shipped weights were fitted on these recordings. `benchmarks.fit_names` prints the same tables with each
recording held out, and those are the figures to expect elsewhere.
"""

import argparse
import gzip
import random
from collections import Counter, defaultdict
from dataclasses import replace
from functools import cache
from itertools import groupby
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import orjson
from rapidfuzz.distance import Levenshtein

from esir.evaluation.error_rates import word_errors
from esir.records import Mention, Name, Segment
from esir.speech.names.forms import index_forms
from esir.speech.names.mentions import REWRITE, find_mentions
from esir.speech.names.rewriting import rewrite
from esir.speech.names.tokens import describe, key
from esir.speech.words import FUNCTION_WORDS

RECOGNISERS = ("wer13", "wer18", "wer49")


class Case(NamedTuple):
    """One recording as one recogniser heard it, with a list of names of which `decoys` are never spoken."""

    condition: str
    recording: str
    heard: list[Segment]
    said: list[Segment]
    names: list[Name]
    decoys: list[Name]


Results = list[tuple[Case, list[list[Mention]]]]


@cache
def recordings(data: Path, collection: str, version: str) -> dict[str, list[Segment]]:
    found = defaultdict(list)
    with gzip.open(data / collection / f"{version}.jsonl.gz") as lines:
        for row in map(orjson.loads, lines):
            found[row["recording"]].append(
                Segment(row["id"], row["text"], entities=tuple(row.get("entities", ())))
            )
    return dict(found)


def capitalised(segment: Segment) -> list[range]:
    """The runs of capitalised words inside sentences, which stand in for names where none are tagged."""
    tokens = list(map(describe, segment.text.split()))
    runs: list[range] = []
    for at, token in enumerate(tokens[1:], 1):
        plain = (
            token.key.replace("-", "").isalpha() and len(token.key) > 2 and token.key not in FUNCTION_WORDS
        )
        if token.capital and plain and not tokens[at - 1].stop:
            joins = runs and runs[-1].stop == at and not tokens[at - 1].pause
            runs.append(range(runs.pop().start if joins else at, at + 1))
    return runs


@cache
def references(data: Path, collection: str) -> tuple[dict[str, list[Segment]], dict[str, list[Name]]]:
    """The correct texts and their lists: the calls' own, or else up to 20 of each text's capitalised runs."""
    said = recordings(data, collection, "reference")
    if collection == "calls":
        rows = map(orjson.loads, (data / "calls" / "metadata.jsonl").read_bytes().splitlines())
        return said, {row["recording"]: [(name,) for name in row["names"]] for row in rows}
    lower = Counter(
        key(w) for segments in said.values() for s in segments for w in s.text.split() if w.islower()
    )
    tagged, lists = {}, {}
    for recording, segments in said.items():
        runs = [(s.text.split(), run) for s in segments for run in capitalised(s) if len(run) <= 3]
        texts = {
            " ".join(words[run.start : run.stop]).strip("\"'()[],.;:?!").removesuffix("'s")
            for words, run in runs
        }
        rare = sorted(t for t in texts if not t.isupper() and min(lower[key(w)] for w in t.split()) < 2)
        lists[recording] = [(text,) for text in random.Random(recording).sample(rare, min(20, len(rare)))]
        parts = {key(word) for (text,) in lists[recording] for word in text.split()}
        tagged[recording] = [
            replace(
                s,
                entities=tuple(i for i, w in enumerate(s.text.split()) if w[0].isupper() and key(w) in parts),
            )
            for s in segments
        ]
    return tagged, lists


def cases(
    data: Path, collection: str, version: str, decoys: int = 0, every: slice = slice(None)
) -> list[Case]:
    """Decoys are names from other lists whose last word is nowhere in the correct text."""
    (said, lists), heard = references(data, collection), recordings(data, collection, version)
    pool = sorted({name for names in lists.values() for name in names})
    condition = f"{collection} {version}" + (f", {decoys} decoys" if decoys else "")
    found = []
    for recording in sorted(said.keys() & heard.keys())[every]:
        spoken = {key(word) for segment in said[recording] for word in segment.text.split()}
        absent = [n for n in pool if key(n[0].split()[-1]) not in spoken and n not in lists[recording]]
        unspoken = random.Random(recording + version).sample(absent, min(decoys, len(absent)))
        by_id = {segment.id: segment for segment in heard[recording]}
        segments = [by_id.get(segment.id, Segment(segment.id, "")) for segment in said[recording]]
        if lists[recording]:
            found.append(
                Case(condition, recording, segments, said[recording], lists[recording] + unspoken, unspoken)
            )
    return found


def surname_map(data: Path, results: Results) -> float:
    """MAP when segments are ranked by their surest mention of the surname, and then by having the word."""
    scores: dict[str, dict[str, float]] = defaultdict(dict)
    for case, mentions in results:
        for segment, found in zip(case.heard, mentions, strict=True):
            for word in segment.text.split():
                scores[key(word)][segment.id] = 0.01
            for mention in sorted(found, key=lambda mention: mention.confidence):
                for word in " ".join(index_forms(mention)).split():
                    scores[key(word)][segment.id] = mention.confidence
    relevant = defaultdict(set)
    for topic, _, segment_id, _ in map(str.split, (data / "calls" / "qrels.txt").read_text().splitlines()):
        relevant[topic].add(segment_id)
    precisions = []
    for topic, surname in map(str.split, (data / "calls" / "topics.tsv").read_text("utf-8").splitlines()):
        ranked = sorted(scores[key(surname)].items(), key=lambda hit: hit[::-1], reverse=True)
        ranks = [rank for rank, (segment_id, _) in enumerate(ranked, 1) if segment_id in relevant[topic]]
        precisions.append(sum(hit / rank for hit, rank in enumerate(ranks, 1)) / len(relevant[topic]))
    return mean(precisions)


def _row(data: Path, condition: str, results: Results) -> list[str]:
    said = [segment for case, _ in results for segment in case.said]
    heard = [segment for case, _ in results for segment in case.heard]
    mentions = [found for _, some in results for found in some]
    repaired = [rewrite(segment, found).segment for segment, found in zip(heard, mentions, strict=True)]
    before, after = word_errors(said, heard), word_errors(said, repaired)
    changed = word_errors(heard, repaired, "none")
    decoys = sum(len(case.decoys) for case, _ in results)
    fooled = {
        (case.recording, mention.name)
        for case, some in results
        for found in some
        for mention in found
        if mention.name in case.decoys and mention.confidence >= REWRITE
        if key(mention.likely.split()[-1]) == key(mention.name[0].split()[-1])
    }
    return [
        condition,
        f"{before.entity_error_rate:.1%} → {after.entity_error_rate:.1%}",
        f"{1 - after.entity_errors / before.entity_errors:.1%}" if before.entity_errors else "",
        f"{before.wer:.2%} → {after.wer:.2%}",
        f"{changed.wer:.3%}",
        f"{surname_map(data, results):.3f}" if condition.startswith("calls") else "",
        f"{len(fooled)} of {decoys}" if decoys else "",
    ]


def _calibration(results: Results) -> list[list[str]]:
    """Of the mentions that differ from what was heard, how many the correct text has in that place."""
    bands = defaultdict(list)
    for case, mentions in results:
        for heard, said, found in zip(case.heard, case.said, mentions, strict=True):
            words = list(map(key, said.text.split()))
            blocks = Levenshtein.opcodes(list(map(key, heard.text.split())), words) if found else []
            for mention in found:
                likely = list(map(key, mention.likely.split()))
                if likely != list(map(key, mention.heard.split())):
                    block = next(b for b in blocks if b.src_start <= mention.first < b.src_end)
                    at = min(block.dest_start + mention.first - block.src_start, block.dest_end)
                    right = any(words[i : i + len(likely)] == likely for i in range(max(0, at - 3), at + 4))
                    band = max(edge for edge in (0, 0.1, 0.25, 0.5, 0.75, 0.9) if edge <= mention.confidence)
                    bands[band].append((mention.confidence, right))
    return [
        [f"from {band}", str(len(pairs)), *(f"{mean(column):.2f}" for column in zip(*pairs, strict=True))]
        for band, pairs in sorted(bands.items())
    ]


def print_table(header: list[str], rows: list[list[str]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(row), "|")
    print()


def report(data: Path, results: Results) -> None:
    print_table(
        ["transcripts", "name errors", "cut", "WER", "words changed", "surname MAP", "decoys believed"],
        [
            _row(data, name, list(group))
            for name, group in groupby(results, lambda result: result[0].condition)
        ],
    )
    recognised = [result for result in results if "reference" not in result[0].condition]
    print_table(["confidence", "mentions", "mean confidence", "right"], _calibration(recognised))


def conditions(data: Path) -> list[Case]:
    return [
        *(case for version in (*RECOGNISERS, "reference") for case in cases(data, "calls", version)),
        *(case for version in RECOGNISERS for case in cases(data, "calls", version, decoys=20)),
        *cases(data, "squad", "wer23", decoys=20, every=slice(0, None, 2)),
        *cases(data, "squad", "wer44", decoys=5, every=slice(1, None, 2)),
        *cases(data, "squad", "reference", decoys=20, every=slice(1, None, 4)),
        *cases(data, "meetings", "asr", decoys=10, every=slice(0, None, 6)),
    ]


def data_folder(description: str | None) -> Path:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, required=True)
    return parser.parse_args().data


if __name__ == "__main__":
    folder = data_folder(__doc__)
    report(folder, [(case, find_mentions(case.heard, case.names)) for case in conditions(folder)])
