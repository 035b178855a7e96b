"""esir sweep"""

from pathlib import Path
from typing import Annotated, Any

import typer

from esir.cli.console import err, printable, progress
from esir.cli.judging import AllowMismatch, Level, QrelsArgument, RunDepth, TopicsArgument
from esir.cli.options import CollectionName, Translate
from esir.cli.output import Destination, Format, FormatOption, JsonOption, OutputOption

_CROSSED = "What is crossed"
_SHOWN = 20


def _crossed(*names: str, metavar: str | None, help: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help, rich_help_panel=_CROSSED)


def sweep(
    topics: TopicsArgument,
    qrels: QrelsArgument,
    collection: CollectionName = "default",
    models: Annotated[
        list[str] | None,
        _crossed(
            "--models",
            "--model",
            metavar="M,M...",
            help="smart (all 3,600 schemes), a pattern such as l??.ntn, any model of esir run, or default.",
        ),
    ] = None,
    fields: Annotated[
        list[str] | None, _crossed("--fields", metavar="FIELDS", help="One set, as for esir run. Repeatable.")
    ] = None,
    weights: Annotated[
        list[str] | None,
        _crossed("--weights", metavar="W,W...", help="Try these for each later field that has no boost."),
    ] = None,
    tune: Annotated[bool, _crossed("--tune", metavar=None, help="Try ten weights, from 0 to 30.")] = False,
    feedback: Annotated[
        list[str] | None, _crossed("--feedback", metavar="F,F...", help="none, kl, bo1, rm3, collocations.")
    ] = None,
    topic_fields: Annotated[
        list[str] | None, _crossed("--topic-fields", metavar="T,TD,TDN", help="The topics' parts to use.")
    ] = None,
    config: Annotated[
        Path | None,
        _crossed("--config", metavar="TOML", help="These lists from a file; options replace them."),
    ] = None,
    depth: RunDepth = 1000,
    level: Level = 1,
    translate: Translate = None,
    folds: Annotated[int, typer.Option(min=2, help="For cross-validation.")] = 5,
    seed: Annotated[int, typer.Option(min=0, help="Deals the topics into folds.")] = 0,
    memory: Annotated[
        float | None, typer.Option(min=0, metavar="GB", help="Refuse to start if more is needed.")
    ] = None,
    allow_mismatch: AllowMismatch = False,
    top: Annotated[
        int | None, typer.Option(min=1, metavar="N", help=f"Rows to give: {_SHOWN}, or all in CSV and JSON.")
    ] = None,
    form: FormatOption = None,
    json: JsonOption = False,
    output: OutputOption = None,
) -> None:
    """Score every combination of models, fields, weights, feedback and topic parts by MAP.

    Example: esir sweep topics.txt qrels.txt --models smart --fields text --fields text,keywords -o sweep.html
    """
    from esir.collection import Collection

    destination = Destination.choose(form, output, json=json, inputs=[topics, qrels, config])
    with progress("Scoring") as advance:
        result = Collection(collection).sweep(
            topics,
            qrels,
            models=models,
            fields=fields,
            weights=weights,
            tune=tune,
            feedback=feedback,
            topic_fields=topic_fields,
            config=config,
            depth=depth,
            level=level,
            translate=translate or (),
            folds=folds,
            seed=seed,
            memory=memory,
            allow_mismatch=allow_mismatch,
            progress=advance,
        )
    if destination.for_programs:
        destination.write(result.table(top))
    else:
        charts = destination.format in (Format.html, Format.svg)
        destination.write(result.report(top or _SHOWN, charts=charts))
    if destination.for_programs or destination.path:
        err.print(printable("\n".join(result.verdict)))
