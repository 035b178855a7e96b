import numpy as np
import pytest

from esir.errors import UsageError
from esir.speech.recognition import checkpoints, choose_recogniser
from esir.speech.words import bare

pytest.importorskip("faster_whisper")

NAMES = [("Siranoush Nazarian",), ("Aleppo",), ("Krikor Minassian",)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ESIR_HOME", str(tmp_path_factory.mktemp("home")))
        try:
            return checkpoints.runnable(checkpoints.identify("tiny"))
        except UsageError as error:
            if "cannot be downloaded" not in str(error):
                raise
            pytest.skip("openai/whisper-tiny cannot be downloaded")


@pytest.fixture(scope="module")
def whisper(folder):
    return choose_recogniser("whisper", str(folder))


def said(heard):
    return [bare(word.text) for word in heard.words]


def test_a_listed_name_is_spelled_as_listed_and_only_for_its_recording(whisper, speech):
    words = whisper.listener(NAMES)(speech).words
    assert (bare(words[0].text), bare(words[2].text)) == ("my", "siranoush")
    assert words[2].start == pytest.approx(1.1, abs=0.3) and 0 < words[2].confidence <= 1
    plain = said(whisper.listener([])(speech))
    assert plain[0] == "my" and "siranoush" not in plain


def test_nothing_is_heard_without_speech(whisper, no_speech):
    assert said(whisper.listener(NAMES)(no_speech)) == []


def test_noise_around_speech_brings_no_names_and_shifts_no_times(whisper, speech):
    noise = np.random.default_rng(0).normal(0, 1000, 128_000).astype(np.int16)
    heard = whisper.listener(NAMES)(np.concatenate([noise, speech, noise]))
    assert not {"krikor", "minassian", "nazarian"} & set(said(heard))
    assert heard.words and all(7.5 < word.start <= word.end < 12 for word in heard.words)


def test_a_wrong_model_or_language_is_explained(folder, speech, tmp_path):
    with pytest.raises(UsageError, match="not a Whisper model"):
        choose_recogniser("whisper", str(tmp_path)).listener([])(speech)
    with pytest.raises(UsageError, match="no language 'klingon'"):
        choose_recogniser("whisper", str(folder), language="Klingon").listener([])(speech)
