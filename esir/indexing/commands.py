"""Adding and removing recordings, from the lock to the report."""

import logging
from collections.abc import Callable, Sequence

from esir.engine.aliases import Aliases
from esir.engine.catalogue import Settings
from esir.engine.revision import Revision
from esir.engine.writer import Writer
from esir.errors import UsageError
from esir.formats.corpus import Corpus
from esir.formats.files import StrPath
from esir.formats.metadata import read_metadata
from esir.indexing.enrichment import detector_for
from esir.indexing.plan import Plan
from esir.indexing.update import Progress, Report, carry_out
from esir.records import MetadataSheet

log = logging.getLogger(__name__)


def index(
    aliases: Aliases,
    paths: Sequence[StrPath],
    metadata: StrPath | MetadataSheet | None,
    replace: bool,
    adjust: Callable[[Settings], Settings],
    progress: Progress | None,
) -> Report:
    sheet = metadata if isinstance(metadata, MetadataSheet | None) else read_metadata(metadata)
    with Writer(aliases) as writer:
        plan = Plan(Revision(aliases, writer.head) if writer.head and not replace else None)
        settings = adjust(plan.base.summary.settings if plan.base else Settings())
        detector_for(settings, counted=False)  # refuses a wrong method before any file is read
        with Corpus(paths, known=plan.knows, **settings.reading) as corpus:
            is_empty = not len(corpus) and not corpus.unchanged
            if corpus.problems and (replace or is_empty):
                for problem in corpus.problems[:-1]:
                    log.warning("%s", problem)
                raise corpus.problems[-1]
            if is_empty and (paths or not plan.base):
                where = ", ".join(map(str, paths))
                raise UsageError(
                    f"no transcript in {where}" if paths else "name the files or folders to index"
                )
            plan.take(corpus)
            plan.describe(corpus.sheet)
            unmatched = plan.describe(sheet) if sheet else []
            carry_out(writer, plan, settings, progress)
    replaced = sum(id in plan.before.entries for id in plan.incoming.values())
    return Report(
        added=len(plan.incoming) - replaced,
        replaced=replaced,
        unchanged=plan.unchanged + len(corpus.unchanged),
        redescribed=len(plan.redescribed()),
        segments=sum(entry.segments for entry in plan.after.entries.values()),
        skipped=corpus.skipped,
        problems=tuple(corpus.problems),
        unmatched=tuple(unmatched),
    )


def remove(aliases: Aliases, recordings: Sequence[str]) -> int:
    with Writer(aliases) as writer:
        if writer.head is None:
            return 0
        base = Revision(aliases, writer.head)
        entries = {id: base.entry(id) for id in recordings}
        plan = Plan(base)
        plan.drop(entries)
        carry_out(writer, plan, base.summary.settings)
    return sum(entry.segments for entry in entries.values())
