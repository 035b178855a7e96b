"""HTK's lattices (SLF): the best path is the transcript, and every other word an alternative."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import exp, inf, log, log1p
from typing import NamedTuple

from esir.formats import values
from esir.formats.readers import Alternative, Options, Transcript
from esir.formats.source import Source
from esir.records import Word

_FIELD = re.compile(r'(?<!\S)([A-Za-z]+)=(?:"((?:[^"\\]|\\.)*+)"|(\S*))')
_SHORT = {
    "NODES": "N",
    "LINKS": "L",
    "WORD": "W",
    "START": "S",
    "END": "E",
    "time": "t",
    "acoustic": "a",
    "language": "l",
}
_NOT_A_WORD = re.compile(r"![A-Z_]+|</?s>|<eps>|<sil>|sil|sp|")
_VARIANT = re.compile(r"\(\d+\)\Z")

_Fields = dict[str, str]


class _Arc(NamedTuple):
    tail: str
    head: str
    word: str
    score: float
    """A log weight, on the language model's scale."""


@dataclass
class _Lattice:
    header: _Fields = field(default_factory=dict)
    nodes: dict[str, tuple[float | None, str]] = field(default_factory=dict)
    links: list[tuple[int, _Fields]] = field(default_factory=list)


def recognises(source: Source) -> bool:
    lines = [line for line in source.first_lines if not line.startswith("#")]
    return bool(lines and _FIELD.match(lines[0])) and any(
        re.match(r"(?:N|NODES|I|J)=\d", line) for line in lines
    )


def read(source: Source, options: Options) -> Iterator[Transcript]:
    # HTK times a node's word by its end; the Sphinx decoders time it by its start.
    by_start = bool(re.search(r"(?im)^#.*sphinx|^base=1\.0001", source.head))
    transcript = Transcript([], word_times=True)
    for lattice in _lattices(source):
        best, others = _decode(lattice, _arcs(source, lattice, by_start))
        transcript.cues.append(best)
        transcript.alternatives += others
    yield transcript


def _lattices(source: Source) -> Iterator[_Lattice]:
    """A long recording may have one lattice after another, an utterance each."""
    lattice = _Lattice()
    for number, line in source.lines():
        if not (line := line.strip()) or line.startswith("#"):
            continue
        fields = {_SHORT.get(name, name): quoted or bare for name, quoted, bare in _FIELD.findall(line)}
        if "J" in fields:
            lattice.links.append((number, fields))
        elif "I" in fields:
            with values.located(source, number):
                lattice.nodes[fields["I"]] = values.seconds(fields.get("t"), "t"), fields.get("W", "")
        elif not fields and line != ".":
            raise source.error("expected a lattice's fields, such as J=0 S=0 E=1", number)
        elif fields:
            if lattice.links:
                yield lattice
                lattice = _Lattice()
            lattice.header |= fields
    yield lattice


def _arcs(source: Source, lattice: _Lattice, by_start: bool) -> list[_Arc]:
    def setting(name: str, default: float) -> float:
        value = values.number(lattice.header.get(name), name)
        return default if value is None else value

    if len(lattice.links) < setting("L", 1):
        raise ValueError(f"the lattice has only {len(lattice.links)} of its links; is the file cut short?")
    base, acoustic, penalty = setting("base", exp(1)), setting("acscale", 1), setting("wdpenalty", 0)
    language = setting("lmscale", 1)
    if base <= 1:
        raise ValueError("the lattice's scores must be logarithms, to a base above 1")
    scale = log(base) / max(language, 1)
    # With no language model scores, as from PocketSphinx, only the links' posteriors tell the best path.
    by_posterior = all("p" in link and "l" not in link for _, link in lattice.links)
    leaving: defaultdict[str, float] = defaultdict(float)
    arcs = []
    for line, link in lattice.links:
        tail, head = link.get("S", ""), link.get("E", "")
        if tail not in lattice.nodes or head not in lattice.nodes:
            raise source.error("a link must join two of the lattice's nodes, with S= and E=", line)
        word = _word(link.get("W") or lattice.nodes[tail if by_start else head][1])
        try:
            heard, expected, posterior = (values.number(link.get(name), name) or 0.0 for name in "alp")
        except ValueError as error:
            raise source.error(str(error), line) from error
        if by_posterior:
            score = max(posterior, 1e-30)
            leaving[tail] += score
        else:
            score = (acoustic * heard + language * expected + penalty * bool(word)) * scale
        arcs.append(_Arc(tail, head, word, score))
    if by_posterior:
        arcs = [arc._replace(score=log(arc.score / leaving[arc.tail])) for arc in arcs]
    last = lattice.header.get("end", "")
    if by_start and last in lattice.nodes and (word := _word(lattice.nodes[last][1])):
        lattice.nodes[" "], lattice.header["end"] = (None, ""), " "
        arcs.append(_Arc(last, " ", word, 0.0))
    return _in_order(arcs)


def _word(label: str) -> str:
    """Without the number of its pronunciation; empty for silence and the lattice's own marks."""
    word = _VARIANT.sub("", label).replace("\\", "")
    return "" if _NOT_A_WORD.fullmatch(word) else "_".join(word.split())


def _in_order(arcs: list[_Arc]) -> list[_Arc]:
    """Each arc after all those that lead to it."""
    waiting = Counter(arc.head for arc in arcs)
    leaving: dict[str, list[_Arc]] = {}
    for arc in arcs:
        leaving.setdefault(arc.tail, []).append(arc)
    ordered = [arc for arc in arcs if not waiting[arc.tail]]
    for arc in ordered:
        waiting[arc.head] -= 1
        if not waiting[arc.head]:
            ordered += leaving.get(arc.head, ())
    if len(ordered) < len(arcs) or not arcs:
        raise ValueError("the lattice has a cycle" if arcs else "the lattice has no links")
    return ordered


def _decode(lattice: _Lattice, arcs: list[_Arc]) -> tuple[list[Word], list[Alternative]]:
    """Viterbi for the best path; forward-backward for how likely each alternative is."""
    first, last = lattice.header.get("start", arcs[0].tail), lattice.header.get("end", arcs[-1].head)
    forward, backward = {first: 0.0}, {last: 0.0}
    best: dict[str, tuple[float, _Arc | None]] = {first: (0.0, None)}
    for arc in arcs:
        if arc.tail in best:
            forward[arc.head] = _add(forward.get(arc.head, -inf), forward[arc.tail] + arc.score)
            score = best[arc.tail][0] + arc.score
            if arc.head not in best or score > best[arc.head][0]:
                best[arc.head] = score, arc
    if last not in best:
        raise ValueError("no path leads through the lattice")
    weights: defaultdict[tuple[str, float | None], float] = defaultdict(float)
    for arc in reversed(arcs):
        if arc.head in backward and arc.tail in forward:
            onward = backward[arc.head] + arc.score
            backward[arc.tail] = _add(backward.get(arc.tail, -inf), onward)
            if arc.word:
                place = arc.word, lattice.nodes[arc.tail][0]
                weights[place] += exp(min(forward[arc.tail] + onward - forward[last], 0))
    path = []
    while step := best[last][1]:
        if step.word:
            path.append(Word(step.word, lattice.nodes[step.tail][0], lattice.nodes[step.head][0]))
        last = step.tail
    return path[::-1], [Alternative(word, time, weight) for (word, time), weight in weights.items()]


def _add(a: float, b: float) -> float:
    """log(exp(a) + exp(b))"""
    return max(a, b) + log1p(exp(-abs(a - b)))
