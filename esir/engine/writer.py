"""Changes to a collection, each of which happens whole or not at all.

New documents are written where the alias does not show them: in a new index, or past the serial
number at which its filter stops. Moving the alias shows them and hides the ones they replace.
Whatever an interrupted change leaves hidden, the next writer deletes.
"""

import contextlib
import logging
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from types import TracebackType
from typing import Self

import numpy as np
import orjson

from esir.engine import batches
from esir.engine.aliases import Aliases, Head
from esir.engine.analysis import Analyzer, value_of
from esir.engine.batches import Json
from esir.engine.cache import Cache
from esir.engine.catalogue import Catalogue, Settings, Summary
from esir.engine.failures import is_disk_full
from esir.engine.ledger import Changed, Ledger
from esir.engine.lock import Lock
from esir.engine.mapping import index_body
from esir.engine.revision import Revision, check_format
from esir.errors import EngineError, EngineUnavailable
from esir.ranking.counts import BATCH, Tally
from esir.records import Name

log = logging.getLogger(__name__)


class Writer:
    """Holds a collection's lock, and clears away what is not part of the collection before and after."""

    def __init__(self, aliases: Aliases) -> None:
        self.aliases, self.engine = aliases, aliases.engine
        self.ledger, self.lock = Ledger(aliases), Lock(aliases)

    def __enter__(self) -> Self:
        if head := self.aliases.head():
            with contextlib.suppress(Changed):  # by a writer whom this one is about to wait for
                check_format(self.aliases, head)
        self.lock.acquire()
        try:
            self.head = self._tidy()
        except BaseException:
            self.lock.release()
            raise
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        try:
            if isinstance(error, KeyboardInterrupt):
                log.warning("interrupted; nothing is half done, and the same command will finish the job")
            if isinstance(error, EngineUnavailable):
                return
            # After a failure the first error is the one to report; the next writer will tidy.
            with contextlib.suppress(EngineError) if error else contextlib.nullcontext():
                self.lock.confirm()
                # Documents that were on their way may yet arrive, so after a failure the filter stays.
                head = self._tidy(keep_filter=bool(error))
                if head is None:
                    self.engine.request("DELETE", f"/{self.ledger.index}")
                elif self.head:
                    self.ledger.keep_only(head.revision)
                Cache(self.aliases).clear(but=head.revision if head else None)
        finally:
            self.lock.release()

    def build(self, settings: Settings, lexicon: Sequence[str]) -> "Change":
        """A change that starts from nothing, in a new index."""
        index, door = self.aliases.new_index(), self.aliases.new_door()
        body = index_body(self.aliases.collection, settings.fields, settings.shards, lexicon)
        self.engine.request("PUT", f"/{index}", body | {"aliases": {door: {}}}, wait_for_active_shards=1)
        return Change(self, index, door, settings, None)

    def amend(self, base: Revision, settings: Settings) -> "Change":
        """A change to the index that there is."""
        door, filtered = (
            self.aliases.new_door(),
            base.head._replace(visible=_visible(base.summary.serials, [])),
        )
        self.aliases.move(base.head, filtered, opening=door)
        return Change(self, base.head.backing, door, settings, base)

    def _tidy(self, keep_filter: bool = False) -> Head | None:
        self.aliases.close_doors()
        head = self.aliases.head()
        if head and head.visible:
            batches.purge(self.engine, head.backing, {"bool": {"must_not": head.visible}})
            if not keep_filter:
                self.aliases.move(head, head := head._replace(visible=None))
        for index in self.aliases.own_indices():
            if index not in (self.ledger.index, head and head.backing):
                self.engine.request("DELETE", f"/{index}", allow=(404,))
        return head


def delete(aliases: Aliases) -> bool:
    """Deletes a collection, and says whether there was one."""
    try:
        with Writer(aliases) as writer:
            if writer.head:
                aliases.engine.request("DELETE", f"/{writer.head.backing}")
            return writer.head is not None
    except EngineError as error:
        if not is_disk_full(error):
            raise
    # On a full disk nobody can take the lock, or write; and deleting is how to make room.
    existed = aliases.head() is not None
    if indices := aliases.own_indices():
        aliases.engine.request("DELETE", f"/{','.join(indices)}")
    Cache(aliases).clear()
    return existed


class Change:
    """Segments retired and then added, with the term statistics kept in step."""

    def __init__(
        self, writer: Writer, index: str, door: str, settings: Settings, base: Revision | None
    ) -> None:
        self._writer, self._engine, self._index, self._door = writer, writer.engine, index, door
        self._settings, self._base = settings, base
        self._analyzer = base.analyzer if base else Analyzer(self._engine, index)
        self._tallies = {field: Tally(base.table(field) if base else None) for field in settings.fields}
        self._retired: set[int] = set()
        self._retired_ids: set[str] = set()
        self.serials = base.summary.serials if base else 0
        """The serial number that the next segment gets."""

    def retire(self, serials: Iterable[int]) -> None:
        self._retired = set(serials)
        if self._base and self._retired:
            for page in self._base.pages_of(["id", *self._tallies], self._retired):
                self._retired_ids.update(source["id"] for source in page)
                for field, tally in self._tallies.items():
                    tally.add(self._analyzer.counts(field, [value_of(source, field) for source in page]), -1)

    def add(self, sources: Iterable[Json]) -> None:
        def send(actions: list[bytes]) -> None:
            batches.bulk(self._engine, self._door, actions, require_alias="true")

        for _ in batches.pipelined(send, batches.requests(self._actions(iter(sources)), BATCH)):
            pass

    def commit(self, catalogue: Catalogue, variants: tuple[Name, ...]) -> None:
        writer, entries = self._writer, catalogue.entries.values()
        visible = _visible(self.serials, sorted(self._retired))
        head = Head(
            self._index, writer.head.number + 1 if writer.head else 1, visible if self._retired else None
        )
        tables = {field: tally.table() for field, tally in self._tallies.items()}
        summary = Summary(
            self._settings,
            segments=sum(entry.segments for entry in entries),
            recordings=len(entries),
            seconds=sum(entry.seconds for entry in entries),
            serials=self.serials,
            tokens={field: int(table[2].sum()) for field, table in tables.items()},
            variants=variants,
        )
        writer.lock.confirm()
        writer.ledger.write(
            head.revision,
            {"summary": orjson.dumps(summary), "catalogue": orjson.dumps(catalogue)}
            | {f"terms.{field}": table.astype("<i8").tobytes() for field, table in tables.items()},
        )
        batches.refresh(self._engine, self._index)
        if (found := batches.count(self._engine, self._index, visible)) != summary.segments:
            raise EngineError(
                f"{self._index} holds {found:,} segments where {summary.segments:,} belong, so nothing was "
                "changed; run the command again, or with --replace if something else writes to the index"
            )
        writer.lock.confirm()
        writer.aliases.move(writer.head, head, closing=self._door)

    def _actions(self, sources: Iterator[Json]) -> Iterator[bytes]:
        def numbered() -> Iterator[Json]:
            for source in sources:
                source |= {"serial": self.serials, "stats": {}}
                self.serials += 1
                yield source

        stream = numbered()
        while batch := list(islice(stream, BATCH)):
            for field, tally in self._tallies.items():
                counts = self._analyzer.counts(field, [value_of(source, field) for source in batch])
                tally.add(counts)
                measures = counts.measures()
                columns = (
                    list(column.astype(np.float32)) if column.dtype == float else column.tolist()
                    for column in measures.values()
                )
                for source, row in zip(batch, zip(*columns, strict=True), strict=True):
                    if row[0]:
                        source["stats"][field] = dict(zip(measures, row, strict=True))
            for source in batch:
                # The old document must outlive the writing of the new, so the two need different keys.
                # No id ends in a space, so this one is nobody else's.
                id = source["id"]
                key = f"{id}@{source['serial']} " if id in self._retired_ids else id
                yield batches.action("index", key, source)


def _visible(serials: int, retired: list[int]) -> Json:
    hidden = {"must_not": batches.any_of("serial", retired)} if retired else {}
    return {"bool": {"filter": {"range": {"serial": {"lt": serials}}}, **hidden}}
