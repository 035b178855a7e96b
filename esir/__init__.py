"""Search for speech transcripts that survives the recogniser's errors.

>>> from esir import Collection
>>> archive = Collection("interviews")
>>> archive.index("transcripts/", metadata="people.csv")
>>> archive.search("child survivors in Sweden")
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from esir.errors import EsirError

if TYPE_CHECKING:
    from esir.collection import Collection, collections
    from esir.engine.client import connect
    from esir.evaluation.measures import evaluate
    from esir.formats.corpus import read_recordings
    from esir.formats.qrels import read_qrels
    from esir.formats.runs import read_run, write_run
    from esir.formats.topics import read_topics
    from esir.records import Hit, Segment, Topic
    from esir.speech.keyphrases import find_keyphrases
    from esir.speech.names import repair_text
    from esir.speech.names.batch import repair_files
    from esir.speech.outliers.marking import find_outliers

__all__ = [
    "Collection",
    "EsirError",
    "Hit",
    "Segment",
    "Topic",
    "collections",
    "connect",
    "evaluate",
    "find_keyphrases",
    "find_outliers",
    "read_qrels",
    "read_recordings",
    "read_run",
    "read_topics",
    "repair_files",
    "repair_text",
    "write_run",
]

# Imported when first used, so that a command pays only for what it needs.
_MODULES = {
    "collection": ("Collection", "collections"),
    "engine.client": ("connect",),
    "evaluation.measures": ("evaluate",),
    "formats.corpus": ("read_recordings",),
    "formats.qrels": ("read_qrels",),
    "formats.runs": ("read_run", "write_run"),
    "formats.topics": ("read_topics",),
    "records": ("Hit", "Segment", "Topic"),
    "speech.keyphrases": ("find_keyphrases",),
    "speech.names": ("repair_text",),
    "speech.names.batch": ("repair_files",),
    "speech.outliers.marking": ("find_outliers",),
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"esir.{module}"), name)
    raise AttributeError(f"module 'esir' has no attribute {name!r}")
