import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from esir.ranking.fields import FIELDS
from esir.records import Hit, Match, Mention, Segment, Word
from esir.searching.presentation import clock, reasons, snippet, speaker
from esir.speech.matches import Matcher, moment

BRENNER = ("Mendel Brenner",)
PETERSBURG = ("St. Petersburg", "Leningrad", "Petrograd")


def hit(query, text, mentions=(), fields=FIELDS, context="", **more):
    segment = Segment("a", text, **more)
    matches = Matcher(query, fields).matches(segment, mentions, context)
    return Hit(segment, 1.0, matches, moment(segment, matches))


def found(*args, **options):
    return [(match.kind, match.heard) for match in hit(*args, **options).matches]


def why(*args, **options):
    return list(map(str, reasons(hit(*args, **options))))


@pytest.mark.parametrize(
    ("query", "text", "heard"),
    [
        ("the bakeries", "The old Bakery, in the town", ["Bakery,"]),
        ("Lodz", "we left Łódź's ghetto", ["Łódź's"]),
        ("war", "a post-war flat", ["post-war"]),
        ("東京", "私は東京に行った と", ["私は東京に行った"]),
        ("Will", "my uncle Will came", ["Will"]),
        ("wills", "he will read the wills", ["wills"]),
    ],
)
def test_words_match_whatever_their_form(query, text, heard):
    assert found(query, text) == [("word", word) for word in heard]


@pytest.mark.parametrize(
    ("query", "text", "heard"),
    [
        ("annihilated", "the town was an isolated by then", "an isolated"),
        ("Mackintosh", "a question from Duncan McIntosh, please", "McIntosh,"),
        ("1945", "it ended in nineteen forty five for us", "nineteen forty five"),
        ("super bowl", "they won the superbowl twice", "superbowl"),
    ],
)
def test_a_missing_word_is_found_by_its_sound(query, text, heard):
    assert found(query, text) == [("sound", heard)]
    assert found(query, text, fields=["text"]) == []


@pytest.mark.parametrize(
    ("query", "text"),
    [("Howard", "our distribution business"), ("states", "administrative"), ("Italian", "establishing")],
)
def test_a_piece_of_a_word_is_no_sound_alike(query, text):
    assert why(query, text) == ["a faint match: none of the query's words is here"]


def test_a_word_that_is_there_needs_no_sound_alike():
    assert found("Sweden", "swedish lessons in Sweden") == [("word", "Sweden")]


def test_a_poor_sound_alike_is_shown_only_if_nothing_else_matches():
    assert found("Chadwick", "I just had one question") == [("sound", "had one")]
    assert found("Chadwick question", "I just had one question") == [("word", "question")]


def test_a_name_takes_the_place_of_its_one_right_word():
    mention = Mention(1, 3, "mental brenner", "Mendel Brenner", BRENNER, 0.9)
    assert why("Mendel Brenner", "called mental brenner", [mention]) == [
        "heard: mental brenner; likely: Mendel Brenner"
    ]
    assert found("Brenner", "called mental brenner", [mention]) == [("word", "brenner")]


@pytest.mark.parametrize(
    ("text", "confidence", "kinds"),
    [
        ("the burner said Brenner", 0.2, ["word"]),
        ("the burner said Brenner", 0.9, ["name", "word"]),
        ("the burner said so", 0.2, ["name"]),
    ],
)
def test_an_unsure_name_is_shown_only_where_the_word_is_missing(text, confidence, kinds):
    mention = Mention(1, 2, "burner", "Brenner", BRENNER, confidence)
    assert [kind for kind, _ in found("Brenner", text, [mention])] == kinds


def test_a_name_is_not_stemmed():
    mention = Mention(0, 2, "the burner", "Mendel Brenner", BRENNER, 0.9)
    assert found("Mendeling", "the burner", [mention], fields=["text", "mentions"]) == []


def test_a_variant_is_not_called_an_error():
    mention = Mention(1, 2, "Petrograd,", "Petrograd", PETERSBURG, 1.0)
    assert why("Leningrad", "in Petrograd, then", [mention]) == ["another form of the name: Petrograd"]


@pytest.mark.parametrize(
    ("more", "reason"),
    [
        ({"keywords": ("coal mining", "youth")}, "keyword: coal mining"),
        ({"summary": "His first day in the coal mine."}, "in the summary: coal"),
        ({"names": ("Coal Board",)}, "listed name: Coal Board"),
        ({"alternatives": ("coal",)}, "the recogniser's second guess: coal"),
        ({"context": "cutting coal by hand"}, "said just before or after: coal"),
    ],
)
def test_a_hit_from_outside_its_text_says_so_once(more, reason):
    assert why("coal", "we went down", **more) == [reason]
    assert why("coal", "we dug coal and more coal", **more) == ["word: coal"]
    assert found("coal", "we went down", fields=["text"], **more) == []


def test_time_speaker_and_snippet_go_to_where_most_of_the_query_is():
    tokens = ["ship", *["and"] * 60, "the", "ship", "reached", "Halifax", *["and"] * 60]
    words = tuple(Word(token, 100.0 + at, speaker="AB"[at > 30]) for at, token in enumerate(tokens))
    result = hit("ship Halifax", " ".join(tokens), words=words, start=100.0)
    assert (result.at, speaker(result)) == (162.0, "B")
    assert [text for text, match in snippet(result) if match or text == "…"] == ["…", "ship", "Halifax", "…"]
    assert hit("ship Halifax", " ".join(tokens), start=100.0).at == 100.0


def test_a_phrase_belongs_to_the_segment_where_it_starts():
    matcher, whole = Matcher("to be or", FIELDS), "he said To be, or not"
    assert matcher.phrase(Segment("a", "he said To be,"), whole) == (
        Match("word", "To be, or", "to be or", 2, 4),
    )
    assert matcher.phrase(Segment("a", "he said"), whole) == ()


WORDS = st.lists(
    st.sampled_from(["the", "cat", "cats,", "kit", "ten", "kitten", "10", "—", "É", "<b>"]) | st.text()
)


@given(WORDS, WORDS)
def test_matches_quote_the_text_and_never_overlap(query, text):
    result = hit(" ".join(query), " ".join(text))
    tokens, end = result.segment.text.split(), 0
    for match in result.matches:
        assert match.first >= end
        assert match.heard == " ".join(tokens[match.first : (end := match.last)]) != ""
    assert reasons(result)


def test_clock():
    assert [clock(seconds) for seconds in (0, 59.9, 123, 3723)] == ["0:00", "0:59", "2:03", "1:02:03"]


def test_a_match_by_word_loads_nothing_heavy():
    script = (
        "import sys; from esir.speech.matches import Matcher, Segment;"
        "Matcher('cat', ['text', 'sounds', 'mentions']).matches(Segment('a', 'a cat'), ());"
        "print([name for name in ('numpy', 'rapidfuzz', 'esir.speech.names') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"
