import tracemalloc
import wave

import numpy as np
import pytest

from esir.errors import InputError
from esir.speech.recognition.audio import RATE, duration, pieces


def whole(path):
    return np.concatenate(list(pieces(path, 30)))


def pitch_at(samples, second):
    stretch = samples[round((second + 0.1) * RATE) :][: RATE // 2]
    return 2 * int(np.abs(np.fft.rfft(stretch)).argmax())


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.wav", {"rate": 8000}),
        ("a.flac", {"codec": "flac", "rate": 44100, "layout": "stereo"}),
        ("a.mp3", {"codec": "mp3", "rate": 44100}),
        ("a.ogg", {"codec": "libopus", "rate": 48000}),
        ("a.mp4", {"codec": "aac", "rate": 48000, "layout": "stereo", "video": True}),
    ],
)
def test_formats_give_the_same_sound_at_the_same_times(record, tmp_path, name, options):
    path = record(tmp_path / name, [300, 500, 700], **options)
    samples = whole(path)
    assert [pitch_at(samples, second) for second in range(3)] == [300, 500, 700]
    assert len(samples) / RATE == pytest.approx(3, abs=0.1)
    assert duration(path) == pytest.approx(3, abs=0.1)


def test_sound_that_starts_after_the_picture_keeps_its_time(record, tmp_path):
    samples = whole(record(tmp_path / "late.mkv", [400], video=True, delay=2))
    assert not samples[: 2 * RATE - 100].any()
    assert pitch_at(samples, 2) == 400


def test_joined_files_may_change_their_rate(record, tmp_path):
    parts = [
        record(tmp_path / f"{rate}.aac", [pitch], "aac", rate) for pitch, rate in ((300, 44100), (600, 22050))
    ]
    (tmp_path / "both.aac").write_bytes(b"".join(part.read_bytes() for part in parts))
    samples = whole(tmp_path / "both.aac")
    assert (pitch_at(samples, 0), pitch_at(samples, 1.1)) == (300, 600)


def test_pieces_end_in_pauses_lose_nothing_and_can_start_anywhere(record, tmp_path):
    path = record(tmp_path / "a.wav", [440] * 11)
    cut = list(pieces(path, 2.5))
    with wave.open(str(path)) as file:
        assert np.concatenate(cut).tobytes() == file.readframes(11 * RATE)
    assert max(map(len, cut)) <= 2.5 * RATE
    assert all(not piece[-RATE // 10 :].any() for piece in cut)
    rest = pieces(path, 2.5, skip=len(cut[0]) + len(cut[1]))
    assert [piece.tobytes() for piece in rest] == [piece.tobytes() for piece in cut[2:]]


def test_memory_does_not_grow_with_the_recording(record, tmp_path):
    path = record(tmp_path / "long.wav", [440] * 300)
    tracemalloc.start()
    total = sum(map(len, pieces(path, 5)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert total == 300 * RATE
    assert peak < path.stat().st_size / 4


def test_files_without_sound_are_named(record, tmp_path):
    (tmp_path / "notes.mp3").write_text("not audio")
    with wave.open(str(tmp_path / "empty.wav"), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
    record(tmp_path / "mute.mp4", [], video=True)
    for name, problem in (
        ("notes.mp3", "cannot be read"),
        ("empty.wav", "no sound"),
        ("mute.mp4", "no sound track"),
    ):
        with pytest.raises(InputError, match=f"{name}: .*{problem}"):
            whole(tmp_path / name)
