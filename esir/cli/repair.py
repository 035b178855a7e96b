"""esir repair"""

from datetime import timedelta
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from esir.cli.console import err, printable, progress
from esir.cli.output import refuse_overwrite
from esir.phrasing import counted, listing

_SHOWN = 20


def _warn(problem: str, noun: str, items: list[str]) -> None:
    if items:
        shown = printable(listing(items, _SHOWN))
        err.print(f"warning: {problem} {counted(len(items), noun)}: {shown}", style="yellow")


def repair(
    paths: Annotated[list[Path], Argument(metavar="PATH...", help="Transcripts: files or folders.")],
    output: Annotated[
        Path, Option("-o", "--output", metavar="OUT.jsonl", help="The corrected segments; - prints them.")
    ],
    metadata: Annotated[
        Path | None, Option(metavar="FILE", help="Each recording's names: JSON Lines, CSV or a spreadsheet.")
    ] = None,
    threshold: Annotated[
        float | None, Option(help="The least confidence of a change: 0.1 by default, 0.5 to be cautious.")
    ] = None,
    asr_field: Annotated[str | None, Option(help="Which CL-SR transcript to read, such as 2004A.")] = None,
) -> None:
    """Correct misrecognised names, using each recording's list of names, and show every change.

    Example: esir repair interviews/ --metadata people.csv -o repaired.jsonl
    """
    from esir.speech.names.batch import repair_files
    from esir.speech.names.rewriting import THRESHOLD

    refuse_overwrite(output, [*paths, metadata])
    level = THRESHOLD if threshold is None else threshold
    with progress("Repairing") as advance:
        report = repair_files(paths, metadata, output, threshold=level, progress=advance, asr_field=asr_field)
    lines = [
        f"{segment}  {'' if change.time is None else f'{timedelta(seconds=int(change.time))}  '}"
        f"heard: {change.heard}; likely: {change.likely} ({change.confidence:.2f})"
        for segment, changes in report.changes.items()
        for change in changes
    ]
    if lines:
        echo(printable("\n".join(lines)), err=str(output) == "-")
    _warn("no recording matches", "metadata row", report.unmatched)
    _warn("no names are listed for", "recording", report.unlisted)
    err.print(f"{counted(len(lines), 'change')} in {counted(report.recordings, 'recording')}.")
