import json
import os
import secrets
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile("esir", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("esir")


@pytest.fixture(scope="session")
def data():
    """The folder of public collections, which is not part of the repository."""
    folder = Path(os.environ.get("ESIR_TEST_DATA") or Path(__file__).parents[2] / "shared" / "data")
    if not folder.is_dir():
        pytest.skip("the public collections are absent; set ESIR_TEST_DATA to their folder")
    return folder


@pytest.fixture(scope="session")
def cli():
    """Runs `esir` as a process and checks its exit status."""

    def run(*args, status=0, env=None, **options):
        done = subprocess.run(
            [sys.executable, "-m", "esir", *map(str, args)],
            capture_output=True,
            encoding="utf-8",
            env=os.environ | {"COLUMNS": "200"} | (env or {}),
            **options,
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def engine():
    """The cluster at ESIR_URL, or the local engine, which is left as it was found."""
    from esir.engine.client import connect
    from esir.engine.local import LocalEngine

    ours = not os.environ.get("ESIR_URL") and LocalEngine().find() is None
    yield connect()
    if ours:
        LocalEngine().stop()


def _collections(engine):
    from esir import Collection

    made = []

    def make():
        made.append(Collection(f"test-{secrets.token_hex(5)}", engine))
        return made[-1]

    yield make
    for collection in made:
        if collection.exists():
            collection.delete()


@pytest.fixture
def new_collection(engine):
    """Makes empty collections with names of their own, and deletes them after the test."""
    yield from _collections(engine)


@pytest.fixture(scope="module")
def module_collection(engine):
    """As `new_collection`, for collections that a module's tests share."""
    yield from _collections(engine)


@pytest.fixture(scope="session")
def session_collection(engine):
    """As `new_collection`, for collections that several modules read."""
    yield from _collections(engine)


@pytest.fixture(scope="session")
def jsonl(tmp_path_factory):
    """Writes records to a new JSON Lines file."""

    def write(records, name="segments.jsonl"):
        path = tmp_path_factory.mktemp("jsonl") / name
        path.write_text("".join(json.dumps(record) + "\n" for record in records), "utf-8")
        return path

    return write


@pytest.fixture(scope="session")
def scores():
    """For each of some queries, the score of each segment that it finds, best first."""
    from esir import Topic

    def run(collection, queries, **options):
        ranked = collection.run([Topic(str(n), query) for n, query in enumerate(queries)], **options)
        return [dict(zip(*ranking, strict=True)) for ranking in ranked.values()]

    return run


@pytest.fixture(scope="session")
def archive(session_collection, jsonl):
    """Three model-written interviews with every field filled, a word each second. Only read it."""

    def recording(name, *turns):
        start = 0
        for number, (speaker, text, extra) in enumerate(turns):
            words = [
                {"word": word, "start": start + at, "end": start + at + 1}
                for at, word in enumerate(text.split())
            ]
            known = {"recording": name, "speaker": speaker, "start": start, "end": start + len(words)}
            yield {"id": f"{name}.{number}", "text": text, "words": words} | known | extra
            start += len(words)

    labels = {"keywords": ["refugees"], "auto_keywords": ["sea crossing"], "summary": "Arrival by ferry."}
    segments = [
        *recording(
            "anna",
            ("Interviewer", "Tell me where the boat took you after the war.", {}),
            ("Anna", "We were child survivors in Sweden and we stayed near the red", labels),
            (
                "Anna",
                "cross hospital until a teacher from Przemysl found the boat for us.",
                {"names": ["Eva Lind"]},
            ),
            ("Anna", "The boat was small and the boat was cold but the boat was ours.", {}),
            ("Anna", "Years later I drew that boat from memory.", {}),
        ),
        *recording(
            "boris",
            ("Interviewer", "Who worked in the bakery with your father?", {}),
            ("Boris", "A man called Zabrowski baked the bread and sold it from a boat.", {}),
            ("Boris", "To be or not to be was all the English that he knew.", {"alternatives": ["anguish"]}),
        ),
        *recording(
            "clara",
            ("Clara", "The cross on the hill was red in the evening.", {}),
            ("Clara", "We took the night train to Stock home with one suitcase.", {}),
        ),
    ]
    rows = [
        {"recording": "anna", "names": [["Gothenburg", "Göteborg"]], "year": 1998, "series": "Crossings"},
        {"recording": "boris", "names": ["Zabrowski"], "year": 1998, "series": "Trades"},
        {"recording": "clara", "names": [], "year": 2004, "series": "Crossings"},
    ]
    collection = session_collection()
    collection.index(jsonl(segments), metadata=jsonl(rows, "metadata.jsonl"))
    return collection
