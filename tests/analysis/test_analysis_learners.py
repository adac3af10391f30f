"""Words, rankings and figures that depend on the learner, on tuning, or on the file's version."""

import gzip
import io
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from figure_probes import has_line, labelled

import bvsweep
from bvsweep import plot
from bvsweep.plot.gallery import exhibits

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")

VERSION_1 = Path(__file__).resolve().parents[1] / "fixtures" / "version-1"


@pytest.fixture(scope="module")
def knn(make_file):
    study = "--learner=knn -K 1:40 --at=lin:0:10:11 --keep-fits=2 --trials=100 --split-variance"
    return bvsweep.open(make_file(*study.split()))


@pytest.fixture(scope="module")
def tuned_file(make_file):
    study = "-K 2:5 --lambda=log:0.01:100:5 --samples=40,80 --tune=cv:4 --trials=100"
    return make_file(*study.split())


@pytest.fixture(scope="module")
def tuned(tuned_file):
    return bvsweep.open(tuned_file)


def unpacked(name, folder):
    path = folder / "old.h5"
    path.write_bytes(gzip.decompress((VERSION_1 / name).read_bytes()))
    return path


def test_neighbours_have_their_own_words_and_no_ridge_theory(knn):
    ax = plot.tradeoff(knn)
    assert ax.get_xlabel() == "neighbours K"
    text = " ".join([ax.get_title(), *bvsweep.explain(knn), bvsweep.to_markdown(bvsweep.best(knn))])
    assert not any(word in text for word in ("λ", "intercept", "penalty", "ridge"))
    assert {exhibit.name for exhibit in exhibits(knn, {})} == {
        *("tradeoff-K", "train-test", "variance-parts", "along-x", "fits", "fits-by-size")
    }
    assert has_line(
        plot.fits(knn), knn["fits/prediction"].sel(K=bvsweep.best(knn)["K"][0], trial=1)
    )


def test_more_neighbours_are_simpler(knn, make_file):
    data = knn.to_dataset().copy(deep=True)
    data["loss"][:], data["loss_se"][:], data["loss_rank"][:] = 5, 0.1, 4
    data["loss"].loc[{"K": [2, 4, 9]}] = np.reshape([1.05, 1, 1.05], (3, 1))
    data["loss_rank"].loc[{"K": [2, 4, 9]}] = np.reshape([3, 1, 2], (3, 1))
    assert bvsweep.simplest(data)["K"].item() == 9
    assert "K = 4," in plot.tradeoff(data, "n").get_title()
    # With at least as many neighbours as rows, each fit is the mean of all.
    tied = bvsweep.open(make_file("--learner=knn", "--samples=5", "-K", "5:7", "--trials=100"))
    assert bvsweep.best(tied)["K"].item() == 7


def test_a_forests_variance_has_three_parts_with_errors(make_file):
    study = "--learner=forest --trees=2 -K 2,4 --trials=100 --split-variance"
    data = bvsweep.open(make_file(*study.split()))
    ax, text = plot.variance_parts(data), " ".join(bvsweep.explain(data))
    for part, source in (("design", "inputs"), ("noise", "noise"), ("learner", "learner")):
        assert has_line(ax, data[f"variance_{part}"])
        assert " ± " in text.split(f"variance from the {source} is ")[1][:12]


def test_the_table_has_the_tuned_columns_of_the_csv(tuned, tuned_file, program):
    text = subprocess.check_output([program, "show", tuned_file, "--csv"], text=True)
    exported, frame = pd.read_csv(io.StringIO(text)), bvsweep.table(tuned)
    assert sorted(exported.columns) == sorted(frame.columns)
    pd.testing.assert_frame_equal(exported[frame.columns], frame, check_dtype=False)


def test_a_tuned_run_enters_its_procedure(tuned):
    np.testing.assert_array_equal(
        bvsweep.compare(tuned, tuned)["loss_a"], tuned["tuned/loss"].min("K").values.ravel()
    )
    oracle = bvsweep.compare(tuned, tuned, tuned=False)["loss_a"]
    np.testing.assert_array_equal(oracle, bvsweep.best(tuned)["loss"])
    with pytest.raises(bvsweep.SelectionError, match="picks its own"):
        bvsweep.best(tuned, tuned=True, lambda_=1)


def test_tuned_against_the_oracle_gives_the_regret(tuned, make_file):
    study = "-K 3 --lambda=log:0.01:100:5 --samples=40,80 --trials=100"
    rows = bvsweep.compare(bvsweep.open(make_file(*study.split())), tuned.sel(K=3))
    np.testing.assert_allclose(rows["difference"], tuned["tuned/regret"].sel(K=3).values.ravel())
    expected = tuned["tuned/regret_se"].sel(K=3).values.ravel()
    np.testing.assert_allclose(rows["difference_se"], expected, rtol=1e-4)


def test_the_tuned_loss_and_the_choices_are_drawn(tuned):
    ax = plot.tuned_loss(tuned)
    assert has_line(ax, tuned["tuned/loss"].sel(n=80))
    assert has_line(ax, bvsweep.best_lambda(tuned, n=80)["loss"])
    ax = plot.choices(tuned, K=4, n=40)
    heights = [bar.get_height() for bar in ax.patches]
    np.testing.assert_array_equal(heights, tuned["tuned/chosen"].sel(K=4, n=40).values.ravel())
    assert labelled(ax, "oracle").get_xdata()[0] == bvsweep.best(tuned, K=4, n=40)["lambda_"].item()
    assert "Choosing λ by cv:4" in " ".join(bvsweep.explain(tuned))


def test_the_study_text_of_a_current_file_is_not_parsed(table_file):
    data = bvsweep.open(table_file)
    data.attrs["study"] = ""
    assert plot.fits(data).get_ylabel() == "<b>cost</b> $^$ & tax"


@pytest.mark.slow
@pytest.mark.parametrize("name", ["result.h5.gz", "shapes/table.h5.gz"])
def test_a_released_file_has_no_invented_pairs(name, tmp_path):
    data = bvsweep.open(unpacked(name, tmp_path))
    assert data.attrs["format_version"] == 1
    assert "the best model has" in bvsweep.explain(data)[0]
    assert all(exhibit.draw() for exhibit in exhibits(data, {}))
    rows = bvsweep.compare(data, data)
    assert not rows["paired"].any()
    np.testing.assert_allclose(rows["difference_se"], 2**0.5 * bvsweep.best(data)["loss_se"])
    with pytest.raises(bvsweep.SelectionError, match="no paired errors"):
        bvsweep.tied(data)
