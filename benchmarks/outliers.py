"""How many good words it costs to halve the content-word error rate, in transcripts and keyphrases.

    python -m benchmarks.outliers --data DIR [--background FILE] [--only auto|keyphrases|variants]

`python -m benchmarks.background` makes a general English corpus for the variants.
"""

import argparse
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks.fit_outliers import COLLECTIONS, SAMPLE, fit, fit_blend, labelled, recordings, references
from esir.evaluation.content_words import GOOD, NOT_CONTENT, ContentWords, label_words
from esir.evaluation.tables import Cell, Table
from esir.records import Recording
from esir.speech.arrays import Floats
from esir.speech.keyphrases import keyphrases
from esir.speech.outliers import Detector, auto
from esir.speech.outliers.batch import Batch
from esir.speech.outliers.coherence import AGGREGATES, NEIGHBOURHOODS

HEADLINE = ("squad/wer23", "squad/wer54", "calls/wer49", "meetings/asr")
EVERY = 4
"""The variants are slow, so they score every fourth recording. They still count on all."""

fitted = cache(fit)


def files(data: Path, name: str) -> tuple[Path, Path]:
    return data / f"{name}.jsonl.gz", (data / name).with_name("reference.jsonl.gz")


def content_words(labels: NDArray[np.int8], scores: Floats) -> ContentWords:
    return ContentWords(labels[labels != NOT_CONTENT] == GOOD, scores[labels != NOT_CONTENT])


def percentages(title: str, columns: Sequence[str], rows: Sequence[Sequence[Cell]]) -> Table:
    return Table(title, columns, rows, formats=dict.fromkeys(columns[1:], ".1%"))


def auto_tables(data: Path, _: Path | None) -> Iterator[Table]:
    rows, threshold = {}, Detector().threshold
    for collection, versions in COLLECTIONS.items():
        for name in (f"{collection}/{version}" for version in versions):
            heard, said = files(data, name)
            batch, labels = labelled(recordings(heard), said)
            unseen = content_words(labels, auto.probabilities(batch, fitted(data, collection)))
            shipped = content_words(labels, auto.probabilities(batch))
            default = shipped.at(threshold)
            rows[name] = (
                unseen.unfiltered.cwer,
                unseen.lost_at_half,
                shipped.lost_at_half,
                default.cwer,
                default.lost,
            )
    mean = np.mean([rows[name] for name in HEADLINE], axis=0).tolist()
    columns = [
        "transcripts",
        "cWER",
        "lost at half, left out",
        "lost at half, shipped",
        "cWER at K=100",
        "lost at K=100",
    ]
    yield percentages(
        "auto", columns, [*([name, *row] for name, row in rows.items()), ["mean of the four", *mean]]
    )
    yield confidence_table()


def confidence_table() -> Table:
    """On the demo's interviews, each scored with a blend that was fitted on the others."""
    interviews, network = recordings(SAMPLE / "interviews.jsonl"), auto.shipped_weights().network
    ways = {"text": [], "confidence": [], "both": []}
    labels = []
    for interview in interviews:
        batch, own = labelled([interview], SAMPLE / "reference.jsonl")
        labels.append(own)
        blend = fit_blend(network, [other for other in interviews if other is not interview])
        for scores, weights in zip(ways.values(), ([1, 0, 0], [0, 1, 0], blend), strict=True):
            scores.append(auto.probabilities(batch, auto.Weights(network, weights)))
    words = {way: content_words(np.concatenate(labels), np.concatenate(rows)) for way, rows in ways.items()}
    return percentages(
        "Confidence",
        ["evidence", "lost at half"],
        [[way, found.lost_at_half] for way, found in words.items()],
    )


def keyphrase_tables(data: Path, background: Path | None) -> Iterator[Table]:
    rows = []
    for name in (*HEADLINE, "calls/wer13"):
        heard, said = files(data, name)
        left_out = fitted(data, name.split("/")[0])
        filters = {"none": (None, None), "auto": (Detector(), None), "auto, left out": (Detector(), left_out)}
        filters["auto, left out, K=120"] = Detector(k=120), left_out
        if background:
            filters["all-pmi-avg, background"] = variant("all-pmi-avg", background), None
        counts = {way: keyword_counts(recordings(heard), said, *how) for way, how in filters.items()}
        for way, (good, wrong) in counts.items():
            rows.append([f"{name}, {way}", wrong / (good + wrong), good / counts["none"][0]])
    yield percentages("Keyphrases", ["transcripts and filter", "cWER", "good keywords kept"], rows)


def keyword_counts(
    heard: Iterable[Recording], said: Path, detector: Detector | None, weights: auto.Weights | None
) -> tuple[int, int]:
    labels = []
    for recording in heard:
        scores = None
        if weights:
            batch = Batch([recording])
            scores = batch.by_recording(auto.probabilities(batch, weights))[0]
        lists = keyphrases(recording.segments, scores, detector=detector)
        labels += label_words(references(said, recording.segments), map(" ".join, lists))
    wrong, good = np.bincount(np.concatenate(labels) + 1, minlength=3)[1:].tolist()
    return good, wrong


@cache
def counted_on(background: Path) -> Detector:
    return Detector.parse("all-pmi-avg", background=background)


def variant(method: str, background: Path) -> Detector:
    """Counts the corpus once for all the variants."""
    return replace(counted_on(background), method=method)


def variant_tables(data: Path, background: Path | None) -> Iterator[Table]:
    cells = {}
    for name in HEADLINE:
        heard, said = files(data, name)
        batch, labels = labelled(recordings(heard)[::EVERY], said)
        sources = {
            "pmi, collection": Detector.parse("all-pmi-avg").fit(recordings(heard)),
            "roget": Detector(),
        }
        if background:
            sources["pmi, background"] = counted_on(background)
        sources["vectors"] = Detector()
        for (source, detector), near, aggregate in product(sources.items(), NEIGHBOURHOODS, AGGREGATES):
            measure, comma, corpus = source.partition(",")
            method = f"{near}-{measure}-{aggregate}"
            words = content_words(labels, replace(detector, method=method).score_batch(batch))
            cells.setdefault(method + comma + corpus, []).append(words)
    rows = []
    for method, found in cells.items():
        at_100 = [(1 - words.at(1).cwer / words.unfiltered.cwer, words.at(1).lost) for words in found]
        rows.append([method, *(words.lost_at_half for words in found), *np.mean(at_100, axis=0).tolist()])
    yield percentages(
        "Variants: lost at half", ["variant", *HEADLINE, "cWER cut at K=100", "lost at K=100"], rows
    )


PARTS = {"auto": auto_tables, "keyphrases": keyphrase_tables, "variants": variant_tables}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--background", type=Path)
    parser.add_argument("--only", choices=PARTS, action="append", help="by default, all of them")
    options = parser.parse_args()
    for part in options.only or PARTS:
        for table in PARTS[part](options.data, options.background):
            print(table.to_markdown(), flush=True)


if __name__ == "__main__":
    main()
