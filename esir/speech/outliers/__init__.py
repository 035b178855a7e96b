"""Semantic outliers: the words of a transcript that the recogniser probably got wrong."""

from esir.speech.outliers.detector import Detector

__all__ = ["Detector"]
