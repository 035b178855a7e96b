"""The ways in which a listed name may be said: whole or in part, by any variant, in either accent."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple

from rapidfuzz import fuzz

from esir.records import Mention, Name
from esir.speech.names.channel import encode
from esir.speech.names.tokens import describe, key
from esir.speech.sounds import dictionary
from esir.speech.words import DATA, FUNCTION_WORDS, romanised

Role = Literal["whole", "first", "middle", "last"]

LONGEST_NAME = 12
"""In words. A longer entry is a description, and is not listened for."""

_WORDS = re.compile(r"[^\s,;()\[\]\"“”/]+")
_DATES = re.compile(r"[,(]\s*(?:[bdc]a?\. ?)?\d{4}[\d\s?–-]*\)?\.?")

# Latin letters as most of Europe reads them, and accented ones as their own languages do.
_CONTINENTAL = {
    letters: phones.split("_") if phones else []
    for letters, _, phones in (
        rule.partition("=")
        for rule in """
        a=aa e=eh i=iy o=ow u=uw y=iy ai=ay aj=ay ay=ay au=aw ei=ay ej=ey ey=ey ee=iy oo=uw ou=uw oi=oy oj=oy
        b=b c=k ce=s_eh ci=ch_iy ch=hh ck=k cs=ch cz=ch d=d dz=jh f=f g=g gh=g gn=n_y h=hh j=y k=k kh=hh
        l=l m=m n=n p=p ph=f q=k qu=k r=r rz=zh s=s sch=sh sh=sh sz=sh t=t th=t tsch=ch tz=t_s v=v w=v
        x=k_s z=z zh=zh zs=zh ä=eh ö=er ü=uw ø=er å=ow ß=s ł=w ć=ch č=ch ç=s ś=sh š=sh ş=sh ș=sh
        ż=zh ź=zh ž=zh dź=jh dż=jh ř=r_zh ñ=n_y ą=ow_n ę=eh_n ț=t_s ğ=
        """.split()  # noqa: SIM905
    )
}
_LETTERS = re.compile("|".join(sorted(_CONTINENTAL, key=len, reverse=True)))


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
    return [word for word in words if len(key(word).replace(".", "")) > 1 and key(word) not in _affixes()]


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
        wholes.append(words[words.index(parts[0]) : len(words) - words[::-1].index(parts[-1])])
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


def _continental(word: str) -> str:
    letters = "".join(letter if letter in _CONTINENTAL else romanised(letter) for letter in word.lower())
    phones = [phone for found in _LETTERS.findall(letters) for phone in _CONTINENTAL[found]]
    return encode(phone for before, phone in pairwise(["", *phones]) if phone != before)


@lru_cache(maxsize=1 << 16)
def readings(text: str) -> tuple[str, ...]:
    """How a form sounds in English and, if it may be foreign, in the language it came from."""
    english = [describe(word).sound for word in text.split()]
    foreign = [
        sound if word.isupper() or (word.isascii() and key(word) in dictionary()) else _continental(word)
        for word, sound in zip(text.split(), english, strict=True)
    ]
    return tuple(sound for sound in dict.fromkeys(map("".join, (english, foreign))) if sound)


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
