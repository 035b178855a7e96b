"""esir keyphrases"""

from datetime import timedelta
from pathlib import Path
from typing import Annotated, Literal

from typer import Option, echo

from esir.cli.console import printable
from esir.cli.options import Json
from esir.cli.outliers import AsrField, Background, Level, MetadataFile, Transcripts, guard_inputs


def keyphrases(
    paths: Transcripts,
    by: Annotated[
        Literal["segment", "recording"], Option(case_sensitive=False, help="What each list stands for.")
    ] = "segment",
    n: Annotated[
        int, Option("-n", metavar="N", help="The most phrases in a list; filtering leaves fewer.")
    ] = 10,
    method: Annotated[
        str,
        Option(
            "--method",
            metavar="METHOD",
            help="How to filter out misheard words: auto, a variant such as all-pmi-3max, or none.",
        ),
    ] = "auto",
    k: Level = None,
    background: Background = None,
    metadata: MetadataFile = None,
    asr_field: AsrField = None,
    json: Json = False,
    output: Annotated[
        Path | None, Option("-o", "--output", metavar="OUT.jsonl", help="Write JSON Lines to this file.")
    ] = None,
) -> None:
    """List phrases of one to three words to browse each segment or recording by.

    Example: esir keyphrases interviews/ --by recording -n 20
    """
    import orjson

    from esir.formats.files import atomic
    from esir.speech.keyphrases import find_keyphrases

    guard_inputs(output, [*paths, *(background or ()), metadata])
    lists = find_keyphrases(
        paths, method, k, n=n, by=by, background=background, metadata=metadata, asr_field=asr_field
    )
    if json or output:
        with atomic(output or "-") as file:
            for found in lists:
                record = {key: value for key, value in found._asdict().items() if value is not None}
                file.write(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE))
        return
    for found in lists:
        time = "" if found.start is None else f"{timedelta(seconds=int(found.start))}  "
        echo(printable(f"{found.id}  {time}{', '.join(found.keyphrases)}"))
