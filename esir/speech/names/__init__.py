"""Finds the names in a recording's metadata where its transcript has them, rightly or wrongly recognised."""

from esir.speech.names.forms import index_forms
from esir.speech.names.judging import REWRITE
from esir.speech.names.mentions import find_mentions
from esir.speech.names.rewriting import Change, Repaired, repair, repair_text, rewrite

__all__ = [
    "REWRITE",
    "Change",
    "Repaired",
    "find_mentions",
    "index_forms",
    "repair",
    "repair_text",
    "rewrite",
]
