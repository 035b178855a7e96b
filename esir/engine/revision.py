"""A collection as it stands between two changes: its documents and their exact statistics."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import chain, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from esir.engine import batches
from esir.engine.aliases import Aliases, Head
from esir.engine.analysis import Analyzer, supplied, value_of
from esir.engine.batches import Json
from esir.engine.cache import Cache
from esir.engine.catalogue import Catalogue, Entry, Summary
from esir.engine.documents import SOURCE_FIELDS, Passage, from_source
from esir.engine.ledger import Changed, Ledger
from esir.engine.mapping import FORMAT
from esir.errors import EngineError, NotFound, UsageError
from esir.ranking.counts import BATCH, Counts, Integers, keys, look_up
from esir.ranking.local import LocalScorer, Matrix
from esir.ranking.model import Floats, Statistics
from esir.ranking.query import Kind
from esir.records import Name, Recording


class Revision:
    """The `Index` that rankings read. What it remembers holds until `check` says otherwise."""

    def __init__(self, aliases: Aliases, head: Head) -> None:
        self.aliases, self.head, self.engine = aliases, head, aliases.engine
        check_format(aliases, head)
        self._ledger, self._cache = Ledger(aliases), Cache(aliases)
        self.summary = Summary.load(self._ledger.read(head.revision, "summary"))
        self.analyzer = Analyzer(self.engine, head.backing)
        self._remembered: dict[str, list[NDArray[Any]]] = {}
        self.scales = cache(self._scales)

    def is_current(self) -> bool:
        head = self.aliases.head()
        return head is not None and head.revision == self.head.revision

    def check(self) -> None:
        if not self.is_current():
            raise Changed(self.aliases.collection)

    @cached_property
    def catalogue(self) -> Catalogue:
        return Catalogue.load(self._ledger.read(self.head.revision, "catalogue"))

    def entry(self, recording: str) -> Entry:
        if recording not in self.catalogue.entries:
            name = self.aliases.collection
            raise NotFound(
                f"{name} has no recording {recording}; `esir info -c {name} --recordings` lists them"
            )
        return self.catalogue.entries[recording]

    @property
    def fields(self) -> list[str]:
        return [field for field, tokens in self.summary.tokens.items() if tokens]

    @property
    def kind(self) -> Kind:
        if self.summary.segments == self.summary.recordings:
            return "documents"
        return "timed" if self.summary.seconds else "recordings"

    @property
    def variants(self) -> tuple[Name, ...]:
        return self.summary.variants

    def require(self, field: str) -> None:
        if field not in (filled := self.summary.settings.fields):
            raise UsageError(
                f"{self.aliases.collection} was indexed without the field {field}; "
                f"run `esir index -c {self.aliases.collection} --fields {','.join((*filled, field))}`"
            )

    def terms(self, field: str, texts: Sequence[str]) -> list[list[str]]:
        self.require(field)
        return self.analyzer.terms(field, [supplied(field, text) for text in texts])

    def statistics(self, field: str, terms: Sequence[str]) -> Statistics:
        df, cf = self._frequencies(field, keys(terms))
        return Statistics(np.float64(self.summary.segments), np.float64(self.summary.tokens[field]), df, cf)

    def contents(self, field: str, ids: Iterable[str] | None = None) -> Iterator[tuple[str, list[str]]]:
        for page in self.pages(("id", field), None if ids is None else batches.any_of("id", ids)):
            terms = self.analyzer.terms(field, [value_of(source, field) for source in page])
            yield from zip((source["id"] for source in page), terms, strict=True)

    def commonest(self, field: str, most: int) -> list[str]:
        """The values of a keyword field."""
        return batches.commonest(self.engine, self.aliases.public, field, most)

    def pages(self, parts: Sequence[str], query: Json | None = None) -> Iterator[list[Json]]:
        """Those parts of the documents that match, and their `serial`, in the order of their adding."""
        body: Json = {"size": BATCH, "sort": ["serial"], "_source": [*parts, "serial"]}
        body |= {"query": query} if query else {}
        while hits := batches.search(self.engine, self.aliases.public, body, "_source"):
            yield [hit["_source"] for hit in hits]
            if len(hits) < BATCH:
                break
            body["search_after"] = [hits[-1]["_source"]["serial"]]
        if query is None or "search_after" in body:
            self.check()

    def pages_of(self, parts: Sequence[str], serials: Iterable[int]) -> Iterator[list[Json]]:
        """The same for the documents with these serial numbers, however many."""
        ordered, size = sorted(serials), BATCH - 1  # a page that is not full is known to be the last
        for start in range(0, len(ordered), size):
            yield from self.pages(parts, batches.any_of("serial", ordered[start : start + size]))

    def sources(self, parts: Sequence[str], ids: Sequence[str]) -> dict[str, Json]:
        """The documents that a ranking has just named, by id. If one is gone, the revision may be too."""
        found = {
            source["id"]: source for page in self.pages(parts, batches.any_of("id", ids)) for source in page
        }
        if len(found) < len(ids):
            self.check()
        return found

    def passages(self, query: Json | None = None) -> Iterator[Passage]:
        return (from_source(source) for page in self.pages(SOURCE_FIELDS, query) for source in page)

    def recordings(self, ids: Iterable[str] | None = None) -> Iterator[Recording]:
        """These recordings or all, as they were read from their files."""
        entries = self.catalogue.entries
        chosen = sorted(entries if ids is None else ids, key=lambda id: entries[id].first)
        serials = (serial for id in chosen for serial in entries[id].serials)
        passages = map(from_source, chain.from_iterable(self.pages_of(SOURCE_FIELDS, serials)))
        for id in chosen:
            entry = entries[id]
            segments = tuple(passage.segment for passage in islice(passages, entry.segments))
            if len(segments) < entry.segments:
                self.check()
                raise EngineError(
                    f"documents of {self.aliases.public} were deleted by something else than esir"
                )
            yield Recording(id, segments, entry.metadata, entry.source, entry.media, entry.digest)
        self.check()

    def counts(self, field: str) -> Iterator[tuple[list[int], Counts]]:
        """All documents in batches: their serial numbers and their term counts."""
        for page in self.pages([field]):
            self.check()  # a later revision's documents would not fit this one's tables
            values = [value_of(source, field) for source in page]
            yield [source["serial"] for source in page], self.analyzer.counts(field, values)

    @cached_property
    def local(self) -> LocalScorer:
        def listed() -> list[np.ndarray]:
            ids = np.array([source["id"].encode() for page in self.pages(["id"]) for source in page], bytes)
            order = ids.argsort()
            return [ids[order], order.argsort()]

        ids, rows = self.remember("ids", 2, listed)

        def matrix(field: str) -> Matrix:
            def build() -> list[np.ndarray]:
                return Matrix.build(
                    self.table(field), (counts for _, counts in self.counts(field)), rows
                ).arrays

            return Matrix(*self.remember(f"matrix.{field}", 6, build))

        return LocalScorer([id.decode() for id in ids.tolist()], matrix)

    def remember(
        self, name: str, number: int, make: Callable[[], Sequence[NDArray[Any]]]
    ) -> list[NDArray[Any]]:
        if name not in self._remembered:
            self._remembered[name] = self._cache.arrays(self.head.revision, name, number, make)
        return self._remembered[name]

    def table(self, field: str) -> Integers:
        def fetch() -> list[Integers]:
            content = self._ledger.read(self.head.revision, f"terms.{field}")
            return [np.frombuffer(content, "<i8").reshape(3, -1)]

        return self.remember(f"terms.{field}", 1, fetch)[0]

    def _frequencies(self, field: str, wanted: Integers) -> Floats:
        table = self.table(field)
        places, found = look_up(table[0], wanted)
        return table[1:, places].astype(float) * found if table.size else np.zeros((2, len(wanted)))

    def _scales(self, field: str, norm: str) -> str:
        """One over each document's norm, by serial number, as eight hexadecimal digits of a float."""

        def work_out() -> list[np.ndarray]:
            scales = np.zeros(self.summary.serials, ">f4")
            for serials, counts in self.counts(field):
                df = self._frequencies(field, counts.keys)[0]
                scales[serials] = counts.scales(norm, np.float64(self.summary.segments), df)
            return [scales]

        return self.remember(f"scales.{field}.{norm}", 1, work_out)[0].tobytes().hex()


def check_format(aliases: Aliases, head: Head) -> None:
    path = f"/{head.backing}/_mapping"
    found = aliases.engine.request("GET", path, filter_path="*.mappings._meta.esir", allow=(404,))
    if found is None:
        raise Changed(aliases.collection)
    stored = found[head.backing]["mappings"]["_meta"]["esir"].get("format") if found else None
    if stored != FORMAT:
        raise EngineError(
            f"{aliases.public} is in storage format {stored}, and this esir reads {FORMAT}; upgrade esir"
        )
