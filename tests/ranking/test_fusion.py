import pytest

from esir.errors import UsageError
from esir.ranking.fusion import fuse, fuse_rankings
from esir.records import Ranked

WORDS = Ranked(["a", "b", "c"], [10.0, 8.0, 2.0])
SOUNDS = Ranked(["c", "d", "b"], [0.4, 0.2, 0.0])


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, {"c": 2, "d": 1, "a": 1, "b": 0.75}),
        ({"norm": "max"}, {"c": 2.2, "d": 1, "a": 1, "b": 0.8}),
        ({"norm": "none"}, {"a": 10, "b": 8, "c": 2.8, "d": 0.4}),
        ({"method": "rrf"}, {"c": 1 / 63 + 2 / 61, "b": 1 / 62 + 2 / 63, "d": 2 / 62, "a": 1 / 61}),
        ({"depth": 2}, {"c": 2, "d": 1}),
    ],
)
def test_scores_and_the_tie_rule(options, expected):
    fused = fuse_rankings([WORDS, SOUNDS], [1, 2], **options)
    assert fused.ids == list(expected)
    assert fused.scores == pytest.approx(list(expected.values()))


def test_sums_that_print_alike_are_tied():
    rankings = [Ranked(["b", "a"], [0.3, 0.1]), Ranked(["a"], [0.2])]
    assert fuse_rankings(rankings, norm="none").ids == ["b", "a"]


def test_a_run_of_weight_zero_adds_no_documents():
    assert fuse_rankings([WORDS, SOUNDS], [1, 0]).ids == WORDS.ids


def test_topics_are_aligned_and_none_is_lost(caplog):
    fused = fuse([{"051": WORDS, "052": WORDS}, {"51": SOUNDS, "53": SOUNDS}])
    assert {topic: "".join(ranked.ids) for topic, ranked in fused.items()} == {
        "051": "cabd",
        "052": "abc",
        "53": "cdb",
    }
    assert "052, 53" in caplog.text


@pytest.mark.parametrize("weights", [[1], [1, -1], [0, 0], [1, float("nan")]])
def test_bad_weights(weights):
    with pytest.raises(UsageError, match="weights"):
        fuse_rankings([WORDS, SOUNDS], weights)
