"""What the other candidates in a recording say of each: its rivals, its neighbours and its repeats."""

from collections.abc import Sequence

import numpy as np

from esir.speech.arrays import numbered, running_totals
from esir.speech.names.candidates import Candidates, overlaps
from esir.speech.names.forms import Form
from esir.speech.names.model import Features, probability
from esir.speech.names.tokens import RARE, Floats, Ints, Transcript, frequency

_SENTENCE, _PASSAGE, _TURN = 20, 150, 700
"""In words."""

_NONE = -8.0


class Support:
    """How a recording's candidates stand to one another, whatever is believed of them."""

    def __init__(self, transcript: Transcript, forms: Sequence[Form], found: Candidates) -> None:
        self._found, self._length = found, len(transcript)
        names = numbered([form.name for form in forms])[1]
        self._names, self._name = names.max() + 1, names[found.form]
        self._text = numbered([form.keys for form in forms])[1][found.form]
        self._words = np.array([len(form.keys) for form in forms])[found.form]
        # A given name says little about which of its bearers is meant.
        self._telling = np.array([form.role != "first" for form in forms])[found.form]
        self._rare = np.array([min(map(frequency, form.keys)) < RARE for form in forms])[found.form]
        self._all = np.zeros(len(found.form), np.intp)
        self._one, self._other = overlaps(found, self._all, reach=1)
        spans = zip(found.form.tolist(), found.first.tolist(), found.last.tolist(), strict=True)
        self._repeat = numbered([(form, *transcript.keys[first:last]) for form, first, last in spans])[1]
        words = numbered(["", *transcript.keys, ""])[1]
        self._beside = {"before": words[found.first], "after": words[found.last + 1]}
        self._counts = np.bincount(words)

    def features(self, odds: Floats) -> Features:
        """Given the log odds of each candidate so far."""
        belief = probability(odds)
        return {"so_far": odds} | self._rivals(odds) | self._repeats(belief) | self._recording(belief)

    def _rivals(self, odds: Floats) -> Features:
        one, other, found, words = self._one, self._other, self._found, self._words
        overlap = (found.first[one] < found.last[other]) & (found.first[other] < found.last[one])
        kin = self._name[one] == self._name[other]

        def best(pairs: np.ndarray) -> Floats:
            result = np.full(len(odds), _NONE)
            np.maximum.at(result, one[pairs], odds[other[pairs]])
            return result

        return {
            "rival": best(overlap & ~kin & (self._text[one] != self._text[other])),
            "longer_rival": best(overlap & ~kin & (words[other] > words[one])),
            "longer": best(overlap & kin & (words[other] > words[one])),
            "shorter": best(overlap & kin & (words[other] < words[one])),
            "sibling": best(overlap & kin & (words[other] == words[one])),
            "beside": best(~overlap & kin),
            "stranger_beside": best(~overlap & ~kin),
        }

    def _elsewhere(self, groups: Ints, weights: Floats, back: int = 0, ahead: int = 0) -> Floats:
        """The weight in a candidate's group that does not touch it: within reach, or else anywhere."""
        if not back and not ahead:
            back = ahead = self._length
        first, one, other = self._found.first, self._one, self._other
        place = groups * 2 * (self._length + _TURN) + first
        order = np.argsort(place, kind="stable")
        low, high = (
            running_totals(weights[order])[np.searchsorted(place[order], place + to)]
            for to in (-back, ahead + 1)
        )
        step = first[other] - first[one]
        touching = (groups[one] == groups[other]) & (-back <= step) & (step <= ahead)
        return np.asarray(
            np.maximum(0, high - low - np.bincount(one, weights[other] * touching, len(first)) - weights)
        )

    def _repeats(self, belief: Floats) -> Features:
        name, form, telling = self._name, self._found.form, belief * self._telling
        weights = {
            "name_elsewhere": self._elsewhere(name, telling),
            "name_nearby": self._elsewhere(name, belief, _PASSAGE, _PASSAGE),
            "name_introduced": self._elsewhere(name, telling, _PASSAGE),
            "name_lately": self._elsewhere(name, belief, _TURN),
            "name_earlier": self._elsewhere(name, belief, self._length),
            "name_soon": self._elsewhere(name, belief, 0, _TURN),
            "form_elsewhere": self._elsewhere(form, belief),
            "form_misheard": self._elsewhere(form, belief * ~self._found.exact),
            "form_nearby": self._elsewhere(form, belief, _PASSAGE, _PASSAGE),
            "names_nearby": self._elsewhere(self._all, belief, _SENTENCE, _SENTENCE),
            "names_lately": self._elsewhere(self._all, telling, _TURN),
        }
        # The words that stand by names in this recording are its own cues.
        for side, word in self._beside.items():
            weights[f"habit_{side}"] = 10 * self._elsewhere(word, belief) / (self._counts[word] + 3)
        repeats = np.bincount(self._repeat)[self._repeat]
        return {name: np.log(0.02 + weight) for name, weight in weights.items()} | {
            "repeats": np.log(repeats),
            "repeats_belief": np.log(np.bincount(self._repeat, belief)[self._repeat] / repeats),
        }

    def _recording(self, belief: Floats) -> Features:
        """How much of the list is heard, and how well the transcript spells: a typist needs no repair."""

        def names(weights: Floats) -> float:
            surest = np.zeros(self._names)
            np.maximum.at(surest, self._name, weights)
            return float(surest.sum())

        exact, rare, telling = self._found.exact, belief * self._rare, belief * self._telling
        shares = {
            "list_heard": (names(telling) + 1) / (self._names + 2),
            "list_spelled": (names(telling * exact) + 0.5) / (names(telling) + 1),
            "rare_spelled": (names(rare * exact) + 0.3) / (names(rare) + 1),
            "length": np.log(self._length),
        }
        return {name: np.full(len(belief), share) for name, share in shares.items()}
