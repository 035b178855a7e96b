"""The retrieval tables of Diana Inkpen's slides, "Information Retrieval from Automatic Speech Transcripts".

Their figures are MAP on the CLEF CL-SR collection, and stand here beside those of any other.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from esir.evaluation.report import Report
from esir.evaluation.sweeps.experiment import Experiment, Progress
from esir.evaluation.sweeps.grid import Setting
from esir.evaluation.tables import Cell, Table
from esir.formats.files import StrPath
from esir.ranking.settings import Ranking, split_list
from esir.records import Qrels, Topic

if TYPE_CHECKING:
    from esir.collection import Collection


TOPIC_FIELDS = ("TDN", "TD", "T")
_TRANSCRIPT = "{}"
"""Where the fields that hold the transcript go."""


class System(NamedTuple):
    name: str
    figures: Sequence[float | None]
    """The slides' MAP for TDN, TD and T."""
    model: str = "lnn.ntn"
    fields: str = _TRANSCRIPT
    feedback: str | None = None


def _scheme(model: str, *figures: float) -> System:
    return System(model, figures, model)


# By title: the topics behind the slides' figures, and the rows.
SLIDES = {
    "Weighting schemes": (
        "the 25 test topics of 2005",
        [
            _scheme("lnn.ntn", 0.1366, 0.1313, 0.1207),
            _scheme("lnc.ntn", 0.1362, 0.1214, 0.1094),
            _scheme("mpc.ntn", 0.1283, 0.1219, 0.1107),
            _scheme("npc.ntn", 0.1283, 0.1219, 0.1107),
            _scheme("lsn.ntn", 0.1195, 0.1233, 0.1227),
            _scheme("lsn.atn", 0.0919, 0.1115, 0.1227),
            _scheme("nps.ntn", 0.0517, 0.0416, 0.0474),
            _scheme("mtc.atc", 0.1138, 0.1151, 0.1108),
        ],
    ),
    "Phonetic 4-grams": (
        "lnn.ntn",
        [
            System("Phonetic", (None, 0.1019, 0.0986), fields="phonetic"),
            System("Phonetic+Text", (None, 0.1066, 0.0981), fields=f"phonetic,{_TRANSCRIPT}"),
        ],
    ),
    "Manual keywords and summaries": (
        "lnn.ntn; the University of Maryland's system had 0.3129 for TD",
        [System("Manual", (0.3256, 0.2989, 0.2754), fields="keywords,summary")],
    ),
    "SMART and Terrier, with and without feedback": (
        "the 42 test topics of 2006",
        [
            System("SMART", (0.0766, 0.0725, 0.0759)),
            System("SMARTnsp", (0.0768, 0.0754, 0.0769), feedback="collocations"),
            System("Terrier", (0.0651, 0.0560, 0.0656), "in_expc2"),
            System("TerrierKL", (0.0654, 0.0565, 0.0685), "in_expc2", feedback="kl"),
        ],
    ),
}


class Entry(NamedTuple):
    """One cell of a table."""

    table: str
    system: str
    setting: Setting
    slides: float | None


@dataclass(frozen=True, slots=True)
class SlideTables:
    collection: str
    entries: list[Entry]
    maps: Mapping[Setting, float]
    """Lacks a setting whose fields the collection or the topics do not have."""
    gaps: list[str]
    """Why."""

    def table(self) -> Table:
        """A row for each cell."""
        rows = [(e.table, e.system, *e.setting, self.maps.get(e.setting), e.slides) for e in self.entries]
        return Table("The slides' tables", ["table", "system", *Setting._fields, "map", "slides_map"], rows)

    def report(self) -> Report:
        tables = []
        for number, (title, (source, systems)) in enumerate(SLIDES.items(), 1):
            rows: list[list[Cell]] = []
            for system in systems:
                own = [e.setting for e in self.entries if (e.table, e.system) == (title, system.name)]
                rows.append([system.name, own[0].fields, *map(self.maps.get, own), *system.figures])
            columns = ["system", "fields", *TOPIC_FIELDS, *(f"slides {letters}" for letters in TOPIC_FIELDS)]
            notes = [f"Slides: CL-SR, {source}.", *(self.gaps if number == len(SLIDES) else ())]
            tables.append(Table(title, columns, rows, notes))
        return Report(f"The slides' tables on {self.collection}", tables, ["MAP over all judged topics."])


def slide_tables(
    collection: "Collection",
    topics: StrPath | Sequence[Topic],
    qrels: StrPath | Qrels,
    *,
    fields: str = "text",
    progress: Progress | None = None,
    **judging: Any,
) -> SlideTables:
    """`fields` are those that hold the transcript. `judging` is as for `Experiment`."""
    experiment = Experiment(collection, topics, qrels, TOPIC_FIELDS, **judging)
    held = collection.read(lambda revision: revision.fields)
    for field in Ranking.parse(fields=fields).fields:
        collection.revision().require(field.name)
    entries, possible, absent = [], [], set[str]()
    for title, (_, systems) in SLIDES.items():
        for system in systems:
            wanted = split_list(system.fields.format(fields))
            names = [field.name for field in Ranking.parse(fields=wanted).fields]
            absent.update(name for name in names if name not in held)
            kept = [spelled for spelled, name in zip(wanted, names, strict=True) if name in held]
            # The row for sounds and words together would be that for words alone.
            is_possible = bool(kept) and ("phonetic" in held or "phonetic" not in names)
            for letters, figure in zip(TOPIC_FIELDS, system.figures, strict=True):
                setting = Setting(
                    system.model, ",".join(kept if is_possible else wanted), system.feedback, letters
                )
                entries.append(Entry(title, system.name, setting, figure))
                if is_possible and experiment.has(letters[-1]):
                    possible.append(setting)
    gaps = [f"{collection.name} has nothing in: {', '.join(sorted(absent))}."] if absent else []
    if lacking := [letters for letters in TOPIC_FIELDS if not experiment.has(letters[-1])]:
        gaps.append(f"The topics lack the parts for: {', '.join(lacking)}.")
    maps = experiment.scores(possible, progress).mean(axis=1).tolist()
    return SlideTables(collection.name, entries, dict(zip(possible, maps, strict=True)), gaps)
