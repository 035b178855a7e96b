"""Cuts a transcript into passages: at every change of speaker, then at the best sentence end or pause."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, pairwise
from operator import attrgetter

from esir.formats import cleaning, values, words
from esir.formats.readers import Options, Point, Transcript
from esir.records import Segment, Word

_SENTENCE_END = re.compile(r"[.?!…。？！؟।][\"'”’)\]]*\Z")
_ABBREVIATION = re.compile(r"(?:Mrs?|Ms|Dr|St|Prof|Jr|Sr|vs|(?:\w\.)*[A-Z])\.")
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")
_BACKCHANNELS = frozenset({"mhm", "mm", "mmhm", "mmhmm", "hmm", "hm", "uhhuh", "uh", "um", "huh"})
_LONG_SILENCE = 60
_FEWEST_ALTERNATIVES = 50
_LEAST_OVERLAP = 8
"""Where words have no times, fewer than this may be repeated by chance."""

Span = tuple[int, int]


def cut(transcript: Transcript, recording: str, options: Options) -> tuple[Segment, ...]:
    """The passages, each of at most `options.passage_words` words."""
    spoken, cue_of = _running_words(transcript)
    if not spoken:
        return ()
    columns = list(zip(*spoken, strict=True))
    timed = spoken[0].start is not None
    # Times run back where people talk at once; for finding a place they must not.
    clock = sorted(columns[1]) if timed else []
    if timed and tuple(clock) != columns[1]:
        clock = list(accumulate(columns[1], max))
    sizes = list(accumulate(_sizes(columns[0]), initial=0))
    points = _placed_points(transcript.points, clock, len(spoken))
    stops = sorted({0, len(spoken), *_turns(spoken), *points, *_silences(clock, columns[2])})
    spans = [span for stretch in pairwise(stops) for span in _spans(spoken, cue_of, sizes, stretch, options)]
    alternatives = _alternatives(transcript, spans, columns[0], clock, cue_of)
    segments, notes = [], points.get(0, Point(0, (), ""))
    for position, (first, last) in enumerate(spans):
        notes = points.get(first, notes)
        speakers = Counter(columns[4][first:last])
        says_more = timed or len(speakers) > 1 or spoken[first].confidence is not None
        segments.append(
            Segment(
                f"{recording}.{position:03}",
                " ".join(columns[0][first:last]),
                recording,
                start=min(columns[1][first:last]) if timed else None,
                end=max(columns[1][first:last] + columns[2][first:last]) if timed else None,
                speaker=speakers.most_common(1)[0][0],
                keywords=notes.keywords,
                summary=notes.summary or None,
                words=tuple(spoken[first:last]) if says_more else (),
                alternatives=alternatives[position],
            )
        )
    return tuple(segments)


def repeated(previous: Segment, segment: Segment, expected: bool = False) -> int:
    """How many of a passage's first words end the one before, as they do under `esir index --overlap`."""
    timed = bool(segment.words) and segment.words[0].start is not None
    if previous.speaker != segment.speaker and not timed:
        return 0
    before, own = (previous.words, segment.words) if timed else (previous.text.split(), segment.text.split())
    for count in range(min(len(before), len(own) - 1), 0 if timed or expected else _LEAST_OVERLAP - 1, -1):
        if before[-count] == own[0] and before[-count:] == own[:count]:
            return count
    return 0


def _running_words(transcript: Transcript) -> tuple[list[Word], list[int]]:
    """What was said, with a time for every word if any has one, and the number of each word's cue."""
    spoken: list[Word] = []
    cue_of: list[int] = []
    for number, cue in enumerate(map(cleaning.without_marks, transcript.cues)):
        spoken += cue
        cue_of += [number] * len(cue)
    spoken = words.fill_times(spoken)
    kept = cleaning.outside_loops([word.text for word in spoken])
    if len(kept) == len(spoken):
        return spoken, cue_of
    return [spoken[position] for position in kept], [cue_of[position] for position in kept]


def _sizes(tokens: Sequence[str]) -> list[int]:
    """In scripts that are written without spaces, two letters count as a word."""
    if not _UNSPACED.search("".join(tokens)):
        return [1] * len(tokens)
    return [max(1, len(_UNSPACED.findall(token)) // 2) for token in tokens]


def _turns(spoken: list[Word]) -> Iterator[int]:
    """Where the speaker changes. A murmur, or a few words in the middle of a sentence, is no turn."""
    lengths = [len(list(run)) for _, run in groupby(spoken, attrgetter("speaker"))]
    changes = list(accumulate(lengths))
    resumed = 0
    for first, last in pairwise(changes):
        if first == resumed:
            continue
        if last - first <= 3 and last < len(spoken) and spoken[first - 1].speaker == spoken[last].speaker:
            is_murmur = all(words.letters(word.text) in _BACKCHANNELS for word in spoken[first:last])
            is_inside = spoken[first - 1].text[-1].isalnum() and spoken[last].text[0].islower()
            if is_murmur or (is_inside and _is_mid_turn(spoken, first)):
                resumed = last
                continue
        yield first


def _is_mid_turn(spoken: list[Word], position: int) -> bool:
    return position > 3 and len({word.speaker for word in spoken[position - 4 : position]}) == 1


def _silences(clock: list[float], ends: Sequence[float]) -> list[int]:
    return [
        at
        for at in range(1, len(clock))
        if clock[at] - ends[at - 1] > _LONG_SILENCE and clock[at] > clock[at - 1]
    ]


def _placed_points(points: Sequence[Point], clock: list[float], count: int) -> dict[int, Point]:
    """The index points, by the word at which each begins. Without times they all describe the whole."""
    placed: dict[int, list[Point]] = {}
    for point in points:
        position = min(bisect_right(clock, point.time - 1e-6), count - 1) if placed else 0
        placed.setdefault(position, []).append(point)
    return {
        position: Point(
            group[0].time,
            values.unique(keyword for point in group for keyword in point.keywords),
            " ".join(values.unique(point.summary for point in group)),
        )
        for position, group in placed.items()
    }


def _spans(
    spoken: list[Word], cue_of: list[int], sizes: list[int], stretch: Span, options: Options
) -> Iterator[Span]:
    first, stop = stretch
    fresh = first
    while (reach := max(bisect_right(sizes, sizes[first] + options.passage_words) - 1, fresh + 1)) < stop:
        # Neither this passage nor the last one should be left very short.
        latest = max(min(reach, stop - (reach - fresh) // 4), fresh + 1)
        earliest = min((fresh + reach + 1) // 2, latest)
        fresh = _best_cut(spoken, cue_of, earliest, latest)
        yield first, fresh
        first = max(fresh - options.overlap, first + 1)
    yield first, stop


def _best_cut(spoken: list[Word], cue_of: list[int], earliest: int, latest: int) -> int:
    """The word to cut before: after a sentence, else a pause, else a cue or a comma; the later the better."""
    best, strongest = latest, 0.0
    for position in range(latest, earliest - 1, -1):
        text, _, end, _, _ = spoken[position - 1]
        start = spoken[position].start
        strength = 0.5 if cue_of[position] != cue_of[position - 1] else 0.0
        if not text[-1].isalnum():
            strength += 3 if _SENTENCE_END.search(text[-6:]) and not _ABBREVIATION.fullmatch(text) else 0.25
        if end is not None and start is not None and start - end > 0.2:
            strength += min(start - end, 2)
        if strength > strongest:
            best, strongest = position, strength
    return best


def _alternatives(
    transcript: Transcript, spans: list[Span], tokens: Sequence[str], clock: list[float], cue_of: list[int]
) -> list[tuple[str, ...]]:
    """Each passage's likeliest alternatives: at most twice its own words, lest they match every query."""
    if not transcript.alternatives:
        return [()] * len(spans)
    firsts = [first for first, _ in spans]
    weights: list[dict[str, float]] = [{} for _ in spans]
    for text, time, weight, cue in transcript.alternatives:
        if cleaning.is_speech(text):
            if clock and time is not None:
                place = bisect_right(clock, time + 0.05)  # two paths seldom agree on a start exactly
            else:
                place = bisect_right(cue_of, cue - 1) + 1
            found = weights[max(bisect_right(firsts, place - 1) - 1, 0)]
            found[text] = found.get(text, 0.0) + weight
    chosen = []
    for (first, last), found in zip(spans, weights, strict=True):
        heard = set(map(words.letters, tokens[max(first - 1, 0) : last + 1]))
        ranked = sorted(
            (text for text in found if words.letters(text) not in heard), key=found.__getitem__, reverse=True
        )
        chosen.append(tuple(ranked[: max(_FEWEST_ALTERNATIVES, 2 * (last - first))]))
    return chosen
