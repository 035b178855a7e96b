import json


def test_hits_for_people(cli, archive):
    shown = cli("search", "Stockholm", "-c", archive.name, "-n", 1).stdout
    assert " 1. clara  0:16" in shown and "night train to Stock home" in shown
    assert "“Stock home” sounds like Stockholm" in shown


def test_hits_for_programs(cli, archive):
    options = ("--json", "--phrase", "--speaker", "Anna", "--where", "year=1998", "--recording", "anna")
    [hit] = map(json.loads, cli("search", "red cross", "-c", archive.name, *options).stdout.splitlines())
    assert hit.items() >= {"id": "anna.1", "recording": "anna", "start": 10, "end": 22, "at": 21}.items()
    assert hit["text"].endswith("near the red") and hit["score"] > 0


def test_finding_nothing_is_no_error_but_a_wrong_name_is(cli, archive):
    done = cli("search", "zeppelin", "-c", archive.name, "--model", "bm25", "--json")
    assert (done.stdout, done.stderr) == ("", "Nothing found.\n")
    assert "no collection test-absent; there are" in cli("search", "a", "-c", "test-absent", status=1).stderr


def test_explain(cli, archive):
    shown = cli("explain", "cold boat", "-c", archive.name, "--model", "nnn.nnn").stdout
    assert "anna.3 scores 4" in shown and "75.0%" in shown and "25.0%" in shown
