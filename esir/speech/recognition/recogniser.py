"""What every recogniser offers. Times are in seconds from the start of the piece of audio."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from esir.records import Name, Word
from esir.speech.recognition.audio import Samples


class Arc(NamedTuple):
    """A word that may have been said between two nodes of a lattice."""

    source: int
    target: int
    word: str
    posterior: float


class Lattice(NamedTuple):
    """Rival readings of a piece. Arcs lead to later nodes, and every path joins the first to the last."""

    times: Sequence[float] = ()
    arcs: Sequence[Arc] = ()


class Heard(NamedTuple):
    """The best reading of a piece, and its rivals if they were asked for."""

    words: Sequence[Word] = ()
    lattice: Lattice = Lattice()


Listener = Callable[[Samples], Heard]


class Recogniser(Protocol):
    @property
    def settings(self) -> dict[str, str]:
        """Whatever changes the transcript, apart from the audio and the names. Holds `language`."""

    @property
    def longest(self) -> float:
        """The longest piece that it takes, in seconds."""

    @property
    def lattices(self) -> bool:
        """Whether its listeners give lattices."""

    def listener(self, names: Sequence[Name]) -> Listener:
        """A decoder that expects one recording's names, and has no memory of any other's."""
