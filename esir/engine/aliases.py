"""The names that a collection has in a cluster, and what they point at.

    esir-NAME               the alias that everyone searches; filtered while a change is under way
    esir.NAME.TOKEN         the index behind it
    esir.NAME.revision-N    a second alias on that index, which says how many changes it has seen
    esir.NAME.ledger        the lock, the catalogue and the term statistics
    esir.NAME.door~TOKEN    the alias through which one change writes, for as long as it is under way

One request moves the first two aliases and closes the door, and that request is the only moment at which
a collection changes. A writer whose door another has closed can neither write nor commit.
"""

import re
import secrets
from dataclasses import dataclass
from typing import Any, NamedTuple

from esir.engine.client import Engine
from esir.errors import EngineError, EngineUnavailable, UsageError

_NAME = re.compile(r"[a-z0-9][a-z0-9._-]{0,99}")
_REVISION = re.compile(r"esir\.(.+)\.revision-([0-9]+)")


class Head(NamedTuple):
    """What a collection's aliases say now."""

    backing: str
    number: int
    visible: dict[str, Any] | None = None
    """The alias's filter, if the index holds documents that are not part of the collection."""

    @property
    def revision(self) -> str:
        return f"{self.backing}.{self.number}"


@dataclass(frozen=True)
class Aliases:
    engine: Engine
    collection: str

    @property
    def public(self) -> str:
        return f"esir-{self.collection}"

    @property
    def ledger(self) -> str:
        return f"esir.{self.collection}.ledger"

    def new_index(self) -> str:
        return f"esir.{self.collection}.{secrets.token_hex(6)}"

    def new_door(self) -> str:
        return f"esir.{self.collection}.door~{secrets.token_hex(6)}"

    def close_doors(self) -> None:
        """After this, no request that an earlier writer sent can still change what the aliases say."""
        path = f"/esir.{self.collection}.*/_alias/esir.{self.collection}.door~*"
        self._confirm(self.engine.request("DELETE", path, allow=(404,)))

    def head(self) -> Head | None:
        found = self.engine.request("GET", f"/{self.public}/_alias", allow=(404,))
        if not found:
            return None
        (index, description), *others = found.items()
        numbers = [number for name, number in _revisions(description) if name == self.collection]
        if others or not numbers or self.public not in description["aliases"]:
            raise EngineError(
                f"{self.public} exists, but esir did not make it and will not touch it; choose another name"
            )
        return Head(index, numbers[0], description["aliases"][self.public].get("filter"))

    def move(self, old: Head | None, new: Head, *, opening: str = "", closing: str = "") -> None:
        """Points the aliases at `new`, and opens or closes a door to its index."""
        public = {"index": new.backing, "alias": self.public} | (
            {"filter": new.visible} if new.visible else {}
        )
        actions: list[dict[str, Any]] = [{"add": public}]
        if old is None or old.revision != new.revision:
            actions.append({"add": {"index": new.backing, "alias": self._numbered(new)}})
            if old:
                actions.append({"remove": {"index": old.backing, "alias": self._numbered(old)}})
            if old and old.backing != new.backing:
                actions.append({"remove": {"index": old.backing, "alias": self.public}})
        if opening:
            actions.append({"add": {"index": new.backing, "alias": opening}})
        if closing:
            actions.append({"remove": {"index": new.backing, "alias": closing, "must_exist": True}})
        self._confirm(self.engine.request("POST", "/_aliases", {"actions": actions}))

    def own_indices(self) -> list[str]:
        """Every index that esir made for this collection. A user's copy has the mark, but not the name."""
        named = re.compile(rf"esir\.{re.escape(self.collection)}\.(?:[0-9a-f]{{12}}|ledger-index)")
        path = f"/esir.{self.collection}.*/_mapping"
        found = self.engine.request("GET", path, filter_path="*.mappings._meta.esir")
        return [
            index
            for index, description in found.items()
            if named.fullmatch(index)
            and description["mappings"]["_meta"]["esir"].get("collection") == self.collection
        ]

    def _confirm(self, answer: dict[str, Any] | None) -> None:
        if answer and not answer.get("acknowledged"):
            raise EngineUnavailable(
                f"the cluster did not confirm the change to {self.public}; run the command again"
            )

    def _numbered(self, head: Head) -> str:
        return f"esir.{self.collection}.revision-{head.number}"


def check_name(name: str) -> str:
    if not _NAME.fullmatch(name.lower()):
        raise UsageError(
            f"{name!r} cannot name a collection: use up to 100 letters a to z, digits, '.', '_' and '-', "
            "starting with a letter or digit"
        )
    return name.lower()


def collection_names(engine: Engine) -> list[str]:
    found = engine.request("GET", "/esir-*/_alias", allow=(404,)) or {}
    return sorted(name for description in found.values() for name, _ in _revisions(description))


def _revisions(description: dict[str, Any]) -> list[tuple[str, int]]:
    found = map(_REVISION.fullmatch, description.get("aliases", ()))
    return [(alias[1], int(alias[2])) for alias in found if alias]
