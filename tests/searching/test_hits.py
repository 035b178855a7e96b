import string

import pytest

from esir.errors import UsageError


def ids(hits):
    return [hit.segment.id for hit in hits]


@pytest.mark.parametrize(
    "query",
    [
        '"red" boat',
        "+red -boat",
        "red* boat~",
        "(red) [boat] {",
        "red AND NOT boat",
        "/red/ \\boat^",
        "red\0\nboat\ud800",
    ],
)
def test_no_character_is_syntax(archive, scores, query):
    plain, marked = scores(archive, ["red boat", query], model="lnc.ltc")
    assert plain and marked == plain
    assert set(ids(archive.search(query))) >= set(plain)


@pytest.mark.parametrize("query", ["", " ", "*", "{{}}", string.punctuation.replace("%&", ""), "😀"])
def test_a_query_without_words_finds_nothing(archive, query):
    for options in ({}, {"phrase": True}, {"group": True}, {"model": "ltc.ltc", "fields": "text,sounds"}):
        assert archive.search(query, **options) == []


def test_limits(archive):
    with pytest.raises(UsageError, match="the limit is 50,000"):
        archive.search("boat " * 10_001)
    with pytest.raises(UsageError, match="at least 1"):
        archive.search("boat", 0)
    with pytest.raises(UsageError, match="not valid Unicode"):
        archive.search("boat", speaker="Ren\udce9e")


def test_any_script_is_stored_whole_and_found_by_its_words(new_collection, jsonl):
    texts = {
        "МОСКВЕ": "Мы жили в Москве до войны.",
        "北京": "我们战前住在北京的一个小院子里。",
        "ホテル": "戦争の前は京都のホテルに住んでいました。",
        "서울": "우리는 전쟁 전에 서울에서 살았습니다.",
        "بغداد": "عشنا في بغداد قبل الحرب.",
        "בירושלים": "גרנו בירושלים לפני המלחמה.",
        "Αθήνα": "Ζούσαμε στην Αθήνα πριν τον πόλεμο.",
        "दिल्ली": "हम युद्ध से पहले दिल्ली में रहते थे।",
        "กรุงเทพ": "เราอาศัยอยู่ในกรุงเทพก่อนสงคราม",
        "Lodz": "Mieszkaliśmy w 𝒳 😀 mieście Łódź.",
    }
    collection = new_collection()
    collection.index(jsonl({"id": word, "text": text} for word, text in texts.items()), fields="verbatim")
    for word, text in texts.items():
        for query, options in ((word, {}), (word, {"model": "ltc.ltc"}), (text, {"phrase": True})):
            assert [hit.segment.text for hit in collection.search(query, 1, **options)] == [text], options


def test_sound_finds_what_words_miss(archive):
    assert archive.search("Stockholm", model="bm25") == []
    best = archive.search("Stockholm")[0]
    assert (best.segment.id, best.matches[0].heard, best.at) == ("clara.1", "Stock home", 16)


def test_a_hit_has_the_time_of_its_words(archive):
    best = archive.search("Sweden")[0]
    assert (best.segment.recording, best.segment.start, best.at) == ("anna", 10, 15)


@pytest.mark.parametrize(
    ("phrase", "wanted"),
    [
        ("Red Cross hospital", {"anna.1": 21}),
        ("red cross", {"anna.1": 21}),
        ("cross hospital", {"anna.2": 22}),
        ("cross red", {}),
        ("child survivor", {}),
        ("to be, or not to be", {"boris.2": 21}),
        ("the boat", {"anna.0": 3, "anna.2": 30, "anna.3": 34}),
        ("from memory who worked", {}),
    ],
)
def test_phrases_are_found_once_also_across_a_cut(archive, phrase, wanted):
    assert {hit.segment.id: hit.at for hit in archive.search(phrase, phrase=True)} == wanted


@pytest.mark.parametrize(
    ("filters", "wanted"),
    [
        ({"recording": "boris"}, {"boris.1"}),
        ({"recording": ["boris", "clara"]}, {"boris.1", "clara.1"}),
        ({"speaker": "interviewer"}, {"anna.0"}),
        ({"where": {"Series": "crossings", "year": "2004"}}, {"clara.1"}),
        ({"where": {"year": ["1998", "2004"]}, "speaker": ["Boris", "Clara"]}, {"boris.1", "clara.1"}),
        ({"where": {"year": "1066"}}, set()),
    ],
)
def test_filters_choose_hits_and_leave_scores(archive, filters, wanted):
    every = {hit.segment.id: hit.score for hit in archive.search("boat train", model="bm25")}
    found = {hit.segment.id: hit.score for hit in archive.search("boat train", model="bm25", **filters)}
    assert found == {id: every[id] for id in wanted}


def test_groups_hold_the_best_hits_of_the_best_recordings(new_collection, jsonl):
    texts = {"long": ["boat " * (5 + n) for n in range(150)], "short": ["boat", "boat boat boat"]}
    segments = [
        {"id": f"{name}.{n}", "recording": name, "text": text}
        for name in texts
        for n, text in enumerate(texts[name])
    ]
    collection = new_collection()
    collection.index(jsonl([*segments, {"id": "alone", "text": "boat boat"}]), fields="text")
    wanted = ["long.149", "long.148", "long.147", "short.1", "short.0", "alone"]
    assert ids(collection.search("boat", 9, model="nnn.nnn", group=True)) == wanted
    assert ids(collection.search("boat", 2, model="nnn.nnn", group=True)) == wanted[:5]
    assert ids(collection.search("boat", model="nnn.nnn", recording="alone")) == ["alone"]
    with pytest.raises(UsageError, match="without the field sounds; run `esir index"):
        collection.search("boat", fields="sounds")
