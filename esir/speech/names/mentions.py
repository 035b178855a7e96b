"""The mentions that an index keeps: at most one sure name in a place, and the doubtful ones beside it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from esir.records import Mention, Name, Segment
from esir.speech.names.forms import index_forms
from esir.speech.names.judging import FAINTEST, REWRITE, UNSURE, Verdict, listen


def _settle(mentions: Iterable[Mention]) -> Iterator[Mention]:
    """Drops what adds nothing, and leaves one name above the rewrite level in any place."""
    held: dict[int, list[Mention]] = {}
    for mention in sorted(mentions, key=precedence):
        others = [other for at in range(mention.first, mention.last) for other in held.get(at, ())]
        if any(_covers(other, mention) for other in others):
            continue
        if any(other.confidence >= REWRITE and not _contains(other, mention) for other in others):
            share = max(1 - other.confidence for other in others if other.confidence >= REWRITE)
            mention = replace(mention, confidence=round(min(mention.confidence, share, UNSURE), 3))
        if mention.confidence >= FAINTEST:
            for at in range(mention.first, mention.last):
                held.setdefault(at, []).append(mention)
            yield mention


def precedence(mention: Mention) -> tuple[float, ...]:
    """Sure mentions come first, the longer before the shorter; then the rest, the likelier first."""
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
    slack = 0.25 if whole.confidence >= REWRITE else 0.1
    return whole.confidence > part.confidence - slack and known.issuperset(
        " ".join(index_forms(part)).split()
    )


def settle(verdicts: Iterable[Verdict]) -> list[Mention]:
    """One segment's mentions, in the order of its text."""
    mentions = _settle(verdict.mention for verdict in verdicts)
    return sorted(mentions, key=lambda mention: (mention.first, -mention.last, -mention.confidence))


def find_mentions(
    segments: Sequence[Segment], names: Sequence[Name], variants: Sequence[Name] = ()
) -> list[list[Mention]]:
    """For each segment of one recording, the stretches that are one of its names or sound like one.

    `variants` are the collection's groups of equivalent names, which widen those in `names`.
    """
    return list(map(settle, listen(segments, names, variants)))
