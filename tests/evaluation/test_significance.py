import math

import numpy as np
import pytest
from scipy import stats

from esir.errors import UsageError
from esir.evaluation.comparison import compare
from esir.evaluation.significance import holm, paired_test
from esir.records import Ranked


@pytest.mark.parametrize("topics", [3, 12, 60])
def test_agrees_with_scipy(topics):
    generator = np.random.default_rng(topics)
    baseline = generator.random(topics)
    run = baseline + generator.normal(0.03, 0.2, topics)
    ours, theirs = paired_test(baseline, run), stats.ttest_rel(run, baseline)
    assert ours.p_t == pytest.approx(theirs.pvalue)
    assert (ours.low, ours.high) == pytest.approx(tuple(theirs.confidence_interval()))
    flips = stats.permutation_test(
        (run - baseline,), np.mean, permutation_type="samples", n_resamples=20_000, random_state=0
    )
    assert ours.p_randomisation == pytest.approx(flips.pvalue, abs=1e-12 if topics < 15 else 0.015)
    assert ours == paired_test(baseline, run)


def test_equal_runs_constant_gains_and_a_single_topic():
    same = paired_test([0.3, 0.5], [0.1 + 0.2, 0.5])
    assert (same.p_t, same.p_randomisation, same.wins, same.ties, same.losses) == (1, 1, 0, 2, 0)
    steady = paired_test([0] * 5, [0.5] * 5)
    assert (steady.p_t, steady.p_randomisation) == (0, 2 / 32)
    assert math.isnan(paired_test([0], [1]).p_t)
    assert paired_test([0] * 100, [1] * 100).p_randomisation == 1 / 100_001


def test_holm():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm([0.6, 0.7]) == [1, 1]


def run_with_answer_at(*ranks):
    return {
        f"{n:03}": Ranked([*"abcdefgh"[: rank - 1], "answer"], []) for n, rank in enumerate(ranks) if rank
    }


QRELS = {str(n): {"answer": 1} for n in range(4)}
RUNS = {
    "a": run_with_answer_at(2, 2, 1, 4),
    "b": run_with_answer_at(1, 2, 2, 1),
    "c": run_with_answer_at(1, 1, 1),
}


def test_comparison_counts_wins_and_corrects_over_every_contrast():
    comparison = compare(QRELS, RUNS, ["map", "P.1"])
    b, c, *_ = comparison.table().records()
    assert (b["run"], b["baseline"], b["wins"], b["ties"], b["losses"]) == ("b", "a", 2, 1, 1)
    assert (b["mean"], b["baseline_mean"], c["mean"]) == (0.75, 0.5625, 0.75)
    contrasts = comparison.contrasts
    assert [c.measure for c in contrasts] == ["map", "map", "P_1", "P_1"]
    assert [c.p_t for c in contrasts] == holm([c.test.p_t for c in contrasts])
    assert [row[1] for row in comparison.topic_table().rows[:4]] == ["3", "0", "1", "2"]


def test_all_pairs_on_shared_topics():
    comparison = compare(QRELS, RUNS, all_pairs=True, complete=False)
    assert comparison.topics == ["0", "1", "2"]
    assert [c.baseline + c.run for c in comparison.contrasts] == ["ab", "ac", "bc"]


@pytest.mark.parametrize(("runs", "measure"), [({"a": RUNS["a"]}, "map"), (RUNS, "gm_map")])
def test_what_cannot_be_compared(runs, measure):
    with pytest.raises(UsageError):
        compare(QRELS, runs, measure)
