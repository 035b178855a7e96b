import json
import re
from pathlib import Path

import pytest

from esir.errors import EngineError

PAGE = (Path(__file__).parents[2] / "docs" / "kibana.md").read_text("utf-8")
REQUESTS = re.findall(r"```console\n(\w+) (\S+)\n(.*?)```", PAGE, re.DOTALL)


@pytest.fixture(scope="module")
def has_templates(engine):
    try:
        engine.request("POST", "/_render/template", {"source": "{}"})
    except EngineError:
        return False
    return True


@pytest.fixture
def template(demo, engine, has_templates):
    if not has_templates:
        pytest.skip("this server has no template module")

    def search(id, **params):
        asked = {"id": id, "params": {"size": 100, **params}}
        hits = engine.request("POST", f"/esir-{demo[0].name}/_search/template", asked)["hits"]["hits"]
        return {hit["_source"]["id"]: hit["sort"][0] for hit in hits}

    return search


def test_the_page_has_no_request_that_is_passed_over():
    assert len(REQUESTS) == PAGE.count("GET /") > 5


@pytest.mark.parametrize(("method", "path", "body"), REQUESTS, ids=range(len(REQUESTS)))
def test_console_request_finds_something(demo, engine, has_templates, method, path, body):
    if "template" in path and not has_templates:
        pytest.skip("this server has no template module")
    answer = engine.request(method, path.replace("esir-demo", f"esir-{demo[0].name}"), json.loads(body))
    assert answer["tokens"] if "_analyze" in path else answer["hits"]["hits"]


def test_the_papers_template_scores_as_python_does(demo, template):
    query = "the miners went on strike after the war, the war"
    expected = {hit.segment.id: hit.score for hit in demo[0].search(query, 100, model="lnn.ntn")}
    assert len(expected) > 3
    assert template("esir-lnn.ntn", query=query) == pytest.approx(expected, rel=1e-5)


def test_the_default_template_finds_a_misheard_name(demo, template):
    best = next(iter(template("esir-default", query="Bialystok")))
    assert best in [hit.segment.id for hit in demo[0].search("Bialystok", 2)]


def test_a_mix_searches_only_the_fields_that_it_boosts(template):
    assert template("esir-mix", query="Bialystok") == {}
    assert template("esir-mix", query="Bialystok", sounds=1)


@pytest.mark.parametrize("id", ["esir-default", "esir-lnn.ntn", "esir-mix"])
def test_a_query_stays_text_in_a_template(template, id):
    assert next(iter(template(id, query='bakery "}} \\ {{size}} \n*:*'))) in template(id, query="bakery")


def test_saved_objects_point_at_the_collection(cli, demo):
    name = demo[0].name
    view, search = map(json.loads, cli("kibana", "-c", name).stdout.splitlines())
    assert (view["type"], view["attributes"]["title"]) == ("index-pattern", f"esir-{name}")
    source = json.loads(search["attributes"]["kibanaSavedObjectMeta"]["searchSourceJSON"])
    assert search["references"] == [
        {"name": source["indexRefName"], "type": "index-pattern", "id": view["id"]}
    ]
    assert {"value": "stats.*"} in json.loads(view["attributes"]["sourceFilters"])
