import json
import os

import numpy as np
import pytest
from filelock import FileLock

from esir.records import Metadata, MetadataSheet, Word
from esir.speech.recognition import transcribe
from esir.speech.recognition.audio import RATE
from esir.speech.recognition.recogniser import Heard


class Tuner:
    """A recogniser of tones: a piece is one word, its pitch, followed by the names that were expected."""

    longest, lattices = 1.3, False

    def __init__(self, model="a", patience=None):
        self.settings = {"model": model, "language": "en"}
        self.patience, self.pieces = patience, 0

    def listener(self, names):
        def listen(samples):
            if self.pieces == self.patience:
                raise KeyboardInterrupt
            self.pieces += 1
            if not samples.any():
                return Heard()
            pitch = round(np.abs(np.fft.rfft(samples, RATE)).argmax(), -1)
            text = "+".join([str(pitch), *(variant for name in names for variant in name)])
            return Heard([Word(text, int(np.flatnonzero(samples)[0]) / RATE, len(samples) / RATE, 0.5)])

        return listen


def texts(folder):
    return {path.stem: json.loads(path.read_text())["text"].strip() for path in folder.glob("*.json")}


def sheet(variants=(), **rows):
    return MetadataSheet({row: Metadata(((name,),)) for row, name in rows.items()}, variants)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def tape(record, tmp_path):
    return record(tmp_path / "in" / "tape.wav", [200, 300, 400, 500])


def test_transcript_has_whispers_layout_with_absolute_times(tape, out):
    steps = []
    report = transcribe([tape], out, Tuner(), progress=lambda *step: steps.append(step))
    assert report.written == list(out.iterdir()) == [out / "tape.json"]
    written = json.loads(report.written[0].read_text())
    words = [word for segment in written["segments"] for word in segment["words"]]
    assert [(w["word"], w["start"], w["probability"]) for w in words] == [
        (f" {200 + 100 * second}", second, 0.5) for second in range(4)
    ]
    assert (written["media"], written["duration"]) == (str(tape), 4)
    assert steps == sorted(steps) and len(steps) > 3 and steps[-1] == (4, 4)


def test_only_changed_audio_names_or_settings_are_done_again(record, tape, out):
    def is_done_again(*arguments):
        return bool(transcribe([tape], out, *arguments).written)

    assert is_done_again(Tuner())
    os.utime(tape, (1, 1))
    assert not is_done_again(Tuner(patience=0))
    assert not is_done_again(Tuner(), sheet(other="Ada"))
    assert is_done_again(Tuner(), sheet(tape="Ada"))
    assert is_done_again(Tuner("b"), sheet(tape="Ada"))
    record(tape, [200, 300, 900, 500])
    assert is_done_again(Tuner("b"), sheet(tape="Ada"))
    assert "900+Ada" in texts(out)["tape"]


def test_a_stopped_run_goes_on_where_it_was(tape, out, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        transcribe([tape], out, Tuner(patience=2))
    assert [path.name for path in out.iterdir()] == [".tape.partial"]
    with (out / ".tape.partial").open("a") as journal:
        journal.write('[48000,[["torn"')
    resumed, unbroken = Tuner(), Tuner()
    transcribe([tape], out, resumed)
    transcribe([tape], tmp_path / "unbroken", unbroken)
    assert resumed.pieces == unbroken.pieces - 2
    assert (out / "tape.json").read_bytes() == (tmp_path / "unbroken" / "tape.json").read_bytes()


def test_partial_work_with_other_names_is_not_used(tape, out):
    with pytest.raises(KeyboardInterrupt):
        transcribe([tape], out, Tuner(patience=2), sheet(tape="Ada"))
    transcribe([tape], out, Tuner())
    assert texts(out) == {"tape": "200 300 400 500"}


def test_files_with_one_stem_stay_apart_in_one_run_and_over_several(record, tmp_path, out):
    for name, pitch in ("a/x.wav", 200), ("b/x.wav", 300), ("a/y.wav", 400):
        record(tmp_path / "in" / name, [pitch])
    transcribe(
        [tmp_path / "in", tmp_path / "in/a/x.wav"], out, Tuner(), sheet(**{"b/x.wav": "Bo", "a-x": "Al"})
    )
    assert texts(out) == {"a-x": "200+Al", "b-x": "300+Bo", "y": "400"}
    later = [record(tmp_path / "in/b/y.wav", [500]), record(tmp_path / "in/b/y.flac", [600], "flac")]
    transcribe([*later, tmp_path / "in/a/x.wav"], out, Tuner())
    assert texts(out) == {"a-x": "200", "b-x": "300+Bo", "y": "400", "y-wav": "500", "y-flac": "600"}


def test_moved_audio_keeps_its_transcript(tape, out, tmp_path):
    transcribe([tape], out, Tuner())
    moved = tape.parent.rename(tmp_path / "elsewhere")
    assert transcribe([moved], out, Tuner(patience=0)).unchanged == [out / "tape.json"]
    assert json.loads((out / "tape.json").read_text())["media"] == str(moved / "tape.wav")


def test_bad_files_do_not_stop_the_rest(tape, out, tmp_path):
    for name in "broken.mp3", "._tape.wav", "notes.txt":
        (tape.parent / name).write_text("not audio")
    (tmp_path / "empty").mkdir()
    report = transcribe([tmp_path / "gone.wav", tmp_path / "empty", tape.parent], out, Tuner())
    assert [problem.path.name for problem in report.problems] == ["gone.wav", "empty", "broken.mp3"]
    assert list(out.iterdir()) == [out / "tape.json"]


def test_other_peoples_work_is_never_overwritten(tape, out):
    transcribe([tape], out, Tuner())
    path = out / "tape.json"
    for content, cause in (
        (path.read_text().replace(" 300", " Ada"), "edited"),
        ('{"text": "x"}', "not written by"),
    ):
        path.write_text(content)
        (problem,) = transcribe([tape], out, Tuner("b")).problems
        assert cause in problem.problem
        assert path.read_text() == content


def test_two_runs_do_not_share_a_file(tape, out):
    with FileLock(out / ".tape.lock"):
        (problem,) = transcribe([tape], out, Tuner()).problems
    assert "another esir transcribe" in problem.problem


def test_each_recording_gets_its_own_names_and_their_variants(record, tmp_path, out, caplog):
    files = [record(tmp_path / f"{stem}.wav", [200]) for stem in "abc"]
    variants = (("Gdansk", "Danzig"), ("Lviv", "Lwow"))
    transcribe(files, out, Tuner(), sheet(variants, a="Gdansk", B="Ada", lost="Bo"))
    assert texts(out) == {"a": "200+Gdansk+Danzig", "b": "200+Ada", "c": "200"}
    assert "or several: lost" in caplog.text and "no names for: c.wav" in caplog.text
