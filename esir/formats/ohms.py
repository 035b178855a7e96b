"""OHMS XML, from oral-history archives: a transcript with sync points or as WebVTT, and an index."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from esir.formats import captions, limits, name_lists, plain_text, values, words
from esir.formats.readers import Options, Point, Transcript
from esir.formats.source import Source
from esir.records import Metadata, Word

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_PEOPLE = ("interviewee", "interviewer")
_FIELDS = (
    *("title", "accession", "date", "collection_name", "series_name", "repository", "language", "subject"),
    *("keyword", "description", *_PEOPLE),
)
_REFERENCE = re.compile(r"\[\[footnote\]\]\w{0,9}\[\[/footnote\]\]|<c\.\d+>\[?\d+\]?</c>")
_NOTES = re.compile(r"\[\[footnotes\]\]|NOTE\s+ANNOTATIONS BEGIN")


def recognises(source: Source) -> bool:
    head = source.head
    return head.startswith("<") and (
        "nunncenter/ohms" in head[:2000] or ("<ROOT" in head and "<record" in head)
    )


def read(source: Source, options: Options) -> Iterator[Transcript]:
    for record in _tree(source).iterfind("{*}record"):
        points = sorted(map(_point, record.iterfind("{*}index/{*}point")))
        if (text := _spoken(record, "vtt_transcript")).strip():
            transcript = captions.parse(source, text)
        elif (text := _spoken(record, "transcript")).strip() not in ("", "No transcript."):
            transcript = plain_text.parse(text.split("\n"), _sync(_text(record, "sync")))
        else:
            transcript = Transcript(list(map(_excerpt, record.iterfind("{*}index/{*}point"))))
        yield replace(transcript, points=points, metadata=_metadata(record))


def _tree(source: Source) -> "Element":
    import io

    from defusedxml import DefusedXmlException
    from defusedxml.ElementTree import ParseError, iterparse

    depth = 0
    try:
        events = iterparse(io.StringIO(source.text.lstrip()), ("start", "end"))
        for event, _ in events:
            depth += 1 if event == "start" else -1
            if depth > limits.NESTING:
                raise source.error(f"XML nested deeper than the limit of {limits.NESTING} levels")
    except ParseError as error:
        raise source.error(f"not well-formed XML: {error}", error.position[0]) from error
    except DefusedXmlException as error:
        raise source.error(
            "declares XML entities, which are never expanded; write their text in place"
        ) from error
    root: Element = events.root
    return root


def _text(parent: "Element", tag: str) -> str:
    element = parent.find("{*}" + tag)
    return "" if element is None else "".join(element.itertext())


def _spoken(record: "Element", tag: str) -> str:
    """Without the editor's footnotes."""
    return _REFERENCE.sub("", _NOTES.split(_text(record, tag))[0])


def _sync(sync: str) -> dict[tuple[int, int], float]:
    """`1:|25(2)|40(7)`: at intervals of 1 minute, the audio is at line 25's word 2, then line 40's word 7."""
    if not (marks := re.findall(r"\|(\d{1,9})\((\d{1,9})\)", sync)):
        return {}
    step = 60 * (values.seconds(sync.partition("|")[0].strip(": \n"), "the sync interval") or 1)
    places = [(0, 0), *((int(line) - 1, int(word) - 1) for line, word in marks)]
    return {place: count * step for count, place in enumerate(places)}


def _point(point: "Element") -> Point:
    listed = (item for tag in ("keywords", "subjects") for item in values.texts(_text(point, tag), tag))
    title, synopsis = (" ".join(_text(point, tag).split()) for tag in ("title", "synopsis"))
    summary = ": ".join(filter(None, (title, synopsis)))
    return Point(values.seconds(_text(point, "time")) or 0.0, values.unique(listed), summary)


def _excerpt(point: "Element") -> list[Word]:
    """What stands for the speech in an interview that was indexed but not transcribed."""
    text = _text(point, "partial_transcript").strip() or _text(point, "title")
    return words.spread(Word(text, _point(point).time))


def _metadata(record: "Element") -> Metadata:
    fields = {}
    for tag in _FIELDS:
        elements = record.iterfind("{*}" + tag)
        if found := values.unique(
            " ".join((item.text or item.get("value", "")).split()) for item in elements
        ):
            fields[tag] = found
    names = (name for tag in _PEOPLE for cell in fields.get(tag, ()) for name in name_lists.parse_cell(cell))
    return Metadata(tuple(dict.fromkeys(names)), fields)
