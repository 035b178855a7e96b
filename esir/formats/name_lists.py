"""Names as people list them in a cell: `Lederman, Chana (Hanna); Leningrad / St. Petersburg`."""

import re

from esir.formats import values
from esir.records import Name

_BRACKETS = re.compile(r"[(\[]([^()\[\]]*)[)\]]")
_ALIAS = r"(?:a\.?k\.?a\.?|also known as|formerly|n[ée]e)"
_OR = re.compile(rf"(?<=\w\w)/(?=\w\w)|\s/|/\s|=|\s{_ALIAS}\s", re.IGNORECASE)
_SUFFIX = re.compile(r"(?i)(?:jr|sr|ii|iii|iv|inc|ltd|llc|llp|plc|co|corp|gmbh|ph\.?d|m\.?d|esq|d\.c)\.?")
_PARTICLE = re.compile(
    r"(?i)(?:(?:van|von|der|den|de|del|della|di|da|du|la|le|ten|ter|al|el|ben|bin|st\.) )+"
)
_YEARS = re.compile(r"(?:[bdc]a?\.)?[\d\s?–-]+")
_BLANKS = frozenset({"", "-", "--", "–", "—", "?", "n/a", "#n/a", "none", "null", "nan", "unknown"})
_ROLES = frozenset({"interviewee", "interviewer", "narrator", "host", "guest", "speaker", "moderator"})


def parse_cell(cell: str, *, people: bool = True) -> tuple[Name, ...]:
    """The names in a cell. Only where they may be people is `Surname, Given` turned round."""
    items = [item for item in _split_outside_brackets(cell, ";|\n") if item.casefold() not in _BLANKS]
    names = (parse_name(name) for item in items for name in _split_at_commas(item, people, len(items) > 1))
    return tuple(dict.fromkeys(filter(None, names)))


def parse_name(written: str) -> Name:
    """One name, then its variants."""
    forms = _OR.split(" ".join(_BRACKETS.sub(" ", written).split()))
    for bracket in _BRACKETS.findall(written):
        forms += re.split(r"[,;/|]", re.sub(rf"(?i)^\s*{_ALIAS}:?\s", "", bracket))
    forms = list(map(values.tidy, forms))
    return values.unique(
        form for form in forms if form.casefold() not in _ROLES and not _YEARS.fullmatch(form)
    )


def given_name_first(name: str) -> str:
    """`Lederman, Chana` as it is spoken. Anything else is left as it is."""
    parts = _comma_parts(name)
    return " ".join(reversed(parts)) if _is_inverted(parts, alone=True) else name


def _split_at_commas(item: str, people: bool, alone: bool) -> list[str]:
    """`alone`: the cell has other separators, so that a comma is unlikely to be one."""
    if not people:
        return _comma_parts(item)
    forms = _split_outside_brackets(item, "/=")
    if not any(_is_inverted(_comma_parts(form), alone) for form in forms):
        return _comma_parts(item)
    brackets = " ".join(found[0] for found in _BRACKETS.finditer(item))
    return [" / ".join(given_name_first(_BRACKETS.sub(" ", form)) for form in forms) + f" {brackets}"]


def _comma_parts(item: str) -> list[str]:
    parts: list[str] = []
    for part in _split_outside_brackets(item, ","):
        if parts and _SUFFIX.fullmatch(_BRACKETS.sub("", part).strip()):
            parts[-1] += f" {part}"
        elif not _YEARS.fullmatch(part):
            parts.append(part.removeprefix("and "))
    return parts


def _is_inverted(parts: list[str], alone: bool) -> bool:
    if len(parts) != 2:
        return False
    surname, given = (_BRACKETS.sub("", part).strip() for part in parts)
    return len(_PARTICLE.sub("", surname).split()) == 1 or (alone and len(given.split()) == 1)


def _split_outside_brackets(text: str, separators: str) -> list[str]:
    pieces = re.findall(rf"(?:\([^()]*+\)|\[[^\[\]]*+\]|[^{separators}])++", text)
    return list(filter(None, map(str.strip, pieces)))
