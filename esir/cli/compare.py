"""esir compare"""

import os
from pathlib import Path
from typing import Annotated

import typer

from esir.cli.judging import AllowMismatch, ByTopic, Complete, Depth, Level, QrelsArgument
from esir.cli.output import Destination, FormatOption, JsonOption, OutputOption


def compare(
    qrels: QrelsArgument,
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...", help="The baseline, then its rivals.")],
    measures: Annotated[
        list[str] | None,
        typer.Option("-m", "--measure", metavar="MEASURE", help="map by default; P.10, ndcg... Repeatable."),
    ] = None,
    all_pairs: Annotated[
        bool, typer.Option("--all-pairs", help="Test every run against every other.")
    ] = False,
    by_topic: ByTopic = False,
    complete: Complete = True,
    level: Level = 1,
    depth: Depth = None,
    allow_mismatch: AllowMismatch = False,
    seed: Annotated[int, typer.Option(min=0, help="For the randomisation test.")] = 0,
    form: FormatOption = None,
    json: JsonOption = False,
    output: OutputOption = None,
) -> None:
    """Test whether runs differ significantly from the first, and count wins and losses.

    Example: esir compare qrels.txt bm25.run default.run -m map -m P.10 -o report.html
    """
    from esir.evaluation import comparison as api
    from esir.formats.qrels import read_qrels
    from esir.formats.runs import read_run

    destination = Destination.choose(form, output, json=json, inputs=[qrels, *runs])
    comparison = api.compare(
        read_qrels(qrels),
        zip(_names(runs), map(read_run, runs), strict=True),
        measures or "map",
        all_pairs=all_pairs,
        complete=complete,
        level=level,
        depth=depth,
        allow_mismatch=allow_mismatch,
        seed=seed,
    )
    if destination.for_programs:
        destination.write(comparison.topic_table() if by_topic else comparison.table())
    else:
        destination.write(comparison.report(by_topic=by_topic))


def _names(runs: list[Path]) -> list[str]:
    """The files' names; where those clash, their paths from the folder that they share, or a number."""
    if len({run.name for run in runs}) == len(runs):
        return [run.name for run in runs]
    paths = [run.absolute() for run in runs]
    shared = os.path.commonpath([path.parent for path in paths])
    names = [str(path.relative_to(shared)) for path in paths]
    return [f"{name} ({n + 1})" if name in names[:n] else name for n, name in enumerate(names)]
