"""Transcribes files and folders, doing again only what has changed and going on where a run stopped."""

import logging
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from filelock import FileLock, Timeout

from esir.errors import InputError, UsageError
from esir.formats.files import StrPath, atomic
from esir.formats.metadata import match_recordings
from esir.phrasing import listing
from esir.records import Metadata, MetadataSheet, Name
from esir.speech.names.forms import widen
from esir.speech.recognition import audio, destinations, lattice, transcript
from esir.speech.recognition.journal import Journal
from esir.speech.recognition.recogniser import Recogniser

log = logging.getLogger(__name__)

Progress = Callable[[float, float], None]
"""Called with the seconds of audio done, and their total."""


@dataclass(frozen=True, slots=True)
class Report:
    written: list[Path] = field(default_factory=list)
    unchanged: list[Path] = field(default_factory=list)
    problems: list[InputError] = field(default_factory=list)


def transcribe(
    paths: Iterable[StrPath],
    folder: StrPath,
    recogniser: Recogniser,
    sheet: MetadataSheet | None = None,
    progress: Progress = lambda done, total: None,
) -> Report:
    """Writes `STEM.json` into `folder` for each audio or video file. A bad file does not stop the rest."""
    report, folder = Report(), Path(folder)
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file; transcripts are written into a folder")
    files = destinations.find_audio(map(Path, paths), report.problems)
    outputs = destinations.assign(files, folder, report.problems)
    names = _names(sheet, outputs) if sheet else {}
    lengths = {source: _length(source) for source in outputs}
    done, total = 0.0, sum(lengths.values())
    for source, output in outputs.items():

        def advance(seconds: float, before: float = done, length: float = lengths[source]) -> None:
            progress(before + min(seconds, length), total)

        try:
            folder.mkdir(parents=True, exist_ok=True)
            lock = output.with_name(f".{output.stem}.lock")
            with FileLock(lock, timeout=0):
                try:
                    is_new = _update(source, output, recogniser, names.get(source, ()), advance)
                finally:
                    with suppress(OSError):
                        lock.unlink()
            (report.written if is_new else report.unchanged).append(output)
        except InputError as problem:
            report.problems.append(problem)
        except Timeout:
            report.problems.append(InputError(output, "is being written by another esir transcribe"))
        except OSError as error:
            report.problems.append(InputError(error.filename or source, str(error.strerror)))
        done += lengths[source]
        progress(done, total)
    return report


def _length(source: Path) -> float:
    with suppress(InputError):  # reported when its turn comes
        return audio.duration(source)
    return 0.0


def _names(sheet: MetadataSheet, outputs: dict[Path, Path]) -> dict[Path, Sequence[Name]]:
    """A row may name a recording by its transcript or by its audio file."""
    by_stem, rest = match_recordings(sheet, [output.stem for output in outputs.values()])
    others = MetadataSheet({row: sheet.recordings[row] for row in rest})
    by_path, unmatched = match_recordings(others, map(str, outputs))
    rows = {
        source: by_stem.get(output.stem, Metadata()) | by_path.get(str(source), Metadata())
        for source, output in outputs.items()
    }
    if unmatched:
        log.warning("metadata that matches none of these files, or several: %s", listing(unmatched, 5))
    if nameless := [source.name for source, row in rows.items() if not row.names]:
        log.warning("the metadata has no names for: %s", listing(nameless, 5))
    return {source: widen(row.names, sheet.variants) for source, row in rows.items()}


def _update(
    source: Path,
    output: Path,
    recogniser: Recogniser,
    names: Sequence[Name],
    advance: Callable[[float], None],
) -> bool:
    """Brings one transcript up to date, and says whether that took recognition."""
    old, slf = transcript.read_stamp(output), output.with_suffix(".slf")
    if old and not destinations.belongs(old, source):
        raise InputError(output, f"has just been written for {old.media}; run again")
    fingerprint = transcript.Fingerprint.of(source, old.audio if old else None)
    new = transcript.Stamp(str(source), fingerprint, recogniser.settings, transcript.digest(sorted(names)))
    if old and old.job == new.job and (slf.exists() or not recogniser.lattices):
        if replace(old, edited=False) != new:
            transcript.restamp(output, new)
        return False
    if old and old.edited:
        raise InputError(output, "has been edited since it was written; move it away to transcribe again")
    if recogniser.lattices and slf.exists() and not _is_our_lattice(slf):
        raise InputError(slf, "was not written by esir transcribe; move it, or choose another -o")

    journal = Journal(output.with_name(f".{output.stem}.partial"), f"{new.job} {recogniser.lattices}")
    try:
        _listen(source, journal, recogniser, names, advance)
    finally:
        if not journal.samples:
            journal.path.unlink()
    if recogniser.lattices:
        with atomic(slf) as file:
            file.writelines(map(str.encode, lattice.slf_lines(lambda: (heard.lattice for heard in journal))))
    elif slf.exists() and _is_our_lattice(slf):
        slf.unlink()  # it belongs to the transcript that is being replaced
    words = [word for heard in journal for word in heard.words]
    transcript.write(output, words, round(journal.samples / audio.RATE, 2), new)
    journal.path.unlink()
    if not words:
        log.warning("%s: no speech was heard", source)
    return True


def _listen(
    source: Path,
    journal: Journal,
    recogniser: Recogniser,
    names: Sequence[Name],
    advance: Callable[[float], None],
) -> None:
    if journal.samples:
        log.info("Resuming %s at %d:%02d", source, *divmod(journal.samples // audio.RATE, 60))
    else:
        log.info("Transcribing %s", source)
    listen = None
    for piece in audio.pieces(source, recogniser.longest, journal.samples):
        listen = listen or recogniser.listener(names)  # no model is loaded for a file that cannot be read
        journal.add(len(piece), listen(piece))
        advance(journal.samples / audio.RATE)


def _is_our_lattice(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(lattice.HEADER)) in (lattice.HEADER.encode(), b"")
