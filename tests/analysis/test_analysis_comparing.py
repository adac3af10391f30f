"""Paired differences, within a run and between runs."""

import re

import numpy as np
import pytest
from figure_probes import has_line, labelled, labels

import bvsweep
from bvsweep import plot

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")

SINE = ("--truth=sin(3*x)", "--inputs=uniform:-1:1", "--sigma=0.3", "--samples=20,40")
AT_POINTS = ("--at=lin:-1:1:401", "--trials=64", "--keep-fits=64")


@pytest.fixture(scope="module")
def run(make_file):
    return lambda *arguments: bvsweep.open(make_file(*arguments))


@pytest.fixture(scope="module")
def ridge(run):
    return run(*SINE, "--basis=legendre", "-K", "3,5", "--lambda=0.1,0.2,3", *AT_POINTS)


@pytest.fixture(scope="module")
def knn(run):
    return run(*SINE, "--learner=knn", "-K", "1:8", *AT_POINTS)


def errors_of_each_trial(data, row):
    """Integrated afresh from the kept curves."""
    fits = data["fits/prediction"].sel(n=row["n"], K=row["K"], lambda_=row["lambda_"]).squeeze()
    return ((fits - np.sin(3 * fits["x"])) ** 2).integrate("x").values / 2


def test_a_paired_error_is_that_of_the_trials_differences(ridge, knn):
    rows = bvsweep.compare(ridge, knn)
    assert rows["n"].tolist() == [20, 40]
    assert rows["paired"].all()
    winners = (bvsweep.best(data).to_dict("records") for data in (ridge, knn))
    for row, a, b in zip(rows.itertuples(), *winners, strict=True):
        gaps = errors_of_each_trial(knn, b) - errors_of_each_trial(ridge, a)
        assert (row.loss_a, row.loss_b) == (a["loss"], b["loss"])
        assert row.difference == pytest.approx(gaps.mean(), rel=0.03)
        assert row.difference_se == pytest.approx(gaps.std(ddof=1) / 8, rel=0.05)


def test_a_run_ties_exactly_with_itself(knn):
    assert not bvsweep.compare(knn, knn)[["difference", "difference_se"]].values.any()


def test_runs_of_different_problems_are_called_so(run, ridge, knn):
    other = run("--truth=x", *SINE[1:], "--learner=knn", "-K", "3", "--trials=64")
    assert bvsweep.explain([ridge, other])[0].startswith("The runs differ in --truth,")
    assert "differ in" not in " ".join(bvsweep.explain([ridge, knn]))


def test_other_seeds_are_not_paired(run, ridge):
    other = run(*SINE, "--basis=legendre", "-K", "3", "--lambda=0.1", "--trials=64", "--seed=5")
    rows = bvsweep.compare(ridge, other)
    assert not rows["paired"].any()
    expected = np.hypot(bvsweep.best(ridge)["loss_se"], bvsweep.best(other)["loss_se"])
    np.testing.assert_allclose(rows["difference_se"], expected)
    assert "not paired" in " ".join(bvsweep.explain({"a": ridge, "b": other}))
    assert "not paired" in labels(plot.compare_differences([ridge, other]))


def test_runs_of_unequal_length_pair(run, ridge):
    short = run(*SINE, "--learner=knn", "-K", "3", "--trials=10")
    rows = bvsweep.compare(ridge, short)
    assert rows["paired"].all()
    assert (rows["difference_se"] > 0).all()


def test_runs_without_a_shared_problem_are_refused(ridge, fourier):
    with pytest.raises(bvsweep.SelectionError, match="share no value of n: a has 20, 40; b has 50"):
        bvsweep.compare(ridge, fourier)


def test_a_run_without_a_reliable_cell_has_no_loss(fourier):
    unsound = fourier.sel(K=13, lambda_=0)
    assert np.isnan(bvsweep.compare(fourier, unsound)[["loss_b", "difference"]].values).all()
    assert bvsweep.standings({"all": fourier, "one": unsound})["run"].tolist() == ["all"]


@pytest.mark.parametrize("where", [{}, {"K": 5}, {"lambda_": [0.2, 3]}])
def test_ties_are_within_two_paired_errors_of_the_best(ridge, where):
    winner = bvsweep.best(ridge, n=40, **where).iloc[0]
    expected = set()
    for row in bvsweep.table(ridge, n=40, **where).query("caution == 0").to_dict("records"):
        gaps = errors_of_each_trial(ridge, row) - errors_of_each_trial(ridge, winner)
        if gaps.mean() <= 2 * gaps.std(ddof=1) / 8:
            expected.add((row["K"], row["lambda_"]))
    rows = bvsweep.tied(ridge, n=40, **where)
    assert set(zip(rows["K"], rows["lambda_"], strict=True)) == expected


def test_the_report_counts_the_ties(fourier):
    others = len(bvsweep.tied(fourier)) - 1
    said = re.search(
        r"(\w+) other (reliable )?cells? ties? with it", " ".join(bvsweep.explain(fourier))
    )
    assert said[1] == str(others or "No")
    assert (bvsweep.tied(fourier)["caution"] == 0).all()


def test_the_finding_names_the_winner_and_the_cause(ridge, knn):
    first, second, *_ = bvsweep.explain([knn, ridge])
    assert first.startswith("With n = 40, σ = 0.3, ridge (K = ")
    assert re.match(r"knn \(K = \d\) is worse by .*\(paired\).*cause is that its variance", second)


def test_the_figures_show_the_standings(ridge, knn):
    rows = bvsweep.standings([knn, ridge])
    assert rows["run"].tolist() == ["ridge", "knn"] * 2
    assert has_line(plot.compare_losses([knn, ridge]), rows.query("run == 'knn'")["loss"])
    last = rows.iloc[-1]
    assert labelled(plot.compare_differences([knn, ridge]), "±").get_xdata() == [last["difference"]]
    widths = [bar.get_width() for bar in plot.compare_parts([knn, ridge]).patches]
    assert sum(widths[1::2]) == pytest.approx(last["loss"])


def test_a_tables_loss_shows_the_error_of_its_test_rows(table_file):
    data = bvsweep.open(table_file)
    row = bvsweep.best(data).iloc[0]
    whole = np.hypot(row["loss_se"], row["loss_test_se"])
    assert whole > 5 * row["loss_se"]
    bars = " ".join(text.get_text() for text in plot.decomposition(data.sel(K=1)).texts)
    for text in (bvsweep.explain(data)[0], bvsweep.to_markdown(bvsweep.best(data), ["loss"]), bars):
        assert float(re.search(r"± ([\d.]+\d)", text)[1]) == pytest.approx(whole, rel=0.1)
