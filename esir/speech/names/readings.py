"""How a name may sound: as English reads it, and as the language that it came from does."""

import re
from functools import lru_cache
from itertools import pairwise

from esir.speech.names.channel import encode
from esir.speech.names.tokens import describe, frequency, key
from esir.speech.sounds import dictionary
from esir.speech.words import romanised

_FAMILIAR = -12.0
"""A word likelier than this is said the English way."""


def _rules(text: str) -> dict[str, list[str]]:
    pairs = (rule.split("=") for rule in text.split())
    return {letters: phones.split("_") if phones else [] for letters, phones in pairs}


# Latin letters as most of Europe reads them, and accented ones as their own languages do.
_CONTINENTAL = _rules("""
    a=aa e=eh i=iy o=ow u=uw y=iy ai=ay aj=ay ay=ay au=aw ei=ay ej=ey ey=ey ee=iy oo=uw ou=uw oi=oy oj=oy
    b=b c=k ce=s_eh ci=ch_iy ch=hh ck=k cs=ch cz=ch d=d dz=jh f=f g=g gh=g gn=n_y h=hh j=y k=k kh=hh
    l=l m=m n=n p=p ph=f q=k qu=k r=r rz=zh s=s sch=sh sh=sh sz=sh t=t th=t tsch=ch tz=t_s v=v w=v
    x=k_s z=z zh=zh zs=zh ä=eh ö=er ü=uw ø=er å=ow ß=s ł=w ć=ch č=ch ç=s ś=sh š=sh ş=sh ș=sh
    ż=zh ź=zh ž=zh dź=jh dż=jh ř=r_zh ñ=n_y ą=ow_n ę=eh_n ț=t_s ğ= ó=uw
""")
_SPANISH = _CONTINENTAL | _rules(
    "j=hh aj=aa_hh ej=eh_hh oj=ow_hh ge=hh_ey gi=hh_iy ll=y ch=ch ci=s_iy z=s h= ei=ey ó=ow"
)
_LETTERS = [re.compile("|".join(sorted(rules, key=len, reverse=True))) for rules in (_CONTINENTAL, _SPANISH)]
_MAY_BE_SPANISH = re.compile(
    r"(?!.*(?:[kwy]|[stp]h|sc?z|cz|j[^aeiou]))(?=.*(?:j|ll[aeio]|g[ei]|ci)).*(?:[aeo]s?|ez|er|[aio]n)"
)


def _foreign(word: str, spanish: bool) -> str:
    """With `spanish`, a word that looks Spanish is read so."""
    plain = key(word)
    if word.isupper() or (word.isascii() and plain in dictionary() and frequency(plain) > _FAMILIAR):
        return describe(word).sound
    spanish = spanish and bool(_MAY_BE_SPANISH.fullmatch(plain))
    rules = _SPANISH if spanish else _CONTINENTAL
    letters = "".join(letter if letter in rules else romanised(letter) for letter in word.lower())
    phones = [phone for found in _LETTERS[spanish].findall(letters) for phone in rules[found]]
    return encode(phone for before, phone in pairwise(["", *phones]) if phone != before)


@lru_cache(maxsize=1 << 16)
def readings(text: str) -> tuple[str, ...]:
    """The distinct ways to say some words, the English one first."""
    ways = zip(
        *((describe(w).sound, _foreign(w, False), _foreign(w, True)) for w in text.split()), strict=True
    )
    return tuple(sound for sound in dict.fromkeys(map("".join, ways)) if sound)
