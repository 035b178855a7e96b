"""From candidates to mentions, each with the probability that the name was said there."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from esir.records import Mention, Name, Segment
from esir.speech.names import evidence
from esir.speech.names.candidates import Candidates, find_candidates
from esir.speech.names.forms import Form, forms_of, index_forms, widen
from esir.speech.names.model import Features, Model, fitted, probability
from esir.speech.names.tokens import Floats, Transcript

REWRITE = 0.5
"""The confidence from which the text is rewritten."""

FAINTEST = 0.03
"""The confidence below which a mention is not returned."""

_UNSURE = REWRITE - 0.01
_HOPELESS = -6.0
_PLAIN = 0.97


def shortlist(
    transcript: Transcript, forms: Sequence[Form], found: Candidates, features: Features, model: Model
) -> tuple[Candidates, Features]:
    """The candidates that stand a chance alone, with all the evidence on them."""
    odds = model.networks["alone"](features)
    kept = (odds > _HOPELESS) | found.exact
    found, features = found.take(kept), {name: values[kept] for name, values in features.items()}
    return found, features | evidence.together(transcript, forms, found, odds[kept])


def _confidences(features: Features, model: Model) -> tuple[Floats, Floats]:
    """That each form was said, and that a given name was followed by a surname that the recogniser lost."""
    said = probability(model.networks["together"](features))
    # A listed name that is spelled right, and is no ordinary word, needs no other evidence.
    plain = (features["exact"] > 0) & (features["form_ordinary"] <= 0) & (features["is_familiar"] == 0)
    said = np.maximum(said, _PLAIN * plain)
    whole = probability(model.networks["whole"](features)) * features["is_first"]
    # Words of which nothing was heard may help a search, but are never written into the text.
    return said, np.minimum(whole, said).clip(max=_UNSURE)


def _settle(mentions: list[Mention]) -> Iterator[Mention]:
    """Drops what adds nothing, and leaves one name above the rewrite level in any place."""
    held: dict[int, list[Mention]] = {}
    for mention in sorted(mentions, key=_precedence):
        others = [other for at in range(mention.first, mention.last) for other in held.get(at, ())]
        if any(_covers(other, mention) for other in others):
            continue
        if any(other.confidence >= REWRITE and not _contains(other, mention) for other in others):
            share = max(1 - other.confidence for other in others if other.confidence >= REWRITE)
            mention = replace(mention, confidence=round(min(mention.confidence, share, _UNSURE), 3))
        if mention.confidence >= FAINTEST:
            for at in range(mention.first, mention.last):
                held.setdefault(at, []).append(mention)
            yield mention


def _precedence(mention: Mention) -> tuple[float, ...]:
    sure = mention.confidence >= REWRITE
    words = len(mention.likely.split())
    return -sure, -mention.confidence - sure * 0.45 * words, -words, mention.first


def _contains(whole: Mention, part: Mention) -> bool:
    return set(part.likely.split()) <= set(whole.likely.split())


def _covers(whole: Mention, part: Mention) -> bool:
    """Whether one mention gives the index all that another would."""
    if not _contains(whole, part):
        return False
    if whole.name != part.name and whole.likely != part.likely:
        return whole.confidence >= REWRITE
    known = set(" ".join(index_forms(whole)).split())
    return whole.confidence > part.confidence - 0.1 and known.issuperset(" ".join(index_forms(part)).split())


def judge(
    transcript: Transcript, forms: Sequence[Form], found: Candidates, features: Features, model: Model
) -> list[list[Mention]]:
    """The mentions among a recording's candidates, by segment."""
    found, features = shortlist(transcript, forms, found, features, model)
    mentions: list[list[Mention]] = [[] for _ in transcript.starts[1:]]
    for lost, confidences in enumerate(_confidences(features, model)):
        for at in np.flatnonzero(confidences >= FAINTEST):
            form, first, last = forms[found.form[at]], int(found.first[at]), int(found.last[at])
            segment = transcript.segment[first]
            start, heard = int(transcript.starts[segment]), " ".join(transcript.texts[first:last])
            likely, confidence = form.whole if lost else form.text, round(float(confidences[at]), 3)
            mentions[segment].append(
                Mention(first - start, last - start, heard, likely, form.name, confidence)
            )
    return [sorted(_settle(some), key=lambda m: (m.first, -m.last, -m.confidence)) for some in mentions]


def find_mentions(
    segments: Sequence[Segment], names: Sequence[Name], variants: Sequence[Name] = ()
) -> list[list[Mention]]:
    """For each segment of one recording, the stretches that are one of its names or sound like one.

    `variants` are the collection's groups of equivalent names, which widen those in `names`.
    """
    forms = [form for name in widen(names, variants) for form in forms_of(name)]
    if not forms or not (transcript := Transcript(segments)):
        return [[] for _ in segments]
    model = fitted()
    found = find_candidates(transcript, forms, model.confusions)
    return judge(transcript, forms, found, evidence.alone(transcript, forms, found, model), model)
