import pytest
import pytrec_eval

from esir.errors import InputError, UsageError
from esir.formats.qrels import read_qrels
from esir.formats.runs import read_run, run_tag, write_run
from esir.records import Ranked

RUN = {"51": Ranked(["d1", "d3", "007"], [1234.5, 0.25, 0.25]), "52": Ranked(["d3"], [-1.5])}


@pytest.mark.parametrize("name", ["trec.txt", "tabs.tsv", "beir.tsv"])
def test_qrels_layouts(samples, name):
    assert read_qrels(samples / "qrels" / name) == {"51": {"d1": 2, "007": 0}, "52": {"d3": 1, "d1": -1}}


@pytest.mark.parametrize(
    "text",
    [
        "1 a 1\n1 a 1\n1 b 1\n",
        "1 a 0 0\n1 b 0 0\n",
        'Judgments\n\n"1";"0";"a";"1";\n1.0;0;b;1,0;\n;;;\n',
        "note,Relevance,Doc ID,Topic\nsure,1,a,1\n,1,b,1\n",
    ],
)
def test_qrels_as_people_save_them(write, text):
    assert read_qrels(write("qrels.txt", text)) == {"1": {"a": 1, "b": 1}}


@pytest.mark.parametrize("name", ["trec.run", "tabs.tsv", "pyterrier.csv"])
def test_run_layouts(samples, name):
    assert read_run(samples / "runs" / name) == RUN


@pytest.mark.parametrize("score", ["1234,5", "1,234.5", "1.234,5", "1\xa0234.5", "1.2345E+03"])
def test_scores_as_spreadsheets_spell_them(write, score):
    assert read_run(write("a.tsv", f"1\tQ0\ta\t1\t{score}\tmine\n")) == {"1": Ranked(["a"], [1234.5])}


def test_ranks_are_ignored_and_ties_go_to_the_later_id(write):
    assert read_run(write("a.run", "1 Q0 a 1 2 x\n1 Q0 b 2 2 x\n1 Q0 c 3 5 x\n"))["1"].ids == ["c", "b", "a"]


def test_a_written_run_is_read_by_trec_eval(tmp_path):
    write_run(path := tmp_path / "a.run", RUN | {"5%d": Ranked(["%s"], [1 / 3])}, "my 100% run")
    expected = {"51": {"d1": 1234.5, "d3": 0.25, "007": 0.25}, "52": {"d3": -1.5}, "5%d": {"%s": 0.333333333}}
    assert pytrec_eval.parse_run(path.read_text().splitlines()) == expected
    assert run_tag(path) == "my_100%_run"


def test_an_id_with_a_space_is_not_written(tmp_path):
    with pytest.raises(UsageError, match="'a b' cannot go in a run file"):
        write_run(tmp_path / "a.run", {"1": Ranked(["a b"], [1.0])}, "x")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (read_qrels, "1 0 a 1\n1 0 a 0\n", ":2: duplicate document a in topic 1"),
        (read_qrels, "1 0 a 1\n1 0 b\n", ":2: 3 columns"),
        (read_qrels, "1 0 a 0.5\n", ":1: the relevance '0.5' is not a whole number"),
        (read_qrels, "1 Q0 a 1 2.5 x\n", ":1: 6 columns"),
        (read_qrels, "1 0 a 1\n#N/A 0 b 1\n", ":2: #N/A is a spreadsheet's error"),
        (read_qrels, "", "no judgments"),
        (read_run, "1 Q0 a 1 2 x\n2 Q0 a 1 2 x\n1 Q0 a 2 1 x\n", ":3: duplicate document a in topic 1"),
        (read_run, "1 0 a 1\n", ":1: 4 columns"),
        (read_run, "1 Q0 a 1 nan x\n", ":1: the score is not a number"),
        (read_run, "1 Q0 a 1 1,234 x\n", ":1: the score '1,234' is not a plain number"),
    ],
)
def test_broken_rows_are_named(write, read, text, message):
    with pytest.raises(InputError, match=message):
        read(write("a.txt", text))
