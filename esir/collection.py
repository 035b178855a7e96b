"""The Python API. Every command of `esir`, and every page that it serves, is a call or two of these."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from os import PathLike, fspath
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from esir.engine.aliases import Aliases, check_name, collection_names
from esir.engine.catalogue import Summary
from esir.engine.client import Engine, connect
from esir.engine.documents import Passage
from esir.engine.dsl import Filters
from esir.engine.kibana import install_templates, saved_objects
from esir.engine.ledger import Changed
from esir.engine.revision import Revision
from esir.engine.scorer import EngineScorer
from esir.errors import EngineError, NotFound, UsageError
from esir.ranking.query import Query, Scorer
from esir.ranking.retrieval import formulate
from esir.ranking.settings import RERANKER, Ranking
from esir.records import Hit, Metadata, MetadataSheet, Qrels, Run, Topic

if TYPE_CHECKING:
    from esir.evaluation.sweeps.sweep import Sweep
    from esir.indexing.update import Progress, Report
    from esir.searching.explanation import Explanation

log = logging.getLogger(__name__)

StrPath = str | PathLike[str]
Strings = str | Iterable[str]
T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Transcript:
    """A recording as a collection holds it."""

    id: str
    passages: tuple[Passage, ...]
    metadata: Metadata
    media: str | None


def collections(engine: Engine | None = None) -> list["Collection"]:
    """Every collection in the cluster."""
    engine = engine or connect()
    return [Collection(name, engine) for name in collection_names(engine)]


class Collection:
    """Transcripts under one name, in the cluster that `engine` or `ESIR_URL` gives, or in the local engine.

    Where a method takes `model`, `fields` and `feedback`, they are spelled as on the command line.
    With none of them the default ranker runs. `rerank` is True, or names a neural model.
    Threads may share a collection.
    """

    def __init__(self, name: str = "default", engine: Engine | None = None) -> None:
        self.name = check_name(name)
        self._engine = engine
        self._revision: Revision | None = None

    def __repr__(self) -> str:
        return f"Collection({self.name!r})"

    def exists(self) -> bool:
        return self._aliases.head() is not None

    def info(self) -> Summary:
        return self.read(lambda revision: revision.summary)

    def index(
        self,
        paths: StrPath | Iterable[StrPath] = (),
        *,
        metadata: StrPath | MetadataSheet | None = None,
        replace: bool = False,
        fields: Strings | None = None,
        shards: int | None = None,
        outliers: str | None = None,
        k: float | None = None,
        background: StrPath | None = None,
        passage_words: int | None = None,
        overlap: int | None = None,
        asr_field: str | None = None,
        progress: "Progress | None" = None,
    ) -> "Report":
        """Adds the recordings in these files and folders, and replaces those that changed.

        A file that cannot be read is left out and reported in `problems`; with `replace`, or if there is
        nothing else, it is an error. Settings that are not given stay as they are, except with `replace`.
        """
        from esir.indexing.commands import index
        from esir.indexing.options import changed_settings

        listed = [paths] if isinstance(paths, str | PathLike) else list(paths)
        changes = changed_settings(
            fields=fields,
            shards=shards,
            outliers=outliers,
            k=k,
            background=background,
            passage_words=passage_words,
            overlap=overlap,
            asr_field=asr_field,
        )
        report = index(self._aliases, listed, metadata, replace, changes, progress)
        with suppress(EngineError):  # a server may lack the module, or a user the privilege
            install_templates(self.engine)
        return report

    def remove(self, recordings: Strings) -> int:
        """Takes recordings out, with their metadata, and returns how many segments went."""
        from esir.indexing.commands import remove

        self.revision()
        return remove(self._aliases, _listed(recordings))

    def delete(self) -> None:
        from esir.engine.writer import delete

        if not delete(self._aliases):
            raise self._absent()

    def export(self, path: StrPath) -> None:
        """Writes segment JSON Lines from which `index`, with the same settings, builds it again."""
        from esir.formats.segments import write_recordings

        def write(revision: Revision) -> None:
            write_recordings(
                path, revision.recordings(), MetadataSheet(revision.catalogue.rows, revision.variants)
            )

        if fspath(path) == "-":  # what has been printed cannot be begun again
            write(self.revision())
        else:
            self.read(write)

    def recordings(self) -> list[str]:
        return self.read(lambda revision: sorted(revision.catalogue.entries))

    def transcript(self, recording: str) -> Transcript:
        def fetch(revision: Revision) -> Transcript:
            entry = revision.entry(recording)
            passages = revision.passages(
                {"range": {"serial": {"gte": entry.first, "lt": entry.serials.stop}}}
            )
            return Transcript(recording, tuple(passages), revision.catalogue.metadata(recording), entry.media)

        return self.read(fetch, check=True)

    def media(self, recording: str) -> str | None:
        """The path of a recording's audio or video file, if it had one when it was indexed."""
        return self.read(lambda revision: revision.entry(recording).media)

    def search(
        self,
        query: str,
        n: int = 10,
        *,
        model: str | None = None,
        fields: Strings | None = None,
        feedback: str | None = None,
        rerank: str | bool | None = None,
        translate: Strings = (),
        recording: Strings = (),
        speaker: Strings = (),
        where: Mapping[str, Strings] | None = None,
        phrase: bool = False,
        group: bool = False,
    ) -> list[Hit]:
        """The best `n` segments; with `group`, the best few in each of the best `n` recordings.

        `where` filters by metadata fields. With `phrase`, a hit has the query's very words in their order.
        """
        from esir.searching.hits import Search

        _positive(n, "the number of hits")
        ranking = Ranking.parse(model, fields, feedback)
        if translators := _listed(translate):
            from esir.ranking import translation

            query = translation.translate([Topic("query", query)], translators, "T")[0].title
        wanted = {name.strip().lower(): _listed(values) for name, values in (where or {}).items()}
        filters = Filters(_listed(recording), _listed(speaker), wanted, query if phrase else None)

        def find(revision: Revision) -> list[Hit]:
            search = Search(revision, query, ranking, filters, _reranker(rerank))
            hits = search.by_recording(n) if group else search.hits(n)
            if not hits:
                search.report_unknown_filters()
            return hits

        return self.read(find)

    def run(
        self,
        topics: StrPath | Sequence[Topic],
        *,
        model: str | None = None,
        fields: Strings | None = None,
        feedback: str | None = None,
        rerank: str | bool | None = None,
        topic_fields: str = "T",
        translate: Strings = (),
        depth: int = 1000,
        scorer: Literal["engine", "local"] = "engine",
    ) -> Run:
        """The ranking of each topic. Both scorers give the same; `local` is faster once it has the counts."""
        from esir.formats.topics import query_text, read_topics

        _positive(depth, "the depth")
        if scorer not in ("engine", "local"):
            raise UsageError(f"no scorer {scorer!r}; use engine or local")
        ranking = Ranking.parse(model, fields, feedback)
        listed = read_topics(topics, topic_fields) if isinstance(topics, str | PathLike) else topics
        if translators := _listed(translate):
            from esir.ranking import translation

            listed = translation.translate(listed, translators, topic_fields)
        texts = [query_text(topic, topic_fields) for topic in listed]

        def rank(revision: Revision) -> Run:
            chosen: Scorer = revision.local if scorer == "local" else EngineScorer(revision)
            queries = formulate(revision, chosen, ranking, texts)
            if reranker := _reranker(rerank):
                from esir.searching.reranking import reranked_run

                rankings = reranked_run(revision, reranker, chosen, texts, queries, depth)
            else:
                rankings = chosen.rank(queries, depth)
            return {topic.id: ranked for topic, ranked in zip(listed, rankings, strict=True)}

        return self.read(rank, check=True)

    def sweep(self, topics: StrPath | Sequence[Topic], qrels: StrPath | Qrels, **options: Any) -> "Sweep":
        """The MAP of every combination of `models`, `fields`, `weights`, `feedback` and `topic_fields`.

        The options are those of `esir sweep`, and of `esir.evaluation.sweeps.sweep.sweep`.
        """
        from esir.evaluation.sweeps.sweep import sweep

        return sweep(self, topics, qrels, **options)

    def explain(self, query: str, id: str | None = None, **ranking: Any) -> "Explanation":
        """Each term's share in the score of a segment, by default the best one."""
        from esir.searching.explanation import explain

        return self.read(lambda revision: explain(revision, _query(revision, query, ranking), id))

    def console(self, query: str, id: str | None = None, **ranking: Any) -> str:
        """The request that ranks for this query, to paste into Kibana's Dev Tools."""
        from esir.searching.explanation import console_request

        return self.read(lambda revision: console_request(revision, _query(revision, query, ranking), id))

    def kibana(self, path: StrPath) -> list[str]:
        """Writes a data view and a saved search to import, and returns the ids of the search templates."""
        from esir.formats.files import atomic

        self.revision()
        with atomic(path) as file:
            file.write(saved_objects(self.name))
        try:
            return install_templates(self.engine)
        except EngineError as error:
            log.warning("the server would not store the search templates; all else works (%s)", error)
            return []

    def revision(self) -> Revision:
        """The collection as it is now, for those who build on its statistics."""
        head = self._aliases.head()
        if head is None:
            raise self._absent()
        if self._revision is None or self._revision.head.revision != head.revision:
            self._revision = Revision(self._aliases, head)
        return self._revision

    def read(self, work: Callable[[Revision], T], check: bool = False) -> T:
        """Does some work on the present revision, and again if a writer replaces that meanwhile."""
        for _ in range(3):
            revision = None
            try:
                result = work(revision := self.revision())
                if check:
                    revision.check()
                return result
            except Changed:
                continue
            except EngineError as error:
                if revision is None or type(error) is not EngineError or revision.is_current():
                    raise
        raise Changed(self.name)

    @cached_property
    def engine(self) -> Engine:
        return self._engine or connect()

    @cached_property
    def _aliases(self) -> Aliases:
        return Aliases(self.engine, self.name)

    def _absent(self) -> NotFound:
        others = collection_names(self.engine)
        listing = (
            f"there are {', '.join(others[:20])}" if others else "`esir index PATH` or `esir demo` makes one"
        )
        return NotFound(f"no collection {self.name}; {listing}")


def _query(revision: Revision, text: str, ranking: Mapping[str, Any]) -> Query:
    return formulate(revision, EngineScorer(revision), Ranking.parse(**ranking), [text])[0]


def _reranker(rerank: str | bool | None) -> str | None:
    return RERANKER if rerank is True else rerank or None


def _listed(values: Strings) -> list[str]:
    return [values] if isinstance(values, str) else list(values)


def _positive(number: int, what: str) -> None:
    if number < 1:
        raise UsageError(f"{what} must be at least 1")
