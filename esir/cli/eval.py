"""esir eval"""

from pathlib import Path
from typing import Annotated

import typer

from esir.cli.judging import AllowMismatch, ByTopic, Complete, Depth, Level, QrelsArgument
from esir.cli.output import Destination, Format, FormatOption, JsonOption, OutputOption


def evaluate(
    qrels: QrelsArgument,
    run: Annotated[Path, typer.Argument(metavar="RUN", help="A TREC run.")],
    measures: Annotated[
        list[str] | None,
        typer.Option(
            "-m", "--measure", metavar="MEASURE", help="Such as map, P.5,10 or all_trec. Repeatable."
        ),
    ] = None,
    by_topic: ByTopic = False,
    complete: Complete = True,
    level: Level = 1,
    depth: Depth = None,
    judged_only: Annotated[
        bool, typer.Option("-J", "--judged-only", help="Drop unjudged documents.")
    ] = False,
    no_summary: Annotated[
        bool, typer.Option("-n", "--no-summary", help="Omit the rows for all topics.")
    ] = False,
    allow_mismatch: AllowMismatch = False,
    form: FormatOption = None,
    json: JsonOption = False,
    output: OutputOption = None,
) -> None:
    """Score a run, with trec_eval's flags and output.

    Example: esir eval qrels.txt run.txt -m map -m P.5,10
    """
    from esir.evaluation import measures as api
    from esir.formats.qrels import read_qrels
    from esir.formats.runs import read_run, run_tag

    destination = Destination.choose(form, output, json=json, inputs=[qrels, run])
    evaluation = api.evaluate(
        read_qrels(qrels),
        read_run(run),
        measures or "official",
        complete=complete,
        level=level,
        depth=depth,
        judged_only=judged_only,
        allow_mismatch=allow_mismatch,
        name=str(run),
    )
    tag = run_tag(run) if run.is_file() else run.name  # a pipe cannot be read again
    if destination.format is Format.text:
        from esir.cli.console import printable

        lines = api.trec_lines(evaluation.rows(tag=tag, topics=by_topic, summary=not no_summary))
        destination.write_text(printable(lines))
    else:
        destination.write(evaluation.report(tag=tag, topics=by_topic, summary=not no_summary))
