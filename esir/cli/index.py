from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from esir.cli.console import complain, err, out, printable, progress
from esir.cli.options import CollectionName
from esir.phrasing import counted, listing

_SETTINGS = "Settings (kept for later additions)"


def index(
    paths: Annotated[
        list[Path] | None, Argument(metavar="PATH...", help="Transcripts or documents: files or folders.")
    ] = None,
    collection: CollectionName = "default",
    metadata: Annotated[
        Path | None, Option(metavar="FILE", help="Each recording's names: JSON Lines, CSV or a spreadsheet.")
    ] = None,
    replace: Annotated[
        bool, Option("--replace", help="Build from these files alone, and then swap out the old collection.")
    ] = False,
    passage_words: Annotated[
        int | None,
        Option(help="About how many words a passage has. Default: 150.", rich_help_panel=_SETTINGS),
    ] = None,
    overlap: Annotated[
        int | None, Option(help="Words that a passage repeats from the last.", rich_help_panel=_SETTINGS)
    ] = None,
    asr_field: Annotated[
        str | None, Option(help="Which CL-SR transcript to read, such as 2004A.", rich_help_panel=_SETTINGS)
    ] = None,
    fields: Annotated[
        str | None,
        Option(metavar="F,F...", help="Fill only these fields and text.", rich_help_panel=_SETTINGS),
    ] = None,
    outliers: Annotated[
        str | None,
        Option(
            metavar="METHOD",
            help="How to fill clean: auto (the default), a variant such as window-pmi-3max, or none.",
            rich_help_panel=_SETTINGS,
        ),
    ] = None,
    k: Annotated[
        float | None, Option("-k", help="The outlier threshold, in percent.", rich_help_panel=_SETTINGS)
    ] = None,
    background: Annotated[
        Path | None, Option(help="A corpus from which to count PMI.", rich_help_panel=_SETTINGS)
    ] = None,
    shards: Annotated[int | None, Option(help="Default: 1.", rich_help_panel=_SETTINGS)] = None,
) -> None:
    """Add recordings to a collection, and replace those that changed.

    Example: esir index interviews/ --metadata people.csv
    """
    from esir.collection import Collection

    with progress("Indexing") as advance:
        report = Collection(collection).index(
            paths or (),
            metadata=metadata,
            replace=replace,
            fields=fields,
            shards=shards,
            outliers=outliers,
            k=k,
            background=background,
            progress=advance,
            passage_words=passage_words,
            overlap=overlap,
            asr_field=asr_field,
        )
    others = {
        "replaced": report.replaced,
        "unchanged": report.unchanged,
        "with new metadata": report.redescribed,
    }
    done = [
        f"{counted(report.added, 'recording')} added",
        *(f"{n:,} {how}" for how, n in others.items() if n),
    ]
    skipped = f"; {counted(report.skipped, 'other file')} skipped" if report.skipped else ""
    out.print(f"{', '.join(done)}{skipped}. {collection} holds {counted(report.segments, 'segment')}.")
    if report.unmatched:
        rows = f"{counted(len(report.unmatched), 'metadata row')}: {listing(report.unmatched, 20)}"
        err.print(f"warning: no recording matches {printable(rows)}", style="yellow")
    for problem in report.problems:
        complain(str(problem))
    if report.problems:
        complain(f"{counted(len(report.problems), 'file')} left out; mend and run the same command again")
        raise Exit(1)
