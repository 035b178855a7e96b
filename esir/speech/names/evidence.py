"""What speaks for or against each candidate: by itself, and then among the others in its recording."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Indel, JaroWinkler

from esir.speech.names.candidates import Candidates, overlaps
from esir.speech.names.forms import Form, readings
from esir.speech.names.model import Features, Model, probability
from esir.speech.names.tokens import Floats, Ints, Transcript, frequency, totals
from esir.speech.words import FUNCTION_WORDS

NEAR = 6
"""How many words on either side count as near a name."""

_PASSAGE = 150
_NONE = -8.0


def _numbered(values: Iterable[Hashable]) -> Ints:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], np.intp)


def _over(reduce: np.ufunc, values: Floats, found: Candidates) -> Floats:
    """The least, greatest or sum of the tokens' values in each candidate."""
    result = values[found.first]
    for step in range(1, (found.last - found.first).max(initial=0)):
        result = np.where(
            found.first + step < found.last,
            reduce(result, values.take(found.first + step, mode="clip")),
            result,
        )
    return result


def _of_form(transcript: Transcript, forms: Sequence[Form], found: Candidates, model: Model) -> Features:
    sharing = Counter(form.keys for form in forms)
    measures: dict[str, Callable[[Form], float]] = {
        "form_phones": lambda form: len("".join(readings(form.text)[:1])),
        "form_words": lambda form: len(form.keys),
        "form_frequency": lambda form: min(map(frequency, form.keys)),
        "form_ordinary": lambda form: min(model.ordinary.get(word, 0) for word in form.keys),
        "form_written": lambda form: np.log1p(min(transcript.counts[word] for word in form.keys)),
        "form_shared": lambda form: np.log(sharing[form.keys]),
        "is_first": lambda form: form.role == "first",
        "is_last": lambda form: form.role == "last",
        "is_whole": lambda form: form.role == "whole",
        "is_familiar": lambda form: form.familiar,
    }
    return {name: np.fromiter(map(measure, forms), float)[found.form] for name, measure in measures.items()}


def _of_stretch(transcript: Transcript, found: Candidates, model: Model) -> Features:
    ordinary = transcript.each(lambda token: model.ordinary.get(token.key, 0))
    function = transcript.each(lambda token: token.key in FUNCTION_WORDS)
    common = transcript.each(lambda token: token.frequency)
    fit = np.pad(transcript.expectedness - common, 1)
    counts = transcript.each(lambda token: transcript.counts[token.key])
    return {
        "heard_phones": (transcript.offsets[found.last] - transcript.offsets[found.first]).astype(float),
        "heard_words": (found.last - found.first).astype(float),
        "heard_expected": _over(np.add, transcript.expectedness, found),
        "heard_frequency": _over(np.minimum, common, found),
        "heard_written": np.log(_over(np.minimum, counts, found)),
        "least_ordinary": _over(np.minimum, ordinary, found),
        "most_ordinary": _over(np.maximum, ordinary, found),
        "fewest_capitals": _over(np.minimum, transcript.capitals, found),
        "most_capitals": _over(np.maximum, transcript.capitals, found),
        "opens_with_function": function[found.first],
        "ends_with_function": function[found.last - 1],
        "fits_before": fit[found.first + 1],
        "fits_after": fit[found.last + 1],
        "fluency": np.full(len(found.first), fit.mean()),
    }


def _of_match(transcript: Transcript, forms: Sequence[Form], found: Candidates) -> Features:
    said = [forms[number].keys for number in found.form.tolist()]
    heard = [transcript.keys[a:b] for a, b in zip(found.first.tolist(), found.last.tolist(), strict=True)]
    wanted, written = list(map("".join, said)), list(map("".join, heard))

    def alike(these: list[str], those: list[str]) -> Floats:
        return np.asarray(process.cpdist(these, those, scorer=Indel.normalized_similarity), float)

    return {
        "exact": found.exact.astype(float),
        "letters": alike(wanted, written),
        "first_letters": alike([words[0] for words in said], [words[0] for words in heard]),
        "last_letters": alike([words[-1] for words in said], [words[-1] for words in heard]),
        "opening_letters": np.asarray(process.cpdist(wanted, written, scorer=JaroWinkler.similarity), float),
        "extends": np.fromiter(map(str.startswith, written, wanted), float) - found.exact,
    }


def context(transcript: Transcript, found: Candidates, model: Model) -> Features:
    keys = transcript.keys
    pairs = list(map(" ".join, zip(["", *keys], [*keys, ""], strict=True)))

    def lifts(side: str, phrases: list[str]) -> Floats:
        return np.fromiter(map(model.cues[side].get, phrases, [0.0] * len(phrases)), float)

    # With three places of padding, token i's cue is at i + 3.
    before = np.pad(lifts("before", keys) + lifts("before", pairs[:-1]), 3)
    after = np.pad(lifts("after", keys) + lifts("after", pairs[1:]), 3)
    near = totals(np.pad(lifts("near", keys), NEAR))
    first, last = found.first, found.last
    return {
        "cue_before": before[first + 2],
        "cue_earlier": np.maximum(before[first + 1], before[first]),
        "cue_after": after[last + 3],
        "cue_later": np.maximum(after[last + 4], after[last + 5]),
        "cues_near": near[first + NEAR] - near[first] + near[last + 2 * NEAR] - near[last + NEAR],
    }


def alone(transcript: Transcript, forms: Sequence[Form], found: Candidates, model: Model) -> Features:
    """The sound, spelling, likelihood and surroundings of each candidate."""
    features = (
        _of_form(transcript, forms, found, model)
        | _of_stretch(transcript, found, model)
        | _of_match(transcript, forms, found)
        | context(transcript, found, model)
    )
    return features | {
        "likelihood": found.likelihood,
        "likelihood_a_phone": found.likelihood / np.maximum(1, features["form_phones"]),
        "odds": found.likelihood - features["heard_expected"],
        "listed": np.full(len(found.form), np.log(len(forms))),
    }


def together(transcript: Transcript, forms: Sequence[Form], found: Candidates, odds: Floats) -> Features:
    """How each candidate's rivals, neighbours and repeats were judged alone."""
    belief, size = probability(odds), len(odds)
    names = _numbered(form.name for form in forms)
    name, text = names[found.form], _numbered(form.keys for form in forms)[found.form]
    words = np.array([len(form.keys) for form in forms])[found.form]
    one, other = overlaps(found, np.zeros(size, np.intp), reach=1)
    overlap = (found.first[one] < found.last[other]) & (found.first[other] < found.last[one])
    kin = name[one] == name[other]

    def best(pairs: np.ndarray) -> Floats:
        result = np.full(size, _NONE)
        np.maximum.at(result, one[pairs], odds[other[pairs]])
        return result

    def elsewhere(groups: Ints, weights: Floats, reach: int = len(transcript)) -> Floats:
        """The weight in a candidate's group that lies within reach but does not touch it."""
        place = groups * 3 * (len(transcript) + _PASSAGE) + found.first
        order = np.argsort(place, kind="stable")
        low, high = (
            totals(weights[order])[np.searchsorted(place[order], place + to)] for to in (-reach, reach)
        )
        here = np.bincount(one, weights[other] * (groups[one] == groups[other]), size) + weights
        return np.asarray(np.maximum(0, high - low - here))

    # A given name says little about which of its bearers is meant.
    telling = belief * np.array([form.role != "first" for form in forms])[found.form]
    heard = (
        tuple(transcript.keys[a:b]) for a, b in zip(found.first.tolist(), found.last.tolist(), strict=True)
    )
    repeat = _numbered(zip(found.form.tolist(), heard, strict=True))
    repeats = np.bincount(repeat)[repeat]
    surest = np.zeros(len(forms))
    np.maximum.at(surest, name, telling)
    return {
        "alone": odds,
        "rival": best(overlap & ~kin & (text[one] != text[other])),
        "longer_rival": best(overlap & ~kin & (words[other] > words[one])),
        "longer": best(overlap & kin & (words[other] > words[one])),
        "shorter": best(overlap & kin & (words[other] < words[one])),
        "sibling": best(overlap & kin & (words[other] == words[one])),
        "beside": best(~overlap & kin),
        "stranger_beside": best(~overlap & ~kin),
        "name_elsewhere": np.log(0.02 + elsewhere(name, telling)),
        "name_nearby": np.log(0.02 + elsewhere(name, belief, _PASSAGE)),
        "name_introduced": np.log(0.02 + elsewhere(name, telling, _PASSAGE)),
        "form_elsewhere": np.log(0.02 + elsewhere(found.form, belief)),
        "form_misheard": np.log(0.02 + elsewhere(found.form, belief * ~found.exact)),
        "form_nearby": np.log(0.02 + elsewhere(found.form, belief, _PASSAGE)),
        "names_nearby": np.log(0.02 + elsewhere(np.zeros(size, np.intp), belief, 20)),
        "repeats": np.log(repeats),
        "repeats_belief": np.log(np.bincount(repeat, belief)[repeat] / repeats),
        "list_heard": np.full(size, (surest.sum() + 1) / (names.max() + 3)),
    }
