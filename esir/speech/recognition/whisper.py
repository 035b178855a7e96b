"""Whisper, which hears each piece once as it is, and again with the names that may be in it as its prompt."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from esir.errors import MissingExtra, UsageError
from esir.records import Name, Word
from esir.speech.recognition import checkpoints
from esir.speech.recognition.audio import Samples
from esir.speech.recognition.prompting import Prompter
from esir.speech.recognition.recogniser import Heard, Listener

MODEL = "openai/whisper-large-v3-turbo"


class Whisper:
    """A model by name or folder, loaded when first needed. `language` may be `auto`."""

    longest = 30.0
    lattices = False

    def __init__(self, model: str = MODEL, *, language: str = "en", device: str = "cpu") -> None:
        self.settings = {"recogniser": "whisper", "model": checkpoints.identify(model), "language": language}
        self._device = device

    def listener(self, names: Sequence[Name]) -> Listener:
        return partial(self._listen, Prompter(names))

    def _listen(self, prompter: Prompter, samples: Samples) -> Heard:
        self._model.encoded.clear()
        draft = self._decode(samples)
        if prompt := prompter.prompt(draft):
            return Heard(prompter.corrected(draft, self._decode(samples, hotwords=prompt, temperature=0)))
        return Heard(draft)

    def _decode(self, samples: Samples, **options: object) -> list[Word]:
        language = self.settings["language"]
        segments, _ = self._model.transcribe(
            samples.astype(np.float32) / 32768,
            language=None if language == "auto" else language,
            vad_filter=True,  # Whisper invents speech in silence
            condition_on_previous_text=False,
            word_timestamps=True,
            **options,
        )
        words: list[Word] = []
        for found in (word for segment in segments for word in segment.words if word.word.strip()):
            word = Word(found.word.strip(), float(found.start), float(found.end), float(found.probability))
            if words and not found.word[0].isspace():  # such as the -two of forty-two
                before = words.pop()
                least = min(before.confidence or 0, word.confidence or 0)
                word = Word(before.text + word.text, before.start, word.end, least)
            words.append(word)
        return words

    @cached_property
    def _model(self) -> Any:
        try:
            from faster_whisper import WhisperModel
        except ImportError as error:
            raise MissingExtra("Whisper", "audio") from error

        class Remembering(WhisperModel):  # type: ignore[misc]
            """Spares the second hearing the encoder, most of the work, which does not see the prompt."""

            def encode(self, features: Any) -> Any:
                if (key := features.tobytes()) not in self.encoded:
                    self.encoded[key] = super().encode(features)
                return self.encoded[key]

        name, language = self.settings["model"], self.settings["language"]
        try:
            model = Remembering(str(checkpoints.runnable(name)), device=self._device, compute_type="int8")
        except (RuntimeError, ValueError) as error:
            raise UsageError(f"cannot load {name} on {self._device}: {error}") from error
        if language not in ("auto", *model.supported_languages):
            raise UsageError(f"{name} has no language {language!r}; use auto or a code such as en, de or es")
        model.encoded = {}
        return model
