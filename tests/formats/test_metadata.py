from datetime import date

import openpyxl
import pytest

from esir.errors import InputError
from esir.formats.metadata import match_recordings, read_metadata
from esir.formats.name_lists import parse_cell
from esir.records import Metadata, MetadataSheet

SHEET = MetadataSheet(
    {
        "talk": Metadata(
            (("Ann Keller", "Anna"), ("Zürich",)), {"date": ("1995-03-24",), "series": ("Flight",)}
        ),
        "007": Metadata((("Ben Roth",),), {"date": ("1996-11-02",), "series": ("Return",)}),
    },
    (("Leningrad", "St. Petersburg"),),
)


@pytest.mark.parametrize("name", ["sheet.jsonl", "sheet.csv"])
def test_layouts(samples, name):
    assert read_metadata(samples / "metadata" / name) == SHEET


def test_a_workbook_with_a_title_and_a_sheet_of_variants(tmp_path):
    book = openpyxl.Workbook()
    for row in (
        ["Interviews"],
        [],
        [None, "File name", "Names", "Date", "Series"],
        [None, "talk", "Ann Keller / Anna", date(1995, 3, 24), "Flight"],
        [None, "007", "Roth, Ben", date(1996, 11, 2), "Return"],
        [None, "talk", "Zürich"],
    ):
        book.active.append(row)
    variants = book.create_sheet()
    variants.append(["Name", "Variants"])
    variants.append(["Leningrad", "St. Petersburg"])
    book.save(path := tmp_path / "people.xlsx")
    assert read_metadata(path) == SHEET


@pytest.mark.parametrize(
    ("cell", "names"),
    [
        ("Ann Keller; Ben Roth | Eve", [["Ann Keller"], ["Ben Roth"], ["Eve"]]),
        ("Ann Keller, Ben Roth, Jr., and Acme, Inc.", [["Ann Keller"], ["Ben Roth Jr."], ["Acme Inc."]]),
        ("van der Berg, Jan, 1920-1999", [["Jan van der Berg"]]),
        ("Alicia (Alicja, Chana); Ben Roth (interviewer)", [["Alicia", "Alicja", "Chana"], ["Ben Roth"]]),
        ("Leningrad / Petrograd aka St. Petersburg", [["Leningrad", "Petrograd", "St. Petersburg"]]),
        ("n/a", []),
    ],
)
def test_names_in_a_cell(cell, names):
    assert list(map(list, parse_cell(cell))) == names


def test_places_are_not_turned_round(write):
    sheet = read_metadata(write("a.csv", "id;Interviewee;Places\na;Keller, Ann;Lublin, Poland\n"))
    assert sheet.recordings["a"].names == (("Ann Keller",), ("Lublin",), ("Poland",))
    assert sheet.recordings["a"].fields["interviewee"] == ("Keller, Ann",)


@pytest.mark.parametrize(
    "dates",
    [
        ("24/03/1995", "02/11/1996"),
        ("3/24/1995", "11/2/1996"),
        ("24 Mar 1995", "2.11.1996"),
        ("34782", "35371"),
    ],
)
def test_dates_in_any_locale(write, dates):
    sheet = read_metadata(write("a.csv", "id,date\na,{}\nb,{}\n".format(*dates)))
    assert [row.fields["date"] for row in sheet.recordings.values()] == [("1995-03-24",), ("1996-11-02",)]


def test_doubts_are_voiced(write, caplog):
    sheet = read_metadata(write("a.csv", "id,who,date\na,Ann,02/11/1996\n"))
    assert sheet.recordings == {"a": Metadata((), {"who": ("Ann",), "date": ("02/11/1996",)})}
    assert "lists no names" in caplog.text and "cannot tell day from month" in caplog.text


@pytest.mark.parametrize(
    ("row", "recording"),
    [
        ("My Talk.MP3", "my_talk"),
        ("C:\\tapes\\1995\\a.wav", "1995/a"),
        ("7", "007"),
        ("12.0", "12"),
        ("b", "b.en"),
        ("a", None),
        ("missing", None),
    ],
)
def test_rows_find_their_recordings(row, recording):
    known = Metadata((("Ann",),))
    found = match_recordings(
        MetadataSheet({row: known}), ["my_talk", "1995/a", "1996/a", "007", "12", "b.en"]
    )
    assert found == (({recording: known}, []) if recording else ({}, [row]))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "tape,who\n1,Ann\n", "expected a header with the columns recording and names"),
        ("a.csv", "recording,names\na,Ann\n,Ben\n", "a.csv:3: a row with names has no recording"),
        ("a.csv", "recording,names\na,Keller, Ann\n", "a.csv:2: 3 cells under 2 headings"),
        (
            "a.jsonl",
            '{"recording": "a"}\n{"recording": "b", "names": [{}]}\n',
            "a.jsonl:2: names must be text",
        ),
        ("a.xlsx", "recording,names\n", "not a readable spreadsheet"),
    ],
)
def test_a_broken_sheet_is_named(write, name, text, message):
    with pytest.raises(InputError, match=message):
        read_metadata(write(name, text))
