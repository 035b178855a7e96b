"""Fits the weights for name search without metadata, and measures it on held-out calls.

python -m benchmarks.fit_suspects --data DIR

Needs scikit-learn. Run it again after `benchmarks.fit_names`, whose cues and confusions it builds on.
"""

import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from benchmarks.fit_names import FOLDS, count_cues, fit_cues, fold
from benchmarks.names import RECOGNISERS, capitalised, data_folder, print_table, recordings
from esir.evaluation.measures import evaluate
from esir.formats.qrels import read_qrels
from esir.formats.topics import read_topics
from esir.ranking.counts import LONGEST_SOUND, keys, sounds_of
from esir.ranking.sound_alikes import misheard_as
from esir.records import Ranked, Segment
from esir.speech.grams import ALPHABET, LETTERS, letters, sound_of
from esir.speech.mishearing import WEIGHTS, Odds, Tree, places
from esir.speech.names.channel import NOTHING, PHONES
from esir.speech.names.model import fitted
from esir.speech.names.tokens import key
from esir.speech.outliers import Detector
from esir.speech.stretches import REACH, Cues, Stretches
from esir.speech.suspects import Judge, Network

SOURCES = [
    *(("calls", version, slice(None)) for version in RECOGNISERS),
    *(("squad", version, slice(n, None, 3)) for n, version in enumerate(("wer23", "wer44", "wer54"))),
    ("meetings", "asr", slice(None, None, 4)),
]

IMPORTANCE = {"calls": (1, 0.05), "squad": (0.15, 0.025), "meetings": (0.5, 0.05)}
"""What a name and another stretch weigh. Articles are dense enough in names to drown the rest."""

SLACK = 3
"""How many words from its place in the alignment a misheard name may lie."""


class Heard(NamedTuple):
    collection: str
    version: str
    recording: str
    segments: list[Segment]
    scores: list[np.ndarray]
    names: list[tuple[str, int, int]]
    """Each word of a name that was said, and the first and last token that it may have become."""


def _names(said: Segment, heard: Segment, named: set[int], offset: int) -> Iterator[tuple[str, int, int]]:
    words = list(map(key, said.text.split()))
    for block in Levenshtein.opcodes(words, list(map(key, heard.text.split()))):
        slack = 0 if block.tag == "equal" else SLACK
        for at in sorted(named.intersection(range(block.src_start, block.src_end))):
            place = offset + min(block.dest_start + at - block.src_start, block.dest_end)
            yield words[at], place - slack, place + slack


def read(data: Path, collection: str, version: str, every: slice) -> Iterator[Heard]:
    """Where no names are tagged, capitalised words that are hardly ever in lower case stand in for them."""
    correct = {s.id: s for segments in recordings(data, collection, "reference").values() for s in segments}
    lower = Counter(key(word) for s in correct.values() for word in s.text.split() if word.islower())
    for recording, segments in sorted(recordings(data, collection, version).items())[every]:
        names, offset = [], 0
        for segment in segments:
            said = correct.get(segment.id, Segment(segment.id, ""))
            words, named = said.text.split(), set(said.entities)
            if collection != "calls":
                capitals = set().union(*capitalised(said))
                named = {at for at in capitals if lower[key(words[at])] < 2 and not words[at].isupper()}
            names += _names(said, segment, named, offset)
            offset += len(segment.text.split())
        yield Heard(collection, version, recording, segments, Detector().scores(segments), names)


def derive_edits(heard: list[Heard]) -> Odds:
    """The name matcher's confusions, merged into letters and set against each letter's frequency."""
    members = np.zeros((len(ALPHABET) + 1, NOTHING + 1))
    members[[*places("".join(map(LETTERS.get, PHONES))), 0], range(NOTHING + 1)] = 1
    confusions = np.log(
        members / members.sum(axis=1, keepdims=True) @ np.exp(fitted().confusions) @ members.T
    )
    vocabulary = {word for one in heard for segment in one.segments for word in segment.text.split()}
    counts = np.bincount(places(sound_of(vocabulary)), minlength=len(members)) + 1
    background = np.log(counts / counts.sum())
    background[0] = 0
    return (confusions - background).astype(np.float32)


def answers(heard: Heard, stretches: Stretches, edits: Odds, times: Counter) -> np.ndarray:
    """How much each stretch counts as a name: only the one near a name that sounds most like it does.

    A name is as likely to be asked for if it is said once as if it is said often, so repeats count less.
    """
    weights = np.zeros(len(stretches))
    for word, low, high in heard.names:
        near = np.arange(*stretches.first.searchsorted([low - 2, high + 1]))
        near = near[stretches.last[near] >= low]
        if len(near) and len(letters(word)) > 1:
            sounds = [sound_of(stretches.tokens[stretches.first[at] : stretches.last[at] + 1]) for at in near]
            rows, odds = Tree.of(sounds_of(keys(sounds))).search(places(letters(word)), edits)
            if odds.max(initial=0) > 2:
                weights[near[rows[odds.argmax()]]] += times[heard.version, word] ** -0.8
    return weights


def examples(heard: Heard, cues: Cues, edits: Odds, times: Counter) -> tuple[np.ndarray, ...]:
    """Inputs, answers and weights: all names, half of their neighbours, and a few other stretches."""
    scored, plain = (Stretches(heard.segments, s, cues, LONGEST_SOUND) for s in (heard.scores, None))
    names, random = answers(heard, scored, edits, times), np.random.default_rng(len(scored))
    close = np.convolve(names, np.ones(15))[7:-7] > 0
    share = np.where(names > 0, 1, np.where(close, 0.5, 0.06) / (1 if heard.collection == "calls" else 2))
    kept = np.flatnonzero(random.random(len(scored)) < share)
    first, last = scored.first[kept], scored.last[kept] + REACH
    both = (np.hstack([s.windows()[first], s.windows()[last], s.shapes[kept]]) for s in (plain, scored))
    # One in five lacks its outlier scores, as in a collection indexed without them.
    inputs = np.where(random.random((len(kept), 1)) < 0.2, *both)
    name, other = IMPORTANCE[heard.collection]
    return inputs, names[kept] > 0, np.where(names > 0, name * names, other / share)[kept]


def fit_network(tables: list[tuple[np.ndarray, ...]], shapes: int = 5) -> Network:
    inputs, named, weights = map(np.concatenate, zip(*tables, strict=True))
    network = MLPClassifier((24,), alpha=0.05, batch_size=1024, learning_rate_init=0.003, random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        network.set_params(max_iter=8).fit(inputs, named, weights)
    (hidden, output), (biases, intercept) = network.coefs_, network.intercepts_
    return Network(*np.split(hidden[:-shapes], 2), hidden[-shapes:], biases, output[:, 0], intercept)


def surname_map(data: Path, found: dict[str, dict[str, int]], edits: Odds) -> float:
    """MAP from the field `suspects` alone, given each segment's suspects."""
    postings = defaultdict(dict)
    for segment, suspects in found.items():
        for sound, suspicion in suspects.items():
            postings[sound][segment] = suspicion
    table = np.array(
        [keys(postings), *zip(*((len(p), sum(p.values())) for p in postings.values()), strict=True)]
    )
    tree, run = Tree.of(sounds_of(table[0])), {}
    for topic in read_topics(data / "calls" / "topics.tsv"):
        scores = Counter()
        for sound, weight in misheard_as(topic.title, table, tree, edits).items():
            scores.update({segment: weight * tf for segment, tf in postings[sound].items()})
        run[topic.id] = Ranked(*zip(*scores.most_common(), strict=True))
    return evaluate(read_qrels(data / "calls" / "qrels.txt"), run, "map")["map"]


def main(data: Path) -> None:
    heard = [one for source in SOURCES for one in read(data, *source)]
    edits, counted = derive_edits(heard), count_cues(data)
    times = Counter((one.version, word) for one in heard for word, _, _ in one.names)
    # A recording's cues come from the other folds, or the network would trust cues more than they deserve.
    cues = [Cues(fit_cues([c for n, c in counted.items() if n != held])) for held in range(FOLDS)]
    tables = [(fold(one.recording), examples(one, cues[fold(one.recording)], edits, times)) for one in heard]
    judges = [Judge(cues[held], fit_network([t for n, t in tables if n != held])) for held in range(FOLDS)]
    rows = []
    for scored in (True, False):
        found = defaultdict(dict)
        for one in (one for one in heard if one.collection == "calls"):
            scores = one.scores if scored else None
            suspects = judges[fold(one.recording)].suspects(one.segments, scores, LONGEST_SOUND)
            found[one.version].update(zip((segment.id for segment in one.segments), suspects, strict=True))
        maps = [surname_map(data, found[version], edits) for version in RECOGNISERS]
        rows.append(["with" if scored else "without", *(f"{value:.3f}" for value in (*maps, mean(maps)))])
    print_table(", ".join(["outlier scores", *RECOGNISERS, "mean"]), rows)
    np.savez(WEIGHTS, edits=edits, **fit_network([table for _, table in tables])._asdict())


if __name__ == "__main__":
    main(data_folder(__doc__))
