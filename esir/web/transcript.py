"""A transcript as its page shows it: likely errors ranked, names repaired, matches marked."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby

import numpy as np
from markupsafe import Markup

from esir.engine.catalogue import Settings
from esir.engine.documents import Passage
from esir.formats.passages import repeated
from esir.records import Hit, Match, Segment
from esir.searching.presentation import marks
from esir.speech.names import rewrite
from esir.speech.outliers import Detector
from esir.web import markup

_MOST_DIMMED = 40
"""In percent of the scored words. Where nearly all are dimmed, none stands out."""


@dataclass(frozen=True, slots=True)
class Turn:
    """What one speaker says in a passage."""

    speaker: str | None
    start: float | None
    words: Markup


@dataclass(frozen=True, slots=True)
class Paragraph:
    segment: Segment
    turns: list[Turn]
    is_hit: bool


class Reading:
    """Only the order of the scores moves the slider, so it works alike under every outlier method."""

    REACH = 70
    """The percentage of the scored words that the slider hides at its end."""

    def __init__(self, passages: Sequence[Passage], settings: Settings, hits: Sequence[Hit] = ()) -> None:
        rows = [
            np.full(len(p.segment.text.split()), np.nan) if p.scores is None else p.scores for p in passages
        ]
        scores = np.concatenate([np.zeros(0), *rows])
        scored = int(np.isfinite(scores).sum())
        ranks = np.zeros(len(scores), int)
        ranks[np.argsort(scores, kind="stable")[:scored]] = np.ceil(np.linspace(0, 100, scored + 1)[1:])
        threshold = Detector.parse(settings.outliers, settings.k).threshold if scored else 0
        doubtful = (scores < threshold) & (ranks <= _MOST_DIMMED)
        self.words, self.scored, self.doubts, self.repairs = len(scores), scored, int(doubtful.sum()), 0
        self.doubted_share = int(ranks[doubtful].max(initial=0))
        ranks[ranks > self.REACH] = 0
        self._ranks, self._doubtful = ranks.tolist(), doubtful.tolist()
        self._matches = {hit.segment.id: hit.matches for hit in hits}
        offsets, earlier = accumulate(map(len, rows), initial=0), (None, *(p.segment for p in passages))
        self.paragraphs = list(map(self._paragraph, passages, offsets, earlier))

    def _paragraph(self, passage: Passage, offset: int, previous: Segment | None) -> Paragraph:
        segment = passage.segment
        matches, starts = self._matches.get(segment.id, ()), markup.starts(segment)
        speakers = [word.speaker or segment.speaker for word in segment.words] or [segment.speaker] * len(
            starts
        )
        skipped = repeated(previous, segment) if previous else 0
        words = [word for word in self._words(passage, offset, starts, marks(matches)) if word[0] >= skipped]
        turns = []
        for speaker, run in groupby(words, lambda word: speakers[word[0]]):
            said = list(run)
            start = starts[said[0][0]]
            start = segment.start if start is None else start
            turns.append(Turn(speaker, start, markup.marked(word[1:] for word in said)))
        return Paragraph(
            segment, turns or [Turn(segment.speaker, segment.start, Markup())], segment.id in self._matches
        )

    def _words(
        self, passage: Passage, offset: int, starts: Sequence[float | None], marked: dict[int, Match]
    ) -> Iterator[tuple[int, str, Match | None]]:
        """The place, markup and match of each word. A repaired name counts as one."""
        repairs, resume = _repairs(passage), 0
        self.repairs += len(repairs)
        for place, token in enumerate(passage.segment.text.split()):
            if place in repairs:
                likely, heard = repairs[place]
                resume = place + len(heard.split())
                match = next((marked[inside] for inside in range(place, resume) if inside in marked), None)
                yield place, markup.repaired(likely, heard, starts[place]), match
            elif place >= resume:
                rank, doubtful = self._ranks[offset + place], self._doubtful[offset + place]
                yield place, markup.word(token, starts[place], rank, doubtful), marked.get(place)


def _repairs(passage: Passage) -> dict[int, tuple[str, str]]:
    """The sure changes of `esir repair`, and what was heard, by its place among the words that were heard."""
    repairs, shift = {}, 0
    for change in rewrite(passage.segment, passage.mentions).changes if passage.mentions else ():
        repairs[change.position - shift] = change.likely, change.heard
        shift += len(change.likely.split()) - len(change.heard.split())
    return repairs
