"""Tables 2 to 4 of Ramabhadran et al.: recognition with and without each recording's names.

    python -m benchmarks.adaptation --data DIR --work DIR

Audio and transcripts are kept in the second folder, and made only once.
"""

import argparse
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

import orjson

from benchmarks.synthesis import Interview, interviews
from esir.evaluation.error_rates import WordErrors, out_of_vocabulary, word_errors
from esir.records import Metadata, MetadataSheet, Segment, Word
from esir.speech.language_model import MODELS, unigrams
from esir.speech.recognition import Recogniser, choose_recogniser, transcribe
from esir.speech.recognition.spellings import name_words
from esir.speech.words import bare, spoken

# Our sizes stand as the paper's do, 1:2:3; None is the whole stock vocabulary. Beside each, the paper's
# size, name errors (static, adapted), word errors (static, adapted) and names out of vocabulary (the same).
SIZES = {
    24_000: ("30K", "66.2", "32.3", "40.1", "37.6", "25.5", "9.2"),
    48_000: ("60K", "62.1", "36.8", "39.4", "36.7", "16.4", "8.9"),
    None: ("90K", "61.4", "38.8", "39.2", "36.5", "13.2", "8.8"),
}

# Model-labelled: the people and places in the LJ Speech clips, then some from the same subject that are not.
PRINTERS = (
    "Gutenberg, Peter Schoeffer, Sweynheim, Pannartz, Maintz, Strasburg, Basle, Paris, Lubeck, Subiaco, "
    "Rome, Italy, Germany, France, Netherlands, Nicholas Jenson, William Caxton, Aldus Manutius, "
    "Augsburg, Venice"
)


def ljspeech(folder: Path) -> list[Interview]:
    """Each clip as a recording, all with one list of names."""
    metadata = Metadata(tuple((name,) for name in PRINTERS.split(", ")))
    named = set(map(bare, name_words(metadata.names)))
    clips = []
    for line in (folder / "metadata.csv").read_text("utf-8").splitlines():
        clip, _, text = line.split("|")
        entities = tuple(at for at, token in enumerate(text.split()) if bare(token) in named)
        reference = (Segment(clip, text, entities=entities),)
        clips.append(Interview(clip, folder / "wavs" / f"{clip}.flac", reference, metadata))
    return clips


def recognise(
    speech: Sequence[Interview], folder: Path, recogniser: Recogniser, adapted: bool
) -> list[list[Word]]:
    """What `esir transcribe` hears in each recording."""
    sheet = MetadataSheet({one.id: one.metadata for one in speech}) if adapted else None
    if problems := transcribe([one.audio for one in speech], folder, recogniser, sheet).problems:
        raise problems[0]
    return [
        [
            Word(word["word"].strip(), word["start"], word["end"], word["probability"])
            for segment in orjson.loads((folder / f"{one.id}.json").read_bytes())["segments"]
            for word in segment["words"]
        ]
        for one in speech
    ]


def whole(interview: Interview) -> Segment:
    """The reference as one text, so that a word heard a moment early or late is no error."""
    tokens: list[str] = []
    entities: list[int] = []
    for passage in interview.reference:
        entities += (len(tokens) + at for at in passage.entities)
        tokens += passage.text.split()
    return Segment(interview.id, " ".join(tokens), entities=tuple(entities))


def vocabulary(size: int | None) -> set[str]:
    return set(islice(unigrams(), size))


def sphinx(size: int | None, work: Path) -> Recogniser:
    """The stock model, with only its commonest words in the lexicon."""
    if size is None:
        return choose_recogniser("sphinx")
    folder = work / f"sphinx-{size}"
    if not (lexicon := folder / "common.dict").exists():
        folder.mkdir(parents=True, exist_ok=True)
        for part in ("en-us", "en-us.lm.bin"):
            (folder / part).symlink_to(MODELS / part)
        words, entries = vocabulary(size), (MODELS / "cmudict-en-us.dict").read_text("utf-8").splitlines(True)
        lexicon.write_text("".join(e for e in entries if e.split()[0].partition("(")[0] in words), "utf-8")
    return choose_recogniser("sphinx", str(folder))


def compare(speech: Sequence[Interview], folder: Path, recogniser: Recogniser) -> list[str]:
    """Cells: name errors without and with names, the share cut, word errors likewise, and false names."""
    passes = [
        recognise(speech, folder / kind, recogniser, kind == "adapted") for kind in ("static", "adapted")
    ]
    static, adapted = (_errors(speech, heard) for heard in passes)
    cut = 1 - adapted.entity_errors / static.entity_errors if static.entity_errors else 0
    rates = (static.entity_error_rate, adapted.entity_error_rate, cut, static.wer, adapted.wer)
    return [*map(_percent, rates), " / ".join(str(sum(map(_unspoken, speech, heard))) for heard in passes)]


def _errors(speech: Sequence[Interview], heard: list[list[Word]]) -> WordErrors:
    return word_errors(
        map(whole, speech), (" ".join(word.text for word in words) for words in heard), "spoken"
    )


def _unspoken(interview: Interview, heard: list[Word]) -> int:
    """How often the transcript has a word of a listed name that nobody says."""
    absent = _spoken(name_words(interview.metadata.names)) - _spoken(whole(interview).text.split())
    return sum(not absent.isdisjoint(spoken(word.text)) for word in heard)


def _spoken(tokens: Iterable[str]) -> set[str]:
    return {word for token in tokens for word in spoken(token)}


def unknown_names(speech: Sequence[Interview], size: int | None) -> list[str]:
    """Cells: the share of name words that the vocabulary lacks, without and with each recording's list."""
    words = vocabulary(size)
    static = out_of_vocabulary(map(whole, speech), words)
    adapted = sum(
        out_of_vocabulary([whole(one)], words | _spoken(name_words(one.metadata.names))).unknown_entities
        for one in speech
    )
    return [_percent(static.entity_rate), _percent(adapted / static.entities)]


def _percent(rate: float) -> str:
    return f"{100 * rate:.1f}"


def _table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"\n{title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(row)} |", flush=True)


def _extent(speech: Sequence[Interview]) -> str:
    counts = word_errors(map(whole, speech), map(whole, speech), "spoken")
    return f"{len(speech)} recordings, {counts.words} words, {counts.entities} of them in names"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds ljspeech")
    parser.add_argument("--work", type=Path, required=True, help="where audio and transcripts are kept")
    parser.add_argument("--script", default="interviews", choices=["interviews", "development"])
    parser.add_argument("--whisper", nargs="*", default=["tiny"], metavar="MODEL")
    arguments = parser.parse_args()
    work, passes = arguments.work, arguments.work / "passes"
    speech, clips = interviews(work, arguments.script), ljspeech(arguments.data / "ljspeech")
    columns = ["name errors, static", "adapted", "cut", "WER, static", "adapted", "unspoken names heard"]
    minutes = sum(one.reference[-1].end or 0 for one in speech) / 60
    print(f"Synthetic speech, {minutes:.1f} minutes: {_extent(speech)}. Real speech: {_extent(clips)}.")

    errors, unknown = [], []
    for size, (theirs, *paper) in SIZES.items():
        ours = f"{len(vocabulary(size)):,}"
        cells = compare(speech, passes / f"sphinx-{size or 'stock'}", sphinx(size, work))
        errors.append([ours, *cells, f"{theirs}: {paper[0]} to {paper[1]}", f"{paper[2]} to {paper[3]}"])
        unknown.append([ours, *unknown_names(speech, size), f"{theirs}: {paper[4]} to {paper[5]}"])
    _table("Tables 2 and 3 (%)", ["vocabulary", *columns, "paper, names", "paper, WER"], errors)
    _table("Table 4: name words out of vocabulary (%)", ["vocabulary", "static", "adapted", "paper"], unknown)

    rows = [["sphinx", "LJ Speech", *compare(clips, passes / "sphinx-stock", sphinx(None, work))]]
    for model in arguments.whisper:
        whisper = choose_recogniser("whisper", model)
        for label, recordings in (("synthetic", speech), ("LJ Speech", clips)):
            folder = passes / f"whisper-{Path(model).name}"
            rows.append([f"Whisper {model}", label, *compare(recordings, folder, whisper)])
    _table("Real speech, and Whisper (%)", ["recogniser", "speech", *columns], rows)


if __name__ == "__main__":
    main()
