"""Which files to transcribe, and the name of each one's transcript."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from esir.errors import InputError
from esir.formats.media import is_media
from esir.speech.recognition.transcript import Fingerprint, Stamp, digest, read_stamp


def find_audio(paths: Iterable[Path], problems: list[InputError]) -> list[Path]:
    """The files given, and the audio and video in the folders given, each once and as an absolute path."""
    found: dict[Path, Path] = {}
    for path in paths:
        files = list(_media_under(path, problems)) if path.is_dir() else [path]
        if not files:
            problems.append(InputError(path, "holds no audio or video files"))
        for file in files:
            if not file.is_file():
                problems.append(InputError(file, "not a regular file" if file.exists() else "no such file"))
            elif not _is_text(absolute := file.parent.resolve() / file.name):
                problems.append(InputError(ascii(str(file)), "the path is not valid UTF-8; rename it"))
            else:
                found.setdefault(file.resolve(), absolute)
    return list(found.values())


def _media_under(folder: Path, problems: list[InputError]) -> Iterator[Path]:
    def unreadable(error: OSError) -> None:
        problems.append(InputError(error.filename, str(error.strerror)))

    for parent, folders, files in os.walk(folder, onerror=unreadable):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from filter(
            is_media, (Path(parent, name) for name in sorted(files) if not name.startswith("."))
        )


def _is_text(path: Path) -> bool:
    return not any("\ud800" <= char <= "\udfff" for char in str(path))


def assign(files: list[Path], folder: Path, problems: list[InputError]) -> dict[Path, Path]:
    """Each file's transcript: the one from an earlier run, or else the plainest name of its own."""
    # Letter case is ignored, as it is by some file systems.
    claims = Counter(name.casefold() for audio in files for name in _names(audio))
    transcripts: dict[Path, Path] = {}
    taken: set[Path] = set()
    for audio in files:
        try:
            transcripts[audio] = _choose(audio, folder, claims, taken)
            taken.add(transcripts[audio])
        except InputError as problem:
            problems.append(problem)
        except OSError as error:
            problems.append(InputError(error.filename or audio, str(error.strerror)))
    return transcripts


def _choose(audio: Path, folder: Path, claims: Counter[str], taken: set[Path]) -> Path:
    free = []
    for name in _names(audio):
        path = folder / f"{name}.json"
        if (stamp := read_stamp(path)) and path not in taken and belongs(stamp, audio):
            return path
        if not stamp and claims[name.casefold()] == 1:
            free.append(path)
    if not free:
        raise InputError(audio, f"every name for its transcript is taken in {folder}; choose another -o")
    return free[0]


def _names(audio: Path) -> list[str]:
    stem = audio.stem.lstrip(".") or "audio"
    with_folder = f"{audio.parent.name}-{stem}".lstrip(".-")
    with_kind = f"{stem}-{audio.suffix[1:]}".rstrip("-")
    return list(dict.fromkeys([stem, with_folder, with_kind, f"{stem}-{digest(str(audio))[:8]}"]))


def belongs(stamp: Stamp, audio: Path) -> bool:
    """Whether a transcript is of this file, where it is now or before it was moved."""
    media = Path(stamp.media)
    if media.exists():
        return media.samefile(audio)
    return Fingerprint.of(audio).sha256 == stamp.audio.sha256
