"""What the readers keep can be found in a real engine."""


def test_every_transcript_format_is_searchable(samples, new_collection, tmp_path):
    paths = sorted((samples / "transcripts").iterdir())
    for number, path in enumerate(paths):
        (tmp_path / f"{number}{path.suffix}").write_bytes(
            path.read_bytes().replace(b"talk ", b"%d " % number)
        )
    collection = new_collection()
    report = collection.index([tmp_path])
    assert (report.added, report.skipped, report.problems) == (len(paths), 0, ())
    hits = collection.search("Zürich", n=100, model="bm25")
    assert len(hits) == len(paths) and all(1.5 <= hit.at < 2 for hit in hits)


def test_an_alternative_is_found_below_the_best_path(samples, new_collection, write):
    other = write("other.txt", "We left Munich in 1939. Where to?")
    collection = new_collection()
    collection.index([samples / "transcripts" / "lattice.slf", other])
    assert [hit.segment.id for hit in collection.search("Munich")] == ["other.000", "lattice.000"]


def test_any_script_is_stored_whole_and_found(new_collection, write, tmp_path):
    texts = {
        "上海": "我们离开了上海。",
        "Москву": "Мы покинули Москву.",
        "بغداد": "غادرنا بغداد",
        "दिल्ली": "हम दिल्ली छोड़ आए",
    }
    for number, text in enumerate(texts.values()):
        write(f"{number}.txt", text)
    collection = new_collection()
    collection.index([tmp_path])
    assert {word: collection.search(word)[0].segment.text for word in texts} == texts
