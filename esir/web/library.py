"""The collections that a server shows. It outlives its engine, which may stop and come back."""

import logging
import threading

from esir.collection import Collection, collections
from esir.engine.catalogue import Summary
from esir.engine.client import Engine, connect
from esir.errors import EngineUnavailable, EsirError
from esir.web.facets import Facets

_PATIENCE = 5.0
"""Seconds that the front page waits for an engine that does not answer."""

log = logging.getLogger(__name__)


class Library:
    """Keeps each collection open between requests, with the statistics that it has read.

    Without `engine`, it uses `ESIR_URL` or the local engine. No request starts an engine that was stopped.
    """

    def __init__(self, engine: Engine | None = None) -> None:
        self._engine = engine
        self._open: dict[str, Collection] = {}
        self._facets: dict[str, Facets] = {}
        self._starting, self._reading_facets = threading.Lock(), threading.Lock()

    @property
    def engine(self) -> Engine:
        if self._engine is None:
            with self._starting:
                self._engine = connect(start=False)
        return self._engine

    @property
    def is_starting(self) -> bool:
        return self._engine is None and self._starting.locked()

    def start_engine(self) -> None:
        """Starts the local engine, if it is the one in use. Requests that need it wait."""
        with self._starting:
            try:
                connect().close()
            except (EsirError, OSError) as error:
                log.warning("%s", error)

    def collection(self, name: str) -> Collection:
        asked = Collection(name, self.engine)
        if asked.name not in self._open:
            asked.revision()  # names that are no collection's are not kept
        return self._open.setdefault(asked.name, asked)

    def names(self) -> list[str]:
        self.engine.request("GET", "/", request_timeout=_PATIENCE)
        return [found.name for found in collections(self.engine)]

    def summaries(self) -> dict[str, Summary | EsirError]:
        """Each collection's size, or why it cannot be read."""
        found: dict[str, Summary | EsirError] = {}
        for name in self.names():
            try:
                found[name] = self.collection(name).info()
            except EngineUnavailable:
                raise
            except EsirError as error:
                found[name] = error
        for name in self._open.keys() - found.keys():
            self._open.pop(name, None)
            self._facets.pop(name, None)
        return found

    def facets(self, collection: Collection) -> Facets:
        revision = collection.revision().head.revision
        with self._reading_facets:
            known = self._facets.get(collection.name)
            if known is None or known.revision != revision:
                known = self._facets[collection.name] = collection.read(Facets.of)
        return known
