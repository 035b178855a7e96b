"""Segments that come with their own ids."""

import json

import pytest

from esir.errors import InputError
from esir.formats.corpus import read_recordings
from esir.records import Segment

CL_SR = """<DOC>
<DOCNO>VHF00009-056150.001</DOCNO>
<INTERVIEWDATA> Keller, Ann | 1926 </INTERVIEWDATA>
<NAME> Ben Roth </NAME>
<MANUALKEYWORD> flight | Sweden 1945 </MANUALKEYWORD>
<SUMMARY> The family leaves. </SUMMARY>
<ASRTEXT2003A> we laughed </ASRTEXT2003A>
<ASRTEXT2004A> we lift </ASRTEXT2004A>
<ASRTEXT2006A> we left </ASRTEXT2006A>
<ASRTEXT2006B></ASRTEXT2006B>
<AUTOKEYWORD2004A1> trains | borders </AUTOKEYWORD2004A1>
<AUTOKEYWORD2004A2> borders | hiding </AUTOKEYWORD2004A2>
</DOC>"""


def test_each_format_gives_the_same_documents(samples, segments):
    expected = [
        Segment("d1", "We left Zürich, in 1939."),
        Segment("007", 'She said "go" & we went.'),
        Segment("d3", "Nobody came back."),
    ]
    found = {path.name: segments(path) for path in (samples / "documents").iterdir()}
    assert found == dict.fromkeys(found, expected) and len(found) == 8


def test_documents_are_never_cut_or_cleaned(segments, write):
    text = "[Music] " + "thank you " * 500
    assert segments(write("a.jsonl", json.dumps({"id": 7, "text": text}))) == [Segment("7", text)]


def test_cl_sr_fields(write):
    (recording,) = read_recordings(write("a.sgml", CL_SR))
    assert recording.segments == (
        Segment(
            "VHF00009-056150.001",
            "we left",
            "VHF00009",
            keywords=("flight", "Sweden 1945"),
            auto_keywords=("trains", "borders", "hiding"),
            summary="The family leaves.",
            names=("Ben Roth",),
        ),
    )
    assert recording.metadata.names == (("Ben Roth",), ("Ann Keller",))


def test_choosing_a_cl_sr_transcript(segments, write):
    path = write("a.sgml", CL_SR)
    assert segments(path, asr_field="2004a")[0].text == "we lift"
    with pytest.raises(InputError, match="no ASRTEXT2005; choose from ASRTEXT2003A"):
        segments(path, asr_field="2005")


def test_an_nbest_list_gives_alternatives(segments, write):
    path = write("a.txt", "u1-1 we left home early\nu1-2 we left Rome early\nu2-1 where to\nu2-2 wear to\n")
    assert segments(path) == [
        Segment("u1", "we left home early", alternatives=("Rome",)),
        Segment("u2", "where to", alternatives=("wear",)),
    ]


def test_numbered_utterances_are_no_nbest_list(segments, write):
    path = write("text", "u-1 we left home early\nu-2 where to\nu-3 north by train\n")
    assert [s.id for s in segments(path)] == ["u-1", "u-2", "u-3"]


@pytest.mark.parametrize(
    "text",
    [
        'id,start,end,text\na,0.5,1234.25,"Yes, ""go"""\n',
        'Mine;;;\n;;;\nText;Doc ID;Start time (s);End;\n"Yes, ""go""";a;0,5;1.234,25;\n;;;\nTotal;;1;2\n',
        'sep=,\nid, start_ms, end_ms, text\n---,---,---,---\na, 500, 1234250, "Yes, ""go"""\n',
        'id\tstart\tend\ttext\na\t0:00.5\t0:20:34.25\tYes, "go"\n',
    ],
)
def test_tables_as_spreadsheets_save_them(segments, write, text):
    assert segments(write("a.csv", text)) == [Segment("a", 'Yes, "go"', start=0.5, end=1234.25)]


@pytest.mark.parametrize("text", ['a\t"Go" she said\nb\tNo\n', '"a"\t"""Go"" she said"\n"b"\t"No"\n'])
def test_headerless_tsv_quoted_or_not(segments, write, text):
    assert segments(write("a.tsv", text)) == [Segment("a", '"Go" she said'), Segment("b", "No")]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.jsonl", '{"id": "a", "text": "x"}\n{"text": "y"}\n', 'a.jsonl:2: a segment has no "id"'),
        ("a.jsonl", '{"id": "a", "text": "x"}\n' * 2, r"a.jsonl:2: duplicate id a, first at .*a.jsonl:1"),
        ("a.jsonl", '{"id": "a", "text": "\\ud800"}\n', "surrogate"),
        ("a.jsonl", '{"id": "a", "text": ""}\n', "holds no text"),
        ("a.sgml", "<DOC><DOCNO>a</DOCNO>x</DOC>\n<DOC><DOCNO>b</DOCNO>y", "a.sgml:2: <DOC> is never closed"),
        ("a.sgml", "<DOC><TEXT>x</TEXT></DOC>", "no <DOCNO>"),
        ("a.csv", "id,text\na,one, two\n", "a.csv:2: 3 cells under 2 headings"),
        ("a.csv", 'id,text\na,"open\nb,x\n', "a.csv:2: a quotation mark"),
        ("a.csv", 'id,start,end,text\na,990,"1,005",x\n', "a.csv:2: the end 1,005 is before the start"),
        ("a.tsv", "a\tx\nb\ty\nthe rest of b\n", "a.tsv:3: expected an id, a tab and a text"),
    ],
)
def test_broken_documents_are_named(segments, write, name, text, message):
    with pytest.raises(InputError, match=message):
        segments(write(name, text))
