"""pocketsphinx with each recording's names in its lexicon and language model (Ramabhadran et al.)."""

import math
import re
from collections.abc import Sequence
from functools import partial
from itertools import chain, islice, product
from pathlib import Path
from tempfile import TemporaryDirectory

from pocketsphinx import Decoder, NGramModel, Vad

from esir.errors import UsageError
from esir.records import Name, Word
from esir.speech.espeak import letter_to_sound
from esir.speech.language_model import MODELS, NATS
from esir.speech.recognition.audio import RATE, Samples
from esir.speech.recognition.lattice import NULL, from_sphinx
from esir.speech.recognition.recogniser import Heard, Lattice, Listener
from esir.speech.recognition.spellings import name_words
from esir.speech.sounds import LONGEST_WORD, pronunciations
from esir.speech.words import spoken

UNKNOWN = 0.05
"""The unknown word's probability, which the stock model does not state. A recording's names share it."""

LIKELIEST = 1e-3
"""The most that one name gets, however short the list."""

SEARCH = {"maxhmmpf": 3000, "maxwpf": 20, "fwdflat": False}
"""A narrower search than pocketsphinx's own, which cost no accuracy on the development interviews."""

_MARK = "@"
_MOST_PRONUNCIATIONS = 4
_FRAMES_A_SECOND = 100


class Sphinx:
    """The US English model that comes with pocketsphinx, or a folder laid out like it."""

    longest = 15.0

    def __init__(self, model: Path | None = None, *, lattices: bool = False) -> None:
        folder = model.resolve() if model else MODELS
        self.lattices = lattices
        self.settings = {"recogniser": "sphinx", "model": str(folder) if model else "en-us", "language": "en"}
        self._acoustics = _part(folder, "*/mdef").parent
        self._lexicon = _part(folder, "*.dict")
        self._trigrams = _part(folder, "*.lm.bin")

    def listener(self, names: Sequence[Name]) -> Listener:
        try:
            decoder = Decoder(
                hmm=str(self._acoustics), dict=str(self._lexicon), lm=None, loglevel="FATAL", **SEARCH
            )
            trigrams = NGramModel(decoder.config, decoder.logmath, str(self._trigrams))
            _adapt(decoder, trigrams, name_words(names))
        except (RuntimeError, ValueError) as error:
            raise UsageError(f"{self._lexicon.parent} is not a US English Sphinx model: {error}") from error
        decoder.add_lm("adapted", trigrams)
        decoder.activate_search("adapted")
        return partial(self._listen, decoder)

    def _listen(self, decoder: Decoder, samples: Samples) -> Heard:
        if not _has_voice(samples):
            return Heard()
        decoder.reinit_feat()  # forgets the last piece's noise, so that a resumed run equals an unbroken one
        decoder.start_utt()
        decoder.process_raw(samples.tobytes(), full_utt=True)
        decoder.end_utt()
        words = [
            Word(
                _written(found.word),
                found.start_frame / _FRAMES_A_SECOND,
                (found.end_frame + 1) / _FRAMES_A_SECOND,
                min(found.prob, 1.0),
            )
            for found in decoder.seg() or ()
            if _written(found.word) != NULL
        ]
        return Heard(words, _lattice(decoder, len(samples) / RATE) if words and self.lattices else Lattice())


def _adapt(decoder: Decoder, trigrams: NGramModel, words: Sequence[str]) -> None:
    """Adds each word that is unseen, or rarer than an unseen one, at the unknown-word probability."""

    def unigram(word: str) -> float:
        return math.exp(trigrams.prob([word]) * NATS)

    probability = min(LIKELIEST, UNKNOWN / max(1, len(words)))
    trigrams.add_word(_MARK, 1.0)  # never said: it shows what probability a weight of 1 stands for
    for word in words:
        if not (ways := _ways_to_say(word)) or (
            decoder.lookup_word(word.lower()) and unigram(word.lower()) >= probability
        ):
            continue
        # A rare word keeps its own entry and n-grams; the marked one stands beside it.
        for number, phones in enumerate(ways, 1):
            decoder.add_word(word + _MARK + (f"({number})" if number > 1 else ""), phones, False)
        trigrams.add_word(word + _MARK, probability / unigram(_MARK))


def _lattice(decoder: Decoder, length: float) -> Lattice:
    with TemporaryDirectory() as folder:
        path = Path(folder, "piece.slf")
        decoder.get_lattice().write_htk(str(path))
        return from_sphinx(path.read_text("utf-8"), length, _written)


def _part(folder: Path, pattern: str) -> Path:
    found = [path for path in folder.glob(pattern) if "phone" not in path.name]
    if len(found) != 1:
        raise UsageError(f"{folder}: a Sphinx model's folder needs one {pattern}; this has {len(found)}")
    return found[0]


def _ways_to_say(word: str) -> list[str]:
    """The dictionary's pronunciations, and letter-to-sound's: the dictionary often anglicises a name."""
    parts = spoken(word) if len(word) <= LONGEST_WORD else ()
    ways = [*islice(product(*map(pronunciations, parts)), _MOST_PRONUNCIATIONS), map(letter_to_sound, parts)]
    return list(dict.fromkeys(filter(None, (re.sub(r"\d", "", " ".join(chain(*way))) for way in ways))))


def _written(entry: str) -> str:
    """A lexicon entry as the transcript has it; `NULL` for a silence or a noise."""
    return NULL if entry[0] in "<[!" else re.sub(rf"{_MARK}?(\(\d+\))?$", "", entry)


def _has_voice(samples: Samples) -> bool:
    """Features are normalised over the piece, so in one with no voice at all the decoder would hear words."""
    detector = Vad(sample_rate=RATE)
    size = detector.frame_bytes // samples.itemsize
    frames = samples[: len(samples) // size * size].reshape(-1, size)
    return any(detector.is_speech(frame.tobytes()) for frame in frames)
