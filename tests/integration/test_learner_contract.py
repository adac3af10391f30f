"""What every learner promises. The learners are those that the program's own help lists."""

import os
import re
import subprocess

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from program_driver import Result, write_table

# Only what a learner needs to run at all, or to run quickly. A new one needs no entry.
OPTIONS = {
    "ridge": "--basis relu --lambda 0.1,3",
    "lasso": "--basis relu --lambda 0.01,0.3",
    "logistic": "--basis relu --lambda 0.1,3",
    "forest": "--trees 3",
    "spline": "--lambda 0.1,3",
    "kernel": "--lambda 0.1,3",
    "network": "--steps 40 --learning-rate 0.05 --lambda 3",
    "python": "--estimator 'sklearn.tree.ExtraTreeRegressor(max_depth=K)'",
}
EVERYTHING = "--samples 12,20 --at 1,4.5 --keep-fits 3 --split-variance --tune cv:3"


def listed_learners():
    program = os.environ.get("BVSWEEP_PROGRAM", "bvsweep")
    text = subprocess.check_output([program, "run", "--help"], encoding="utf-8")
    section = text.split("\nLearners:\n")[1].split("\n\n")[0]
    return dict(re.findall(r"^  (\w+)(.*(?:\n   .*)*)", section, flags=re.MULTILINE))


HELP = listed_learners()


def cases(names):
    return [pytest.param(name, marks=[pytest.mark.slow] * (name == "python")) for name in names]


def options_of(name):
    sizes = "-K 2,4" if "K: " in HELP[name] else ""
    return f"--learner {name} {sizes} {OPTIONS.get(name, '')}"


@pytest.fixture(scope="module", params=cases(name for name in HELP if name != "logistic"))
def learner(request):
    return options_of(request.param)


@pytest.fixture(scope="module")
def straight(module_cli, learner):
    return module_cli.run(learner, EVERYTHING, "--trials 139")


def test_the_result_names_its_learner_and_adds_up(straight, learner):
    assert straight.attrs["learner"] == learner.split()[1]
    for group in ("", "tuned/"):
        parts = sum(straight[group + name] for name in ("bias2", "variance", "noise"))
        assert_allclose(straight[group + "loss"], parts, rtol=1e-9)
    sources = [straight[f"variance_{source}"] for source in ("design", "noise", "learner")]
    assert_allclose(straight["variance"], sum(sources), rtol=1e-9)
    assert_allclose(straight["tuned/chosen"].sum(), straight["tuned/loss"].size)


@pytest.mark.slow(after=1)
def test_the_bits_are_the_same_on_three_ranks(module_cli, learner, straight):
    assert module_cli.run(learner, EVERYTHING, "--trials 139", ranks=3).differences(straight) == []


@pytest.mark.slow(after=1)
def test_resumed_shards_merge_to_the_same_bits(cli, learner, straight):
    for shard, trials in [(0, 41), (0, 139), (1, 139)]:
        part = f"--trials {trials} --shard {shard}/2 --resume -o {shard}.h5"
        done = cli.call("run", learner, EVERYTHING, part)
        assert done.returncode == 0, done.stderr
    done = cli.call("merge 1.h5 0.h5 -o all.h5")
    assert Result(cli.folder / "all.h5", done).differences(straight) == []


@pytest.mark.slow(after=3)
def test_a_cell_equals_the_run_of_that_cell_alone(cli, learner):
    study = "--samples 12 --trials 8 --param a={} --truth 'a*sin(x)' --sigma {}"
    whole = cli.run(learner, study.format("1,2", "0.3,1"))
    one_value = re.sub(r"(-K|--lambda) [\d.]+,", r"\1 ", learner)
    alone = cli.run(one_value, study.format("2", "1"))
    for name in ("loss", "bias2", "variance", "train_loss", "loss_se"):
        own = whole[name][1, :, :, 1:]
        own = own[..., -alone["K"].size :, -alone["lambda_"].size :]
        assert_allclose(own, alone[name], rtol=1e-6)


@pytest.mark.slow(after=2)
def test_the_training_sets_are_those_of_every_other_learner(module_cli, straight):
    plain = module_cli.run("--samples 12,20 -K 0 --lambda 0 --keep-fits 3 --trials 3")
    assert straight.attrs["problem"] == plain.attrs["problem"]
    for name in ("fits/inputs", "fits/targets"):
        assert_array_equal(straight[name], plain[name])


@pytest.mark.slow(after=4)
def test_the_statistics_are_those_of_the_kept_predictions(cli, learner):
    grid = "--inputs grid:0:9 --samples 10 --at 0:9 --trials 21 --keep-fits 21 --tune cv:2"
    result = cli.run(learner, grid)
    predictions, truth = result["fits/prediction"], result["pointwise/truth"]
    errors = np.mean((predictions - truth) ** 2, axis=-1)
    residuals = predictions - result["fits/targets"][0, 0]
    assert_allclose(result["loss"], errors.mean(axis=-1) + 0.64, rtol=1e-6)
    assert_allclose(result["variance"], predictions.var(axis=-2).mean(axis=-1), rtol=1e-6)
    assert_allclose(result["pointwise/mean_prediction"], predictions.mean(axis=-2), atol=1e-9)
    assert_allclose(result["train_loss"], np.mean(residuals**2, axis=(-2, -1)), rtol=1e-4)
    tuned_axis = -2 if result.attrs["tuned_axes"] == "lambda_" else -3
    picked = np.sum(errors * result["fits/chosen"], axis=tuned_axis).mean(axis=-1)
    assert_allclose(result["tuned/loss"].ravel(), picked.ravel() + 0.64, rtol=1e-6)
    # With a group to each trial, the paired error is the textbook one.
    differences = errors - errors.reshape(-1, 21)[np.argmin(result["loss"])]
    expected = differences.std(axis=-1, ddof=1) / np.sqrt(21)
    assert_allclose(result["excess_loss_se"], expected, rtol=1e-4, atol=1e-7)


@pytest.mark.slow
@pytest.mark.parametrize("scheme", ["subsample --samples 17", "bootstrap"])
def test_a_table_is_tested_in_folds_on_any_ranks(cli, learner, scheme):
    rows = np.random.default_rng(0).normal(size=(47, 3))
    table = write_table(cli.folder / "table.csv", ["a", "b", "y"], rows)
    study = [learner, "--target y --test-folds 4 --trials 19 --split-variance --data", table]
    study.append(
        f"--resample {scheme}" + " --features a" * ("one input" in HELP[learner.split()[1]])
    )
    result = cli.run(*study)
    assert cli.run(*study, ranks=2).differences(result) == []
    assert_allclose(result["loss"], result["bias2"] + result["variance"], rtol=1e-9)
    assert np.all(result["loss_test_se"] > result["loss_se"])


@pytest.mark.parametrize("name", cases(HELP))
@pytest.mark.slow(after=1)
def test_classes_are_refused_by_name_or_keep_the_same_promises(cli, name):
    study = [options_of(name).replace("Regressor", "Classifier"), "--probability 'x;5;10-x'"]
    study.append(
        "--metric zero-one,brier --samples 12 --at 1,4.5 --keep-fits 3 --tune cv:3 --trials 37"
    )
    if (done := cli.call("run", *study, "--dry-run")).returncode:
        assert "it is a regressor" in done.stderr
        return
    result = cli.run(*study)
    assert cli.run(*study, ranks=2).differences(result) == []
    assert np.all(result["fits/prediction"] >= 0)
    assert_allclose(result["fits/prediction"].sum(axis=-2), 1)
    assert_allclose(result["loss"], result["bias2"] + result["variance"] + result["noise"])
