from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from esir.speech.recognition.audio import RATE, pieces


@pytest.fixture(scope="session")
def av():
    return pytest.importorskip("av")


@pytest.fixture(scope="session")
def clip(av):
    """A Piper voice saying a model-written line: "My grandmother Siranoush wove carpets in Aleppo"."""
    return Path(__file__).with_name("siranoush.opus")


@pytest.fixture(scope="session")
def speech(clip):
    (samples,) = pieces(clip, 30)
    return samples


@pytest.fixture(scope="session", params=["silence", "hiss", "hum"])
def no_speech(request):
    time = np.arange(3 * RATE) / RATE
    sounds = {
        "silence": 0 * time,
        "hiss": np.random.default_rng(0).normal(0, 2000, len(time)),
        "hum": 3000 * np.sin(2 * np.pi * 120 * time) + 1000 * np.sin(2 * np.pi * 360 * time),
    }
    return sounds[request.param].astype(np.int16)


@pytest.fixture(scope="session")
def record(av):
    """Writes a file in which each second holds a tone of the given pitch, then 0.3 s of silence."""

    def write(path, pitches, codec="pcm_s16le", rate=RATE, layout="mono", video=False, delay=0):
        time = np.arange(rate) / rate
        path.parent.mkdir(parents=True, exist_ok=True)
        with av.open(str(path), "w") as file:
            sound = file.add_stream(codec, rate=rate, layout=layout) if pitches else None
            if video:
                picture = file.add_stream("mpeg4", rate=1, width=16, height=16)
                for _ in range(3):
                    file.mux(picture.encode(av.VideoFrame(16, 16, "yuv420p")))
                file.mux(picture.encode(None))
            for second, pitch in enumerate(pitches, delay):
                tone = 8000 * np.sin(2 * np.pi * pitch * time) * (time < 0.7)
                frame = av.AudioFrame.from_ndarray(tone.astype(np.int16)[None], format="s16", layout="mono")
                frame.rate, frame.pts, frame.time_base = rate, second * rate, Fraction(1, rate)
                file.mux(sound.encode(frame))
            if sound:
                file.mux(sound.encode(None))
        return path

    return write
