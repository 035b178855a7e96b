"""Cross-language topics: several translations into English, merged field by field as in Inkpen's slides."""

import logging
import re
import shlex
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

from esir.errors import EsirError, InputError, MissingExtra, UsageError
from esir.evaluation.overlap import align_topics
from esir.formats.topics import read_topics
from esir.phrasing import listing
from esir.ranking.dictionary import translate_words
from esir.records import Topic
from esir.speech.words import bare, romanised

log = logging.getLogger(__name__)

FIELDS = {"T": "title", "D": "description", "N": "narrative"}

# Four small letters before the stop keep "St. Petersburg" and "19. Jahrhundert" whole.
_SENTENCE_END = re.compile(r"(?<=[^\W\dA-Z]{4}[.?!])\s+")
_BATCH = 16


class Translator(Protocol):
    """Anything that gives topics back in English, in the same order."""

    def translate(self, topics: Sequence[Topic]) -> list[Topic]: ...


@dataclass(frozen=True)
class TopicFile:
    """The same topics, translated beforehand."""

    path: Path

    def translate(self, topics: Sequence[Topic]) -> list[Topic]:
        translated = {topic.id: topic for topic in read_topics(self.path, "TDN")}
        overlap = align_topics([topic.id for topic in topics], translated)
        if overlap.missing:
            raise InputError(self.path, f"has no translation of these topics: {listing(overlap.missing, 5)}")
        return [translated[overlap.pairs[topic.id]] for topic in topics]


class LineTranslator(ABC):
    """Translates each distinct field once, as one line."""

    @abstractmethod
    def lines(self, lines: list[str]) -> list[str]: ...

    def translate(self, topics: Sequence[Topic]) -> list[Topic]:
        rows = [[" ".join(getattr(topic, field).split()) for field in FIELDS.values()] for topic in topics]
        distinct = list(dict.fromkeys(line for row in rows for line in row if line))
        english = dict(zip(distinct, self.lines(distinct), strict=True)) if distinct else {}
        return [
            Topic(topic.id, *(english.get(line, "") for line in row))
            for topic, row in zip(topics, rows, strict=True)
        ]


@dataclass(frozen=True)
class Command(LineTranslator):
    """A program that reads lines of UTF-8 and writes as many. No shell is involved."""

    arguments: tuple[str, ...]

    def lines(self, lines: list[str]) -> list[str]:
        # Without a full stop, Apertium reads on into the next line and moves words between topics.
        closed = [line if line[-1] in ".?!" else f"{line} ." for line in lines]
        name = f"translator {shlex.join(self.arguments)!r}"
        try:
            done = subprocess.run(
                self.arguments, input="\n".join(closed) + "\n", capture_output=True, encoding="utf-8"
            )
        except OSError as error:
            raise UsageError(f"{name} cannot be started: {error.strerror}") from None
        except UnicodeError:
            raise EsirError(f"{name} must read and write UTF-8") from None
        if done.returncode:
            said = (done.stderr or done.stdout).strip()[-500:]
            raise EsirError(f"{name} failed with status {done.returncode}" + (f": {said}" if said else ""))
        english = done.stdout.removesuffix("\n").split("\n") if done.stdout else []
        if len(english) != len(lines):
            raise EsirError(
                f"{name} must write a line for each line: it read {len(lines)} and wrote {len(english)}"
            )
        return [
            (answer if line[-1] in ".?!" else answer.rstrip().removesuffix(".")).strip()
            for line, answer in zip(lines, english, strict=True)
        ]


@dataclass(frozen=True)
class Dictionary(LineTranslator):
    """A FreeDict dictionary into English, by the path of its dictd index."""

    index: Path

    def lines(self, lines: list[str]) -> list[str]:
        return translate_words(self.index, lines)


@dataclass(frozen=True)
class NeuralModel(LineTranslator):
    """A sequence-to-sequence model, by its Hugging Face name or from a folder."""

    name: str

    def lines(self, lines: list[str]) -> list[str]:
        # Translation models are trained on single sentences, and drop the rest of a paragraph.
        sentences = [_SENTENCE_END.split(line) for line in lines]
        distinct = sorted(dict.fromkeys(sentence for line in sentences for sentence in line), key=len)
        english = dict(zip(distinct, self._generate(distinct), strict=True))
        return [" ".join(english[sentence] for sentence in line) for line in sentences]

    def _generate(self, sentences: list[str]) -> list[str]:
        try:
            import torch  # noqa: F401  (transformers imports without it, and fails later)
            from transformers import AutoModelForSeq2SeqLM, AutoTokenizer
        except ImportError:
            raise MissingExtra("Translation by a Hugging Face model", "neural") from None
        try:
            model = AutoModelForSeq2SeqLM.from_pretrained(self.name)
            tokenizer = AutoTokenizer.from_pretrained(self.name)
        except (OSError, ValueError) as error:
            raise UsageError(
                f"cannot load translation model {self.name}: {str(error).splitlines()[0]}"
            ) from None
        if getattr(tokenizer, "src_lang", None):
            raise UsageError(
                f"{self.name} needs language codes; use a model that translates into English only"
            )
        prompt = "Translate to English: " if model.config.model_type == "t5" else ""
        log.info("translating %d sentences with %s", len(sentences), self.name)
        english: list[str] = []
        for start in range(0, len(sentences), _BATCH):
            batch = [prompt + sentence for sentence in sentences[start : start + _BATCH]]
            tokens = tokenizer(batch, return_tensors="pt", padding=True, truncation=True)
            longest = tokens["input_ids"].shape[1]
            generated = model.generate(**tokens, max_length=longest + 16, do_sample=False)
            english += tokenizer.batch_decode(generated, skip_special_tokens=True)
        return english


def parse_translator(spec: str) -> Translator:
    """`hf:NAME_OR_FOLDER`, `cmd:COMMAND`, `dict:INDEX`, or the path of a topic file."""
    kind, _, rest = map(str.strip, spec.partition(":"))
    if kind == "hf" and rest:
        return NeuralModel(str(Path(rest).expanduser()) if rest.startswith("~") else rest)
    if kind == "dict" and rest:
        return Dictionary(Path(rest).expanduser())
    if kind == "cmd" and rest:
        try:
            return Command(tuple(shlex.split(rest)))
        except ValueError as error:
            raise UsageError(f"translator {spec!r}: {str(error).lower()}") from None
    if not Path(spec).exists():
        raise UsageError(f"translator {spec!r} is not a topic file, hf:MODEL, cmd:COMMAND or dict:INDEX")
    return TopicFile(Path(spec))


def translate(topics: Sequence[Topic], specs: Iterable[str | Translator], fields: str = "TDN") -> list[Topic]:
    """The topics in English: in each of `fields`, all the translations, then the names that they lost.

    Words that translators agree on are repeated, and so weigh more. Other fields come back empty.
    With no translator, the topics are returned as they are.
    """
    translators = [parse_translator(spec) if isinstance(spec, str) else spec for spec in specs]
    if not translators:
        return list(topics)
    wanted = [field for letter, field in FIELDS.items() if letter in fields.upper()]
    sources = [Topic(topic.id, **{field: getattr(topic, field) for field in wanted}) for topic in topics]
    versions = [translator.translate(sources) for translator in translators]
    merged, untranslated = [], []
    for source, *translations in zip(sources, *versions, strict=True):
        texts = {}
        for field in wanted:
            original = getattr(source, field)
            english = " ".join(filter(None, (getattr(topic, field) for topic in translations)))
            texts[field] = " ".join([english, *_lost_names(original, english)]) if english else original
            if original and not english:
                untranslated.append(f"{source.id} ({field})")
        merged.append(replace(source, **texts))
    if untranslated:
        log.warning("no translation, so searched as written: %s", listing(untranslated, 10))
    return merged


def _lost_names(original: str, english: str) -> list[str]:
    """Capitalised words and numbers that no translation kept. They can still match, by spelling or sound."""
    kept = {_key(token) for token in english.split()}
    lost, previous = [], "."
    for token in original.split():
        word = re.sub(r"^\W+|\W+$", "", token)
        opens_sentence = previous[-1] in ".?!" or token[0] in "¿¡"
        name_like = word[:1].isdigit() or (word[:1].isupper() and not opens_sentence)
        if name_like and _key(word) not in kept:
            lost.append(word)
        previous = token
    return lost


def _key(token: str) -> str:
    return romanised(bare(token)).removesuffix("'s")
