import csv
import io
import json
from concurrent.futures import ThreadPoolExecutor

import jsonschema
import openapi_spec_validator
import pytest

from esir.web.app import ROUTES


@pytest.mark.parametrize(
    ("parameters", "options"),
    [
        ({"n": 4}, ["-n", 4]),
        (
            {"speaker": "Alicia Wojcik", "model": "lnn.ntn"},
            ["--speaker", "Alicia Wojcik", "--model", "lnn.ntn"],
        ),
        ({"where": "series=Wartime", "group": "true"}, ["--where", "series=Wartime", "--group"]),
    ],
)
def test_search_gives_what_the_command_gives(site, cli, parameters, options):
    printed = cli("search", "winter strike", "-c", site.collection, "--json", *options).stdout.splitlines()
    assert site.get("/api/search", q="winter strike", **parameters).json()["hits"] == list(
        map(json.loads, printed)
    )
    assert printed


def test_filters_may_be_repeated(site):
    hits = site.get("/api/search", q="mother", recording=["wojcik", "okonkwo"], n=100).json()["hits"]
    assert {hit["recording"] for hit in hits} == {"wojcik", "okonkwo"}


def test_answers_are_as_the_description_says(site):
    description = site.get("/openapi.json").json()
    openapi_spec_validator.validate(description)
    assert set(description["paths"]) == {path for path in ROUTES if path.startswith("/api/")}
    for path, item in description["paths"].items():
        schema = item["get"]["responses"]["200"]["content"]["application/json"]["schema"]
        answer = site.get(path, q="childhood bakery in Bialystok", id="wojcik").json()
        jsonschema.validate(answer, schema | {"components": description["components"]})
        assert path in site.get("/api").text


def test_recordings_and_transcripts(site, archive):
    listed = site.get("/api/recordings", find="wartime", offset=1).json()
    assert (listed["total"], [found["id"] for found in listed["recordings"]]) == (2, ["vandermolen"])
    segments = site.get("/api/transcript", id="wojcik").json()["segments"]
    assert [segment["text"] for segment in segments] == [segment["text"] for segment in archive.segments[:8]]
    assert all(len(segment["scores"]) == len(segment["words"]) for segment in segments)


@pytest.mark.parametrize(
    ("path", "parameters", "status", "cause"),
    [
        ("/api/search", {}, 400, "give the words as q"),
        ("/api/search", {"q": "a", "n": "1001"}, 400, "from 1 to 1,000"),
        ("/api/search", {"q": "a", "n": "ten"}, 400, "whole number"),
        ("/api/search", {"q": "a" * 5001}, 400, "the limit is 5,000"),
        ("/api/search", {"q": "a", "phrase": "perhaps"}, 400, "true or false"),
        ("/api/search", {"q": "a", "where": "1998"}, 400, "FIELD=VALUE"),
        ("/api/search", {"q": "a", "model": "best"}, 400, "best"),
        ("/api/search", {"q": "a", "collection": "*"}, 400, "cannot name a collection"),
        ("/api/search", {"q": "a", "collection": "test-absent"}, 404, "no collection test-absent"),
        ("/api/transcript", {"id": "absent"}, 404, "no recording absent"),
        ("/api/absent", {}, 404, "nothing at this address"),
    ],
)
def test_errors_are_json_with_a_cause(site, path, parameters, status, cause):
    assert cause in site.get(path, status, **parameters).json()["error"]


def test_csv_has_the_hits_and_no_formula(site, archive):
    answer = site.get("/search.csv", q="walrus Sweden")
    rows = list(csv.DictReader(io.StringIO(answer.content.decode("utf-8-sig"))))
    assert [row["id"] for row in rows] == [
        hit.segment.id for hit in archive.collection.search("walrus Sweden", 1000)
    ]
    odd, timed = ({row["id"]: row for row in rows}[id] for id in ("odd#1", "wojcik-2"))
    assert (odd["text"], odd["speaker"]) == ("'" + archive.odd["text"], "'" + archive.odd["speaker"])
    assert (timed["time"], timed["why"]) == (f"0:00:{int(float(timed['at']))}", "word: Sweden")
    assert timed["link"].startswith(site.server.url + "recording?")
    assert (
        answer.headers["content-disposition"] == f'attachment; filename="{site.collection}-walrus-sweden.csv"'
    )


def test_twenty_clients_each_get_their_own_answer(site):
    asked = [("/search", {"q": "Halifax"}), ("/recording", {"id": "okonkwo"}), ("/api/search", {"q": "coal"})]

    def fetch(turn):
        path, parameters = asked[turn % len(asked)]
        text = site.get(path, **parameters).text
        return text.partition('id="narrowing"')[2] or text  # other tests' collections come and go above this

    with ThreadPoolExecutor(20) as pool:
        assert list(pool.map(fetch, range(60))) == list(map(fetch, range(len(asked)))) * 20
