import pytest


@pytest.fixture
def collection(new_collection, jsonl):
    collection = new_collection()
    collection.index(jsonl([{"id": "old", "text": "harbour"}]), fields="text")
    return collection


def test_one_broken_file_among_a_thousand(cli, collection, tmp_path):
    for number in range(1000):
        (tmp_path / f"tape{number}.vtt").write_text(
            f"WEBVTT\n\n00:01.000 --> 00:02.000\nTape {number} begins.\n"
        )
    (tmp_path / "tape1.mp3").write_bytes(b"ID3\x04\x00\x00")
    (broken := tmp_path / "torn.json").write_text('{"segments": [{"start": 0, "end": 1, "text": "Winter ca')
    command = ("index", tmp_path, "-c", collection.name)

    assert "torn.json" in cli(*command, "--replace", status=1).stderr
    assert collection.recordings() == ["old"]

    done = cli(*command, status=1)
    assert "1,000 recordings added; 1 other file skipped" in done.stdout
    assert "torn.json" in done.stderr and "1 file left out" in done.stderr

    broken.write_text(broken.read_text() + 'me."}]}')
    assert "1 recording added, 1,000 unchanged" in cli(*command).stdout
    assert {hit.segment.id.split(".")[0] for hit in collection.search("winter harbour")} == {"old", "torn"}


def test_duplicate_ids(cli, collection, jsonl):
    file = jsonl({"id": id, "text": "winter"} for id in "aba")
    message = cli("index", file, "-c", collection.name, status=1).stderr
    assert f"{file}:3: duplicate id a, first at {file}:1" in message
    assert collection.recordings() == ["old"]
    file.write_text(file.read_text().replace('"a"', '"c"', 1))
    cli("index", file, "-c", collection.name)
    assert collection.recordings() == ["a", "b", "c", "old"]


def test_a_first_command_that_fails_leaves_nothing(cli, new_collection, tmp_path, engine):
    name = new_collection().name
    assert "no transcript in" in cli("index", tmp_path, "-c", name, status=1).stderr
    assert "absent.vtt" in cli("index", tmp_path / "absent.vtt", "-c", name, status=1).stderr
    assert engine.request("GET", f"/esir.{name}.*") == {}
    assert "cannot name a collection" in cli("index", tmp_path, "-c", "*", status=1).stderr
