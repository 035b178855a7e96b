"""The general English trigram model and vocabulary that come with pocketsphinx."""

import math
from functools import cache
from typing import TYPE_CHECKING

from esir.speech.sounds import package_file

if TYPE_CHECKING:
    from pocketsphinx import NGramModel

MODELS = package_file("pocketsphinx", "model", "en-us")

NATS = math.log(1.0001)
"""Turns the model's integer log probabilities into natural logarithms."""

_ABSENT = -1_000_000


@cache
def trigrams() -> "NGramModel":
    """`trigrams().prob([word, previous, before_that])` is an integer log probability."""
    from pocketsphinx import NGramModel, set_loglevel

    set_loglevel("FATAL")
    return NGramModel.readfile(str(MODELS / "en-us.lm.bin"))


@cache
def unigrams() -> dict[str, float]:
    """The natural log probability of each word that the model knows, commonest first."""
    lines = (MODELS / "cmudict-en-us.dict").read_text("utf-8").splitlines()
    probability = trigrams().prob
    scored = ((word, probability([word])) for word in (line.partition(" ")[0] for line in lines))
    known = [(word, score * NATS) for word, score in scored if score > _ABSENT]
    return dict(sorted(known, key=lambda entry: -entry[1]))
