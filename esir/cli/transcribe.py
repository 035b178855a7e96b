"""`esir transcribe`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from esir.cli.console import complain, err, printable, progress


def transcribe(
    audio: Annotated[
        list[Path], typer.Argument(help="Audio or video files, or folders of them.", readable=False)
    ],
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="DIR", help="The folder for the transcripts.")
    ],
    metadata: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Each recording's names, for the recogniser to expect."),
    ] = None,
    recogniser: Annotated[
        Literal["whisper", "sphinx"],
        typer.Option("--recogniser", "--recognizer", help="sphinx needs no download, and errs far more."),
    ] = "whisper",
    model: Annotated[
        str | None,
        typer.Option(
            metavar="NAME_OR_FOLDER",
            help="Such as tiny, small or a Hugging Face name. Whisper's default is large-v3-turbo (1.6 GB).",
        ),
    ] = None,
    language: Annotated[str, typer.Option(help="The spoken language's code, or auto (whisper).")] = "en",
    device: Annotated[Literal["cpu", "cuda"], typer.Option(help="Where Whisper runs.")] = "cpu",
    lattices: Annotated[bool, typer.Option("--lattices", help="Also write HTK lattices (sphinx).")] = False,
) -> None:
    """Turn audio or video into word-timed transcripts that `esir index` reads.

    Run it again at any time: finished files are skipped, and a stopped one goes on where it was.

    Example: esir transcribe tapes/ --metadata people.csv -o transcripts/
    """
    from esir.formats.metadata import read_metadata
    from esir.speech import recognition

    chosen = recognition.choose_recogniser(
        recogniser, model, language=language, device=device, lattices=lattices
    )
    sheet = read_metadata(metadata) if metadata else None
    with progress("Transcribing") as advance:
        report = recognition.transcribe(audio, output, chosen, sheet, advance)
    for path in report.written:
        print(printable(str(path)))
    for problem in report.problems:
        complain(str(problem))
    written, unchanged, failed = len(report.written), len(report.unchanged), len(report.problems)
    err.print(f"{written} transcribed, {unchanged} up to date, {failed} failed")
    if report.problems:
        raise typer.Exit(1)
