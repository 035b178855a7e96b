"""Word similarity measures behind one interface: `similarity("roget")("gem", "jewel")`."""

from collections.abc import Callable, Iterable
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from esir.errors import UsageError
from esir.speech.similarity.measure import Similarity

if TYPE_CHECKING:
    from esir.speech.similarity.corpus import Counts

__all__ = ["COUNTED", "MEASURES", "READY_MADE", "Similarity", "similarity"]

# Name -> module:maker. They are imported when used, as SciPy and nltk are slow to load.
COUNTED = {
    "pmi": "corpus:Pmi",
    "cosine": "corpus:Cosine",
    "correlation": "corpus:Correlation",
    "lsa": "corpus:Lsa",
}
READY_MADE = {
    "roget": "roget:Roget",
    "wordnet": "wordnet:LeacockChodorow",
    "vectors": "vectors:shipped_vectors",
}
MEASURES = COUNTED | READY_MADE


def similarity(name: str, corpus: "Iterable[str] | Counts | None" = None) -> Similarity:
    """The measure of that name. Those in COUNTED are counted on `corpus`: its texts, or their counts."""
    if name in READY_MADE:
        return _ready_made(name)
    if name not in COUNTED:
        raise UsageError(f"unknown similarity measure {name!r}; choose from {', '.join(MEASURES)}")
    if corpus is None:
        raise UsageError(f"{name} is counted on a corpus; give one")
    from esir.speech.similarity.corpus import Counts

    return _maker(name)(corpus if isinstance(corpus, Counts) else Counts(corpus))


def _maker(name: str) -> Callable[..., Similarity]:
    module, attribute = MEASURES[name].split(":")
    maker: Callable[..., Similarity] = getattr(import_module(f"{__name__}.{module}"), attribute)
    return maker


@cache
def _ready_made(name: str) -> Similarity:
    return _maker(name)()
