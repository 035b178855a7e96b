"""Repairs transcript files, a recording at a time."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import orjson

from esir.errors import UsageError
from esir.formats.corpus import Corpus
from esir.formats.files import StrPath, atomic
from esir.formats.metadata import match_recordings, read_metadata
from esir.formats.metadata import to_json as metadata_to_json
from esir.formats.segments import to_json
from esir.records import Metadata, MetadataSheet, Recording
from esir.speech.names.rewriting import THRESHOLD, Change, Repaired, repair


@dataclass
class Report:
    """What `repair_files` did."""

    recordings: int
    unmatched: list[str]
    """The metadata rows that match no recording."""
    unlisted: list[str]
    """The recordings for which there are no names, which are written as they were."""
    changes: dict[str, tuple[Change, ...]] = field(default_factory=dict)
    """By segment id."""


def _lines(recording: Recording, repaired: list[Repaired], sheet: MetadataSheet) -> Iterable[bytes]:
    """`sheet` is the metadata that the input itself carried, as an export does."""
    row = sheet.recordings.get(recording.id)
    carried: dict[str, Any] = {
        "recording_metadata": metadata_to_json(recording.metadata),
        "media": recording.media,
        "sheet_rows": row and {recording.id: metadata_to_json(row)},
        "sheet_variants": sheet.variants,
    }
    for segment, changes in repaired:
        record = to_json(segment) | {name: value for name, value in carried.items() if value}
        yield orjson.dumps(record | {"changes": changes}, option=orjson.OPT_APPEND_NEWLINE)
        carried = {}


def repair_files(
    paths: StrPath | Iterable[StrPath],
    metadata: StrPath | MetadataSheet | None,
    output: StrPath,
    *,
    threshold: float = THRESHOLD,
    progress: Callable[[float, float], None] | None = None,
    **reading: Any,
) -> Report:
    """Writes the files' segments as JSON Lines, with their names corrected and a list of `changes` each.

    Names come from `metadata` and from the files themselves. `reading` takes the options of `Corpus`.
    """
    if not 0 < threshold <= 1:
        raise UsageError(f"the threshold is a probability above 0 and at most 1, not {threshold}")
    sheet = metadata if isinstance(metadata, MetadataSheet | None) else read_metadata(metadata)
    with Corpus(paths, **reading) as corpus:
        if corpus.problems:
            raise corpus.problems[0]
        known = {recording.id: (recording.metadata, recording.source) for recording in corpus}
        if not known:
            raise UsageError("found no transcripts to repair")
        target = Path(output).resolve()
        if any(source and Path(source).resolve() == target for _, source in known.values()):
            raise UsageError(f"{output} is also an input; choose another name, outside the input folders")
        given, unmatched = match_recordings(sheet or MetadataSheet(), known)
        listed = match_recordings(corpus.sheet, known)[0] | given
        names = {name: (own | listed.get(name, Metadata())).names for name, (own, _) in known.items()}
        if not any(names.values()):
            cause = f"its row {unmatched[0]} matches none" if unmatched else "give a file of them"
            raise UsageError(f"the metadata has no names for any recording, such as {min(known)}; {cause}")
        variants = corpus.sheet.variants + (sheet.variants if sheet else ())
        report = Report(len(known), unmatched, [name for name in known if not names[name]])
        with atomic(output) as file:
            for done, recording in enumerate(corpus, 1):
                repaired = repair(recording.segments, names[recording.id], variants, threshold)
                file.writelines(
                    _lines(
                        recording,
                        repaired,
                        MetadataSheet(corpus.sheet.recordings, corpus.sheet.variants if done == 1 else ()),
                    )
                )
                report.changes.update((segment.id, changes) for segment, changes in repaired if changes)
                if progress:
                    progress(done, len(known))
    return report
