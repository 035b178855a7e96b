"""The audio and video files that transcripts belong to."""

import logging
import os
from pathlib import Path

from esir.formats import values

log = logging.getLogger(__name__)

# In order of preference: browsers play the first ones.
SUFFIXES = (
    *(".mp4", ".m4v", ".webm", ".mp3", ".m4a", ".ogg", ".oga", ".opus", ".flac", ".wav", ".aac", ".ogv"),
    *(".mov", ".mkv", ".avi", ".wma", ".wmv", ".aif", ".aiff", ".mpg", ".mpeg", ".amr", ".3gp", ".sph"),
)


def is_media(path: Path) -> bool:
    """Whether this is an existing audio or video file, and no link to a file of another kind."""
    try:
        return (
            path.suffix.lower() in SUFFIXES and path.is_file() and path.resolve().suffix.lower() in SUFFIXES
        )
    except (OSError, ValueError):
        return False


def named(transcript: Path, written: object) -> str | None:
    """The file that a transcript names. It will be served to a browser, so it must be of no other kind."""
    if isinstance(written, str) and is_media(path := transcript.absolute().parent / written):
        return str(path)
    log.warning("%s: media %s is no audio or video file here; left out", transcript, values.brief(written))
    return None


def without_suffix(name: str) -> str:
    """`talk` for `talk.wav`, after which some recognisers name their output."""
    stem, dot, suffix = name.rpartition(".")
    return stem if stem and dot + suffix.lower() in SUFFIXES else name


def beside(transcript: Path, stem: str) -> str | None:
    """The media file with this stem, or with this stem less a tag, as in `talk.en` or `talk.transcript`."""
    if Path(stem).name != stem:
        return None
    shorter, _, tag = stem.rpartition(".")
    for name in (stem, shorter) if shorter and tag.replace("-", "").isalpha() else (stem,):
        base = os.fspath(transcript.parent / name)
        for suffix in SUFFIXES:
            for candidate in (base + suffix, base + suffix.upper()):
                if os.access(candidate, os.F_OK) and is_media(Path(candidate)):
                    return candidate
    return None
