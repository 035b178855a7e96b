"""esir's In_expC2, PL2 and DPH beside Terrier's own, with and without feedback, on the same tokens.

    python -m benchmarks.terrier --data DIR

It needs PyTerrier and Java, and fails if any MAP on Vaswani differs by more than 0.005.
"""

import argparse
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import pandas as pd
import pyterrier as pt

from benchmarks.judged import judged
from esir import Collection, Topic, evaluate
from esir.evaluation.tables import Table
from esir.records import Ranked, Run

VERSION, HELPER = "5.11", "0.0.8"
MODELS = {"in_expc2": "In_expC2", "pl2": "PL2", "dph": "DPH"}
TOLERANCE = 0.005


class Terrier:
    """A Terrier index of a collection's `text` terms, so that no tokeniser or stemmer can differ."""

    def __init__(self, collection: Collection, topics: Sequence[Topic], folder: Path) -> None:
        if not pt.java.started():
            pt.terrier.set_version(VERSION)
            pt.terrier.set_helper_version(HELPER)
            pt.java.set_log_level("ERROR")
            pt.java.init()
        revision = collection.revision()
        documents = ({"docno": id, "toks": dict(Counter(terms))} for id, terms in revision.contents("text"))
        indexer = pt.IterDictIndexer(str(folder), meta={"docno": 64}, pretokenised=True, overwrite=True)
        self.index = pt.IndexFactory.of(indexer.index(documents), memory=True)
        terms = revision.terms("text", [topic.title for topic in topics])
        self.queries = pd.DataFrame({"qid": [topic.id for topic in topics], "query": map(" ".join, terms)})

    def search(self, model: str, feedback: str | None = None) -> pd.DataFrame:
        retrieve = pt.terrier.Retriever(self.index, wmodel=MODELS[model], tokeniser="whitespace")
        if feedback is None:
            return retrieve(self.queries)
        method = {"kl": pt.rewrite.KLQueryExpansion, "bo1": pt.rewrite.Bo1QueryExpansion}[feedback]
        return (retrieve >> method(self.index, tokeniser="whitespace") >> retrieve)(self.queries)

    def run(self, model: str, feedback: str | None = None) -> Run:
        found = self.search(model, feedback).sort_values(["score", "docno"], ascending=False)
        return {id: Ranked(list(rows.docno), list(rows.score)) for id, rows in found.groupby("qid")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    vaswani = judged(parser.parse_args().data)["Vaswani"]
    collection, rows = Collection("bench-terrier"), []
    collection.index(vaswani.folder / vaswani.documents, fields="text", replace=True)
    with tempfile.TemporaryDirectory() as folder:
        terrier = Terrier(collection, vaswani.topics, Path(folder))
        for model, name in MODELS.items():
            for feedback in (None, "kl", "bo1"):
                runs = (
                    collection.run(vaswani.topics, model=model, feedback=feedback),
                    terrier.run(model, feedback),
                )
                ours, theirs = (evaluate(vaswani.qrels, run, "map")["map"] for run in runs)
                rows.append([name, feedback, ours, theirs, ours - theirs])
    collection.delete()
    columns = ["model", "feedback", "esir", f"Terrier {VERSION}", "difference"]
    print(Table("MAP on Vaswani", columns, rows, formats={"difference": "+.4f"}).to_markdown())
    if any(abs(row[-1]) > TOLERANCE for row in rows):
        raise SystemExit(f"a difference is over {TOLERANCE}")


if __name__ == "__main__":
    main()
