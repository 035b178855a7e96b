"""Whether a run's topics are the ones that were judged."""

import logging
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from esir.errors import EsirError
from esir.phrasing import listing

log = logging.getLogger(__name__)

# Strays on one side are normal: a run of half the topics, qrels for a sample. Strays on both are not.
STRAY_SHARE = 0.2
STRAY_COUNT = 5


class TopicMismatch(EsirError):
    """The topics and the qrels number their topics differently, or are from different collections."""


@dataclass(frozen=True, slots=True)
class Overlap:
    """How a set of topics lines up with the qrels."""

    pairs: dict[str, str]
    """A judged topic's id in the qrels, to its id in the run."""
    missing: list[str]
    """Judged, but not in the run."""
    unjudged: list[str]
    """In the run, but not judged."""

    @property
    def mismatched(self) -> bool:
        """Whether even the shared ids probably stand for different topics."""
        strays = min(len(self.missing), len(self.unjudged))
        return not self.pairs or (
            strays >= STRAY_COUNT and strays / (strays + len(self.pairs)) >= STRAY_SHARE
        )

    def check(self, name: str = "the run", *, complete: bool = True, allow_mismatch: bool = False) -> None:
        """Raises TopicMismatch if the two barely overlap, and otherwise logs the topics that either lacks."""
        if self.mismatched and not (allow_mismatch and self.pairs):
            problem = [f"{name} and the qrels do not match: they share {len(self.pairs)} topics"]
            if self.missing:
                problem.append(f"{len(self.missing)} are only in the qrels ({listing(self.missing, 5)})")
            if self.unjudged:
                problem.append(f"{len(self.unjudged)} are only in {name} ({listing(self.unjudged, 5)})")
            cure = "; --allow-mismatch scores them anyway" if self.pairs else ""
            raise TopicMismatch(
                f"{', '.join(problem)}. "
                f"The topics may be numbered differently, or be another collection's{cure}"
            )
        if self.missing:
            fate = "counted as 0" if complete else "left out"
            log.warning("judged topics missing from %s, %s: %s", name, fate, listing(self.missing, 100))
        if self.unjudged:
            log.warning("topics in %s with no judgments, left out: %s", name, listing(self.unjudged, 10))


def align_topics(judged: Collection[str], topics: Iterable[str]) -> Overlap:
    """Pairs topic ids with those in the qrels: equal ids first, then numbers, so that `051` is `51`."""
    topics = list(topics)
    pairs = {topic: topic for topic in topics if topic in judged}
    free = {_unpadded(topic): topic for topic in judged if topic not in pairs}
    unjudged = []
    for topic in topics:
        if topic in judged:
            continue
        if (partner := free.pop(_unpadded(topic), None)) is None:
            unjudged.append(topic)
        else:
            pairs[partner] = topic
    return Overlap(pairs, [topic for topic in judged if topic not in pairs], unjudged)


def _unpadded(topic: str) -> str:
    return topic.lstrip("0") if topic.isdecimal() else topic
