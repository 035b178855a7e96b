"""What a sweep crosses, from options or a TOML file."""

import math
import shlex
import tomllib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from fnmatch import fnmatchcase
from itertools import product
from typing import Any, NamedTuple, Self, TypeVar

from esir.errors import UsageError
from esir.formats.files import StrPath
from esir.formats.source import Source
from esir.ranking.feedback import check_method
from esir.ranking.settings import MODELS, Ranking, parse_model, split_list
from esir.ranking.smart import SLIDES_TRIPLES

DEFAULT = "default"
"""Stands for the default ranker among the models."""
WEIGHTS = (0, 0.03, 0.1, 0.3, 0.5, 1, 2, 3, 10, 30)
"""What `tune` tries."""

T = TypeVar("T")


class Setting(NamedTuple):
    """The options of one `esir run`."""

    model: str
    fields: str | None = "text"
    feedback: str | None = None
    topic_fields: str = "T"

    @property
    def ranking(self) -> Ranking:
        return Ranking() if self.model == DEFAULT else Ranking.parse(self.model, self.fields, self.feedback)

    @property
    def options(self) -> dict[str, Any]:
        """As `Collection.run` takes them."""
        given = {name: value for name, value in self._asdict().items() if value}
        return {"topic_fields": self.topic_fields} if self.model == DEFAULT else given

    @property
    def arguments(self) -> str:
        """As `esir run` takes them."""
        return " ".join(f"--{name.replace('_', '-')} {shlex.quote(v)}" for name, v in self.options.items())

    def __str__(self) -> str:
        return " ".join(filter(None, self))


@dataclass(frozen=True, slots=True)
class Grid:
    """Every combination of these is a setting. The names are also the keys of the TOML file."""

    models: Sequence[str]
    fields: Sequence[str]
    """Each is a set of fields, spelled as for `esir run`."""
    weights: Sequence[float]
    """Tried for each field that has no boost, but the first of its set."""
    feedback: Sequence[str | None]
    topic_fields: Sequence[str]

    @classmethod
    def parse(
        cls,
        models: str | Iterable[str] | None = None,
        fields: str | Iterable[str] | None = None,
        weights: str | Iterable[str | float] | None = None,
        feedback: str | Iterable[str] | None = None,
        topic_fields: str | Iterable[str] | None = None,
        tune: bool = False,
    ) -> Self:
        """Each is a list, or text with commas. In `fields`, commas join the fields of one set."""
        sets = [",".join(split_list(text)) for text in _listed(fields or "text")]
        grid = cls(
            _each(_models, models or "bm25"),
            list(dict.fromkeys(text.lower() for text in sets)),
            _each(_weight, weights or (WEIGHTS if tune else ())),
            _each(lambda name: [None if name.lower() == "none" else check_method(name)], feedback or "none"),
            _each(_topic_fields, topic_fields or "T"),
        )
        for text in grid.fields:
            Ranking.parse(fields=text)
        if grid.weights and not any(len(choices) > 1 for text in sets for choices in grid._boosted(text)):
            raise UsageError(
                "no field's weight is free to vary; name two or more, as in --fields text,keywords"
            )
        if not grid.size:
            raise UsageError("the lists of models, feedback methods and topic fields each need an item")
        return grid

    @classmethod
    def read(cls, path: StrPath, **overrides: Any) -> Self:
        """From a TOML file; arguments of `parse` that are given here replace its entries."""
        source, known = Source(path), [*(field.name for field in fields(cls)), "tune"]
        try:
            entries = {name.replace("-", "_"): value for name, value in tomllib.loads(source.text).items()}
        except tomllib.TOMLDecodeError as error:
            raise source.error(f"not TOML: {error}") from None
        for name, value in entries.items():
            if name not in known:
                raise source.error(f"no setting {name!r}; a sweep takes {', '.join(known)}")
            if name == "tune" and not isinstance(value, bool):
                raise source.error("tune must be true or false")
        try:
            return cls.parse(**entries | {name: value for name, value in overrides.items() if value})
        except UsageError as error:
            options = {name: value for name, value in overrides.items() if name not in ("weights", "tune")}
            cls.parse(**options)  # so that the file is not blamed for a bad option
            raise source.error(str(error)) from None

    def field_names(self, held: Sequence[str]) -> list[str]:
        """The fields that are read. The default ranker may read any that the collection has `held`."""
        named = (field.name for text in self.fields for field in Ranking.parse(fields=text).fields)
        return list(dict.fromkeys([*named, *(held if DEFAULT in self.models else ())]))

    @property
    def size(self) -> int:
        sets = sum(math.prod(map(len, self._boosted(text))) for text in self.fields)
        default = DEFAULT in self.models
        return ((len(self.models) - default) * sets * len(self.feedback) + default) * len(self.topic_fields)

    def __iter__(self) -> Iterator[Setting]:
        sets = [",".join(chosen) for text in self.fields for chosen in product(*self._boosted(text))]
        named = [model for model in self.models if model != DEFAULT]
        for topic_fields in self.topic_fields:
            for feedback, chosen, model in product(self.feedback, sets, named):
                yield Setting(model, chosen, feedback, topic_fields)
            if DEFAULT in self.models:
                yield Setting(DEFAULT, None, None, topic_fields)

    def _boosted(self, text: str) -> list[list[str]]:
        """The spellings to try for each field of a set."""
        return [
            [field if weight == 1 else f"{field}^{weight:.12g}" for weight in self.weights]
            if place and self.weights and "^" not in field
            else [field]
            for place, field in enumerate(split_list(text))
        ]


def _listed(values: object) -> list[str]:
    """A list within the list, as TOML can write a set of fields, is joined by commas."""
    items = values if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    return [",".join(map(str, item)) if isinstance(item, list | tuple) else str(item) for item in items]


def _each(parse: Callable[[str], Iterable[T]], values: object) -> list[T]:
    items = (item for text in _listed(values) for item in split_list(text))
    return list(dict.fromkeys(parsed for item in items for parsed in parse(item)))


def _models(text: str) -> list[str]:
    if text.lower() == DEFAULT:
        return [DEFAULT]
    pattern = "*.*" if text.lower() == "smart" else text.lower()
    if not set(pattern) & set("*?["):
        return [str(parse_model(text))]
    names = [*map(".".join, product(SLIDES_TRIPLES, repeat=2)), *MODELS]
    if not (matching := [name for name in names if fnmatchcase(name, pattern)]):
        raise UsageError(f"no model matches {text!r}; a pattern looks like l??.ntn or *.ltc")
    return matching


def _weight(text: str) -> list[float]:
    try:
        return [Ranking.parse(fields=[f"text^{text}"]).fields[0].boost]
    except UsageError:
        raise UsageError(f"{text!r} is not a field's weight; give numbers from 0, such as 0.5,1,2") from None


def _topic_fields(text: str) -> list[str]:
    if not set(text.upper()) <= set("TDN"):
        raise UsageError(f"unknown topic fields {text!r}; use letters from T, D and N, such as T,TD,TDN")
    return ["".join(letter for letter in "TDN" if letter in text.upper())]
