"""Spanish and German XQuAD questions on English speech (squad wer23), as a share of the English MAP.

    python -m benchmarks.languages --data DIR --cache DIR

Translations that are not yet in the cache need the neural extra, and Debian's apertium-eng-spa,
dict-freedict-spa-eng and dict-freedict-deu-eng.
"""

import argparse
import logging
import secrets
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import combinations
from pathlib import Path

from esir import Collection
from esir.evaluation.measures import mean_average_precision
from esir.evaluation.tables import Table
from esir.formats.files import atomic
from esir.formats.qrels import read_qrels
from esir.formats.topics import read_topics
from esir.ranking.translation import parse_translator, translate
from esir.records import Topic

FLAN = {"flan-t5-base": "hf:google/flan-t5-base"}
FREEDICT = "dict:/usr/share/dictd/freedict-{}-eng.index"
TRANSLATORS = {
    "es": {"apertium": "cmd:apertium -u spa-eng", **FLAN, "freedict": FREEDICT.format("spa")},
    "de": {**FLAN, "freedict": FREEDICT.format("deu")},
}


def cached(topics: Sequence[Topic], spec: str, path: Path) -> str:
    """One translator's own output, as a topic file."""
    if not path.exists():
        english = parse_translator(spec).translate(topics)
        with atomic(path) as file:
            file.write("".join(f"{topic.id}\t{topic.title}\n" for topic in english).encode())
    return str(path)


def versions(squad: Path, cache: Path) -> Iterator[tuple[str, str, list[Topic]]]:
    """(language, how it was translated, topics), English first."""
    yield "en", "none", read_topics(squad / "xquad.en.tsv")
    for language, specs in TRANSLATORS.items():
        topics = read_topics(squad / f"xquad.{language}.tsv")
        yield language, "none", topics
        files = {
            name: cached(topics, spec, cache / f"xquad.{language}.{name}.tsv") for name, spec in specs.items()
        }
        for size in range(1, len(files) + 1):
            for names in combinations(files, size):
                yield language, " + ".join(names), translate(topics, [files[name] for name in names])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--cache", type=Path, required=True, help="where translations are kept")
    parser.add_argument("--collection", help="one that already holds squad wer23")
    options = parser.parse_args()
    logging.disable()  # an untranslated question may find nothing, and is then named
    squad = options.data / "squad"
    qrels = read_qrels(squad / "xquad.qrels.txt")
    collection = Collection(options.collection or f"languages-{secrets.token_hex(4)}")
    rows = []
    with ExitStack() as stack:
        if not options.collection:
            collection.index(squad / "wer23.jsonl.gz")
            stack.callback(collection.delete)
        for language, translator, topics in versions(squad, options.cache):
            runs = [collection.run(topics, model=model, scorer="local") for model in ("bm25", None)]
            rows.append([language, translator, *(mean_average_precision(qrels, run) for run in runs)])
    columns = ["questions", "translator", "BM25", "default ranker", "of English"]
    rows = [[*row, row[-1] / rows[0][-1]] for row in rows]
    formats = {"BM25": ".3f", "default ranker": ".3f", "of English": ".1%"}
    print(Table(f"MAP on {len(qrels)} XQuAD questions", columns, rows, formats=formats).to_markdown())


if __name__ == "__main__":
    main()
