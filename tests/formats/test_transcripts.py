"""Running speech in each format."""

import json

import pytest

from esir.errors import InputError
from esir.formats.corpus import read_recordings

# What each sample has besides its words and its cues' times.
SAMPLES = {
    "aws.json": "speakers times confidences alternatives",
    "aws_analytics.json": "speakers times confidences",
    "editor.csv": "speakers",
    "lattice.slf": "times alternatives",
    "nist.ctm": "speakers times confidences",
    "nist.stm": "speakers alternatives",
    "ohms.xml": "speakers",
    "openai_api.json": "times",
    "podcast.json": "speakers",
    "subrip.srt": "speakers",
    "teams.vtt": "speakers",
    "transformers.json": "",
    "typed.txt": "speakers",
    "vosk.json": "times confidences",
    "vosk_nbest.json": "times alternatives",
    "whisper.json": "times confidences",
    "whisper.tsv": "",
    "whisper_cpp.json": "times confidences",
    "whisperx.json": "speakers times confidences",
    "youtube.vtt": "times",
    "zoom.vtt": "speakers",
}


@pytest.mark.parametrize(("name", "has"), SAMPLES.items())
def test_each_format_gives_the_same_conversation(samples, segments, name, has):
    found = segments(samples / "transcripts" / name)
    if "speakers" in has:
        expected = [("We left Zürich in 1939.", "Ann", 1, 3), ("Where to?", "Ben", 4, 5)]
    else:
        expected = [("We left Zürich in 1939. Where to?", None, 1, 5)]
    assert [(s.text, s.speaker, s.start, s.end) for s in found] == expected
    city, year = found[0].words[2], found[0].words[4]
    assert 1 < city.start < city.end < 3
    if "times" in has:
        assert (city.start, city.end, year.start, year.end) == (1.5, 2.25, 2.5, 3)
    assert city.confidence == (0.9 if "confidences" in has else None)
    assert found[0].alternatives == (("Munich",) if "alternatives" in has else ())


@pytest.mark.parametrize("name", sorted(SAMPLES.keys() - {"typed.txt"}))
def test_formats_are_told_apart_by_content(samples, segments, write, name):
    original = samples / "transcripts" / name
    assert segments(write(f"{original.stem}.txt", original.read_bytes())) == segments(original)


@pytest.mark.parametrize(
    "text",
    [
        "Ann Keller  0:01\nWe left.\n\nBen  1:05\nWhere to?\n",
        "Ann Keller (00:01):\nWe left.\n\nBen (01:05):\nWhere to?\n",
        "Ann Keller (00:01): We left.\nBen (01:05): Where to?\n",
        "[Ann Keller] 00:00:01\nWe left.\n\n[Ben] 00:01:05\nWhere to?\n",
        "Ann Keller: [00:00:01] We left.\nBen: [00:01:05] Where to?\n",
        "[00:01 – 00:03] Ann Keller: (sighs) We left.\n[01:05 – 01:06] Ben: Where to?\n",
    ],
)
def test_typed_speakers_and_times(segments, write, text):
    found = [(s.speaker, s.start, s.text) for s in segments(write("talk.txt", text))]
    assert found == [("Ann Keller", 1, "We left."), ("Ben", 65, "Where to?")]


@pytest.mark.parametrize(
    "text",
    [
        "He told me this: never go back.\nWe met at 10:30 that day.",
        "COVID-19 changed everything.\nB-52 bombers flew over.",
        "1939 was the year.\n1940 was worse.",
        "Apollo 13",
        "My brother [Henry Smyth] was (I think) older.",
        "No, no, no, no. I said no.",
        "\n" * 70_000 + "At last.",
    ],
    ids=lambda text: text.strip()[:20],
)
def test_prose_is_not_taken_for_markup(segments, write, tmp_path, text):
    write("talk.txt", text)
    assert [(s.id, s.text, s.speaker) for s in segments(tmp_path)] == [
        ("talk.000", " ".join(text.split()), None)
    ]


@pytest.mark.parametrize(
    ("heard", "kept"),
    [
        ("so [Music] we ♪ left <unk> then (laughs) %hesitation [BLANK_AUDIO]", "so we left then"),
        ("Well. " + "Thank you for watching. " * 30 + "Bye.", "Well. Thank you for watching. Bye."),
        ("it was " + "so " * 40 + "cold", "it was so cold"),
    ],
)
def test_marks_and_loops_are_dropped(segments, write, heard, kept):
    assert [s.text for s in segments(write("talk.json", json.dumps({"text": heard})))] == [kept]


def test_a_caption_that_is_a_number_is_text(segments, write):
    text = "1\n00:00:01,000 --> 00:00:02,000\nIn\n1939\n\n2\n00:00:02,000 --> 00:00:03,000\n2\n²\n"
    assert [s.text for s in segments(write("talk.srt", text))] == ["In 1939 2 ²"]


def test_ohms_index_and_people(samples):
    (recording,) = read_recordings(samples / "transcripts" / "ohms.xml")
    assert {(s.keywords, s.summary) for s in recording.segments} == {
        (("emigration", "war"), "Flight: The family leaves.")
    }
    assert recording.metadata.names == (("Ann Keller",), ("Ben Roth",))
    assert recording.metadata.fields["title"] == ("Leaving home",)


def test_old_ohms_is_timed_by_its_sync_points(segments, write):
    points = "".join(
        f"<point><time>{t}</time><keywords>{k}</keywords></point>" for t, k in ((0, "a"), (120, "b"))
    )
    text = "one two[[footnote]]1[[/footnote]]\nthree four five\nsix seven\n[[footnotes]]a note[[/footnotes]]"
    record = f"<sync>1:|2(2)|3(1)</sync><index>{points}</index><transcript>{text}</transcript>"
    first, second = segments(write("talk.xml", f"<ROOT><record>{record}</record></ROOT>"))
    assert (first.text, first.keywords, first.words[3].start) == ("one two three four five", ("a",), 60)
    assert (second.text, second.keywords, second.start) == ("six seven", ("b",), 120)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.vtt", "WEBVTT\n\n00:01.000 --> 00:0x\nHello\n", "a.vtt:3: not a cue's times"),
        ("a.vtt", "WEBVTT\n\n00:01.000 --> 00:02.000\n[Music]\n", "holds no text"),
        ("a.srt", "<html>Not found</html>", "XML or HTML"),
        ("a.srt", "Not found", "not SubRip, though its name says so"),
        ("a.json", '{"text": "", "segments": []}', "holds no text"),
        ("a.json", '{\n"text": "cut sho', "a.json:2: not valid JSON"),
        ("a.json", '{"segments": [{"text": "a", "start": "soon"}]}', "start must be a number, not 'soon'"),
        ("a.ctm", "a 1 0 1 we\na 1 1 1 left\na 1 2 home\n", "a.ctm:3: expected: recording channel"),
        ("a.slf", "N=2 L=2\nI=0\nI=1\nJ=0 S=0 E=1 W=a\nJ=1 S=1 E=0 W=b\n", "has a cycle"),
        ("a.slf", "N=2 L=2\nI=0\nI=1\nJ=0 S=0 E=1 W=a\n", "cut short"),
        ("a.lat", "utt1\n0 1 5 1.5,2.5,1_1\n1 2 6 1.5,2.5,1_1\n", "a Kaldi lattice"),
        ("a.xml", "<ROOT><record>\n<transcript>a</record></ROOT>", "a.xml:2: not well-formed"),
    ],
)
def test_a_broken_transcript_is_named(segments, write, name, text, message):
    with pytest.raises(InputError, match=message):
        segments(write(name, text))
