"""The first pass: stretches of a transcript that sound enough like a form to be worth judging."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import Indel, LCSseq

from esir.speech.arrays import running_totals
from esir.speech.names.channel import HISSES, Stretches, likelihoods, with_classes
from esir.speech.names.forms import Form
from esir.speech.names.readings import readings
from esir.speech.names.tokens import RARE, Floats, Ints, Transcript

_LEAST_OVERLAP = 0.55
_LEAST_ODDS = -4.0
_LEAST_LETTERS = 0.75
_CLOSE = 3.0
_FORMS_A_STRETCH = 12
_CELLS = 1 << 23


class Candidates(NamedTuple):
    """Parallel arrays: tokens `first:last` may be `forms[form]`."""

    form: Ints
    first: Ints
    last: Ints
    likelihood: Floats
    """log P(the stretch's phones | the form's)."""
    exact: NDArray[np.bool_]

    def take(self, which: Ints | NDArray[np.bool_]) -> "Candidates":
        return Candidates._make(column[which] for column in self)


def ranges(starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """Every (i, j) with `starts[i] <= j < ends[i]`."""
    counts = ends - starts
    owners = np.repeat(np.arange(len(starts)), counts)
    return owners, np.arange(len(owners)) + np.repeat(ends - np.cumsum(counts), counts)


def overlaps(found: Candidates, groups: Ints, reach: int = 0) -> tuple[Ints, Ints]:
    """Every ordered pair of candidates in one group that overlap, or would if longer by `reach`."""
    base = groups * (found.last.max(initial=0) + reach + 1)
    order = np.argsort(base + found.first, kind="stable")
    ends = np.searchsorted((base + found.first)[order], (base + found.last + reach)[order])
    one, other = (order[side] for side in ranges(np.arange(len(order)) + 1, ends))
    return np.concatenate([one, other]), np.concatenate([other, one])


def _stretches(transcript: Transcript, most_words: int) -> tuple[Ints, Ints]:
    """Every run of tokens that no pause, mark or segment boundary divides."""
    markup = transcript.each(lambda token: token.markup or not token.sound)
    breaks = transcript.each(lambda token: token.pause)
    breaks[transcript.starts[1:] - 1] = 1
    starts = np.arange(len(transcript))
    first, last = ranges(starts + 1, np.minimum(starts + most_words, len(transcript)) + 1)
    marks, pauses = running_totals(markup), running_totals(breaks)
    whole = (marks[last] == marks[first]) & (pauses[last - 1] == pauses[first])
    return first[whole], last[whole]


def _resembling(wanted: list[str], sound: str, starts: Ints, ends: Ints) -> Iterator[tuple[Ints, Ints]]:
    """(reading, stretch) pairs that have most of their phones in common, like phones counting half."""
    doubled = with_classes(sound)
    order = np.argsort(ends - starts, kind="stable")
    lengths, sizes = (ends - starts)[order], np.array([len(reading) for reading in wanted])
    queries = np.array([with_classes(reading) for reading in wanted], object)
    # Long lists resemble everything a little, so they are held to more.
    least = _LEAST_OVERLAP + 0.033 * max(0.0, np.log(len(wanted) / 80))
    for length in np.unique(lengths):
        rows = np.flatnonzero(2 * np.minimum(sizes, length) >= (least + 0.12) * (sizes + length))
        if not len(rows):
            continue
        needed = np.ceil(least * (sizes[rows] + length)).astype(np.int16)[:, None]
        alike = order[slice(*np.searchsorted(lengths, [length, length + 1]))]
        for block in np.array_split(alike, len(alike) * len(rows) // _CELLS + 1):
            width = 2 * int(length)
            heard = [doubled[start : start + width] for start in (2 * starts[block]).tolist()]
            common = process.cdist(queries[rows].tolist(), heard, scorer=LCSseq.similarity, dtype=np.int16)
            row, column = np.divmod(np.flatnonzero(common >= needed), len(block))
            yield rows[row], block[column]


def _by_sound(transcript: Transcript, forms: Sequence[Form], confusions: Floats) -> Iterator[Candidates]:
    users: dict[str, list[int]] = {}
    for number, form in enumerate(forms):
        for sound in readings(form.text):
            users.setdefault(sound, []).append(number)
    if not users:
        return
    said, sounds = Stretches.of(list(users)), "".join(users)
    hisses = np.array([reading[-1] in HISSES for reading in users])
    bounds = running_totals([len(numbers) for numbers in users.values()]).astype(np.intp)
    owners = np.concatenate(list(users.values()))

    first, last = _stretches(transcript, max(4, max(len(form.keys) for form in forms) + 1))
    starts, ends = transcript.offsets[first], transcript.offsets[last]
    possessive = transcript.each(lambda token: token.possessive).astype(np.intp)[last - 1]
    expected = running_totals(transcript.expectedness)
    for reading, stretch in _resembling(list(users), transcript.sound, starts, ends):
        # A final 's is the name's own last sound if the name has one like it, and otherwise no part of it.
        spare = np.where(hisses[reading] & (possessive[stretch] == 1), 0, possessive[stretch])
        likelihood = likelihoods(
            confusions,
            Stretches(sounds, said.starts[reading], said.lengths[reading]),
            Stretches(transcript.sound, starts[stretch], (ends - starts)[stretch] - spare),
        )
        odds = likelihood - (expected[last[stretch]] - expected[first[stretch]])
        kept = np.flatnonzero(odds > _LEAST_ODDS)
        kept = kept[np.lexsort((-odds[kept], stretch[kept]))]
        kept = kept[np.arange(len(kept)) - np.searchsorted(stretch[kept], stretch[kept]) < _FORMS_A_STRETCH]
        pair, user = ranges(bounds[reading[kept]], bounds[reading[kept] + 1])
        at = stretch[kept[pair]]
        yield Candidates(owners[user], first[at], last[at], likelihood[kept[pair]], np.zeros(len(at), bool))


def _by_spelling(transcript: Transcript, forms: Sequence[Form]) -> Candidates:
    opening: dict[str, list[int]] = {}
    for number, form in enumerate(forms):
        opening.setdefault(form.keys[0], []).append(number)
    found = [
        (number, first, last)
        for first, word in enumerate(transcript.keys)
        if word in opening
        for number in opening[word]
        if tuple(transcript.keys[first : (last := first + len(forms[number].keys))]) == forms[number].keys
        and transcript.segment[first] == transcript.segment[last - 1]
    ]
    numbers, firsts, lasts = np.array(found, np.intp).reshape(-1, 3).T
    return Candidates(numbers, firsts, lasts, np.zeros(len(found)), np.ones(len(found), bool))


def _misspelled(transcript: Transcript, forms: Sequence[Form], confusions: Floats) -> Candidates:
    """Rare words spelled nearly as a form is: the guesses at how both are said may be far apart."""
    single = [number for number, form in enumerate(forms) if len(form.keys) == 1 and readings(form.text)]
    places: dict[str, list[int]] = {}
    for at in np.flatnonzero(transcript.each(lambda t: t.frequency < RARE and not t.markup)).tolist():
        places.setdefault(transcript.keys[at], []).append(at)
    words, wanted = list(places), [forms[number].keys[0] for number in single]
    found = []
    for start in range(0, len(words), step := _CELLS // (len(wanted) + 1) + 1):
        alike = process.cdist(
            wanted,
            words[start : start + step],
            scorer=Indel.normalized_similarity,
            score_cutoff=_LEAST_LETTERS,
        )
        found += [
            (single[row], at)
            for row, column in np.argwhere(alike).tolist()
            for at in places[words[start + column]]
        ]
    numbers, first = np.array(found, np.intp).reshape(-1, 2).T
    starts, ends = transcript.offsets[first], transcript.offsets[first + 1]
    said = Stretches.of([readings(forms[number].text)[0] for number in numbers.tolist()])
    likelihood = likelihoods(confusions, said, Stretches(transcript.sound, starts, ends - starts))
    return Candidates(numbers, first, first + 1, likelihood, np.zeros(len(first), bool))


def find_candidates(transcript: Transcript, forms: Sequence[Form], confusions: Floats) -> Candidates:
    """For each form, the stretches that are it or resemble it; of those that overlap, the best."""
    sources = (
        _by_spelling(transcript, forms),
        _misspelled(transcript, forms, confusions),
        *_by_sound(transcript, forms, confusions),
    )
    found = Candidates(*map(np.concatenate, zip(*sources, strict=True)))
    # A stretch that is one listed form as it stands is not a mistake for another.
    place = found.first * (len(transcript) + 1) + found.last
    found = found.take(found.exact | ~np.isin(place, place[found.exact]))

    expected = running_totals(transcript.expectedness)
    # The model's surprise is discounted, or a stretch would swallow any unlikely neighbour.
    merit = found.likelihood - 0.7 * (expected[found.last] - expected[found.first]) + 1000 * found.exact
    rank = np.argsort(np.argsort(-merit, kind="stable"))
    one, other = overlaps(found, found.form)
    size, words = found.last - found.first, np.array([len(form.keys) for form in forms])[found.form]
    # A tighter stretch stays in the running, since a neighbour's sounds can be chance.
    tighter = (size[one] < size[other]) & (size[one] >= words[one]) & (merit[other] - merit[one] < _CLOSE)
    return found.take(np.setdiff1d(np.arange(len(rank)), one[(rank[other] < rank[one]) & ~tighter]))
