"""Fits the weights of the `auto` outlier detector. With no options, it makes the shipped ones.

python -m benchmarks.fit_outliers --data DIR
python -m benchmarks.fit_outliers --data DIR --without squad -o weights.npz
"""

import argparse
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import esir
from esir.evaluation.content_words import GOOD, NOT_CONTENT, label_words
from esir.formats.corpus import read_recordings
from esir.records import Recording, Segment
from esir.speech.arrays import Flags, Floats
from esir.speech.outliers import auto
from esir.speech.outliers.batch import Batch
from esir.speech.outliers.evidence import Evidence
from esir.speech.outliers.network import Network

COLLECTIONS = {
    "squad": ("wer23", "wer44", "wer54"),
    "calls": ("wer13", "wer18", "wer49"),
    "meetings": ("asr",),
}
SAMPLE = Path(esir.__file__).parent / "sample"

ROWS = 120_000
"""From each collection, so that none outweighs another."""

HIDDEN, STEPS, BATCH, RATE = 32, 3000, 512, 0.006
DECAY = 0.007
"""Strong, because the weights must serve recognisers and subjects that they were not fitted on."""


@cache
def recordings(path: Path) -> list[Recording]:
    return list(read_recordings(path))


def references(path: Path, segments: Iterable[Segment]) -> list[Segment]:
    """The correct text of each segment."""
    said = {segment.id: segment for recording in recordings(path) for segment in recording.segments}
    return [said[segment.id] for segment in segments]


def labelled(heard: Sequence[Recording], reference: Path) -> tuple[Batch, NDArray[np.int8]]:
    """A batch of recordings, and each of its tokens' labels."""
    batch = Batch(heard)
    return batch, np.concatenate(label_words(references(reference, batch.segments), batch.segments))


def as_clips(recording: Recording, rng: np.random.Generator) -> list[Recording]:
    """The same words as recordings of a few passages each."""
    size, segments = rng.choice([1, 1, 2, 4, 8]), recording.segments
    return [Recording("", segments[start : start + size]) for start in range(0, len(segments), size)]


def as_utterances(recording: Recording, rng: np.random.Generator) -> Recording:
    """The same words in segments of a sentence or two."""
    size = rng.integers(10, 60)
    tokens = [token for segment in recording.segments for token in segment.text.split()]
    texts = (" ".join(tokens[start : start + size]) for start in range(0, len(tokens), size))
    return Recording("", tuple(Segment("", text) for text in texts))


@cache
def examples(data: Path, collection: str, version: str) -> tuple[Floats, Flags]:
    """Evidence, and whether the word is right. The text is also cut as users' shorter files are."""
    rng = np.random.default_rng(0)
    whole = recordings(data / collection / f"{version}.jsonl.gz")
    batch, labels = labelled(whole, data / collection / "reference.jsonl.gz")
    utterances = [as_utterances(recording, rng) for recording in whole]
    cuts = [
        (0.6, whole),
        (0.1, utterances),
        (0.2, [clip for recording in whole for clip in as_clips(recording, rng)]),
        (0.1, [clip for recording in utterances for clip in as_clips(recording, rng)]),
    ]
    evidence, right = [], []
    for share, cut in cuts:
        batch = Batch(cut)
        places = auto.judged(batch)
        label = labels[batch.token[places]]
        size = round(share * ROWS / len(COLLECTIONS[collection]))
        rows = rng.choice(np.flatnonzero(label != NOT_CONTENT), size)
        evidence.append(np.array([column[rows] for _, column in Evidence(batch, places).columns()], "f4").T)
        right.append(label[rows] == GOOD)
    return np.vstack(evidence), np.concatenate(right)


def fit_network(evidence: Floats, right: Flags) -> Network:
    """Adam on the log loss with weight decay, from a fixed seed."""
    rng, width = np.random.default_rng(0), evidence.shape[1]
    network = Network(
        means=evidence.mean(axis=0, dtype=float),
        deviations=evidence.std(axis=0, dtype=float),
        direct=np.zeros(width),
        hidden=rng.normal(0, 0.5 / width**0.5, (HIDDEN, width)),
        biases=np.zeros(HIDDEN),
        output=rng.normal(0, 0.1, HIDDEN),
        intercept=np.zeros(()),
    )
    inputs = network.standardised(evidence)
    weights = direct, hidden, output, biases, intercept = [
        getattr(network, name) for name in ("direct", "hidden", "output", "biases", "intercept")
    ]
    means, squares = ([np.zeros_like(weight) for weight in weights] for _ in range(2))
    for step in range(1, STEPS + 1):
        rows = rng.integers(len(right), size=BATCH)
        x = inputs[rows]
        units = np.maximum(x @ hidden.T + biases, 0)
        error = (1 / (1 + np.exp(-(x @ direct + units @ output + intercept))) - right[rows]) / BATCH
        back = np.outer(error, output) * (units > 0)
        slopes = (
            error @ x + DECAY * direct,
            back.T @ x + DECAY * hidden,
            error @ units + DECAY * output,
            back.sum(axis=0),
            error.sum(),
        )
        rate = RATE * (1 - step / STEPS) * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
        for weight, mean, square, slope in zip(weights, means, squares, slopes, strict=True):
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope**2 - square)
            weight -= rate * mean / (np.sqrt(square) + 1e-8)
    # Rounding hides the last digits, which differ between BLAS libraries.
    return Network(**{name: np.round(value, 4).astype("f4") for name, value in vars(network).items()})


def fit_blend(network: Network, heard: Sequence[Recording]) -> Floats:
    """Logistic regression by Newton's method. Of our transcripts, only the demo's have confidences."""
    batch, labels = labelled(heard, SAMPLE / "reference.jsonl")
    places = auto.judged(batch)
    odds = auto.text_odds(batch, places, network), auto.recogniser_odds(batch, places)
    x, right = np.column_stack([*odds, np.ones(len(places))]), labels[batch.token[places]] == GOOD
    blend = np.zeros(3)
    for _ in range(20):
        chance = 1 / (1 + np.exp(-x @ blend))
        blend += np.linalg.solve((x.T * chance * (1 - chance)) @ x, x.T @ (right - chance))
    return np.round(blend, 3)


def fit(data: Path, without: str | None = None) -> auto.Weights:
    parts = [
        examples(data, collection, version)
        for collection, versions in COLLECTIONS.items()
        for version in versions
        if collection != without
    ]
    network = fit_network(*map(np.concatenate, zip(*parts, strict=True)))
    return auto.Weights(network, fit_blend(network, recordings(SAMPLE / "interviews.jsonl")))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--without", choices=COLLECTIONS, help="a collection to leave out")
    parser.add_argument("-o", "--output", type=Path, help="by default, the package's own file")
    options = parser.parse_args()
    if options.without and not options.output:
        parser.error("--without needs -o, so that the shipped weights stay whole")
    fit(options.data, options.without).save(options.output or auto.WEIGHTS)


if __name__ == "__main__":
    main()
