"""Relevance judgments: TREC's `topic iteration document relevance`, BEIR's three columns, and SMART's."""

from collections.abc import Iterator
from contextlib import suppress

from esir.formats import columns, values
from esir.formats.files import StrPath
from esir.formats.source import Source
from esir.records import Qrels

_LAYOUT = "qrels have the columns: topic iteration document relevance (or: topic document relevance)"
_RELEVANCE = ("relevance", "rel", "label", "score", "grade", "judgment", "judgement", "relevant")


def read_qrels(path: StrPath) -> Qrels:
    """A judgment may be repeated, but not contradicted."""
    source = Source(path)
    smart = _is_smart(source)
    qrels: Qrels = {}
    width = 0
    for number, cells in _rows(source):
        width = width or len(cells)
        if len(cells) != width or width not in (3, 4):
            raise source.error(f"{len(cells)} columns; {_LAYOUT}", number)
        topic, document, grade = (cells[0], cells[1], "1") if smart else (cells[0], cells[-2], cells[-1])
        relevance = _relevance(source, grade, number)
        earlier = qrels.setdefault(values.whole(topic), {}).setdefault(document, relevance)
        if earlier != relevance:
            problem = f"duplicate document {document} in topic {topic}: judged {earlier}, then {relevance}"
            raise source.error(problem, number)
    if not qrels:
        raise source.error(f"no judgments; {_LAYOUT}")
    return qrels


def _relevance(source: Source, grade: str, line: int) -> int:
    with suppress(ValueError):
        number = values.number(grade, "relevance")
        if number is not None and number.is_integer() and abs(number) < 2**31:
            return int(number)
    raise source.error(f"the relevance {values.brief(grade)} is not a whole number; {_LAYOUT}", line)


def _rows(source: Source) -> Iterator[tuple[int, list[str]]]:
    if rows := columns.under_header(source, columns.TOPIC, columns.DOCUMENT, _RELEVANCE):
        yield from rows
        return
    split, started = columns.splitter(source, 3), False
    for number, line in source.lines():
        cells = split(line)
        if not columns.is_comment(source, cells, number):
            started = started or not columns.is_heading(cells, slice(-1, max(3, len(cells))))
            if started:
                yield number, cells


def _is_smart(source: Source) -> bool:
    """SMART's collections list only the relevant documents, as `topic document 0 0`."""
    second = set()
    for _, cells in _rows(source):
        if len(cells) != 4 or (cells[2] + cells[3]).strip("0."):
            return False
        second.add(cells[1])
    return not second <= {"0", "Q0"}
