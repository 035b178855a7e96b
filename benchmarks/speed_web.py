"""`esir serve`: what the API adds to a search, how soon a long transcript opens, and twenty clients."""

import http.client
import json
import random
import shutil
import statistics
import subprocess
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from itertools import cycle, islice
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from benchmarks.timing import ESIR, Row, elapsed, median_time
from esir import Collection
from esir.formats.corpus import read_recordings
from esir.formats.topics import read_topics

NAME = "speed-web"
LONG = "four-hours"
CLIENTS = 20
HOURS = 4
WORDS_A_SECOND = 2.75
QUERIES = 100


def measure(data: Path, work: Path, load_seconds: float = 60) -> Iterator[Row]:
    calls, collection = data / "calls", Collection(NAME)
    long = work / f"{LONG}.jsonl"
    words = _write_long(calls / "wer18.jsonl.gz", long)
    collection.index([calls / "wer18.jsonl.gz", long], metadata=calls / "metadata.jsonl", replace=True)
    names = [topic.title for topic in read_topics(calls / "topics.tsv")][:QUERIES]
    questions = [topic.title for topic in read_topics(data / "meetings" / "topics.tsv")][:QUERIES]
    try:
        with _served() as site:
            yield _search(site, collection, names, "a name")
            yield _search(site, collection, questions, "a question")
            yield from _transcript(site, f"{HOURS} hours, {words:,} timed words")
            yield _load(site, [*names, *questions], collection.recordings(), load_seconds)
    finally:
        collection.delete()


def _write_long(source: Path, path: Path) -> int:
    """The calls' words, one after another, as a recording with a time for each."""
    segments = (segment for recording in read_recordings([source]) for segment in recording.segments)
    count = int(HOURS * 3600 * WORDS_A_SECOND)
    tokens = list(islice((token for segment in segments for token in segment.text.split()), count))
    words = [
        {"word": token, "start": round(at / WORDS_A_SECOND, 2), "end": round((at + 1) / WORDS_A_SECOND, 2)}
        for at, token in enumerate(tokens)
    ]
    with path.open("w", encoding="utf-8") as file:
        for first in range(0, len(words), 150):
            part = words[first : first + 150]
            place = {
                "id": f"{LONG}-{first}",
                "recording": LONG,
                "start": part[0]["start"],
                "end": part[-1]["end"],
            }
            print(
                json.dumps(place | {"text": " ".join(tokens[first : first + 150]), "words": part}), file=file
            )
    return len(words)


@contextmanager
def _served() -> Iterator[str]:
    command = [ESIR, "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        assert server.stdout
        try:
            yield urlsplit(server.stdout.readline().strip()).netloc
        finally:
            server.terminate()


def _path(route: str, **parameters: str) -> str:
    return f"{route}?{urlencode({'collection': NAME} | parameters)}"


def _get(connection: http.client.HTTPConnection, path: str) -> bytes:
    connection.request("GET", path)
    response = connection.getresponse()
    body = response.read()
    if response.status != 200:
        raise http.client.HTTPException(f"{path} answered {response.status}")
    return body


def _search(site: str, collection: Collection, queries: Sequence[str], kind: str) -> Row:
    """The two take turns to go first, as the second finds the engine's caches warm."""
    with closing(http.client.HTTPConnection(site)) as connection:
        ways = (lambda q: json.loads(_get(connection, _path("/api/search", q=q))), collection.search)
        times: tuple[list[float], list[float]] = [], []
        for turn, query in enumerate([*queries, *queries, *queries]):
            for way in (0, 1) if turn % 2 else (1, 0):
                start = time.perf_counter()
                ways[way](query)
                times[way].append(time.perf_counter() - start)
    api, python = (statistics.median(taken[len(queries) :]) for taken in times)
    return Row("search through the API", kind, api, "Collection.search", python, f"{api / python:.2f}x")


def _transcript(site: str, size: str) -> Iterator[Row]:
    path = _path("/recording", id=LONG)
    with closing(http.client.HTTPConnection(site)) as connection:
        first = elapsed(lambda: _get(connection, path))
        later = median_time(lambda: _get(connection, path))
    yield Row("send a transcript's page", size, later, note=f"{first:.2f} s the first time")
    if chromium := shutil.which("chromium"):
        from playwright.sync_api import sync_playwright

        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=chromium).new_page()
            page.goto(f"http://{site}{_path('/recordings')}")

            def show() -> None:
                page.goto(f"http://{site}{path}")
                page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")

            seconds = median_time(show)
        yield Row("open a transcript in Chromium", size, seconds, note="until it is loaded and painted")


def _load(site: str, queries: Sequence[str], recordings: Sequence[str], seconds: float) -> Row:
    """Each client asks without a pause: searches mostly, and every other kind of page."""
    end = time.monotonic() + seconds
    routes = ("/search", "/api/search", "/recording", "/search", "/api/search", "/", "/search", "/recordings")

    def client(number: int) -> tuple[list[float], int]:
        choose, times, errors = random.Random(number).choice, [], 0
        with closing(http.client.HTTPConnection(site, timeout=60)) as connection:
            for route in islice(cycle(routes), number, None):
                if time.monotonic() > end:
                    break
                path = "/" if route == "/" else _path(route, q=choose(queries), id=choose(recordings))
                start = time.perf_counter()
                try:
                    _get(connection, path)
                except (OSError, http.client.HTTPException):
                    errors += 1
                    connection.close()
                times.append(time.perf_counter() - start)
        return times, errors

    with ThreadPoolExecutor(CLIENTS) as pool:
        outcomes = list(pool.map(client, range(CLIENTS)))
    times = sorted(taken for some, _ in outcomes for taken in some)
    errors, p99 = sum(errors for _, errors in outcomes), times[len(times) * 99 // 100]
    note = f"{len(times):,} requests, {errors} errors, p99 {p99:.2f} s"
    return Row(
        "a request under load", f"{CLIENTS} clients for {seconds:g} s", statistics.median(times), note=note
    )
