"""A search as a URL spells it, the same for the page, the CSV file and the API."""

import re
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self
from urllib.parse import urlencode

from starlette.datastructures import QueryParams

from esir.collection import Collection
from esir.errors import UsageError
from esir.records import Hit

MOST_HITS = 1000
LONGEST_QUERY = 5000

_FLAGS = dict.fromkeys(("1", "true", "on", "yes"), True) | dict.fromkeys(
    ("", "0", "false", "off", "no"), False
)


@dataclass(frozen=True, slots=True)
class Asked:
    """The arguments of `Collection.search`, under their names in a URL."""

    collection: str = "default"
    q: str = ""
    recording: tuple[str, ...] = ()
    speaker: tuple[str, ...] = ()
    where: dict[str, list[str]] = field(default_factory=dict)
    phrase: bool = False
    group: bool = False
    model: str | None = None
    fields: str | None = None
    feedback: str | None = None

    @classmethod
    def parse(cls, given: QueryParams) -> Self:
        """A parameter that is empty, as a form sends it, counts as absent."""
        if len(query := given.get("q", "").strip()) > LONGEST_QUERY:
            raise UsageError(f"the query has {len(query):,} characters; the limit is {LONGEST_QUERY:,}")
        return cls(
            collection_name(given),
            query,
            tuple(filter(None, given.getlist("recording"))),
            tuple(filter(None, given.getlist("speaker"))),
            _conditions(given),
            _flag(given, "phrase"),
            _flag(given, "group"),
            *(given.get(name) or None for name in ("model", "fields", "feedback")),
        )

    @property
    def narrowed(self) -> int:
        """How many filters are in force."""
        return len(self.recording) + len(self.speaker) + sum(map(len, self.where.values())) + self.phrase

    def widened(self) -> Self:
        return replace(self, recording=(), speaker=(), where={}, phrase=False)

    def hits(self, collection: Collection, n: int) -> list[Hit]:
        if not self.q:
            raise UsageError("there is nothing to search for; give the words as q")
        options = {name: value for name, value in asdict(self).items() if name not in ("collection", "q")}
        return collection.search(self.q, n, **options)

    def url(self, path: str = "/search", **changes: Any) -> str:
        where = [f"{name}={value}" for name, values in self.where.items() for value in values]
        return url(path, **asdict(self) | {"where": where} | changes)


def url(path: str, **parameters: Any) -> str:
    """Ids go in the query and never in the path, where `/` and `..` would mean something."""
    given = {
        name: 1 if value is True else value
        for name, value in parameters.items()
        if value is not None and value is not False and value != ""
    }
    return f"{path}?{urlencode(given, doseq=True)}"


def collection_name(given: QueryParams) -> str:
    return given.get("collection", "").strip().lower() or "default"


def recording_id(given: QueryParams) -> str:
    if not (id := given.get("id")):
        raise UsageError("no recording was named; give it as id")
    return id


def number(given: QueryParams, name: str, default: int, least: int = 1, most: int = 10**9) -> int:
    text = given.get(name, "").strip() or str(default)
    if not re.fullmatch(r"[0-9]{1,10}", text) or not least <= int(text) <= most:
        raise UsageError(f"{name} must be a whole number from {least} to {most:,}, not {text[:40]!r}")
    return int(text)


def _flag(given: QueryParams, name: str) -> bool:
    if (text := given.get(name, "").lower()) not in _FLAGS:
        raise UsageError(f"{name} must be true or false, not {text[:40]!r}")
    return _FLAGS[text]


def _conditions(given: QueryParams) -> dict[str, list[str]]:
    """`where=year=1998` as on the command line, or `where[year]=1998`, which a form can send."""
    conditions: dict[str, list[str]] = {}
    for key, value in given.multi_items():
        if key == "where" and value:
            name, equals, value = value.partition("=")
            if not equals:
                raise UsageError(f"where takes FIELD=VALUE, such as year=1998, not {name[:40]!r}")
        elif key.startswith("where[") and key.endswith("]"):
            name = key[len("where[") : -1]
        else:
            continue
        if value.strip():
            conditions.setdefault(name.strip().lower(), []).append(value.strip())
    return conditions
