"""A small index beside a collection, with what esir knows of each revision as a whole.

An engine's own term statistics count deleted documents and stop at the edge of a shard, so exact
ones are kept here. Nothing is changed once written.
"""

import base64
import zlib
from collections.abc import Mapping

from esir.engine import batches
from esir.engine.aliases import Aliases
from esir.engine.mapping import signature
from esir.errors import EngineError

_PIECE = 3 << 20


class Changed(EngineError):
    """The revision being read has been superseded."""

    def __init__(self, collection: str) -> None:
        super().__init__(f"the collection {collection} changed while it was being read; try again")


class Ledger:
    def __init__(self, aliases: Aliases) -> None:
        self._aliases, self._engine, self._name = aliases, aliases.engine, aliases.ledger

    @property
    def index(self) -> str:
        """Writes name the alias and require it to be one, so that they can never create an index."""
        return f"{self._name}-index"

    def ensure(self) -> None:
        if self.index in self._aliases.own_indices():
            return
        body = {
            "aliases": {self._name: {}},
            "settings": {"number_of_shards": 1, "auto_expand_replicas": "0-1"},
            "mappings": {
                "dynamic": False,
                "_meta": signature(self._aliases.collection),
                "properties": {"revision": {"type": "keyword"}},
            },
        }
        try:
            self._engine.request("PUT", f"/{self.index}", body)
        except EngineError:
            if self.index not in self._aliases.own_indices():  # or else another writer made it first
                raise

    def write(self, revision: str, entries: Mapping[str, bytes]) -> None:
        actions = []
        for name, content in entries.items():
            packed = zlib.compress(content, 1)
            starts = range(0, len(packed), _PIECE)
            for place, start in enumerate(starts):
                piece = base64.b64encode(packed[start : start + _PIECE]).decode()
                source = {"revision": revision, "pieces": len(starts), "data": piece}
                actions.append(batches.action("index", f"{revision}.{name}.{place}", source))
        for group in batches.requests(actions):
            batches.bulk(self._engine, self._name, group, require_alias="true")

    def read(self, revision: str, name: str) -> bytes:
        pieces: list[bytes] = []
        while True:
            path = f"/{self._name}/_source/{revision}.{name}.{len(pieces)}"
            source = self._engine.request("GET", path, allow=(404,))
            if source is None:
                raise self._missing(revision)
            pieces.append(base64.b64decode(source["data"]))
            if len(pieces) == source["pieces"]:
                return zlib.decompress(b"".join(pieces))

    def keep_only(self, revision: str) -> None:
        others = {"filter": {"exists": {"field": "revision"}}, "must_not": {"term": {"revision": revision}}}
        batches.purge(self._engine, self._name, {"bool": others})

    def _missing(self, revision: str) -> EngineError:
        head = self._aliases.head()
        if head is None or head.revision != revision:
            return Changed(self._aliases.collection)
        return EngineError(
            f"{self.index} lacks the catalogue of {self._aliases.public}; restore it from a snapshot, "
            "or run `esir index --replace`"
        )
