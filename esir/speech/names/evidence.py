"""What speaks for or against each candidate by itself: its sound, its spelling and the words around it."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from math import exp, log

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Indel, JaroWinkler, Postfix, Prefix

from esir.speech.arrays import running_totals
from esir.speech.language_model import NATS, trigrams
from esir.speech.names.candidates import Candidates
from esir.speech.names.channel import classes, consonants, syllables, vowels
from esir.speech.names.forms import Form, is_affix
from esir.speech.names.model import Features, Model
from esir.speech.names.readings import readings
from esir.speech.names.tokens import UNKNOWN, Floats, Ints, Transcript, frequency
from esir.speech.words import FUNCTION_WORDS

NEAR = 6
"""How many words on either side count as near a name."""

_APART = "|"
_PEOPLE = "john david michael robert peter mary susan sarah anna smith johnson miller"
_PLACES = "london chicago boston paris germany poland texas china"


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


def _around(values: Floats, found: Candidates) -> Floats:
    """The sum of the values of the tokens near each candidate."""
    sums, first, last = running_totals(np.pad(values, NEAR)), found.first, found.last
    return np.asarray(sums[first + NEAR] - sums[first] + sums[last + 2 * NEAR] - sums[last + NEAR])


@lru_cache(maxsize=1 << 18)
def _attraction(word: str, examples: str, step: int) -> float:
    """By how many nats general English favours such names after the word (step 1), or before it (-1)."""
    if frequency(word) <= UNKNOWN:
        return 0.0
    pairs = [[name, word][::step] for name in examples.split()]
    ratios = [exp(trigrams().prob(pair) * NATS - frequency(pair[0])) for pair in pairs]
    return log(sum(ratios) / len(ratios))


def _of_slot(transcript: Transcript, found: Candidates) -> Features:
    def beside(at: Ints, examples: str, step: int) -> Floats:
        lifts = transcript.each(lambda token: _attraction(token.words[-(step > 0)], examples, step))
        return np.pad(lifts, 1)[at + 1]

    return {
        "person_before": beside(found.first - 1, _PEOPLE, 1),
        "person_after": beside(found.last, _PEOPLE, -1),
        "place_before": beside(found.first - 1, _PLACES, 1),
    }


def _of_form(transcript: Transcript, forms: Sequence[Form], found: Candidates, model: Model) -> Features:
    sharing = Counter(form.keys for form in forms)
    measures: dict[str, Callable[[Form], float]] = {
        "form_phones": lambda form: len("".join(readings(form.text)[:1])),
        "form_words": lambda form: len(form.keys),
        "form_frequency": lambda form: min(map(frequency, form.keys)),
        "form_ordinary": lambda form: min(model.ordinary.get(word, 0) for word in form.keys),
        "form_written": lambda form: np.log1p(min(transcript.counts[word] for word in form.keys)),
        "form_shared": lambda form: np.log(sharing[form.keys]),
        "form_padded": lambda form: is_affix(form.keys[0]) or is_affix(form.keys[-1]),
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
        "abbreviated": _over(np.maximum, transcript.each(lambda token: token.abbreviated), found),
        "opens_with_function": function[found.first],
        "ends_with_function": function[found.last - 1],
        "fits_before": fit[found.first + 1],
        "fits_after": fit[found.last + 1],
        "fluency": np.full(len(found.first), fit.mean()),
        "fluency_nearby": _around(fit[1:-1], found) / (2 * NEAR),
        "pair_before": np.log(transcript.pair_counts[found.first]),
        "pair_after": np.log(transcript.pair_counts[found.last]),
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
        "words_kept": np.fromiter(
            (len(set(a).intersection(b)) for a, b in zip(said, heard, strict=True)), float
        ),
        "extends": np.fromiter(map(str.startswith, written, wanted), float) - found.exact,
    }


def _of_sound(transcript: Transcript, forms: Sequence[Form], found: Candidates) -> Features:
    """What the channel, which weighs every phone alike wherever it stands, leaves out."""
    said = [(readings(form.text) or ("",))[0] for form in forms]
    starts, ends = transcript.offsets[found.first].tolist(), transcript.offsets[found.last].tolist()
    # Joined, so that each view of them takes one call.
    heard = _APART.join([transcript.sound[start:end] for start, end in zip(starts, ends, strict=True)])

    def alike(view: Callable[[str], str], scorer: Callable[..., float]) -> Floats:
        these = np.array(list(map(view, said)), object)[found.form].tolist()
        return np.asarray(
            process.cpdist(these, view(heard).split(_APART)[: len(these)], scorer=scorer), float
        )

    return {
        "same_start": alike(str, Prefix.similarity),
        "same_end": alike(str, Postfix.similarity),
        "like_start": alike(classes, Prefix.similarity),
        "like_end": alike(classes, Postfix.similarity),
        "consonants": alike(consonants, Indel.normalized_similarity),
        "vowels": alike(vowels, Indel.normalized_similarity),
        "syllables_apart": alike(syllables, Indel.distance),
    }


def context(transcript: Transcript, found: Candidates, model: Model) -> Features:
    keys = transcript.keys
    pairs = list(map(" ".join, zip(["", *keys], [*keys, ""], strict=True)))

    def lifts(side: str, phrases: list[str]) -> Floats:
        return np.fromiter(map(model.cues[side].get, phrases, [0.0] * len(phrases)), float)

    # With three places of padding, token i's cue is at i + 3.
    before = np.pad(lifts("before", keys) + lifts("before", pairs[:-1]), 3)
    after = np.pad(lifts("after", keys) + lifts("after", pairs[1:]), 3)
    first, last = found.first, found.last
    return {
        "cue_before": before[first + 2],
        "cue_earlier": np.maximum(before[first + 1], before[first]),
        "cue_after": after[last + 3],
        "cue_later": np.maximum(after[last + 4], after[last + 5]),
        "cues_near": _around(lifts("near", keys), found),
        "cue_in_full": np.pad(lifts("full", keys) + lifts("full", pairs[:-1]), 1)[first],
    }


def alone(transcript: Transcript, forms: Sequence[Form], found: Candidates, model: Model) -> Features:
    """The sound, spelling, likelihood and surroundings of each candidate."""
    features = (
        _of_form(transcript, forms, found, model)
        | _of_stretch(transcript, found, model)
        | _of_match(transcript, forms, found)
        | _of_sound(transcript, forms, found)
        | _of_slot(transcript, found)
        | context(transcript, found, model)
    )
    return features | {
        "likelihood": found.likelihood,
        "likelihood_a_phone": found.likelihood / np.maximum(1, features["form_phones"]),
        "odds": found.likelihood - features["heard_expected"],
        "length_ratio": np.log((1 + features["heard_phones"]) / (1 + features["form_phones"])),
        "listed": np.full(len(found.form), np.log(len(forms))),
    }
