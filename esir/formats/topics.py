"""Topics: TREC's and CLEF's SGML, the XML of later tracks, BEIR's JSON Lines, SMART's form, and tables."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from esir.errors import UsageError
from esir.formats import json_values, markup, smart, tables, values
from esir.formats.files import StrPath
from esir.formats.source import Source
from esir.records import Topic

_LETTERS = {"T": "title", "D": "description", "N": "narrative"}
_SPELLINGS = {
    "id": ("id", "qid", "queryid", "topicid", "num", "number", "identifier", "topicnumber", "no"),
    "title": ("title", "query", "text", "querytext", "contents", "topic"),
    "description": ("desc", "description", "question"),
    "narrative": ("narr", "narrative"),
}
_ELEMENT = re.compile(r"<(top|topic)[\s>]", re.IGNORECASE)
_LABEL = re.compile(r"\A(?:number|topic|title|description|narrative) ?: ?", re.IGNORECASE)
_LANGUAGE = re.compile(r"\A[a-z]{1,2}-")
_EMPHASIS = frozenset({"b", "i", "u", "em", "strong", "br", "p", "sub", "sup"})

_Entry = tuple[int | None, Mapping[str, Any]]


def read_topics(path: StrPath, fields: str = "T") -> list[Topic]:
    """Every topic, in file order. Each must have at least one of `fields`, from T, D and N."""
    wanted = _attributes(fields)
    source = Source(path)
    topics: dict[str, Topic] = {}
    for line, entry in _entries(source):
        with values.located(source, line):
            topic = _topic(entry)
        if topic.id in topics:
            raise source.error(f"duplicate topic {topic.id}", line)
        if not query_text(topic, fields):
            others = "".join(letter for letter in _LETTERS if query_text(topic, letter))
            cure = f"; use --topic-fields {others}" if others else ""
            raise source.error(f"topic {topic.id} has no {' or '.join(wanted)}{cure}", line)
        topics[topic.id] = topic
    if not topics:
        raise source.error("no topics; expected TREC topics, or lines of an id, a tab and a query")
    return list(topics.values())


def query_text(topic: Topic, fields: str) -> str:
    """The topic's title, description and narrative, as far as `fields` names them."""
    return " ".join(filter(None, (getattr(topic, name) for name in _attributes(fields))))


def is_marked_up(source: Source) -> bool:
    return source.head.startswith(("<", "#")) and bool(_ELEMENT.search(source.head))


def _attributes(fields: str) -> list[str]:
    if not fields or not set(fields.upper()) <= set(_LETTERS):
        raise UsageError(f"unknown topic fields {fields!r}; use letters from T, D and N, such as TD")
    return [name for letter, name in _LETTERS.items() if letter in fields.upper()]


def _topic(entry: Mapping[str, Any]) -> Topic:
    entry = {values.key(name): value for name, value in entry.items()}
    if not entry.keys() & set(_SPELLINGS["id"]):
        entry["id"] = entry.pop("topic", None)
    if not entry.keys() & set(_SPELLINGS["title"]):
        entry["title"] = entry.pop("question", None)
    parts = {
        name: values.tidy(values.text(values.first(entry, *spellings), f"a topic's {name}"))
        for name, spellings in _SPELLINGS.items()
    }
    if not parts["id"]:
        raise ValueError("a topic has no id")
    if " " in parts["id"]:
        raise ValueError(
            f"the topic id {values.brief(parts['id'])} has a space, which a run file cannot hold"
        )
    return Topic(**parts | {"id": values.whole(parts["id"])})


def _entries(source: Source) -> Iterator[_Entry]:
    if source.suffix not in tables.WORKBOOKS:
        if json_values.is_json(source):
            return _json(source)
        if is_marked_up(source) or re.search(r"(?im)^<top>", source.head):
            return _marked_up(source)
        if smart.recognises(source):
            return (
                (line, {"id": name, "title": smart.text_of(f)}) for line, name, f in smart.entries(source)
            )
    return _tabular(source)


def _json(source: Source) -> Iterator[_Entry]:
    for line, record in json_values.records(source):
        if _is_header([values.key(name) for name in record]) or line is not None:
            yield line, record
        else:
            for name, query in record.items():
                yield line, {**query, "id": name} if isinstance(query, dict) else {"id": name, "title": query}


def _marked_up(source: Source) -> Iterator[_Entry]:
    element = "top" if re.search(r"(?i)<top[\s>]", source.head) else "topic"
    if re.search(r"(?i)<!ENTITY", source.head):
        raise source.error("declares XML entities, which are never expanded; write their text in place")
    for line, attributes, content in markup.elements(source, element):
        entry = {"id": markup.attribute(attributes, "number|num|id") or ""}
        # Old topics close no tags, so a field runs to the next tag of any kind.
        tags = [tag for tag in markup.TAG.finditer(content) if tag[2].lower() not in _EMPHASIS]
        for tag, end in zip(tags, [*(tag.start() for tag in tags[1:]), len(content)], strict=False):
            name = _LANGUAGE.sub("", tag[2].lower())
            if not tag[1] and not entry.get(name):
                entry[name] = _LABEL.sub("", markup.plain(content[tag.end() : end]))
        yield line, entry


def _is_header(keys: list[str]) -> bool:
    ids = set(keys) & set(_SPELLINGS["id"]) or set(keys) & {"topic"}
    queries = {*_SPELLINGS["title"], *_SPELLINGS["description"], *_SPELLINGS["narrative"]}
    return bool(ids) and bool(set(keys) & queries - ids)


def _tabular(source: Source) -> Iterator[_Entry]:
    found = False
    for table in tables.find_tables(source, _is_header):
        found = True
        yield from ((line, dict(zip(table.header, cells, strict=True))) for line, cells in table.rows)
    if not found and source.suffix not in tables.WORKBOOKS:
        yield from _headless(source)


def _headless(source: Source) -> Iterator[_Entry]:
    """An id, then the title; after tabs, perhaps the description and the narrative too."""
    sample = [line for line in source.first_lines if not line.startswith("#")]
    if 2 * sum("\t" in line for line in sample) >= len(sample):
        rows = tables.rows(source, "\t")
    else:
        rows = ((number, _id_and_query(line)) for number, line in source.lines() if line.strip(" \t,;"))
    started = False
    for line, cells in rows:
        cells = cells[1:] if not cells[0] and len(cells) > 2 else cells
        is_title = not started and not any(cells[1:]) and not re.match(r"\S*\d", cells[0])
        if is_title or (
            cells[0].startswith("#") and (" " in cells[0] or cells[0] == "#" or not any(cells[1:]))
        ):
            continue
        started = True
        if len(cells) == 1 or any(cells[4:]):
            raise source.error("expected a topic's id, a tab and its query", line)
        yield line, dict(zip(_SPELLINGS, cells, strict=False))


def _id_and_query(line: str) -> list[str]:
    found = re.fullmatch(r'"?([^\s,;:|"]++)"?(?:\s*+[,;:|]|\s)\s*+(.*)', line.strip())
    if not found or not re.search(r"\d", found[1]):
        return [line.strip()]
    query = found[2].rstrip(",;")
    if re.fullmatch(r'"(?:[^"]|"")*+"', query):
        query = query[1:-1].replace('""', '"')
    return [found[1], query]
