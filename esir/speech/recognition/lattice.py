"""pocketsphinx's lattice of each piece, pruned, and a recording's lattices joined as one in HTK's SLF."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from esir.speech.recognition.recogniser import Arc, Lattice

NULL = "!NULL"
"""The word on an arc in which nothing is said."""

HEADER = "# Word lattice by esir transcribe\n"

FAINTEST = 0.01
"""A less likely arc stays only if a likelier one needs it to reach the start or the end."""

_NODE = re.compile(r"^I=(\d+)\tt=(\S+)\tW=(\S+)", re.MULTILINE)
_LINK = re.compile(r"^J=\d+\tS=(\d+)\tE=(\d+)\t\S+\tp=(\S+)", re.MULTILINE)
_END = re.compile(r"^end=(\d+)", re.MULTILINE)


def from_sphinx(text: str, length: float, written: Callable[[str], str]) -> Lattice:
    """Reads what `write_htk` wrote, where a node is a word and its start. Nodes at one time become one."""
    nodes = {node: (float(time), written(word)) for node, time, word in _NODE.findall(text)}
    posteriors: defaultdict[tuple[float, float, str], float] = defaultdict(float)
    for source, target, posterior in _LINK.findall(text):
        start, word = nodes[source]
        posteriors[start, nodes[target][0], word] += float(posterior)
    start, word = nodes[_END.findall(text)[0]]
    posteriors[start, length, word] = 1.0
    kept = sorted(_pruned(posteriors))
    times = sorted({time for start, end, _ in kept for time in (start, end)})
    number = {time: node for node, time in enumerate(times)}
    return Lattice(
        times, [Arc(number[s], number[e], word, min(posteriors[s, e, word], 1.0)) for s, e, word in kept]
    )


def _pruned(posteriors: dict[tuple[float, float, str], float]) -> set[tuple[float, float, str]]:
    rising = sorted(posteriors, key=posteriors.__getitem__)
    best_out = {arc[0]: arc for arc in rising}
    best_in = {arc[1]: arc for arc in rising}
    kept: set[tuple[float, float, str]] = set()
    wanted = [arc for arc in rising if posteriors[arc] >= FAINTEST]
    while wanted:
        if (arc := wanted.pop()) not in kept:
            kept.add(arc)
            wanted += filter(None, (best_in.get(arc[0]), best_out.get(arc[1])))
    return kept


def slf_lines(read: Callable[[], Iterable[Lattice]]) -> Iterator[str]:
    """Consecutive lattices as one, words on links. `read` is called thrice, so that none need be held."""
    sizes = [(len(lattice.times), len(lattice.arcs)) for lattice in read() if lattice.arcs]
    if not sizes:
        return  # a lattice with no links is invalid, whereas `esir index` skips an empty file
    nodes = 1 + sum(count for count, _ in sizes)
    yield f"{HEADER}VERSION=1.0\nstart=0\nend={nodes - 1}\nN={nodes} L={sum(1 + arcs for _, arcs in sizes)}\n"
    yield "I=0 t=0.00\n"
    for node, time in enumerate((time for lattice in read() for time in lattice.times), 1):
        yield f"I={node} t={time:.2f}\n"
    for link, (source, target, word, posterior) in enumerate(_joined(read())):
        # HTK reads a word that starts with an apostrophe, such as 'cause, as a quotation.
        escaped = re.sub("^'", r"\\'", word)
        yield f"J={link} S={source} E={target} W={escaped} p={posterior:.4g}\n"


def _joined(lattices: Iterable[Lattice]) -> Iterator[Arc]:
    first = 1
    for times, arcs in lattices:
        if arcs:
            yield Arc(first - 1, first, NULL, 1.0)
            yield from (arc._replace(source=first + arc.source, target=first + arc.target) for arc in arcs)
            first += len(times)
