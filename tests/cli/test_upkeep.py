import json


def test_the_life_of_a_collection(cli, new_collection, jsonl):
    collection = new_collection()
    name = collection.name
    segments = [
        {"id": "a.0", "text": "The harbour froze.", "recording": "a", "start": 0, "end": 1800},
        {"id": "a.1", "text": "We walked.", "recording": "a", "start": 1800, "end": 5400},
        {"id": "b", "text": "Łódź"},
    ]
    collection.index(jsonl(segments), fields="text")

    listed = map(json.loads, cli("list", "--json").stdout.splitlines())
    assert {"collection": name, "recordings": 2, "segments": 3, "hours": 1.5} in listed
    assert f"{name}: 2 recordings, 3 segments, 1.5 hours" in cli("info", "-c", name).stdout
    assert list(map(json.loads, cli("export", "-c", name, "-o", "-").stdout.splitlines())) == segments
    assert cli("remove", "a", "-c", name).stdout == "1 recording removed, with 2 segments.\n"
    assert cli("info", name, "--recordings").stdout == "b\n"
    cli("delete", name)
    assert not collection.exists()


def test_a_damaged_collection_does_not_hide_the_others_and_can_be_rebuilt(
    cli, new_collection, jsonl, archive
):
    damaged, file = new_collection(), jsonl([{"id": "a", "text": "harbour"}])
    damaged.index(file, fields="text")
    damaged.engine.request("DELETE", f"/esir.{damaged.name}.ledger-index")
    done = cli("list")
    assert archive.name in done.stdout and f"lacks the catalogue of esir-{damaged.name}" in done.stderr
    assert damaged.index(file, fields="text", replace=True).segments == 1
