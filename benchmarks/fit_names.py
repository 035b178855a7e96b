"""Fits the name matcher's weights, and measures it on held-out recordings.

python -m benchmarks.fit_names --data DIR

Needs scikit-learn, and huggingface_hub for GPT-2's vocabulary.
"""

import math
import warnings
import zlib
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import orjson
from huggingface_hub import hf_hub_download
from rapidfuzz.distance import Levenshtein
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from benchmarks.names import (
    RECOGNISERS,
    Case,
    capitalised,
    cases,
    conditions,
    data_folder,
    references,
    report,
)
from esir.speech.names import evidence
from esir.speech.names.candidates import Candidates, find_candidates
from esir.speech.names.channel import NOTHING
from esir.speech.names.forms import Form, forms_of, table
from esir.speech.names.mentions import judge, shortlist
from esir.speech.names.model import WEIGHTS, Features, Model, Network
from esir.speech.names.tokens import Transcript, describe, frequency, key

FOLDS = 4


def fit_ordinary() -> dict[str, float]:
    """GPT-2 numbers its tokens by frequency, so `mark` against `Mark` tells how a word is usually written."""
    ranks = orjson.loads(Path(hf_hub_download("openai-community/gpt2", "vocab.json")).read_bytes())
    levels = {}
    for word in sorted({token[1:].lower() for token in ranks if token[0] == "Ġ" and token[1:].isalpha()}):
        lower, upper = (ranks.get(f"Ġ{spelling}", 100_000) for spelling in (word, word.title()))
        if frequency(word) > -16 and lower != upper:
            level = max(-2, min(3, math.ceil(1.5 * math.log(upper / lower)) + (lower < 100_000)))
            levels[word] = float(level or (1 if lower < 100_000 else -1))
    return levels


def _aligned(confusions: list[list[float]], said: bytes, heard: bytes) -> list[tuple[int, int]]:
    best = {(0, 0): (0.0, None)}
    for i in range(len(said) + 1):
        for j in range(i == 0, len(heard) + 1):
            moves = [(i - 1, j - 1, said[i - 1], heard[j - 1])] if i and j else []
            moves += [(i - 1, j, said[i - 1], NOTHING)] if i else []
            moves += [(i, j - 1, NOTHING, heard[j - 1])] if j else []
            best[i, j] = max((best[m[:2]][0] + confusions[m[2]][m[3]], m) for m in moves)
    pairs, move = [], best[len(said), len(heard)][1]
    while move:
        pairs.append(move[2:])
        move = best[move[:2]][1]
    return pairs


def fit_confusions(data: Path) -> np.ndarray:
    """Viterbi training on misrecognised rare words. The calls are left out, to be measured on."""
    errors = set()
    for case in cases(data, "squad", "wer23") + cases(data, "meetings", "asr", every=slice(None, None, 3)):
        for segments in zip(case.said, case.heard, strict=True):
            said, heard = (list(map(describe, segment.text.split())) for segment in segments)
            blocks = Levenshtein.opcodes([t.key for t in said], [t.key for t in heard]).as_matching_blocks()
            for before, after in zip(blocks, blocks[1:], strict=False):  # noqa: RUF007
                meant, written = (
                    said[before.a + before.size : after.a],
                    heard[before.b + before.size : after.b],
                )
                if 0 < len(meant) <= 2 and 0 < len(written) <= 4 and min(t.frequency for t in meant) < -11:
                    errors.add(tuple("".join(t.sound for t in side).encode() for side in (meant, written)))
    usable = [pair for pair in sorted(errors) if all(pair) and 0.5 < len(pair[0]) / len(pair[1]) < 2]
    confusions = np.where(np.eye(NOTHING + 1), 0.0, -4.0)
    for _ in range(3):
        counts, rows = np.full_like(confusions, 0.5), confusions.tolist()
        for said, heard in usable:
            np.add.at(counts, tuple(zip(*_aligned(rows, said, heard), strict=True)), 1)
        counts[NOTHING, NOTHING] = counts[:NOTHING].sum()
        confusions = np.log(counts / counts.sum(axis=1, keepdims=True))
    return confusions.round(2)


def fold(recording: str) -> int:
    return zlib.crc32(recording.encode()) % FOLDS


def count_cues(data: Path) -> dict[int, tuple[Counter, Counter, Counter]]:
    """By fold: how often each phrase occurs, how often by a name, and by one in how many recordings."""
    counted = defaultdict(lambda: (Counter(), Counter(), Counter()))
    for collection, step in (("calls", 1), ("squad", 2), ("meetings", 6)):
        for recording, segments in list(references(data, collection)[0].items())[::step]:
            phrases, cues, spread = counted[fold(recording)]
            here = Counter()
            for segment in segments:
                words = list(map(key, segment.text.split()))
                phrases.update([*words, *map(" ".join, zip(words, words[1:], strict=False)), None])  # noqa: RUF007
                named = set(segment.entities) if collection == "calls" else set().union(*capitalised(segment))
                # Names in encyclopaedia articles are so dense that they would drown the rest.
                weight = 0.15 if collection == "squad" else 1.0
                words = ["#" if at in named else word for at, word in enumerate(words)]
                for at in sorted(named):
                    sides = []
                    if at - 1 not in named:
                        sides += [("before", words[max(0, at - size) : at]) for size in (1, 2) if size <= at]
                        sides += [("near", [word]) for word in words[max(0, at - evidence.NEAR) : at]]
                    if at + 1 not in named:
                        sides += [
                            ("after", words[at + 1 : at + 1 + size])
                            for size in (1, 2)
                            if at + size < len(words)
                        ]
                        sides += [("near", [word]) for word in words[at + 1 : at + 1 + evidence.NEAR]]
                    for side, phrase in sides:
                        here[side, " ".join(phrase)] += weight
            cues.update(here)
            spread.update(here.keys())
    return counted


def fit_cues(counted: list[tuple[Counter, Counter, Counter]]) -> dict[str, dict[str, float]]:
    """Each phrase's smoothed log lift; that of two words is over and above that of the one beside the name."""
    phrases, cues, spread = (sum(column, Counter()) for column in zip(*counted, strict=True))
    words = sum(count for phrase, count in phrases.items() if phrase and " " not in phrase)
    lifts = {}
    for side in ("before", "after", "near"):
        rate = sum(n for (s, phrase), n in cues.items() if s == side and " " not in phrase) / words
        smoothing, inner = (6.0 if side == "near" else 1.0), -(side == "before")
        found = lifts[side] = {}
        for phrase in sorted(filter(None, phrases), key=lambda phrase: (" " in phrase, phrase)):
            if side == "near" and " " in phrase:
                break
            known = found.get(phrase.split(" ")[inner], 0) if " " in phrase else 0
            lift = math.log(
                (cues[side, phrase] + smoothing) / (phrases[phrase] * rate * math.exp(known) + smoothing)
            )
            if lift < -0.5 or (lift > 0.5 and spread[side, phrase] >= 4):
                found[phrase] = round(lift, 1)
    for cue in ", ".join(table("name_cues.txt")).split(", "):
        side, phrase = "before" if cue.endswith("_") else "after", key(cue.strip("_ "))
        known = lifts[side].get(phrase.split()[-(side == "before")], 0) if " " in phrase else 0
        lifts[side][phrase] = round(
            max(lifts[side].get(phrase, 0), (3.0 if side == "before" else 2.0) - known), 1
        )
    return lifts


class Example(NamedTuple):
    case: Case
    transcript: Transcript
    forms: list[Form]
    found: Candidates
    features: Features
    """With the answers, under `said` and `whole`."""


def _answers(case: Case, transcript: Transcript, forms: list[Form], found: Candidates) -> Features:
    """A candidate is right if the correct text has its form there, and it swallows no correct neighbour."""
    texts = [text for segment in case.said for text in segment.text.split()]
    keys = list(map(key, texts))
    low, high, equal = (np.zeros(len(transcript), int) for _ in range(3))
    for block in Levenshtein.opcodes(transcript.keys, keys):
        at = np.arange(block.src_start, block.src_end)
        place = np.minimum(block.dest_start + at - block.src_start, block.dest_end)
        slack = 0 if block.tag == "equal" else 2
        low[at], high[at], equal[at] = place - slack, place + 1 + slack, not slack

    def has(words: tuple[str, ...], first: int, last: int) -> bool:
        right = [low[at] for at in range(first, last) if equal[at]]
        for start in range(max(0, low[first] - len(words) + 1), min(high[last - 1], len(keys))):
            if keys[start] == words[0] and tuple(keys[start : start + len(words)]) == words:
                fits = all(start <= at < start + len(words) for at in right)
                if fits and not texts[start].islower():
                    return True
        return False

    spans = list(zip(found.form.tolist(), found.first.tolist(), found.last.tolist(), strict=True))
    present = set(keys)
    said = [forms[form].keys[0] in present and has(forms[form].keys, *span) for form, *span in spans]
    whole = [
        right and has(tuple(map(key, forms[form].whole.split())), *span)
        for right, (form, *span) in zip(said, spans, strict=True)
    ]
    return {"said": np.array(said), "whole": np.array(whole)}


def example(case: Case, model: Model) -> Example:
    transcript, forms = Transcript(case.heard), [form for name in case.names for form in forms_of(name)]
    found = find_candidates(transcript, forms, model.confusions)
    features = evidence.alone(transcript, forms, found, model) | _answers(case, transcript, forms, found)
    return Example(case, transcript, forms, found, features)


def fit_network(tables: list[Features], answer: str, members: int, units: int, decay: float) -> Network:
    """Several small networks, averaged into one. Most of the wrong candidates are left out, the rest weighted up."""
    names = [name for name in tables[0] if name not in ("said", "whole")]
    inputs = np.concatenate([np.column_stack([features[name] for name in names]) for features in tables])
    answers = np.concatenate([features[answer] for features in tables])
    lowest, highest = np.quantile(inputs, [0.0002, 0.9998], axis=0)
    inputs = inputs.clip(lowest, highest)
    centre, scale = inputs.mean(axis=0), np.maximum(inputs.std(axis=0), 0.3)
    inputs = ((inputs - centre) / scale).astype(np.float32)
    share = min(1.0, 5 * answers.sum() / (~answers).sum())
    hidden, output, bias = [], [], math.log(share)
    for seed in range(members):
        kept = answers | (np.random.default_rng(seed).random(len(answers)) < share)
        network = MLPClassifier(
            (units,), alpha=decay, batch_size=512, learning_rate_init=0.004, max_iter=25, random_state=seed
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            network.fit(inputs[kept], answers[kept])
        weights = network.coefs_[0] / scale[:, None]
        hidden.append(np.vstack([weights, network.intercepts_[0] - centre @ weights]))
        output.append(network.coefs_[1][:, 0] / members)
        bias += network.intercepts_[1][0] / members
    arrays = (lowest, highest, np.hstack(hidden), np.append(output, bias))
    return Network(names, *(array.astype(float).round(4) for array in arrays))


def with_cues(examples: list[Example], model: Model) -> list[Example]:
    return [
        e._replace(features=e.features | evidence.context(e.transcript, e.found, model)) for e in examples
    ]


def fit_networks(examples: list[Example], model: Model) -> Model:
    model = replace(
        model, networks={"alone": fit_network([e.features for e in examples], "said", 2, 16, 0.1)}
    )
    tables = [shortlist(*e[1:], model)[1] for e in examples]
    given = [
        {name: values[features["is_first"] > 0] for name, values in features.items()} for features in tables
    ]
    model.networks["together"] = fit_network(tables, "said", 4, 16, 0.2)
    model.networks["whole"] = fit_network(given, "whole", 2, 12, 0.2)
    return model


def save(model: Model) -> None:
    levels = defaultdict(list)
    for word, level in model.ordinary.items():
        levels[str(level)].append(word)
    saved = {
        "confusions": model.confusions,
        "cues": model.cues,
        "ordinary": {level: " ".join(words) for level, words in levels.items()},
        "networks": {name: list(network) for name, network in model.networks.items()},
    }
    WEIGHTS.write_bytes(orjson.dumps(saved, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE))


def long_lists(data: Path) -> list[Case]:
    """So that the networks learn how much less a resemblance means in a long list."""
    return [
        *(c for n, v in enumerate(RECOGNISERS) for c in cases(data, "calls", v, 200, slice(n, None, 11))),
        *cases(data, "squad", "wer23", decoys=700, every=slice(1, None, 16)),
    ]


def teaches(case: Case) -> bool:
    """The calls' correct text is kept for measuring alone."""
    return case.condition != "calls reference"


def main(data: Path) -> None:
    counted = count_cues(data)
    model = Model(fit_confusions(data), fit_cues(list(counted.values())), fit_ordinary(), {})
    measured = [example(case, model) for case in conditions(data)]
    examples = [e for e in measured if teaches(e.case)] + [example(case, model) for case in long_lists(data)]
    mentions = {}
    for held in range(FOLDS):
        trial = replace(
            model, cues=fit_cues([counts for number, counts in counted.items() if number != held])
        )
        trial = fit_networks(with_cues([e for e in examples if fold(e.case.recording) != held], trial), trial)
        for e in with_cues([e for e in measured if fold(e.case.recording) == held], trial):
            mentions[e.case[:2]] = judge(*e[1:], trial)
    report(data, [(e.case, mentions[e.case[:2]]) for e in measured])
    save(fit_networks(examples, model))


if __name__ == "__main__":
    main(data_folder(__doc__))
