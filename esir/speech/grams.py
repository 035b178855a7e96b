"""Phone n-grams: inside words as in Inkpen's slides, and across them."""

from collections.abc import Iterable
from functools import lru_cache

from esir.speech.sounds import phones, phones_by_word

IN_WORD = 4
ACROSS_WORDS = 4

LETTERS = dict(
    pair.split("=")
    for pair in """
    aa=ɑ ae=æ ah=ə ao=ɑ aw=ɒ ax=ə ay=ɐ eh=ɛ er=ɹ ey=e ih=ə iy=i ow=o oy=ɔ uh=ʊ uw=u
    b=b ch=ʧ d=d dh=ð f=f g=ɡ hh=h jh=ʤ k=k l=l m=m n=n ng=ŋ p=p r=ɹ s=s sh=ʃ t=t th=θ v=v w=w y=j z=s zh=ʒ
    """.split()  # noqa: SIM905
)
"""One letter for each phone, shared by those that recognisers and speakers blur."""

ALPHABET = "".join(sorted(set(LETTERS.values())))


@lru_cache(maxsize=1 << 18)
def in_word_grams(token: str) -> tuple[str, ...]:
    """`Sweden` is s_w_iy_d, w_iy_d_ax, iy_d_ax_n. A shorter word is one gram."""
    return tuple(
        "_".join(word[start : start + IN_WORD])
        for word in phones_by_word(token)
        for start in range(max(1, len(word) - IN_WORD + 1))
    )


@lru_cache(maxsize=1 << 18)
def letters(token: str) -> str:
    return "".join(LETTERS[phone] for phone in phones(token))


def sound_of(tokens: Iterable[str]) -> str:
    """Running speech as one string of phone letters, with nothing to mark where words end."""
    return "".join(map(letters, tokens))


def blurred(sound: str) -> str:
    """With f as s, since telephones, old tapes and noise cut off the band that tells them apart."""
    return sound.replace("f", "s")


def across_word_grams(sound: str) -> list[str]:
    return [sound[start : start + ACROSS_WORDS] for start in range(len(sound) - ACROSS_WORDS + 1)]
