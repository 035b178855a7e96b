"""Words as HTML. Python writes them, as a template's loop is too slow for hours of speech."""

from collections.abc import Iterable, Sequence
from html import escape
from itertools import groupby

from markupsafe import Markup

from esir.records import Match, Segment
from esir.searching.presentation import reason


def word(text: str, start: float | None, rank: int = 0, doubtful: bool = False) -> str:
    """`data-t` is where a click plays from; the slider hides the word from `data-r` percent on."""
    attributes = "" if start is None else f' data-t="{start:.2f}"'
    if rank:
        attributes += f' data-r="{rank}" class="doubt"' if doubtful else f' data-r="{rank}"'
    return f"<span{attributes}>{escape(text)}</span>" if attributes else escape(text)


def repaired(likely: str, heard: str, start: float | None) -> str:
    return f"<ruby>{word(likely, start)}<rp> (heard: </rp><rt>{escape(heard)}</rt><rp>)</rp></ruby>"


def marked(words: Iterable[tuple[str, Match | None]]) -> Markup:
    """Joins what `word` and `repaired` wrote, with a mark around each match."""
    pieces = []
    for match, run in groupby(words, lambda pair: pair[1]):
        html = " ".join(written for written, _ in run)
        pieces.append(
            f'<mark class="{match.kind}" title="{escape(reason(match))}">{html}</mark>' if match else html
        )
    return Markup(" ".join(pieces))


def starts(segment: Segment) -> Sequence[float | None]:
    """When each word of `text.split()` begins."""
    return [spoken.start for spoken in segment.words] or [None] * len(segment.text.split())
