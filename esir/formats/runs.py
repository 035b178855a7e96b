"""TREC runs: `topic Q0 document rank score tag`. The rank is ignored, as trec_eval ignores it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from math import isfinite
from operator import gt

from esir.errors import UsageError
from esir.formats import columns, values
from esir.formats.files import StrPath, atomic
from esir.formats.source import Source
from esir.records import Ranked, Run

_LAYOUT = "a run's columns are: topic Q0 document rank score tag"
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2},\d{3}")
_DECIMAL_COMMA = re.compile(r"\d,(?:\d{1,2}|\d{4,})\b|\b0,\d")
"""Shows that a score such as 1,234 is not in the thousands."""


def read_run(path: StrPath) -> Run:
    """Each topic's documents by falling score, then by falling id."""
    source = Source(path)
    topics: dict[str, dict[str, float]] = {}
    topic = None
    scores: dict[str, float] = {}
    for number, cells in _rows(source):
        if not cells or cells[0] != topic:
            if columns.is_comment(source, cells, number):
                continue
            topic = cells[0]
            scores = topics.setdefault(values.whole(topic), {})
        try:
            score = float(cells[4])
        except (IndexError, ValueError):
            score = _odd_score(source, cells, number)
        if score != score:
            raise source.error("the score is not a number", number)
        if cells[2] in scores:
            raise source.error(f"duplicate document {cells[2]} in topic {topic}", number)
        scores[cells[2]] = score
    if not topics:
        raise source.error(f"no results; {_LAYOUT}")
    return {topic: _ranked(topics.pop(topic)) for topic in list(topics)}


def run_tag(path: StrPath) -> str:
    """The name that the run gives itself, or else its file's."""
    source = Source(path)
    _, first = next(_rows(source), (0, []))
    return first[5] if len(first) > 5 else source.stem


def write_run(path: StrPath, run: Run, tag: str) -> None:
    """Writes the rankings in the order given, with nine significant digits. Spaces in the tag become `_`."""
    tag = ("_".join(tag.split()) or "esir").replace("%", "%%")
    depth = max((len(ranked.ids) for ranked in run.values()), default=0)
    # One `%` for a whole topic is several times faster than one a line.
    tails = [f" Q0 %s {rank} %.9g {tag}\n" for rank in range(1, depth + 1)]
    with atomic(path) as file:
        for topic, (ids, scores) in run.items():
            if not len(ids):
                continue
            _check(topic, Ranked(ids, scores))
            row: list[str | float] = [""] * (2 * len(ids))
            row[::2], row[1::2] = ids, scores
            escaped = topic.replace("%", "%%")
            file.write(((escaped + escaped.join(tails[: len(ids)])) % tuple(row)).encode())


def _check(topic: str, ranked: Ranked) -> None:
    joined = topic + "".join(ranked.ids)
    if joined.split() != [joined] or not topic or not all(ranked.ids):
        spaced = next(name for name in (topic, *ranked.ids) if name.split() != [name])
        raise UsageError(f"the id {spaced!r} cannot go in a run file, whose columns are split at white space")
    if topic.startswith("#"):
        raise UsageError(f"the topic id {topic!r} would be a comment in a run file")
    if not all(map(isfinite, ranked.scores)):
        raise UsageError(f"topic {topic} has a score that is not a finite number")


def _rows(source: Source) -> Iterator[tuple[int, list[str]]]:
    """Each line's cells, from the first result on."""
    wanted = (columns.TOPIC, columns.DOCUMENT, ("score", "sim", "similarity"))
    if rows := columns.under_header(source, *wanted):
        return ((line, [*cells[:1], "Q0", *cells[1:2], "0", *cells[2:]]) for line, cells in rows)
    rows = enumerate(map(columns.splitter(source, 5), source.bare_lines()), 1)
    for number, cells in rows:
        if not columns.is_comment(source, cells, number) and not columns.is_heading(cells, slice(3, 5)):
            return chain([(number, cells)], rows)
    return rows


def _odd_score(source: Source, cells: list[str], line: int) -> float:
    if len(cells) < 5:
        raise source.error(f"{len(cells)} columns; {_LAYOUT}", line)
    is_ambiguous = _THOUSANDS.fullmatch(cells[4]) and not _DECIMAL_COMMA.search(source.head)
    with suppress(ValueError):
        if not is_ambiguous and (score := values.number(cells[4], "score")) is not None:
            return score
    raise source.error(
        f"the score {values.brief(cells[4])} is not a plain number, such as 12.5; {_LAYOUT}", line
    )


def _ranked(scores: dict[str, float]) -> Ranked:
    ids, numbers = list(scores), list(scores.values())
    if all(map(gt, numbers, numbers[1:])):
        return Ranked(ids, numbers)
    pairs = sorted(zip(numbers, ids, strict=True), reverse=True)
    return Ranked([document for _, document in pairs], [score for score, _ in pairs])
