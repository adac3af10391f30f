"""A table's two sizes in findings and figures: the pool names the winner, the halves split."""

from pathlib import Path

import numpy as np
import pytest
from figure_probes import has_line, labels

import bvsweep
from bvsweep import plot
from bvsweep.plot.gallery import exhibits
from bvsweep.wording import number

HOUSES = Path(__file__).resolve().parents[2] / "jobs" / "studies" / "houses.csv"


@pytest.fixture(scope="module")
def runs(make_file):
    models = {"ridge": "-K 1,3,7 --lambda=1,30,900", "knn": "--learner=knn -K 1,5,20"}
    table = [f"--data={HOUSES}", "--target=price", "--split-variance"]
    return {name: bvsweep.open(make_file(*table, *own.split())) for name, own in models.items()}


@pytest.mark.slow
def test_the_findings_use_each_size_for_what_it_can_say(runs):
    data = runs["knn"]
    winner = bvsweep.best(data, n=180).iloc[0]
    opening, bridge, parts, *_ = bvsweep.explain(data)
    assert f"K = {winner['K']}" in opening
    assert "n = 180" in opening
    assert "n = 90" in bridge
    assert number(data["variance"].sel(n=90, K=winner["K"]).item()) in parts
    assert "nan" not in " ".join(bvsweep.explain(data) + bvsweep.explain(runs))
    assert "those at n = 90" in " ".join(bvsweep.explain(runs))


def test_the_tradeoff_has_the_split_of_the_halves_and_the_loss_of_the_pool(runs):
    data = runs["knn"]
    ax = plot.tradeoff(data, relative=False)
    assert has_line(ax, data["variance"].sel(n=90))
    assert has_line(ax, data["loss"].sel(n=180))
    assert "n = 180" in labels(ax)


def test_a_table_for_a_paper_gives_the_errors_of_the_parts(runs):
    text = bvsweep.to_markdown(bvsweep.standings(runs, n=90), ["bias2_plus_noise"])
    assert "±" in text
    assert "leave out" not in text


def test_two_sizes_make_no_learning_curve(runs):
    assert "tradeoff-n" not in [exhibit.name for exhibit in exhibits(runs["ridge"], {})]


def test_learners_pair_at_both_sizes(runs):
    rows = bvsweep.compare(runs["ridge"], runs["knn"])
    assert rows["paired"].all()
    assert (rows["difference_se"] < np.hypot(rows["loss_a_se"], rows["loss_b_se"])).all()


@pytest.mark.slow
def test_the_reports_hold_no_unknown_number(runs, tmp_path):
    for name, data in {"one": runs["ridge"], "both": runs}.items():
        bvsweep.write_report(data, tmp_path / name)
        assert ">nan" not in (tmp_path / name).read_text()


def test_a_shard_has_one_error_everywhere(make_file):
    """Only a bootstrap's first trials measure the test rows' error, and this shard lacks them."""
    table = [f"--data={HOUSES}", "--target=price", "--lambda=1", "--shard=1/2"]
    assert (
        "± unknown" in bvsweep.explain(bvsweep.open(make_file(*table, "--resample=bootstrap")))[0]
    )
    assert np.isfinite(bvsweep.open(make_file(*table))["loss_test_se"]).all()
