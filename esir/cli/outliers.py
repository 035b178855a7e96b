"""esir outliers"""

from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, echo, style

from esir.cli.console import err, out, printable
from esir.cli.output import refuse_overwrite
from esir.errors import UsageError
from esir.phrasing import counted

if TYPE_CHECKING:
    from esir.speech.outliers.marking import Marked

_PREVIEW = 10

Transcripts = Annotated[list[Path], Argument(metavar="PATH...", help="Transcripts: files or folders.")]
Background = Annotated[
    list[Path] | None,
    Option(metavar="PATH", help="Text to count PMI on, in place of the transcripts. Repeatable."),
]
MetadataFile = Annotated[
    Path | None, Option(metavar="FILE", help="Each recording's names, which are never outliers.")
]
AsrField = Annotated[str | None, Option(help="Which CL-SR transcript to read, such as 2004A.")]
Level = Annotated[
    float | None, Option("-k", metavar="K", help="In percent; a higher K filters out more. Default: 100.")
]


def guard_inputs(output: Path | None, inputs: Iterable[Path | None]) -> None:
    """An existing file inside an input folder may be one of its transcripts."""
    given = [path for path in inputs if path]
    refuse_overwrite(output, given)
    if output and output.is_file() and any(output.resolve().is_relative_to(p.resolve()) for p in given):
        raise UsageError(f"{output} is in an input folder; choose a name outside it for the output")


def _show(marked: "Marked") -> None:
    styled = out.is_terminal and not out.is_dumb_terminal
    words = (
        (style(token, fg="red", strikethrough=True) if styled else f"~~{token}~~") if struck else token
        for token, struck in zip(map(printable, marked.segment.text.split()), marked.flags, strict=True)
    )
    echo(f"{style(printable(marked.segment.id), bold=True)}  {' '.join(words)}\n", color=styled)


def outliers(
    paths: Transcripts,
    output: Annotated[
        Path | None,
        Option("-o", "--output", metavar="OUT.jsonl", help="Write the segments here; - prints them."),
    ] = None,
    method: Annotated[
        str,
        Option(
            "--method",
            metavar="METHOD",
            help="auto, or {all|window}-{pmi|roget|...}-{avg|max|3max}, such as window-pmi-3max.",
        ),
    ] = "auto",
    k: Level = None,
    scores: Annotated[
        bool, Option("--scores", help="Keep the text whole, and add a score for each word: low is doubtful.")
    ] = False,
    remove: Annotated[bool, Option("--remove", help="Leave outliers out, with no … in their place.")] = False,
    background: Background = None,
    metadata: MetadataFile = None,
    asr_field: AsrField = None,
) -> None:
    """Find the words that the recogniser probably got wrong, and strike them through or replace them by ….

    Example: esir outliers interviews/ --metadata people.csv -o stripped.jsonl
    """
    import orjson

    from esir.formats.files import atomic
    from esir.speech.outliers.marking import find_outliers

    if scores and remove:
        raise UsageError("--scores keeps the text whole, and --remove strips it; choose one")
    guard_inputs(output, [*paths, *(background or ()), metadata])
    target = output or (Path("-") if scores or remove else None)
    preview = _PREVIEW if out.is_terminal and str(target) != "-" else 0
    found = find_outliers(paths, method, k, background=background, metadata=metadata, asr_field=asr_field)
    segments = words = struck = 0
    with atomic(target) if target else nullcontext() as file:
        for segments, marked in enumerate(found, 1):
            words, struck = words + len(marked.scores), struck + int(marked.flags.sum())
            if file:
                record = marked.to_json(scores=scores, remove=remove)
                file.write(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE))
            if not file or segments <= preview:
                _show(marked)
    if target and segments > preview > 0:
        err.print(f"The first {preview} segments are shown; without -o, all are.")
    err.print(
        f"{counted(struck, 'outlier')} among {counted(words, 'word')} in {counted(segments, 'segment')}."
    )
