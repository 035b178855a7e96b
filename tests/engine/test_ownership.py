"""esir never touches an index or an alias that it did not make."""

import pytest

from esir import Collection, collections
from esir.errors import EngineError, NotFound


@pytest.fixture
def foreign(engine):
    """Makes an index with one document, and checks after the test that it is as it was."""
    made = {}

    def state(index):
        return engine.request("GET", f"/{index}"), engine.request("GET", f"/{index}/_source/1")

    def make(index, **body):
        engine.request("PUT", f"/{index}", body | {"settings": {"number_of_replicas": 0}})
        engine.request("PUT", f"/{index}/_doc/1", {"text": "theirs"})
        made[index] = state(index)

    yield make
    now = {index: state(index) for index in made}
    engine.request("DELETE", f"/{','.join(made)}")
    assert now == made


@pytest.fixture
def file(jsonl):
    return jsonl([{"id": "a", "text": "harbour"}])


@pytest.mark.parametrize("kind", ["index", "alias"])
def test_a_name_that_is_taken(new_collection, foreign, file, engine, kind):
    collection = Collection(new_collection().name, engine)
    public = f"esir-{collection.name}"
    foreign(public) if kind == "index" else foreign(f"{public}-theirs", aliases={public: {}})
    for attempt in (
        lambda: collection.index(file),
        lambda: collection.index(file, replace=True),
        lambda: collection.remove("1"),
        collection.delete,
    ):
        with pytest.raises(EngineError, match="esir did not make it"):
            attempt()
    assert collection.name not in [found.name for found in collections(engine)]
    assert engine.request("GET", f"/esir.{collection.name}.*") == {}


def test_neighbours_and_copies_outlive_a_collection(new_collection, foreign, file, engine):
    collection = new_collection()
    name, neighbour = collection.name, Collection(f"{collection.name}.2", engine)
    foreign(f"esir.{name}.0123456789ab")
    foreign(f"esir.{name}.backup", mappings={"_meta": {"esir": {"format": 1, "collection": name}}})
    for each in (neighbour, collection, collection):
        each.index(file, fields="text", replace=True)
    collection.delete()
    with pytest.raises(NotFound, match=f"no collection {name}"):
        collection.delete()
    assert len(neighbour.search("harbour")) == 1
    neighbour.delete()
    assert len(engine.request("GET", f"/esir.{name}.*/_alias")) == 2


def test_a_later_format_is_neither_read_nor_written(new_collection, file, engine):
    collection = new_collection()
    collection.index(file, fields="text")
    path = f"/esir-{collection.name}/_mapping"
    [stored] = (found["mappings"]["_meta"] for found in engine.request("GET", path).values())
    engine.request("PUT", path, {"_meta": {"esir": stored["esir"] | {"format": 99}}})
    for attempt in (Collection(collection.name, engine).info, lambda: collection.index(file, replace=True)):
        with pytest.raises(EngineError, match=r"format 99.*upgrade esir"):
            attempt()
    engine.request("PUT", path, {"_meta": stored})
