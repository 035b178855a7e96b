"""A sweep's figures against runs that pytrec_eval scores, one setting at a time."""

import csv
import json
import random
from statistics import fmean

import numpy as np
import pytest
import pytrec_eval
from hypothesis import given
from hypothesis import strategies as st

from esir import EsirError, Topic
from esir.evaluation.sweeps.grid import Grid, Setting
from esir.evaluation.sweeps.precision import precision_sums
from esir.evaluation.sweeps.slides import slide_tables
from esir.evaluation.sweeps.validation import cross_validate

WORDS = """harbour ship winter bread mother school train border letter soldier village river doctor market
forest garden uncle bridge tailor candle""".split()  # noqa: SIM905


def trec_map(qrels, run, level=1):
    scores = {topic: dict(zip(*ranked, strict=True)) for topic, ranked in run.items()}
    found = pytrec_eval.RelevanceEvaluator(qrels, {"map"}, level).evaluate(scores)
    return sum(row["map"] for row in found.values()) / len(qrels)


class World:
    """Short texts from few words, so that many scores tie."""

    def __init__(self, collection, jsonl):
        rng = random.Random(4)

        def some(least, most):
            return rng.choices(WORDS, [rank**-0.7 for rank in range(1, 21)], k=rng.randint(least, most))

        ids = [f"d{n}" for n in rng.sample(range(1000), 150)]
        documents = [
            {"id": id, "text": " ".join(["story", *some(0, 9)]), "keywords": some(0, 2)} for id in ids
        ]
        self.topics = [Topic(str(n), " ".join(some(1, 5)), " ".join(some(3, 8))) for n in range(1, 13)]
        self.topics += [
            Topic("13", "unheard", "of"),
            Topic("14", "story", "story"),
            Topic("15", "ship", "bread"),
        ]
        self.qrels = {
            str(n): {
                id: rng.choice([-1, 0, 1, 1, 2]) for id in rng.sample([*ids, "absent"], rng.choice([9, 100]))
            }
            for n in [*range(1, 15), 16]
        } | {"12": {ids[0]: 0}}
        path = jsonl(documents)
        collection.index(path, fields="keywords,phonetic")
        self.collection, self.folder = collection, path.parent
        self.files = self.folder / "topics.tsv", self.folder / "qrels.txt"
        self.files[0].write_text("".join(f"{t.id}\t{t.title}\t{t.description}\n" for t in self.topics))
        self.files[1].write_text(
            "".join(f"0{t} 0 {id} {grade}\n" for t, own in self.qrels.items() for id, grade in own.items())
        )

    def sweep(self, **options):
        return self.collection.sweep(self.topics, self.qrels, **options)

    def map(self, setting, depth=1000, level=1, scorer="local"):
        run = self.collection.run(self.topics, depth=depth, scorer=scorer, **setting.options)
        return trec_map(self.qrels, run, level)


@pytest.fixture(scope="module")
def world(module_collection, jsonl):
    return World(module_collection(), jsonl)


@pytest.fixture
def esir(cli, world):
    def run(command, *options, **more):
        return cli(command, *world.files, "-c", world.collection.name, *options, **more)

    return run


@given(st.data(), st.integers(1, 70), st.sampled_from([1, 5, 50]))
def test_precision_from_ranks_is_that_of_a_sorted_list(data, depth, number):
    scores = data.draw(st.lists(st.integers(0, 4), min_size=64, max_size=64))
    relevant = data.draw(st.permutations(range(64)))[:number]
    ranking = [n for score, n in sorted(zip(scores, range(64), strict=True), reverse=True) if score][:depth]
    ranks = [rank for rank, n in enumerate(ranking, 1) if n in relevant]
    found = precision_sums(np.array([scores], np.float32), np.array(relevant), depth)
    assert found[0] == pytest.approx(sum(hit / rank for hit, rank in enumerate(ranks, 1)))


@pytest.mark.parametrize("fields", ["text", "text,keywords^2"])
def test_smart_schemes_score_as_their_runs(world, fields):
    maps = world.sweep(models="smart", fields=fields, topic_fields="TD", depth=40).maps
    assert len(maps) == 3600
    assert list(maps.values()) == sorted(maps.values(), reverse=True)
    for setting in random.Random(0).sample(list(maps), 250):
        assert maps[setting] == pytest.approx(world.map(setting, depth=40), abs=1e-12), setting


def test_everything_crossed_scores_as_its_run(world):
    result = world.sweep(
        models="bm25,bm25(k1=0.5,b=1),pl2,mpc.mts,bnn.bnn,default",
        fields=["keywords", "text,keywords:dph,phonetic^0.1", "text^0"],
        weights="0,3",
        feedback="none,rm3",
        topic_fields="T,TD",
        level=2,
    )
    assert len(result.maps) == (5 * 4 * 2 + 1) * 2
    for setting, figure in result.maps.items():
        assert figure == pytest.approx(world.map(setting, level=2), abs=1e-12), setting
    assert result.engine_map == pytest.approx(world.map(result.best, level=2, scorer="engine"), abs=1e-12)


def test_the_engine_keeps_the_ties_of_exact_arithmetic(world):
    maps = world.sweep(models="[na][ts]s.nn[nc]", fields=["text", "keywords"], topic_fields="TD").maps
    for setting, figure in maps.items():
        assert figure == pytest.approx(world.map(setting, scorer="engine"), abs=1e-9), setting


def test_schemes_that_share_a_ranking_share_it_under_feedback(world):
    maps = world.sweep(models="[nm]tc.[nm]t?", feedback="kl,rm3,collocations").maps
    for setting, figure in maps.items():
        assert figure == pytest.approx(world.map(setting), abs=1e-12), setting


def test_tuning_chooses_each_folds_weights_without_its_topics(world):
    result = world.sweep(fields="text,keywords", tune=True, folds=3)
    assert len(result.settings) == 10
    folds = result.validation.folds
    assert sorted(topic for fold in folds for topic in fold.topics) == list(range(15))
    total = 0
    for fold in folds:
        own = {result.experiment.ids[topic] for topic in fold.topics}
        rest = {id: judgments for id, judgments in world.qrels.items() if id not in own}
        runs = {s: world.collection.run(world.topics, scorer="local", **s.options) for s in result.settings}
        assert trec_map(rest, runs[fold.setting]) == pytest.approx(
            max(trec_map(rest, r) for r in runs.values())
        )
        total += len(own) * trec_map({id: world.qrels[id] for id in own}, runs[fold.setting])
    assert result.held_out_map == pytest.approx(total / 15)


def test_the_best_of_many_coin_tosses_is_worth_nothing_held_out():
    scores = np.random.default_rng(0).random((3600, 200))
    assert scores.mean(axis=1).max() > 0.56
    assert cross_validate([Setting("bm25")] * 3600, scores, 5).mean == pytest.approx(0.5, abs=0.04)


def test_a_json_row_is_what_run_and_eval_give(esir, cli, world, tmp_path):
    done = esir(
        "sweep", "--models", "Inc.ltc,dph", "--fields", "text", "--fields", "text,keywords^2", "--json"
    )
    best, *others = map(json.loads, done.stdout.splitlines())
    assert {(row["model"], row["fields"]) for row in (best, *others)} == {
        (model, fields) for model in ("lnc.ltc", "dph") for fields in ("text", "text,keywords^2")
    }
    run = tmp_path / "run"
    options = "--model", best["model"], "--fields", best["fields"]
    cli("run", world.files[0], "-c", world.collection.name, *options, "-o", run)
    figure = json.loads(cli("eval", world.files[1], run, "-m", "map", "--json").stdout)["value"]
    assert (best["map"], best["engine_map"]) == pytest.approx((figure, figure))
    assert f"Held-out MAP {best['held_out_map']:.4f}" in done.stderr
    assert "counted as 0: 016" in done.stderr


def test_options_replace_the_files_lists(esir, tmp_path):
    config = tmp_path / "sweep.toml"
    config.write_text(
        'models = "dph"\nfields = [["text", "keywords"], "text"]\nweights = [0.5,1]\ntopic-fields = "T,td"',
        "utf-8-sig",
    )
    rows = csv.DictReader(
        esir("sweep", "--config", config, "--models", "pl2", "--format", "csv").stdout.splitlines()
    )
    assert sorted((row["model"], row["fields"], row["topic_fields"]) for row in rows) == [
        ("pl2", fields, parts)
        for fields in ("text", "text,keywords", "text,keywords^0.5")
        for parts in ("T", "TD")
    ]


def test_the_report_has_its_charts_and_groups_equal_settings(world):
    result = world.sweep(models="[nm]??.?t?", fields=["text", "keywords"])
    report = result.report(top=3)
    schemes, options, curves, differences = report.charts
    assert np.nanmax(schemes.values) == np.nanmax(options.values) == result.maps[result.best]
    assert (len(schemes.rows), len(schemes.columns), len(curves.series)) == (24, 15, 4)
    gain = result.maps[result.best] - world.map(Setting("bm25"))
    assert fmean(differences.differences.values()) == pytest.approx(gain)
    leaders = report.tables[0].records()
    assert len(leaders) == 3 and result.settings[1].model in leaders[0]["the same with"]
    assert f"Held-out MAP {result.held_out_map:.4f}" in report.to_html()


def test_an_empty_field_adds_nothing_and_is_named(new_collection, jsonl, caplog):
    collection = new_collection()
    collection.index(jsonl([{"id": "a", "text": "ship"}, {"id": "b", "text": "bread"}]), fields="summary")
    sets = ["summary", "summary,text"]
    result = collection.sweep([Topic("1", "ship")], {"1": {"a": 1}}, models="ltc.ltc,dph", fields=sets)
    assert {(s.fields, figure) for s, figure in result.maps.items() if s.model != "dph"} == {
        ("summary", 0),
        ("summary,text", 1),
    }
    assert "nothing in the field summary" in caplog.text
    assert "<svg" in result.report().to_html()


def test_one_setting_has_no_held_out_figure(world):
    result = world.sweep()
    assert (result.settings, result.held_out_map) == ([Setting("bm25")], None)
    assert len(result.report().charts) == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"models": "smrt"}, "no model 'smrt'"),
        ({"models": "x??.ntn"}, "no model matches"),
        ({"fields": "text,summary"}, "indexed without the field summary"),
        ({"tune": True}, "name two or more"),
        ({"fields": "text,keywords", "weights": "-1"}, "not a field's weight"),
        ({"feedback": "rocchio"}, "no feedback method"),
        ({"topic_fields": "title"}, "unknown topic fields"),
        ({"level": 3}, "no document that the qrels grade 3"),
        ({"memory": 0.1}, "0.10 GB is allowed"),
        ({"models": "smart", "fields": ",".join(["text"] * 25), "tune": True}, "Sweep fewer settings"),
    ],
)
def test_what_cannot_be_done_is_refused_before_any_scoring(world, options, message):
    with pytest.raises(EsirError, match=message):
        world.sweep(progress=lambda *_: pytest.fail("it started"), **options)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("models = bm25", "not TOML.*line 1"),
        ("model = 'dph'", "no setting 'model'"),
        ("models = 3", "no model '3'"),
    ],
)
def test_a_bad_file_is_named(tmp_path, text, message):
    (tmp_path / "sweep.toml").write_text(text)
    with pytest.raises(EsirError, match=f"sweep.toml: {message}"):
        Grid.read(tmp_path / "sweep.toml")


def test_the_slides_tables_hold_the_runs_figures_and_leave_gaps(world, esir):
    result = slide_tables(world.collection, world.topics, world.qrels)
    for entry in result.entries:
        wanted = None if entry.setting.topic_fields == "TDN" else pytest.approx(world.map(entry.setting))
        assert result.maps.get(entry.setting) == wanted
    printed = esir("tables", "--format", "markdown").stdout
    kl = [f"{result.maps[Setting('in_expc2', 'text', 'kl', parts)]:.4f}" for parts in ("TD", "T")]
    assert f"| TerrierKL | text |  | {' | '.join(kl)} | 0.0654 | 0.0565 | 0.0685 |" in printed
    assert "has nothing in: summary" in printed
