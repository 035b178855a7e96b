"""A ranking as users spell it: a model, boosted fields and feedback."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Self

from esir.errors import UsageError
from esir.ranking.bm25 import BM25
from esir.ranking.dfr import DPH, PL2, InExpC2
from esir.ranking.fields import check_field
from esir.ranking.model import Model
from esir.ranking.smart import Scheme

MODELS: dict[str, Callable[..., Model]] = {"bm25": BM25, "in_expc2": InExpC2, "pl2": PL2, "dph": DPH}

RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"

_FIELD = re.compile(r"(?P<name>[^:^]*)(?::(?P<model>[^^]*))?(?:\^(?P<boost>.*))?", re.DOTALL)
_LARGEST_BOOST = 1e6


def split_list(text: str) -> list[str]:
    """The items of a comma-separated list; commas inside parentheses do not separate."""
    return [item.strip() for item in re.split(r",(?![^()]*\))", text) if item.strip()]


def parse_model(text: str) -> Model:
    """`lnc.ltc`, `dph`, `bm25` or `bm25(k1=0.9,b=0.4)`."""
    name, _, arguments = text.strip().removesuffix(")").partition("(")
    if name.lower() not in MODELS:
        if "." in name:
            return Scheme.parse(text.strip())
        raise UsageError(f"no model {text!r}; use {', '.join(MODELS)} or a SMART scheme such as lnc.ltc")
    try:
        pairs = (argument.split("=") for argument in split_list(arguments))
        return MODELS[name.lower()](**{key.strip(): float(value) for key, value in pairs})
    except (TypeError, ValueError):
        raise UsageError(f"cannot read the parameters of {text!r}; write bm25(k1=0.9,b=0.4)") from None


@dataclass(frozen=True, slots=True)
class Field:
    """One field's part in a ranking, written `name[:model][^boost]`."""

    name: str
    model: Model
    boost: float = 1.0

    @classmethod
    def parse(cls, text: str, model: Model) -> Self:
        found = _FIELD.fullmatch(text)
        assert found, "the pattern matches any text"
        try:
            boost = 1.0 if found["boost"] is None else float(found["boost"])
        except ValueError:
            boost = -1
        if not 0 <= boost <= _LARGEST_BOOST:
            raise UsageError(f"the boost in {text!r} must be a number from 0 to {_LARGEST_BOOST:,.0f}")
        return cls(
            check_field(found["name"]), parse_model(found["model"]) if found["model"] else model, boost
        )

    def spelled(self, usual: Model) -> str:
        model = "" if self.model == usual else f":{self.model}"
        return self.name + model + ("" if self.boost == 1 else f"^{self.boost:.12g}")


@dataclass(frozen=True, slots=True)
class Ranking:
    """The boost-weighted sum of each field's model. With no fields, the default ranker."""

    fields: tuple[Field, ...] = ()
    feedback: str | None = None

    @classmethod
    def parse(
        cls, model: str | None = None, fields: str | Iterable[str] | None = None, feedback: str | None = None
    ) -> Self:
        """Given any of the three, a missing model is `bm25` and missing fields are `text`."""
        if model is None and fields is None and feedback is None:
            return cls()
        usual = BM25() if model is None else parse_model(model)
        listed = (
            ["text"] if fields is None else split_list(fields) if isinstance(fields, str) else list(fields)
        )
        if not listed:
            raise UsageError("the list of fields is empty; try text,sounds^0.2")
        return cls(tuple(Field.parse(field, usual) for field in listed), feedback and feedback.lower())

    def options(self) -> dict[str, str]:
        """The arguments of `parse`, and so the command-line options, that give this ranking."""
        if not self.fields:
            return {}
        usual = self.fields[0].model
        options = {"model": str(usual), "fields": ",".join(field.spelled(usual) for field in self.fields)}
        return options | ({"feedback": self.feedback} if self.feedback else {})

    def __str__(self) -> str:
        return " ".join(self.options().values()) or "default"
