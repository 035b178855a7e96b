"""esir fuse"""

from pathlib import Path
from typing import Annotated, Literal

import typer

from esir.cli.output import refuse_overwrite
from esir.errors import UsageError


def fuse(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...", help="Two TREC runs or more.")],
    output: Annotated[Path, typer.Option("-o", "--output", help="The fused run; - for standard output.")],
    method: Annotated[
        Literal["score", "rrf"], typer.Option(case_sensitive=False, help="Weighted score or reciprocal rank.")
    ] = "score",
    weights: Annotated[
        str | None, typer.Option("-w", "--weights", metavar="W,W...", help="One for each run; 1 by default.")
    ] = None,
    norm: Annotated[
        Literal["minmax", "max", "none"],
        typer.Option(case_sensitive=False, help="How each topic's scores are scaled, for --method score."),
    ] = "minmax",
    k: Annotated[
        float, typer.Option("-k", min=0, help="The constant added to ranks, for --method rrf.")
    ] = 60,
    depth: Annotated[int, typer.Option(min=1, help="Documents kept for each topic.")] = 1000,
    tag: Annotated[str | None, typer.Option(help="The run's name; by default, its settings.")] = None,
) -> None:
    """Merge runs into one, by weighted score or reciprocal rank.

    Example: esir fuse words.run sounds.run --weights 0.7,0.3 -o both.run
    """
    from esir.formats.runs import read_run, write_run
    from esir.ranking import fusion

    if len(runs) < 2:
        raise UsageError("fusion needs two runs or more")
    refuse_overwrite(output, runs)
    try:
        factors = [1.0] * len(runs) if weights is None else [float(weight) for weight in weights.split(",")]
    except ValueError:
        raise UsageError(f"--weights takes numbers with commas between them, not {weights!r}") from None
    fused = fusion.fuse([read_run(run) for run in runs], factors, method, norm=norm, k=k, depth=depth)
    sources = ",".join(f"{run.name}^{factor:g}" for run, factor in zip(runs, factors, strict=True))
    write_run(output, fused, tag or f"{f'rrf-{k:g}' if method == 'rrf' else f'score-{norm}'}:{sources}")
