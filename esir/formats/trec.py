"""TREC SGML documents: newswire, web pages, bare text, and the CLEF CL-SR segments of Inkpen's slides."""

import re
from collections.abc import Iterator

from esir.formats import markup, name_lists, values
from esir.formats.readers import Document, Options
from esir.formats.source import Source
from esir.records import Metadata, Segment

_BEST_FIRST = ("ASRTEXT2006B", "ASRTEXT2006A", "ASRTEXT2004A", "ASRTEXT2003A")
_CONTENT = frozenset({"TEXT", "TITLE", "TI", "TTL", "HEAD", "HEADLINE", "HL", "LP", "LEADPARA", "ABSTRACT"})
_HOUSEKEEPING = frozenset({"DOCNO", "DOCID", "DOCOLDNO", "DOCHDR", "FILEID"})
_NOTES = frozenset({"MANUALKEYWORD", "SUMMARY", "NAME", "INTERVIEWDATA"})
_INTERVIEW = re.compile(r"(VHF\d+)-")


def recognises(source: Source) -> bool:
    opening = re.search(r"(?i)<DOC(?:\s[^<>]*+)?>", source.head)
    return bool(opening) and (source.head.startswith("<") or "<DOCNO>" in source.head.upper())


def read(source: Source, options: Options) -> Iterator[Document]:
    for line, attributes, content in markup.elements(source, "DOC"):
        fields = _fields(content)
        name = _one(fields, "DOCNO") or markup.attribute(attributes, "id|docno") or _one(fields, "DOCID")
        if not name:
            raise source.error("a document has no <DOCNO>", line)
        if any(tag.startswith(("ASRTEXT", "MANUALKEYWORD", "INTERVIEWDATA")) for tag, _ in fields):
            with values.located(source, line):
                yield _interview_segment(name, fields, options.asr_field, line)
        else:
            has_text = any(tag == "TEXT" for tag, _ in fields)
            kept = (
                text for tag, text in fields if (tag in _CONTENT if has_text else tag not in _HOUSEKEEPING)
            )
            yield Document(Segment(name, " ".join(filter(None, kept))), line)


def _fields(content: str) -> list[tuple[str, str]]:
    """The text, in order, each piece under the innermost tag that means something to us."""
    fields, position = [], 0
    inside = [""]
    for tag in markup.TAG.finditer(content):
        name = tag[2].upper()
        is_note = name in _NOTES or name.startswith(("ASRTEXT", "AUTOKEYWORD"))
        if not (name in _CONTENT or name in _HOUSEKEEPING or (is_note and inside[-1] not in _CONTENT)):
            continue
        # Text that only a closing tag follows is that field's: its opening tag was lost.
        holder = name if tag[1] and name == "DOCNO" else inside[-1]
        fields.append((holder, markup.plain(content[position : tag.start()])))
        position = tag.end()
        if len(inside) > 1 and (inside[-1] == name if tag[1] else inside[-1] not in _CONTENT):
            inside.pop()
        if not tag[1] and not tag[3].endswith("/"):
            inside.append(name)
        elif not tag[1]:
            fields.append((name, ""))
    return [*fields, (inside[-1], markup.plain(content[position:]))]


def _one(fields: list[tuple[str, str]], wanted: str) -> str:
    return " ".join(text for tag, text in fields if tag == wanted and text)


def _listed(fields: list[tuple[str, str]], prefix: str) -> tuple[str, ...]:
    return values.unique(
        item.strip() for tag, text in fields if tag.startswith(prefix) for item in text.split("|")
    )


def _interview_segment(
    name: str, fields: list[tuple[str, str]], asr_field: str | None, line: int
) -> Document:
    present = values.unique(tag for tag, _ in fields if tag.startswith("ASRTEXT"))
    if asr_field:
        choice = ["ASRTEXT" + asr_field.upper().removeprefix("ASRTEXT")]
        if present and choice[0] not in present:
            raise ValueError(f"{name} has no {choice[0]}; choose from {', '.join(present)}")
    else:
        choice = [*_BEST_FIRST, *present, "TEXT"]
    names = tuple(map(name_lists.given_name_first, _listed(fields, "NAME")))
    data = _listed(fields, "INTERVIEWDATA")
    people = [*names, *(name_lists.given_name_first(item) for item in data if not re.search(r"\d", item))]
    interview = _INTERVIEW.match(name)
    segment = Segment(
        name,
        next(filter(None, (_one(fields, tag) for tag in choice)), ""),
        recording=interview[1] if interview else None,
        keywords=_listed(fields, "MANUALKEYWORD"),
        auto_keywords=_listed(fields, "AUTOKEYWORD"),
        summary=_one(fields, "SUMMARY") or None,
        names=names,
    )
    known = tuple(dict.fromkeys(filter(None, map(name_lists.parse_name, people))))
    return Document(segment, line, Metadata(known, {"interviewdata": data} if data else {}))
