"""Fits the name matcher's weights, and measures it on held-out recordings.

python -m benchmarks.fit_names --data DIR

Needs scikit-learn, and huggingface_hub for GPT-2's vocabulary.
"""

import math
import random
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import orjson
from rapidfuzz.distance import Levenshtein
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from benchmarks.name_tables import FOLDS, count_cues, fit_confusions, fit_cues, fit_ordinary, fold
from benchmarks.names import RECOGNISERS, Case, Results, cases, conditions, data_folder, report
from esir.speech.names import evidence
from esir.speech.names.candidates import Candidates, find_candidates
from esir.speech.names.forms import Form, forms_of
from esir.speech.names.judging import judge, shortlist
from esir.speech.names.model import WEIGHTS, Cues, Features, Model, Network
from esir.speech.names.tokens import Transcript, key

ANSWERS = ("said", "whole", "right")


class Example(NamedTuple):
    case: Case
    transcript: Transcript
    forms: list[Form]
    found: Candidates
    features: Features
    """With the `ANSWERS`."""


def _answers(case: Case, transcript: Transcript, forms: list[Form], found: Candidates) -> Features:
    """A form was said if the correct text has it there, and its stretch swallows no correct neighbour."""
    texts = [text for segment in case.said for text in segment.text.split()]
    keys = list(map(key, texts))
    low, high, equal = (np.zeros(len(transcript), int) for _ in range(3))
    for block in Levenshtein.opcodes(transcript.keys, keys):
        at = np.arange(block.src_start, block.src_end)
        place = np.minimum(block.dest_start + at - block.src_start, block.dest_end)
        slack = 0 if block.tag == "equal" else 2
        low[at], high[at], equal[at] = place - slack, place + 1 + slack, not slack
    low, high, equal = low.tolist(), high.tolist(), equal.tolist()

    def has(words: tuple[str, ...], first: int, last: int) -> bool:
        for start in range(max(0, low[first] - len(words) + 1), min(high[last - 1], len(keys))):
            if keys[start] == words[0] and tuple(keys[start : start + len(words)]) == words:
                fits = all(start <= low[at] < start + len(words) for at in range(first, last) if equal[at])
                if fits and not texts[start].islower():
                    return True
        return False

    rows = []
    for number, first, last in zip(
        found.form.tolist(), found.first.tolist(), found.last.tolist(), strict=True
    ):
        form = forms[number]
        said = has(form.keys, first, last)
        whole = said and has(tuple(map(key, form.whole.split())), first, last)
        right = any(equal[at] and transcript.keys[at] not in form.keys for at in range(first, last))
        rows.append((said, whole, right))
    return dict(zip(ANSWERS, np.array(rows, bool).reshape(-1, len(ANSWERS)).T, strict=True))


def example(case: Case, model: Model) -> Example:
    transcript, forms = Transcript(case.heard), [form for name in case.names for form in forms_of(name)]
    found = find_candidates(transcript, forms, model.confusions)
    features = evidence.alone(transcript, forms, found, model) | _answers(case, transcript, forms, found)
    return Example(case, transcript, forms, found, features)


def with_cues(one: Example, model: Model) -> Example:
    return one._replace(features=one.features | evidence.context(one.transcript, one.found, model))


def excerpts(case: Case) -> Iterator[Case]:
    """A few segments, each as a recording by itself. Not all have names, or short texts would seem to."""
    named = [at for at, segment in enumerate(case.said) if segment.entities]
    rng, every = random.Random(case.recording + case.condition), range(len(case.said))
    for at in (*rng.sample(named, min(2, len(named))), *rng.sample(every, min(3, len(every)))):
        yield case._replace(condition="excerpt", heard=case.heard[at : at + 1], said=case.said[at : at + 1])


def lessons(data: Path) -> list[Case]:
    """Fitted on but not reported: long lists, short recordings, and correct text without capitals."""
    return [
        *(c for n, v in enumerate(RECOGNISERS) for c in cases(data, "calls", v, 200, slice(n, None, 11))),
        *cases(data, "squad", "wer23", decoys=700, every=slice(1, None, 16)),
        *(
            short
            for v in (*RECOGNISERS, "reference")
            for c in cases(data, "calls", v)
            for short in excerpts(c)
        ),
        *(short for c in cases(data, "squad", "wer23", decoys=3) for short in excerpts(c)),
        *(
            case._replace(heard=[replace(segment, text=segment.text.lower()) for segment in case.heard])
            for case in cases(data, "calls", "reference", decoys=10, every=slice(0, None, 2))
        ),
    ]


def fit_network(tables: list[Features], answer: str, members: int, units: int, epochs: int = 15) -> Network:
    """Several small networks, averaged into one. Most wrong candidates are left out, the rest weighted up."""
    names = [name for name in tables[0] if name not in ANSWERS]
    inputs = np.concatenate([np.array([table[name] for name in names], np.float32).T for table in tables])
    answers = np.concatenate([table[answer] for table in tables])
    lowest, highest = np.quantile(inputs[:: 1 + len(inputs) // 50_000], [0.0002, 0.9998], axis=0).astype(
        np.float32
    )
    inputs = inputs.clip(lowest, highest)
    centre, scale = inputs.mean(axis=0), np.maximum(inputs.std(axis=0), 0.3)
    inputs = (inputs - centre) / scale
    share = min(1.0, 8 * answers.sum() / (~answers).sum())
    hidden, output, bias = [], [], math.log(share)
    for seed in range(members):
        kept = answers | (np.random.default_rng(seed).random(len(answers)) < share)
        network = MLPClassifier(
            (units,), alpha=0.4, batch_size=512, learning_rate_init=0.003, max_iter=epochs, random_state=seed
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            network.fit(inputs[kept], answers[kept])
        weights = network.coefs_[0] / scale[:, None]
        hidden.append(np.vstack([weights, network.intercepts_[0] - centre @ weights]))
        output.append(network.coefs_[1][:, 0] / members)
        bias += network.intercepts_[1][0] / members
    arrays = (lowest, highest, np.hstack(hidden), np.append(output, bias))
    return Network(names, *(array.astype(float).round(4) for array in arrays))


def fit(examples: list[Example], model: Model, cues_without: Callable[..., Cues], *held: int) -> Model:
    """A model that has seen nothing of the `held` folds.

    An example's cues are counted without its own fold too, or the networks would trust them too much.
    """
    examples = [
        with_cues(one, replace(model, cues=cues_without(*sorted({fold(one.case.recording), *held}))))
        for one in examples
        if fold(one.case.recording) not in held
    ]
    alone = fit_network([one.features for one in examples], "said", 3, 16)
    model = replace(model, cues=cues_without(*held), networks={"alone": alone})
    tables = [shortlist(*one[1:], model)[1] for one in examples]
    halves = [
        {name: values[table["is_first"] + table["is_last"] > 0] for name, values in table.items()}
        for table in tables
    ]
    model.networks["said"] = fit_network(tables, "said", 6, 24)
    model.networks["whole"] = fit_network(halves, "whole", 3, 16)
    model.networks["right"] = fit_network(tables, "right", 2, 16, epochs=6)
    return model


def held_out(
    measured: list[Example], others: list[Example], model: Model, cues_without: Callable[..., Cues]
) -> Results:
    verdicts = {}
    for held in range(FOLDS):
        trial = fit(measured + others, model, cues_without, held)
        for number, one in enumerate(measured):
            if fold(one.case.recording) == held:
                verdicts[number] = judge(*with_cues(one, trial)[1:], trial)
    return [(one.case, verdicts[number]) for number, one in enumerate(measured)]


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


def main(data: Path) -> None:
    counted = count_cues(data)

    @cache
    def cues_without(*folds: int) -> Cues:
        return fit_cues([counts for number, counts in counted.items() if number not in folds])

    model = Model(fit_confusions(data), cues_without(), fit_ordinary(), {})
    measured, others = ([example(case, model) for case in some(data)] for some in (conditions, lessons))
    report(data, held_out(measured, others, model, cues_without))
    save(fit(measured + others, model, cues_without))


if __name__ == "__main__":
    main(data_folder(__doc__))
