"""The ways in which a listed name may be said: whole or in part, by any variant."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from rapidfuzz import fuzz

from esir.records import Mention, Name
from esir.speech.names.tokens import key
from esir.speech.words import DATA, FUNCTION_WORDS

Role = Literal["whole", "first", "middle", "last"]

LONGEST_NAME = 12
"""In words. A longer entry is a description, and is not listened for."""

_WORDS = re.compile(r"[^\s,;()\[\]\"“”/]+")
_DATES = re.compile(r"[,(]\s*(?:[bdc]a?\. ?)?\d{4}[\d\s?–-]*\)?\.?")


class Form(NamedTuple):
    """One thing to listen for."""

    text: str
    keys: tuple[str, ...]
    name: Name
    role: Role
    whole: str
    """The variant that it is, or is a part of."""
    familiar: bool
    """Whether it has a nickname that the metadata does not list."""


def table(file: str) -> list[str]:
    """The lines of a data file, without its comments."""
    return [line for line in (DATA / file).read_text("utf-8").splitlines() if not line.startswith("#")]


@cache
def _affixes() -> frozenset[str]:
    return FUNCTION_WORDS.difference({"will", "don"}) | frozenset(" ".join(table("name_affixes.txt")).split())


def is_affix(word: str) -> bool:
    """Whether a word of a name, as its key, never stands for the name alone."""
    return word in _affixes()


@cache
def _nicknames() -> dict[str, list[str]]:
    """A full given name's short forms, and a short form's full ones."""
    others: dict[str, list[str]] = {}
    for full, *short in map(str.split, table("nicknames.txt")):
        others.setdefault(key(full), []).extend(short)
        for nickname in short:
            others.setdefault(key(nickname), []).append(full)
    return others


def _words(variant: str) -> list[str]:
    return [word for word in _WORDS.findall(_DATES.sub("", variant)) if key(word) or word == "&"]


@lru_cache(maxsize=1 << 16)
def _keys(variant: str) -> tuple[str, ...]:
    return tuple(map(key, _words(variant)))


def _as_spoken(variant: str) -> str:
    """A catalogue's `Nagel, Brian` as Brian Nagel."""
    surname, *rest = _DATES.sub("", variant).split(",")
    return f"{rest[0]} {surname}" if len(rest) == 1 and _parts(rest[0]) else variant


def _parts(variant: str) -> list[str]:
    """The words that can stand for a name by themselves."""
    words = _words(variant)
    return [word for word in words if len(key(word).replace(".", "")) > 1 and not is_affix(key(word))]


def _roles(variant: str) -> list[tuple[str, Role]]:
    parts = _parts(_as_spoken(variant))
    if len(parts) < 2:
        return [(part, "whole") for part in parts]
    return [(parts[0], "first"), *((part, "middle") for part in parts[1:-1]), (parts[-1], "last")]


def _wholes(variant: str) -> list[str]:
    """A variant in full, without its titles and suffixes, and without its middle names."""
    words, parts = _words(_as_spoken(variant)), _parts(_as_spoken(variant))
    wholes = [words, _words(variant)]
    if parts:
        end = len(words) - words[::-1].index(parts[-1])
        wholes += [words[:end], words[words.index(parts[0]) : end]]
    if len(parts) > 1 and all(word[0].isupper() for word in wholes[-1]):
        wholes.append([parts[0], parts[-1]])
    return [" ".join(whole) for whole in wholes if whole]


def widen(names: Sequence[Name], variants: Sequence[Name]) -> list[Name]:
    """Each name with the collection's variants of it, and of its words."""
    groups: dict[tuple[str, ...], list[str]] = {}
    for group in variants:
        for variant in group:
            groups.setdefault(_keys(variant), []).extend(group)
    widened = []
    for name in names:
        wider = list(name)
        for variant in name:
            wider += groups.get(_keys(variant), ())
            for part in _parts(variant):
                wider += (variant.replace(part, other) for other in groups.get(_keys(part), ()))
        widened.append(tuple(dict.fromkeys(wider)))
    return list(dict.fromkeys(widened))


def _candidates(name: Name) -> Iterator[tuple[str, Role, str, bool]]:
    variants = [variant for variant in name if len(_words(variant)) <= LONGEST_NAME]
    for variant in variants:
        yield from ((whole, "whole", whole, False) for whole in _wholes(variant))
    for variant in variants:
        roles, whole = _roles(variant), " ".join(_words(_as_spoken(variant)))
        yield from ((part, role, whole, False) for part, role in roles)
        for nickname in _nicknames().get(key(roles[0][0]), ()) if len(roles) > 1 else ():
            familiar = f"{nickname} {roles[-1][0]}"
            yield from ((nickname, "first", familiar, True), (familiar, "whole", familiar, True))


@lru_cache(maxsize=1 << 14)
def forms_of(name: Name) -> tuple[Form, ...]:
    """Everything to listen for on behalf of one name."""
    forms: dict[tuple[str, ...], Form] = {}
    for text, role, whole, familiar in _candidates(name):
        keys = tuple(map(key, text.split()))
        forms.setdefault(keys, Form(text, keys, name, role, whole, familiar))
    return tuple(forms.values())


def index_forms(mention: Mention) -> tuple[str, ...]:
    """What an index should hold for a mention: what was probably said, and the same part of each variant."""
    said = tuple(map(key, mention.likely.split()))
    form = next((form for form in forms_of(mention.name) if form.keys == said), None)
    if form is None or form.role == "whole":
        return tuple(dict.fromkeys((mention.likely, *mention.name)))
    unsaid = [key(part) for part, role in _roles(form.whole) if role != form.role]
    counterparts = [
        part
        for variant in mention.name
        for part, role in _roles(variant)
        if (role == form.role != "middle")
        or (role == "whole" and all(fuzz.ratio(key(part), other) < 70 for other in unsaid))
    ]
    return tuple(dict.fromkeys((mention.likely, *counterparts)))
