"""Files from real tools, against what other parsers and plain counting find in them."""

import json
import re
from collections import Counter
from xml.etree import ElementTree

import pytest
import pytrec_eval
import webvtt

from esir.errors import InputError
from esir.formats.qrels import read_qrels
from esir.formats.topics import read_topics


@pytest.fixture(scope="module")
def formats(data):
    return data / "formats"


def words_of(found):
    return [word for segment in found for word in segment.words]


def texts_of(found):
    return [token for segment in found for token in segment.text.split()]


def assert_cues(found, cues):
    """`cues` are (text, start, end, speaker): the words must be theirs, each within its cue's times."""
    expected = [(token, *rest) for text, *rest in cues for token in text.split()]
    assert texts_of(found) == [token for token, *_ in expected]
    for word, (_, start, end, speaker) in zip(words_of(found), expected, strict=True):
        assert start - 1e-6 <= word.start <= word.end <= end + 1e-6
        assert word.speaker == speaker
    assert (found[0].start, max(s.end for s in found)) == pytest.approx((cues[0][1], max(c[2] for c in cues)))


@pytest.mark.parametrize(
    "name",
    [
        *(
            "whisper/ct2_segments_only",
            "whisper/openai_jfk",
            "whisperx/unaligned",
            "whisperx/diarized_no_words",
        ),
        *("podcast_json/buzzcast", "podcast_json/one_word_segments", "podcast_json/spec_example"),
    ],
)
def test_json_with_timed_cues(formats, segments, name):
    path = formats / f"{name}.json"
    keys = ("body", "startTime", "endTime") if name.startswith("podcast") else ("text", "start", "end")
    cues = [(*map(cue.get, keys), cue.get("speaker")) for cue in json.loads(path.read_bytes())["segments"]]
    assert_cues(segments(path), cues)


@pytest.mark.parametrize("name", ["whisper/ct2_word_timestamps.json", "whisperx/aligned.json"])
def test_json_with_timed_words(formats, segments, name):
    cues = json.loads((formats / name).read_bytes())["segments"]
    found = segments(formats / name)
    assert texts_of(found) == [token for cue in cues for token in cue["text"].split()]
    timed = []
    for piece in (piece for cue in cues for piece in cue["words"]):
        word = (
            piece["word"].strip(),
            piece["start"],
            piece["end"],
            piece.get("probability", piece.get("score")),
        )
        if piece["word"][0] in "'-":  # Whisper times `L` and `'esquelet` apart
            text, start, _, confidence = timed.pop()
            word = (text + word[0], start, word[2], min(confidence, word[3]))
        timed.append(word)
    assert [word[:4] for word in words_of(found)] == timed


def test_whisper_cpp(formats, segments):
    path = formats / "whisper_cpp" / "word_per_segment.json"
    cues = [
        cue for cue in json.loads(path.read_bytes())["transcription"] if "[BLANK_AUDIO]" not in cue["text"]
    ]
    assert_cues(
        segments(path),
        [(c["text"], c["offsets"]["from"] / 1000, c["offsets"]["to"] / 1000, None) for c in cues],
    )


def test_vosk(formats, segments):
    path = formats / "vosk" / "server_result.json"
    expected = [(w["word"], w["start"], w["end"], w["conf"]) for w in json.loads(path.read_bytes())["result"]]
    assert [word[:4] for word in words_of(segments(path))] == expected


@pytest.mark.parametrize("name", ["speakers", "redacted", "short"])
def test_aws(formats, segments, name):
    path = formats / "aws_transcribe" / f"{name}.json"
    results, found = json.loads(path.read_bytes())["results"], segments(path)
    assert texts_of(found) == results["transcripts"][0]["transcript"].split()
    turns = results.get("speaker_labels", {}).get("segments", [])
    speakers = {item["start_time"]: item["speaker_label"] for turn in turns for item in turn["items"]}
    items = [item | item["alternatives"][0] for item in results["items"] if "start_time" in item]
    assert [word[1:] for word in words_of(found)] == [
        (
            *(float(item[key]) for key in ("start_time", "end_time", "confidence")),
            speakers.get(item["start_time"]),
        )
        for item in items
    ]


def test_aws_call_analytics(formats, segments):
    path = formats / "aws_transcribe" / "call_analytics.json"
    cues = [
        (
            re.sub(r"\[PII\]\S*", "", turn["Content"]),
            turn["BeginOffsetMillis"] / 1000,
            turn["EndOffsetMillis"] / 1000,
            turn["ParticipantRole"],
        )
        for turn in json.loads(path.read_bytes())["Transcript"]
    ]
    assert_cues(segments(path), cues)


def seconds(clock):
    return sum(float(part) * 60**power for power, part in enumerate(reversed(clock.split(":"))))


@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("webvtt/zoom.vtt", r"(\w+ \w+): "),
        ("webvtt/teams.vtt", None),
        ("srt/buzzcast_speakers.srt", r"(Alban|Dave|Kevin|Tom|Travis):\s"),
        ("srt/whisper_diarized.srt", r"\[(\w+)\]: "),
        ("srt/podcast_i_quit.srt", None),
    ],
)
def test_captions(formats, segments, name, label):
    cues, speaker = [], None
    for caption in (webvtt.read if name.endswith("vtt") else webvtt.from_srt)(str(formats / name)):
        text = caption.text
        if not label:
            speaker = caption.voice
        elif opening := re.match(label, text):
            speaker, text = opening[1], text[opening.end() :]
        cues.append((text, seconds(caption.start), seconds(caption.end), speaker))
    assert_cues(segments(formats / name), cues)


def test_rolling_captions_give_each_word_once(formats, segments):
    path = formats / "webvtt" / "youtube_auto.vtt"
    stamped = [
        (word, seconds(time)) for time, word in re.findall(r"<([\d:.]+)><c> (\S+?)</c>", path.read_text())
    ]
    expected = sorted([("my", 0), ("source", 1.839), *stamped], key=lambda pair: pair[1])
    assert [word[:2] for word in words_of(segments(path))] == expected


def test_loops_do_not_inflate_counts(formats, segments):
    path = formats / "webvtt" / "whisper_hallucination.vtt"
    heard = Counter(token for caption in webvtt.read(str(path)) for token in caption.text.split())
    kept = Counter(texts_of(segments(path)))
    assert min(heard["technique"], heard["D"]) > 25
    assert 1 <= kept["technique"] <= 5 and kept["D"] == kept["watching!"] == kept["Beynon"] == 1


def nist_rows(path):
    text = path.read_text("gb18030" if path.name.startswith("mand") else "utf-8")
    return [line.split() for line in text.splitlines() if line.strip() and not line.startswith(";;")]


def untagged(token):
    return re.split(r"(?<!\\);", token)[0].replace("\\", "")


@pytest.mark.parametrize("name", ["lvc_hyp.ctm", "mand_hyp.ctm"])
def test_ctm(formats, segments, name):
    expected, is_alternative = [], False
    for recording, channel, start, duration, word, *_ in nist_rows(formats / "ctm" / name):
        if word.startswith("<ALT"):
            is_alternative = word == "<ALT>"
        elif not is_alternative and word != "@":
            expected.append(
                (recording, channel, untagged(word), float(start), round(float(start) + float(duration), 6))
            )
    found = [(s.recording, w.speaker, *w[:3]) for s in segments(formats / "ctm" / name) for w in s.words]
    assert sorted(found) == sorted(expected)


@pytest.mark.parametrize("name", ["lvc_ref.stm", "lvc_refe.stm", "mand_ref.stm", "arabic.stm"])
def test_stm(formats, segments, name):
    cues = []
    for recording, _, speaker, start, end, *tokens in nist_rows(formats / "stm" / name):
        text = re.sub(r"^<\S*>|IGNORE\S+|/[^}]*}|[{()]", "", " ".join(map(untagged, tokens)))
        if text := re.sub(r"%\w\S*", "", text).strip():
            cues.append((recording, text, float(start), float(end), speaker))
    found = segments(formats / "stm" / name)
    for recording in {cue[0] for cue in cues}:
        own = sorted((cue[1:] for cue in cues if cue[0] == recording), key=lambda cue: cue[1])
        assert_cues([segment for segment in found if segment.recording == recording], own)


@pytest.mark.parametrize(
    ("name", "best"),
    [("theanolm.slf", "it didn't elaborate"), ("sphinx4.slf", "the green one right in the middle")],
)
def test_lattices(formats, segments, name, best):
    path = formats / "htk_slf" / name
    (segment,) = segments(path)
    assert segment.text == best
    missing = set(re.findall(r"W=(\w\S*)", path.read_text())) - {*best.split(), *segment.alternatives}
    assert missing == set()


def test_kaldi(formats, segments):
    path = formats / "kaldi" / "one_best_text.txt"
    assert [[s.id, *s.text.split()] for s in segments(path)] == list(
        map(str.split, path.read_text().splitlines())
    )
    with pytest.raises(InputError, match="Kaldi lattice"):
        segments(formats / "kaldi" / "compact_lattice_text.lat")


@pytest.mark.parametrize(
    "name",
    ["chappelear-ohmsvtt-example", "small-sample-vtt-ohms", "legacy_hanford_OH0139", "legacy_various_gaps"],
)
def test_ohms(formats, segments, name):
    path = formats / "ohms" / f"{name}.xml"
    record, found = ElementTree.parse(path).find("{*}record"), segments(path)
    if captions := record.findtext("{*}vtt_transcript"):
        cues = webvtt.from_string(captions.partition("NOTE\nANNOTATIONS")[0])
        text = " ".join(cue.text for cue in cues)
        assert {seconds(cue.start) for cue in cues} <= {word.start for word in words_of(found)}
    else:
        lines = record.findtext("{*}transcript").split("\n")
        text = "\n".join(lines).partition("[[footnotes]]")[0]
        text = re.sub(r"(?m)^[A-Z]+:|\[\[footnote\]\]\d+\[\[/footnote\]\]", "", text)
        on_the_minute = {word.start: word.text for word in words_of(found)}
        marks = re.findall(r"(\d+)\((\d+)\)", record.findtext("{*}sync"))
        for minute, (line, position) in enumerate(marks, 1):
            # A mark on a label or a note, or past the end of its line, moves to the nearest word.
            word, *after = lines[int(line) - 1].split()[int(position) - 1 :] or [""]
            assert on_the_minute.get(60 * minute) == word or not after or re.search(r"[][:]", word)
    expected = re.findall(r"\w+", re.sub(r"\[(laughter|(END OF|AUDIO FILE)[^]]*)\]", "", text))
    assert re.findall(r"\w+", " ".join(texts_of(found))) == expected
    for point in record.iterfind("{*}index/{*}point"):
        assert set(filter(None, map(str.strip, point.findtext("{*}keywords").split(";")))) <= {
            keyword for segment in found for keyword in segment.keywords
        }
        assert any(point.findtext("{*}title").strip() in (segment.summary or "") for segment in found)


@pytest.mark.parametrize(
    "name",
    [
        *("beir/fiqa_corpus.jsonl", "beir/nfcorpus_corpus.jsonl", "pyserini/documents.jsonl"),
        *("pyserini/zh.jsonl", "pyserini/array.json", "pyserini/single_emoji.json"),
    ],
)
def test_json_documents(formats, segments, name):
    raw = (formats / name).read_bytes()
    records = list(map(json.loads, raw.splitlines())) if name.endswith("l") else json.loads(raw)
    expected = [
        (r.get("_id") or r["id"], r.get("contents") or f"{r['title']}\n{r['text']}".strip())
        for r in (records if isinstance(records, list) else [records])
    ]
    assert [(s.id, s.text) for s in segments(formats / name)] == expected


def test_trec_documents(formats, segments):
    counts = {s.id: len(s.text.split()) for s in segments(formats / "trec_docs")}
    web = dict.fromkeys(("WEB-0001", "WEB-0002", "WEB-0003"), 8)
    assert counts == {"AP-0001": 19, "doc2": 4, "TREC_DOC_1": 6, "DOC222": 6} | web


def test_classic_topics(formats):
    path = formats / "trec_topics" / "classic_51-100.txt"
    columns = [
        [" ".join(found.split()) for found in re.findall(rf"<{tag}>\s*\w+:([^<]*)", path.read_text())]
        for tag in ("num", "title", "desc", "narr")
    ]
    found = [(t.id, t.title, t.description, t.narrative) for t in read_topics(path)]
    assert found == list(zip(*columns, strict=True)) and len(found) == 50


@pytest.mark.parametrize(
    ("name", "tags"),
    [
        ("clef_style_fire12en.txt", ("title", "desc", "narr")),
        ("xml_covid_round1.xml", ("query", "question", "narrative")),
        ("xml_web_151-200.xml", ("query", "description", "narrative")),
    ],
)
def test_xml_topics(formats, name, tags):
    path = formats / "trec_topics" / name
    expected = [
        (
            topic.get("number") or topic.findtext("num"),
            *(" ".join(topic.findtext(tag, "").split()) for tag in tags),
        )
        for topic in ElementTree.parse(path).getroot()
    ]
    assert [(t.id, t.title, t.description, t.narrative) for t in read_topics(path)] == expected


def test_beir_queries(formats):
    path = formats / "beir" / "fiqa_queries.jsonl"
    expected = [
        (query["_id"], query["text"].split()) for query in map(json.loads, path.read_bytes().splitlines())
    ]
    assert [(topic.id, topic.title.split()) for topic in read_topics(path)] == expected


@pytest.mark.parametrize(
    "name", ["cacm.txt", "covid_round1.txt", "with_comments.txt", "tabs_q0.tsv", "beir_header.tsv"]
)
def test_qrels(formats, name):
    lines = [line for line in (formats / "qrels" / name).read_text().splitlines() if not line.startswith("#")]
    if name.startswith("beir"):
        lines = [line.replace("\t", " 0 ", 1) for line in lines[1:]]
    assert read_qrels(formats / "qrels" / name) == pytrec_eval.parse_qrel(lines)
