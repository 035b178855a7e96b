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

from esir.evaluation.error_rates import WordErrors, word_errors
from esir.records import Name, Segment
from esir.speech.names.forms import index_forms
from esir.speech.names.judging import REWRITE, Verdict, listen
from esir.speech.names.mentions import settle
from esir.speech.names.rewriting import THRESHOLD, Change, apply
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


Results = list[tuple[Case, list[list[Verdict]]]]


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
        spoken = set(map(key, {word for segment in said[recording] for word in segment.text.split()}))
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
    for case, verdicts in results:
        for segment, found in zip(case.heard, map(settle, verdicts), strict=True):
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


def _is_right(change: Change, repaired: Segment, said: Segment) -> bool:
    """Whether the correct text has the new words in that place."""
    words, likely = list(map(key, said.text.split())), list(map(key, change.likely.split()))
    blocks = Levenshtein.opcodes(list(map(key, repaired.text.split())), words)
    block = next(block for block in blocks if block.src_start <= change.position < block.src_end)
    at = min(block.dest_start + change.position - block.src_start, block.dest_end)
    return any(words[start : start + len(likely)] == likely for start in range(max(0, at - 3), at + 4))


class Outcome(NamedTuple):
    """What repair did to some recordings."""

    before: WordErrors
    after: WordErrors
    changed: float
    """The share of the words."""
    changes: list[tuple[float, bool]]
    """The confidence of each, and whether it is right."""
    decoys_written: int

    @property
    def cut(self) -> float:
        return 1 - self.after.entity_errors / self.before.entity_errors


def outcome(results: Results, threshold: float = THRESHOLD) -> Outcome:
    rows, fooled = [], set()
    for case, verdicts in results:
        repaired = apply(case.heard, verdicts, threshold)
        rows += zip(case.said, case.heard, repaired, strict=True)
        written = {
            key(word) for _, changes in repaired for change in changes for word in change.likely.split()
        }
        fooled |= {(case.recording, name) for (name,) in case.decoys if key(name.split()[-1]) in written}
    said, heard, after = ([*column] for column in zip(*((s, h, r.segment) for s, h, r in rows), strict=True))
    changes = [(c.confidence, _is_right(c, new, true)) for true, _, (new, some) in rows for c in some]
    changed = word_errors(heard, after, "none").wer
    return Outcome(word_errors(said, heard), word_errors(said, after), changed, changes, len(fooled))


def _right(changes: list[tuple[float, bool]]) -> str:
    return f"{mean(right for _, right in changes):.0%} of {len(changes):,}" if changes else "none"


def _row(data: Path, condition: str, results: Results) -> list[str]:
    done, decoys = outcome(results), sum(len(case.decoys) for case, _ in results)
    return [
        condition,
        f"{done.before.entity_error_rate:.1%} → {done.after.entity_error_rate:.1%}",
        f"{done.cut:.1%}" if done.before.entity_errors else "",
        f"{done.before.wer:.2%} → {done.after.wer:.2%}",
        f"{done.changed:.3%}",
        _right(done.changes),
        f"{surname_map(data, results):.3f}" if condition.startswith("calls") and not decoys else "",
        f"{done.decoys_written} of {decoys}" if decoys else "",
    ]


def print_table(header: str, rows: list[list[str]]) -> None:
    columns = header.split(", ")
    for row in (columns, ["---"] * len(columns), *rows):
        print("|", " | ".join(row), "|")
    print()


def report(data: Path, results: Results) -> None:
    groups = {name: list(group) for name, group in groupby(results, lambda result: result[0].condition)}
    print_table(
        "transcripts, name errors, cut, WER, words changed, changes right, surname MAP, decoys written",
        [_row(data, name, group) for name, group in groups.items()],
    )
    levels = {
        level: [outcome(groups[f"calls {version}"], level) for version in RECOGNISERS]
        for level in (THRESHOLD, 0.25, REWRITE, 0.75, 0.9)
    }
    print_table(
        "threshold, mean cut on the calls, changes right",
        [
            [
                str(level),
                f"{mean(one.cut for one in some):.1%}",
                _right([c for one in some for c in one.changes]),
            ]
            for level, some in levels.items()
        ],
    )


def conditions(data: Path) -> list[Case]:
    return [
        *(case for version in (*RECOGNISERS, "reference") for case in cases(data, "calls", version)),
        *cases(data, "calls", "wer13", decoys=20, every=slice(0, None, 2)),
        *cases(data, "calls", "wer18", decoys=20, every=slice(1, None, 2)),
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
    report(folder, [(case, listen(case.heard, case.names, ())) for case in conditions(folder)])
