"""Speakers who are named in the text, as in `Andrew Knight: Okay` or `[SPEAKER_01]: Hola`."""

import re
from collections import Counter
from collections.abc import Sequence

from esir.formats import values

_LABEL = re.compile(
    r"\s*+(?:-|>>)?\s*+(?:\[(?P<bracketed>[^\[\]\n]{1,40})\]:"
    r"|[\[(](?P<numbered>(?i:speaker|spk)[ _]?\w{1,3})[\])]"
    r"|(?P<bare>[^\W\d][^:：\n\[\]\"“?!]{0,59})(?::(?=\s|\Z)|：))\s*"
)
_NAME = re.compile(r"(?:[^\s,]+ ){0,3}[^\s,]+")
_PARTICLES = frozenset({"van", "von", "de", "der", "den", "da", "di", "la", "le", "al", "bin", "of"})
_NOT_NAMES = frozenset({"note", "warning", "example", "remember", "first", "second", "third", "look", "ps"})


def split_labels(texts: Sequence[str]) -> list[tuple[str | None, str]]:
    """Each text's speaker, if it opens with one, and the rest. A colon in a sentence is left alone."""
    found = [
        _LABEL.match(text) if ":" in text or text.startswith(("[", "(")) or "：" in text else None
        for text in texts
    ]
    counts = Counter(_label(match) for match in found if match)
    # Zoom labels every cue, with whatever people call themselves; elsewhere a label must look like a name.
    throughout = counts.total() >= max(3, 0.7 * len(texts)) and len(counts) < counts.total()
    names = {label for label in counts if _is_name(label)}
    in_use = any(counts[name] > 1 for name in names) or bool(found and found[0] and _label(found[0]) in names)

    def is_speaker(match: re.Match[str]) -> bool:
        label = _label(match)
        if not match["bare"] or (throughout and (counts[label] > 1 or len(label.split()) <= 3)):
            return True
        return label in names and (in_use or label.isupper())

    return [
        (_label(match), text[match.end() :]) if match and is_speaker(match) else (None, text)
        for match, text in zip(found, texts, strict=True)
    ]


def _label(match: re.Match[str]) -> str:
    return values.tidy(match["bracketed"] or match["numbered"] or match["bare"])


def _is_name(label: str) -> bool:
    capitalised = all(not word[0].islower() or word in _PARTICLES or "_" in word for word in label.split())
    short = label.isascii() or label.lower() != label or len(label) <= 4  # scripts without case
    return capitalised and short and bool(_NAME.fullmatch(label)) and label.lower() not in _NOT_NAMES
