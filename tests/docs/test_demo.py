import re

from esir.demo import SAMPLE


def test_demo_shows_a_search_that_only_sound_finds(demo):
    collection, printed = demo
    query = re.search(r'finds nothing for "(.+?)"\. Its sound', printed.stdout)[1]
    assert collection.search(query, model="bm25") == []
    assert collection.search(query)[0].segment.id in printed.stdout
    assert "model-written" in printed.stdout
    assert "esir serve" in printed.stdout
    assert "warning" not in printed.stderr


def test_demo_figures_are_those_of_run_and_eval(cli, demo, tmp_path):
    collection, printed = demo
    cli("run", SAMPLE / "topics.txt", "-c", collection.name, "-o", tmp_path / "run")
    figure = cli("eval", SAMPLE / "qrels.txt", tmp_path / "run", "-m", "map").stdout.split()[-1]
    assert f"The default ranker: {figure}" in printed.stdout


def test_demo_leaves_a_users_collection_alone(cli, new_collection, jsonl):
    collection = new_collection()
    collection.index(jsonl([{"id": "mine", "text": "my only copy"}]), fields="text")
    assert "your own recordings" in cli("demo", "-c", collection.name, status=1).stderr
    assert collection.recordings() == ["mine"]
