"""Weighs the evidence: how probable it is that a name was said in each place."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from esir.records import Mention, Name, Segment
from esir.speech.names import evidence
from esir.speech.names.candidates import Candidates, find_candidates
from esir.speech.names.forms import Form, forms_of, widen
from esir.speech.names.model import Features, Model, fitted, probability
from esir.speech.names.support import Support
from esir.speech.names.tokens import Transcript

REWRITE = 0.5
"""The confidence from which a mention is sure: likelier than not."""

UNSURE = REWRITE - 0.01

FAINTEST = 0.03
"""The confidence below which a mention is not returned."""

_HOPELESS = -5.5
_PLAIN = 0.97


class Verdict(NamedTuple):
    """A possible mention. Those of one segment may overlap and contradict each other."""

    mention: Mention
    as_heard: float
    """The probability that the words are right as they stand, so that writing the name would spoil them."""


def shortlist(
    transcript: Transcript, forms: Sequence[Form], found: Candidates, features: Features, model: Model
) -> tuple[Candidates, Features]:
    """The candidates that stand a chance alone, with all the evidence on them."""
    odds = model.networks["alone"](features)
    kept = (odds > _HOPELESS) | found.exact
    found, features = found.take(kept), {name: values[kept] for name, values in features.items()}
    return found, features | Support(transcript, forms, found).features(odds[kept])


def _beliefs(
    forms: Sequence[Form], found: Candidates, features: Features, model: Model
) -> Iterator[tuple[int, str, float, float]]:
    """Each candidate worth keeping, with a text, the probability of that, and of the words as heard."""
    said, whole, right = (probability(model.networks[name](features)) for name in ("said", "whole", "right"))
    # A listed name that is spelled right, and is no ordinary word, needs no other evidence.
    plain = found.exact & (features["form_ordinary"] <= 0) & (features["is_familiar"] == 0)
    said = np.maximum(said, _PLAIN * plain)
    for at in np.flatnonzero(said >= FAINTEST).tolist():
        yield at, forms[found.form[at]].text, said[at], right[at] * ~found.exact[at]
    # Recognisers drop words that they do not know, so half of a name may be all that is left of it.
    whole = np.minimum(whole, said) * (np.maximum(features["longer"], features["beside"]) < 0)
    # A surname often stands alone, so supplying its given name takes more.
    whole *= features["is_first"] + features["is_last"] * (whole >= REWRITE)
    for at in np.flatnonzero(whole >= FAINTEST).tolist():
        # A word of which nothing was heard is never sure.
        yield at, forms[found.form[at]].whole, min(whole[at], UNSURE), 1 - whole[at]


def judge(
    transcript: Transcript, forms: Sequence[Form], found: Candidates, features: Features, model: Model
) -> list[list[Verdict]]:
    """The verdicts on a recording's candidates, by segment."""
    found, features = shortlist(transcript, forms, found, features, model)
    verdicts: list[list[Verdict]] = [[] for _ in transcript.starts[1:]]
    for at, likely, confidence, as_heard in _beliefs(forms, found, features, model):
        first, last, name = int(found.first[at]), int(found.last[at]), forms[found.form[at]].name
        segment = transcript.segment[first]
        start, heard = int(transcript.starts[segment]), " ".join(transcript.texts[first:last])
        mention = Mention(first - start, last - start, heard, likely, name, round(float(confidence), 3))
        verdicts[segment].append(Verdict(mention, float(as_heard)))
    return verdicts


def listen(
    segments: Sequence[Segment], names: Sequence[Name], variants: Sequence[Name]
) -> list[list[Verdict]]:
    """For each segment of one recording, the verdicts on all that resembles one of its names."""
    forms = [form for name in widen(names, variants) for form in forms_of(name)]
    if not forms or not (transcript := Transcript(segments)):
        return [[] for _ in segments]
    model = fitted()
    found = find_candidates(transcript, forms, model.confusions)
    return judge(transcript, forms, found, evidence.alone(transcript, forms, found, model), model)
