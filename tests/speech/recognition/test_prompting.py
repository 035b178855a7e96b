import pytest

from esir.records import Word
from esir.speech.recognition.prompting import MOST_NAMES, Prompter

NAMES = [("Gethin Maddox",), ("Tredegar",), ("Myfanwy Prydderch",)]


def timed(text, step=1):
    return [Word(token, at * step, (at + 1) * step, 0.5) for at, token in enumerate(text.split())]


def test_there_is_no_prompt_without_speech_or_names():
    assert Prompter(NAMES).prompt(timed("hello")) == "Gethin Maddox, Tredegar, Myfanwy Prydderch."
    assert Prompter(NAMES).prompt([]) == Prompter([]).prompt(timed("hello")) == ""


def test_a_long_list_gives_a_short_prompt_with_the_right_name():
    others = [
        (f"{a}{b}{c}gar",) for a in "BDKLMNPST" for b in ("a", "e", "ri", "lo") for c in ("d", "ti", "mo")
    ]
    prompt = Prompter([*others, *NAMES]).prompt(timed("down at Tredigar"))
    assert prompt.startswith("Tredegar, ") and prompt.count(",") < MOST_NAMES


@pytest.mark.parametrize(
    ("draft", "prompted", "expected"),
    [
        (
            "the pit at tread agar, on Monday",
            "a pit at Tredegar, on Sunday",
            "the pit at Tredegar, on Monday",
        ),
        ("in Geffen's house", "in Gethin's house", "in Gethin's house"),
        ("we went home", "Gethin Maddox, Tredegar. we went home", "we went home"),
        ("we went home", "Gethin Maddox, Tredegar.", "we went home"),
        ("we went to London", "we went to Tredegar", "we went to London"),
        ("we went home", "", "we went home"),
    ],
)
def test_only_names_that_sound_like_the_draft_are_believed(draft, prompted, expected):
    words = Prompter(NAMES).corrected(timed(draft), timed(prompted, step=3))
    assert " ".join(word.text for word in words) == expected
    times = [time for word in words for time in (word.start, word.end)]
    assert times == sorted(times)
