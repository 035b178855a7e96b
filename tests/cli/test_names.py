import json

import pytest

TEXTS = {
    "wojcik": [
        "at home they called me Chana and we had a bakery",
        "my grandfather learned the trade in lenin grad",
        "it was rosa feld stine who switched off the power",
        "we went to the market and bought some bread",
    ],
    "levi": ["my aunt Chana kept hens", "the siege of Petrograd was long", "Rabinowitz sold us the horse"],
    "call": ["welcome to the Monroe inks earnings call"],
}
SHEET = """recording,names
wojcik,"Alicia / Alicja / Chana; Feldstein, Rosa; St. Petersburg; Zelda Rabinowitz"
call,Monro Inc
lost,Nobody Atall
*,St. Petersburg / Leningrad / Petrograd
"""


@pytest.fixture(scope="module")
def folder(jsonl):
    folder = jsonl(
        {"id": f"{recording}-{number}", "recording": recording, "text": text}
        for recording, texts in TEXTS.items()
        for number, text in enumerate(texts)
    ).parent
    (folder / "people.csv").write_text(SHEET)
    return folder


def test_repair_writes_and_lists_each_change(cli, folder):
    done = cli("repair", "segments.jsonl", "--metadata", "people.csv", "-o", "out.jsonl", cwd=folder)
    rows = {row["id"]: row for row in map(json.loads, (folder / "out.jsonl").read_text().splitlines())}
    assert {id: row["text"] for id, row in rows.items() if row["changes"]} == {
        "wojcik-1": "my grandfather learned the trade in Leningrad",
        "wojcik-2": "it was Rosa Feldstein who switched off the power",
        "call-0": "welcome to the Monro Inc earnings call",
    }
    assert [rows[f"levi-{number}"]["text"] for number in range(3)] == TEXTS["levi"]
    (change,) = rows["call-0"]["changes"]
    assert f"call-0  heard: Monroe inks; likely: Monro Inc ({change['confidence']:.2f})" in done.stdout
    assert "no recording matches 1 metadata row: lost" in done.stderr
    assert "no names are listed for 1 recording: levi" in done.stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("-o none.jsonl", "no names for any recording"),
        ("--metadata people.csv -o segments.jsonl", "also an input"),
        ("--metadata people.csv --threshold 30 -o none.jsonl", "at most 1"),
    ],
)
def test_repair_refuses_and_writes_nothing(cli, folder, options, message):
    before = (folder / "segments.jsonl").read_bytes()
    assert message in cli("repair", "segments.jsonl", *options.split(), cwd=folder, status=1).stderr
    assert (folder / "segments.jsonl").read_bytes() == before
    assert not (folder / "none.jsonl").exists()


@pytest.fixture(scope="module")
def archive(cli, folder, module_collection):
    collection = module_collection()
    done = cli("index", "segments.jsonl", "--metadata", "people.csv", "-c", collection.name, cwd=folder)
    assert "no recording matches 1 metadata row: lost" in done.stderr
    return collection


def named(collection, query):
    return {hit.segment.id for hit in collection.search(query, model="bm25", fields="names")}


def test_a_hit_shows_what_was_heard_and_what_was_likely_said(cli, archive):
    shown = cli("search", "Monro Inc", "-n", "1", "-c", archive.name).stdout
    assert TEXTS["call"][0] in shown
    assert any(
        "Monroe inks" in line and "likely" in line and "Monro Inc" in line for line in shown.splitlines()
    )


def test_an_alias_holds_only_in_its_own_recording(archive):
    assert named(archive, "Alicja") == {"wojcik-0"}
    assert archive.search("Alicja")[0].segment.id == "wojcik-0"


@pytest.mark.parametrize("query", ["Leningrad", "Petrograd", "St. Petersburg"])
def test_the_collections_variants_hold_everywhere(archive, query):
    assert {hit.segment.id for hit in archive.search(query, 2)} == {"wojcik-1", "levi-1"}


def test_a_listed_name_that_is_never_spoken_makes_no_good_hits(archive):
    spoken, *others = archive.search("Rabinowitz")
    assert spoken.segment.id == "levi-2"
    assert all(hit.score < spoken.score / 3 for hit in others if hit.segment.recording == "wojcik")
    assert named(archive, "Zelda") == set()


def test_metadata_can_be_added_and_changed_later(folder, new_collection, jsonl):
    collection = new_collection()
    collection.index(folder / "segments.jsonl")
    assert named(collection, "Alicja") == set()
    collection.index(metadata=folder / "people.csv")
    assert named(collection, "Alicja") == {"wojcik-0"}
    collection.index(metadata=jsonl([{"recording": "wojcik", "names": [["Chana", "Jadwiga"]]}]))
    assert (named(collection, "Alicja"), named(collection, "Jadwiga")) == (set(), {"wojcik-0"})
    assert named(collection, "Monro") == {"call-0"}
