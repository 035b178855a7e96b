"""esir wer"""

from pathlib import Path
from typing import Annotated, Literal

import typer

from esir.cli.output import Destination, Format, FormatOption, JsonOption, OutputOption
from esir.errors import UsageError

_FILTER = "Filtering"


def wer(
    reference: Annotated[
        Path, typer.Argument(metavar="REFERENCE", help="The correct text: a file or folder.")
    ],
    hypothesis: Annotated[Path, typer.Argument(metavar="HYPOTHESIS", help="The recogniser's text.")],
    normalise: Annotated[
        Literal["basic", "spoken", "none"],
        typer.Option(
            case_sensitive=False,
            help="basic: lower case, no punctuation. spoken: also numbers spelled out and hyphens split.",
        ),
    ] = "basic",
    vocabulary: Annotated[
        Path | None, typer.Option(help="The recogniser's word list or lexicon; by default, pocketsphinx's.")
    ] = None,
    metadata: Annotated[
        Path | None,
        typer.Option(help="The recordings' names. All join the vocabulary, and --method spares them."),
    ] = None,
    complete: Annotated[
        bool,
        typer.Option(help="Count reference segments that the hypothesis lacks as deleted, or omit them."),
    ] = True,
    method: Annotated[
        str | None, typer.Option(help="Filter outliers: auto, window-pmi-3max...", rich_help_panel=_FILTER)
    ] = None,
    k: Annotated[
        float | None, typer.Option("-k", help="The filtering level, in percent.", rich_help_panel=_FILTER)
    ] = None,
    background: Annotated[
        Path | None,
        typer.Option(help="A corpus to count the method's statistics on.", rich_help_panel=_FILTER),
    ] = None,
    threshold: Annotated[
        float | None, typer.Option(help="Filter by the hypothesis's saved scores.", rich_help_panel=_FILTER)
    ] = None,
    unfiltered: Annotated[
        Path | None, typer.Option(help="What a filtered hypothesis was made from.", rich_help_panel=_FILTER)
    ] = None,
    curve: Annotated[
        bool, typer.Option("--curve", help="List the measures over a range of K.", rich_help_panel=_FILTER)
    ] = False,
    plot: Annotated[
        Path | None, typer.Option(help="Draw them in this .html or .svg file.", rich_help_panel=_FILTER)
    ] = None,
    form: FormatOption = None,
    json: JsonOption = False,
    output: OutputOption = None,
) -> None:
    """Measure a transcript's errors: on all words, content words and names.

    Example: esir wer reference.jsonl whisper.jsonl --method auto --plot curves.html
    """
    from esir.evaluation.assessment import assess
    from esir.evaluation.word_files import read_scores, read_vocabulary
    from esir.formats.corpus import read_recordings

    inputs = [reference, hypothesis, vocabulary, unfiltered, background, metadata]
    destination = Destination.choose(form, output, json=json, inputs=inputs)
    drawing = Destination.choose(None, plot, inputs=inputs) if plot else None
    if drawing and drawing.format not in (Format.html, Format.svg):
        raise UsageError("--plot needs a file name that ends in .html or .svg")
    detects, needs_scores = bool(method or background) or k is not None, bool(plot or curve)
    if unfiltered and (detects or needs_scores):
        raise UsageError("--unfiltered measures a filter that is already applied, and takes no other filter")
    scores = None if detects or unfiltered else read_scores(hypothesis)
    detector = None
    if detects or (needs_scores and scores is None):
        from esir.speech.outliers import Detector

        detector = Detector.parse(method or "auto", k, background)
    words = read_vocabulary(vocabulary)
    if metadata:
        from esir.speech.outliers.transcripts import open_transcripts

        with open_transcripts(unfiltered or hypothesis, metadata, None) as transcripts:
            heard, words = list(transcripts), words | transcripts.name_words()
    else:
        heard = list(read_recordings(unfiltered or hypothesis))
    assessment = assess(
        list(read_recordings(reference)),
        heard,
        detector=detector,
        scores=scores,
        threshold=threshold,
        filtered=list(read_recordings(hypothesis)) if unfiltered else None,
        vocabulary=words,
        normalise=normalise,
        complete=complete,
    )
    if drawing:
        drawing.write(assessment.report(curve=True))
    if destination.for_programs:
        destination.write(assessment.curve_table() if curve else assessment.summary())
    else:
        destination.write(assessment.report(curve=curve))
