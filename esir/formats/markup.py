"""The SGML of test collections, which no XML parser takes: tags go unclosed, and `&` and `<` stand bare."""

import html
import re
from collections.abc import Iterator

from esir.formats import limits
from esir.formats.source import Source

TAG = re.compile(r"<(/?)([A-Za-z][\w.:-]*+)([^<>]*+)>")
_REFERENCE = re.compile(r"&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,31});")
_SPECIAL = re.compile(r"<!--|<!\[CDATA\[|<(?:script|style)\b", re.IGNORECASE)
_ENDINGS = {"<!--": "-->", "<![cdata[": r"\]\]>", "<script": "</script>", "<style": "</style>"}


def plain(marked: str) -> str:
    """The text, on one line, without tags."""
    return " ".join(unescape(TAG.sub(" ", marked)).split())


def unescape(text: str) -> str:
    """Only references with their semicolon count, so that `R&D` and `a&notb` stay."""
    return _REFERENCE.sub(lambda reference: html.unescape(reference[0]), text)


def without_asides(marked: str) -> str:
    """Drops comments, scripts and styles, and turns CDATA into ordinary text."""
    kept, position, unclosed = [], 0, set()
    while opening := _SPECIAL.search(marked, position):
        kind = opening[0].lower()
        closing = None if kind in unclosed else re.compile(_ENDINGS[kind], re.I).search(marked, opening.end())
        if closing is None:
            unclosed.add(kind)
            kept.append(marked[position : opening.end()])
        else:
            inside = html.escape(marked[opening.end() : closing.start()]) if kind == "<![cdata[" else " "
            kept += [marked[position : opening.start()], inside]
        position = (closing or opening).end()
    return "".join(kept) + marked[position:]


def attribute(attributes: str, names: str) -> str | None:
    found = re.search(
        rf"""\b(?:{names})\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s/]+))""", attributes, re.IGNORECASE
    )
    return unescape(found[1] or found[2] or found[3] or "").strip() if found else None


def elements(source: Source, names: str) -> Iterator[tuple[int, str, str]]:
    """The line, attributes and content of each element with one of these names, streamed."""
    boundary = re.compile(rf"<(/?)(?:{names})(\s[^<>]*+)?>", re.IGNORECASE)
    pending, line = "", 1
    opening = None
    for block in source.blocks():
        pending += block
        done, opening = 0, None
        for tag in boundary.finditer(pending):
            if not tag[1] and opening is None:
                opening = tag
                line += pending.count("\n", done, tag.start())
                done = tag.start()
            elif opening is None:
                raise source.error(f"{tag[0]} closes nothing", line + pending.count("\n", done, tag.start()))
            elif not tag[1]:
                raise source.error(f"{opening[0][:40]} is not closed before the next one", line)
            else:
                yield line, opening[2] or "", without_asides(pending[opening.end() : tag.start()])
                line += pending.count("\n", done, tag.end())
                done, opening = tag.end(), None
        pending = pending[done:]
        if len(pending) > limits.LINE:
            raise source.too_long("document", line)
    if opening:
        raise source.error(f"{opening[0][:40]} is never closed; is the file cut short?", line)
