import logging
import shlex

import pytest
import pytrec_eval
from hypothesis import given
from hypothesis import strategies as st

from esir.errors import UsageError
from esir.evaluation.measure_names import SUMMARY_ONLY, Measure, parse_measures, single_label
from esir.evaluation.measures import evaluate, mean_average_precision
from esir.evaluation.overlap import TopicMismatch, align_topics
from esir.formats.qrels import read_qrels
from esir.formats.topics import read_topics
from esir.records import Ranked


def ranked(*ids):
    return Ranked(list(ids), [float(-n) for n in range(len(ids))])


@pytest.mark.parametrize(
    "expected",
    ["out.test", "out.comment.test"]
    + [f"out.test.{x}" for x in ("a", "aq", "aqc", "aqcM", "aql", "meas_params")],
)
def test_output_is_nists_to_the_byte(cli, data, expected):
    folder = data / "trec_eval"
    cases = [line.split("\t") for line in (folder / "expected_outputs.tsv").read_text().splitlines()]
    arguments = [shlex.split(flags) for name, flags in cases if name == expected]
    assert arguments
    for flags in arguments:
        assert cli("eval", *flags, cwd=folder).stdout == (folder / expected).read_text()


def test_the_worked_example_in_the_slides():
    run = {"1": ranked(*map(str, [588, 589, 576, 590, 986, 592, 984, 988, 578, 985, 103, 591, 772, 990]))}
    qrels = {"1": dict.fromkeys(["588", "589", "590", "592", "772", "unretrieved"], 1)}
    assert mean_average_precision(qrels, run) == pytest.approx((1 + 1 + 3 / 4 + 4 / 6 + 5 / 13) / 6)
    scores = evaluate(qrels, run)
    assert scores["iprec_at_recall_0.50"] == 3 / 4
    assert scores["iprec_at_recall_0.40"] == 1  # 2.4 documents round to 2; pytrec_eval takes 3
    assert scores["iprec_at_recall_1.00"] == 0


DOCUMENTS = st.sampled_from([f"d{n}" for n in range(25)])
TOPIC = st.tuples(
    st.dictionaries(DOCUMENTS, st.integers(-1, 3), min_size=1).filter(
        lambda grades: max(grades.values()) >= 0
    ),
    st.lists(DOCUMENTS, unique=True, min_size=1),
)
LIBRARY = pytrec_eval.supported_measures - {*SUMMARY_ONLY, "relstring", "iprec_at_recall", "11pt_avg"}


@given(topics=st.lists(TOPIC, min_size=1, max_size=2), level=st.integers(1, 2))
def test_renaming_and_trimming_change_no_value(topics, level):
    qrels = {str(n): grades for n, (grades, _) in enumerate(topics)}
    run = {str(n): ranked(*ids) for n, (_, ids) in enumerate(topics)}
    plain = {topic: dict(zip(*ranking, strict=True)) for topic, ranking in run.items()}
    for measure in sorted(LIBRARY):
        expected = pytrec_eval.RelevanceEvaluator(qrels, {measure}, level).evaluate(plain)
        scores = evaluate(qrels, run, measure, level=level)
        for topic, values in expected.items():
            assert {label: scores.by_topic(label)[topic] for label in values} == values


def test_scores_that_differ_only_beyond_single_precision_keep_their_order():
    run = {"1": Ranked(["a", "b"], [1.00000002, 1.00000001])}
    assert mean_average_precision({"1": {"a": 1}}, run) == 1


def test_a_missing_topic_counts_zero_and_is_named(caplog):
    qrels, run = {"1": {"a": 1}, "2": {"b": 1}}, {"1": ranked("a")}
    with caplog.at_level(logging.WARNING):
        assert evaluate(qrels, run, "map").by_topic("map") == {"1": 1, "2": 0}
    assert "counted as 0: 2" in caplog.text
    assert evaluate(qrels, run, "map", complete=False)["map"] == 1


def test_padded_topic_numbers_match_but_equal_ids_come_first():
    assert align_topics(["51", "007", "0"], ["051", "7", "00"]).pairs == {"51": "051", "007": "7", "0": "00"}
    overlap = align_topics(["51", "a1"], ["051", "51", "0a1"])
    assert (overlap.pairs, overlap.missing, overlap.unjudged) == ({"51": "51"}, ["a1"], ["051", "0a1"])


def test_strays_on_one_side_pass_and_on_both_sides_do_not():
    qrels = {str(n): {"a": 1} for n in range(20)}
    assert evaluate(qrels, {str(n): ranked("a") for n in range(100)}, "map")["map"] == 1
    assert evaluate(qrels, {"3": ranked("a")}, "map")["map"] == 1 / 20
    shifted = {str(n + 6): ranked("a") for n in range(20)}
    with pytest.raises(TopicMismatch, match="share 14 topics"):
        evaluate(qrels, shifted)
    assert evaluate(qrels, shifted, allow_mismatch=True)["map"] == 14 / 20
    with pytest.raises(TopicMismatch):
        evaluate(qrels, {"q1": ranked("a")}, allow_mismatch=True)


def test_cranfields_own_topic_file_is_refused(data):
    qrels = read_qrels(data / "cranfield" / "cranqrel.trec.txt")
    for name, wrong in (("cran.qry.xml", True), ("topics.tsv", False)):
        ids = [topic.id for topic in read_topics(data / "cranfield" / name)]
        assert align_topics(qrels, ids).mismatched is wrong


def test_foreign_document_ids_are_reported(caplog):
    assert mean_average_precision({"1": {"a": 1}}, {"1": ranked("A")}) == 0
    assert "no judged document" in caplog.text


def test_grades_that_crash_the_library():
    scores = evaluate({"1": {"spam": -2}, "2": {}}, {"1": ranked("spam"), "2": ranked("a")}, "all_trec")
    assert (scores["map"], scores["num_ret"], scores["unj_5"]) == (0, 2, 0.2)
    with pytest.raises(UsageError, match="limit"):
        evaluate({"1": {"a": 999_999_999}}, {"1": ranked("a")})


def test_depth_is_cut_before_unjudged_documents_are_dropped():
    qrels, run = {"1": {"a": 1, "b": 1}}, {"1": ranked("x", "a", "b")}
    assert evaluate(qrels, run, "map", judged_only=True, depth=2)["map"] == 0.5


def test_a_document_ranked_twice_is_refused():
    with pytest.raises(UsageError, match="twice"):
        evaluate({"1": {"a": 1}}, {"1": ranked("a", "a")})


@pytest.mark.parametrize(
    ("text", "label"),
    [("MAP", "map"), ("P.10", "P_10"), ("P_10", "P_10"), ("nDCG@10", "ndcg_cut_10"), ("mrr", "recip_rank")],
)
def test_spellings(text, label):
    assert single_label(text) == label
    assert Measure.parse(str(Measure.parse(text))) == Measure.parse(text)


def test_cutoffs_add_up_and_repeat_harmlessly():
    assert [measure.labels for measure in parse_measures(["P.10", "map", "P.5,10"])] == [
        ["map"],
        ["P_5", "P_10"],
    ]


@pytest.mark.parametrize(
    "text", ["mapp", "P.0", "P.-5", "P.5,,", "bpref.3", "utility.1", "ndcg.1=", "rbp.p=2", ""]
)
def test_bad_measures(text):
    with pytest.raises(UsageError):
        parse_measures([text])
