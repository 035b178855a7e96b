"""Anserini as a peer. Its jar comes in the pyserini package."""

import gzip
import os
import shutil
import subprocess
import sys
from pathlib import Path

import orjson

from benchmarks.timing import Finished, process

PYSERINI = "1.2.0"


class Anserini:
    def __init__(self, work: Path) -> None:
        self._work = work / "anserini"
        self._work.mkdir(exist_ok=True)
        self._command = (_java(), "--add-modules", "jdk.incubator.vector", "-cp", self._jar())

    def index(self, segments: Path, repeats: int = 3) -> Finished:
        """Words only, from a copy of the segments in the form that it reads."""
        documents = self._work / "documents"
        documents.mkdir(exist_ok=True)
        with gzip.open(segments) as lines, (documents / "all.jsonl").open("wb") as copy:
            for segment in map(orjson.loads, lines):
                copy.write(orjson.dumps({"id": segment["id"], "contents": segment["text"]}) + b"\n")
        options = ("-collection", "JsonCollection", "-input", documents, "-threads", 2)
        return self._time("io.anserini.index.IndexCollection", *options, repeats=repeats)

    def run(self, topics: Path, repeats: int = 3) -> Finished:
        options = ("-topics", topics, "-topicReader", "TsvString", "-output", self._work / "bm25.run")
        settings = ("-bm25", "-hits", 1000, "-threads", 2)
        return self._time("io.anserini.search.SearchCollection", *options, *settings, repeats=repeats)

    def _time(self, *arguments: object, repeats: int) -> Finished:
        return process(*self._command, *arguments, "-index", self._work / "index", repeats=repeats)

    def _jar(self) -> Path:
        if not any(self._work.rglob("anserini-*-fatjar.jar")):
            install = ("install", "-q", "--no-deps", "--target", self._work, f"pyserini=={PYSERINI}")
            subprocess.run([sys.executable, "-m", "pip", *install], check=True)
        return next(self._work.rglob("anserini-*-fatjar.jar"))


def _java() -> str:
    """Anserini needs Java 21 or later."""
    home = os.environ.get("JAVA_HOME")
    found = shutil.which("java", path=f"{home}/bin" if home else None)
    if not found:
        raise SystemExit("Anserini needs Java 21 or later; set JAVA_HOME")
    return found
