"""Speaks the scripted interviews with Piper voices: `python -m benchmarks.synthesis --work DIR`."""

import argparse
import re
import tomllib
import wave
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from esir.records import Metadata, Segment

SCRIPTS = Path(__file__).parent / "scripts"
PAUSE = 0.3
"""Seconds of silence after a sentence; a passage has as much again at each end."""


@dataclass(frozen=True)
class Interview:
    """Speech, what is said in it and when, and its questionnaire."""

    id: str
    audio: Path
    reference: tuple[Segment, ...]
    metadata: Metadata


def marked(text: str) -> tuple[str, tuple[int, ...]]:
    """A text without the square brackets around its names, and the positions of those names."""
    tokens = re.sub(r"\[.*?\]", lambda name: name[0].replace(" ", " ["), text).split()
    return re.sub(r"[][]", "", text), tuple(at for at, token in enumerate(tokens) if "[" in token)


def interviews(work: Path, script: str = "interviews") -> list[Interview]:
    """The interviews of a script. Their audio is made once, and kept in `work`."""
    work.mkdir(parents=True, exist_ok=True)
    entries = tomllib.loads((SCRIPTS / f"{script}.toml").read_text("utf-8"))["interview"]
    return [_interview(entry, work / f"{entry['id']}.wav") for entry in entries]


def _interview(entry: dict[str, Any], audio: Path) -> Interview:
    passages = []
    for number, (keywords, script) in enumerate(entry["passages"], 1):
        text, entities = marked(script)
        passages.append(
            Segment(
                f"{entry['id']}-{number}",
                text,
                entry["id"],
                speaker=entry["speaker"],
                keywords=tuple(filter(None, keywords.split("; "))),
                entities=entities,
            )
        )
    times = audio.with_suffix(".times")
    if not times.exists():
        times.write_bytes(orjson.dumps(_speak([passage.text for passage in passages], entry["voice"], audio)))
    spans = orjson.loads(times.read_bytes())
    reference = (replace(p, start=start, end=end) for p, (start, end) in zip(passages, spans, strict=True))
    names = tuple((name,) if isinstance(name, str) else tuple(name) for name in entry["names"])
    fields = {key: (value,) for key, value in entry.get("fields", {}).items()}
    return Interview(entry["id"], audio, tuple(reference), Metadata(names, fields))


def _speak(texts: list[str], speaker: str, audio: Path) -> list[tuple[float, float]]:
    voice = _voice(speaker)
    rate = voice.config.sample_rate
    pause = np.zeros(round(PAUSE * rate), np.int16).tobytes()
    spans = []
    with wave.open(str(audio), "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
        for text in texts:
            start = file.tell() / rate
            sentences = [sentence.audio_int16_bytes for sentence in voice.synthesize(text)]
            file.writeframes(pause.join([b"", *sentences, pause]))
            spans.append((round(start, 2), round(file.tell() / rate, 2)))
    return spans


@cache
def _voice(speaker: str) -> Any:
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from piper import PiperConfig, PiperVoice

    model, config = (
        hf_hub_download("rhasspy/piper-voices", f"en/en_US/{speaker}/medium/en_US-{speaker}-medium.{suffix}")
        for suffix in ("onnx", "onnx.json")
    )
    onnxruntime.set_seed(0)  # the voices draw random numbers
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model, options)
    return PiperVoice(session, PiperConfig.from_dict(orjson.loads(Path(config).read_bytes())))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, required=True, help="where the audio is kept")
    parser.add_argument("--script", default="interviews", choices=["interviews", "development"])
    arguments = parser.parse_args()
    for interview in interviews(arguments.work, arguments.script):
        print(interview.audio, f"{interview.reference[-1].end} s")
