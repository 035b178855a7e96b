"""From audio to word-timed transcripts, with the recogniser told the names in each recording's metadata."""

from pathlib import Path
from typing import Literal

from esir.errors import UsageError
from esir.speech.recognition.batch import Report, transcribe
from esir.speech.recognition.recogniser import Recogniser

__all__ = ["Recogniser", "Report", "choose_recogniser", "transcribe"]


def choose_recogniser(
    name: Literal["whisper", "sphinx"] = "whisper",
    model: str | None = None,
    *,
    language: str = "en",
    device: str = "cpu",
    lattices: bool = False,
) -> Recogniser:
    """A recogniser with its default model, or with one by name or folder."""
    if name == "whisper":
        from esir.speech.recognition.whisper import MODEL, Whisper

        if lattices:
            raise UsageError("Whisper makes no lattices; add --recogniser sphinx")
        return Whisper(model or MODEL, language=language.lower(), device=device)
    from esir.speech.recognition.sphinx import Sphinx

    if name != "sphinx":
        raise UsageError(f"unknown recogniser {name!r}; use whisper or sphinx")
    if (language.lower(), device) != ("en", "cpu"):
        raise UsageError("sphinx recognises English on the CPU; --language and --device are for whisper")
    return Sphinx(Path(model) if model else None, lattices=lattices)
