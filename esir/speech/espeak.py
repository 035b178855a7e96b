"""Letter-to-sound for words outside the dictionary, by espeak-ng."""

import ctypes
import os
import re
import threading
from functools import cache

import espeakng_loader

from esir.errors import EsirError

_ARPABET = dict(
    pair.split("=")
    for pair in """
    aɪ=AY aʊ=AW eɪ=EY oʊ=OW ɔɪ=OY tʃ=CH dʒ=JH n̩=AH0_N l̩=AH0_L
    ɑ=AA a=AA ɒ=AA æ=AE ʌ=AH ɔ=AO o=AO ɛ=EH e=EH ɜ=ER ɪ=IH i=IY ʊ=UH u=UW ə=AH0 ɐ=AH0 ɚ=ER0 ᵻ=IH0
    b=B d=D ð=DH f=F ɡ=G g=G h=HH j=Y k=K x=K ç=K l=L ɬ=L m=M n=N ɲ=N ŋ=NG p=P ɹ=R r=R s=S ʃ=SH
    t=T ɾ=T ʔ=T θ=TH v=V w=W z=Z ʒ=ZH
    """.split()  # noqa: SIM905
)
_SYMBOLS = re.compile("|".join(sorted(_ARPABET, key=len, reverse=True)))
_SYNCHRONOUS, _DO_NOT_EXIT, _UTF8, _IPA = 2, 0x8000, 1, 2
_lock = threading.Lock()


@cache
def _library() -> ctypes.CDLL:
    library = ctypes.CDLL(espeakng_loader.get_library_path())
    folder = espeakng_loader.get_data_path()
    library.espeak_Initialize(_SYNCHRONOUS, 0, os.fsencode(folder), _DO_NOT_EXIT)
    if library.espeak_SetVoiceByName(b"en-us"):
        raise EsirError(f"espeak-ng cannot read its data in {folder}; install esir under a shorter path")
    library.espeak_TextToPhonemes.restype = ctypes.c_char_p
    return library


def letter_to_sound(word: str) -> list[str]:
    """ARPAbet phones for a word, with the reduced vowels marked 0 as in CMUdict."""
    text = ctypes.c_char_p(word.encode())
    with _lock:
        ipa = _library().espeak_TextToPhonemes(ctypes.byref(text), _UTF8, _IPA) or b""
    phones = "_".join(_ARPABET[symbol] for symbol in _SYMBOLS.findall(ipa.decode(errors="ignore")))
    # espeak writes the r of an r-coloured vowel again before another vowel.
    return re.sub(r"(ER0?|R)_R(?![A-Z])", r"\1", phones).split("_") if phones else []
