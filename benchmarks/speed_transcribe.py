"""`esir transcribe` on LJ Speech clips, beside faster-whisper alone with the same model."""

import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import mkdtemp

from benchmarks.adaptation import PRINTERS
from benchmarks.timing import ESIR, Row, elapsed, process
from esir.speech.recognition import audio, checkpoints, choose_recogniser, transcribe

# faster-whisper 1.2 cannot open files with PyAV 19, so it is handed the samples.
FASTER_WHISPER = """
import pathlib, sys, faster_whisper
from esir.speech.recognition.audio import pieces
model = faster_whisper.WhisperModel(sys.argv[1], device="cpu", compute_type="int8")
for path in sys.argv[2:]:
    (samples,) = pieces(pathlib.Path(path), 30)
    sound = samples.astype("float32") / 32768
    list(model.transcribe(sound, language="en", vad_filter=True, word_timestamps=True)[0])
"""


def measure(data: Path, work: Path) -> Iterator[Row]:
    model = checkpoints.runnable(checkpoints.identify("tiny"))
    for count in 1, 6:
        clips = sorted((data / "ljspeech" / "wavs").iterdir())[-count:]
        yield from _rows(clips, model, work)


def _rows(clips: list[Path], model: Path, work: Path) -> Iterator[Row]:
    speech = f"{sum(map(audio.duration, clips)):.0f} s of speech"
    names = work / "printers.csv"
    names.write_text("recording,names\n" + "".join(f"{c.stem},{PRINTERS.replace(',', ';')}\n" for c in clips))

    def command(job: str, *options: object) -> Row:
        run = process(ESIR, "transcribe", *clips, "-o", mkdtemp(dir=work), *options)
        return Row(f"esir transcribe, {job}", speech, run.seconds, note=f"{run.megabytes:.0f} MB")

    peer = process(sys.executable, "-c", FASTER_WHISPER, model, *clips)
    yield command("Whisper tiny", "--model", model)._replace(peer="faster-whisper", peer_seconds=peer.seconds)
    yield command("Whisper tiny with 20 names", "--model", model, "--metadata", names)
    yield command("sphinx with 20 names", "--recogniser", "sphinx", "--metadata", names)
    seconds = elapsed(lambda: transcribe(clips, mkdtemp(dir=work), choose_recogniser("sphinx")))
    yield Row("transcribe(), sphinx", speech, seconds)
