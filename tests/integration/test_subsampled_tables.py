"""A table's default estimator: fresh folds, disjoint halves and the whole pool."""

import gzip
import resource
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from program_driver import CHECKOUT, STUDIES, public_data, write_table
from sklearn.linear_model import Lasso, Ridge, RidgeCV
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

sys.path.append(str(CHECKOUT / "tests" / "benchmarks"))
import table_calibration

HOUSES = ("--data", STUDIES / "houses.csv", "--target price")
TABLE = "--data t.csv --target y"


def noisy_plane(cli, rows, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, 3)) * [1, 100, 0.01]
    y = x @ [1, 0.02, -50] + rng.normal(size=rows)
    write_table(cli.folder / "t.csv", "abcy", np.column_stack([x, y]))
    return x, y


def test_the_defaults(cli):
    result = cli.run(*HOUSES)
    assert_array_equal(result["n"], [90, 180])
    assert_array_equal(result["K"], [7])
    assert (result.attrs["trials"], result.attrs["test_folds"]) == (10, 10)
    assert result.warnings == []
    half, whole = (np.s_[:, index] for index in range(2))
    assert_allclose(result["bias2"][half] + result["variance"][half], result["loss"][half], 1e-12)
    assert_array_equal(result["bias2_unbiased"], result["bias2"])
    assert np.isnan(result["variance"][whole]).all()
    assert result.stdout.count("Best cell: n = 180") == result.stdout.count("Best cell") == 1
    assert "Its split, from halves of n = 90" in result.stdout


@pytest.mark.slow
def test_the_expectation_under_white_noise_is_exact(cli):
    """Each statistic is quadratic in y, so its sum over the unit vectors is its expectation."""
    sums = 0
    for hot in range(20):
        write_table(
            cli.folder / "t.csv", "xy", np.column_stack([2.0 ** np.arange(20), np.eye(20)[hot]])
        )
        result = cli.run(TABLE, "--learner knn -K 1,3 --seed 5")
        sums += np.array([result[name][0, 0, 0, :, 0] for name in ("variance", "bias2", "loss")])
    assert_allclose(sums, [[1, 1 / 3], [1, 1], [2, 4 / 3]], rtol=1e-9)


@pytest.mark.parametrize(("rows", "folds"), [(60, 10), (11, 5), (47, 4)])
@pytest.mark.parametrize(
    ("options", "model"),
    [
        ("--lambda 2", Ridge(2)),
        ("--learner knn -K 3", KNeighborsRegressor(3)),
        ("--learner lasso --lambda 0.1", Lasso(0.1, tol=1e-14, max_iter=100_000)),
    ],
    ids=["ridge", "knn", "lasso"],
)
@pytest.mark.slow(after=2)
def test_one_trial_on_the_whole_pool_is_cross_validation(cli, rows, folds, options, model):
    x, y = noisy_plane(cli, rows)
    result = cli.run(TABLE, options, f"--test-folds {folds} --trials 1")
    split = PredefinedSplit(result["table/test_fold"])
    predictions = cross_val_predict(make_pipeline(StandardScaler(), model), x, y, cv=split)
    assert result["loss"].ravel()[1] == pytest.approx(np.mean((predictions - y) ** 2), rel=1e-9)


def test_a_tuned_trial_is_nested_cross_validation(cli):
    x, y = noisy_plane(cli, 40)
    result = cli.run(TABLE, "--lambda 0.1,3,30 --tune=loo --standardize=no --trials 1")
    split = PredefinedSplit(result["table/test_fold"])
    predictions = cross_val_predict(RidgeCV([0.1, 3, 30]), x, y, cv=split)
    assert result["tuned/loss"].ravel()[1] == pytest.approx(np.mean((predictions - y) ** 2), 1e-9)
    assert_allclose(result["tuned/chosen"].sum(axis=-1), 1)


@pytest.mark.slow
def test_a_python_estimator_gives_the_same_split(cli):
    noisy_plane(cli, 40)
    own = cli.run(TABLE, "--lambda 2 --standardize=no --trials 3")
    theirs = cli.run(TABLE, "--estimator 'sklearn.linear_model.Ridge(2)' --trials 3")
    for name in ("loss", "variance", "bias2", "variance_se", "loss_test_se"):
        assert_allclose(theirs[name], own[name], rtol=1e-8)


def test_the_halves_of_a_test_table(cli):
    """With the mean as the model, a kept half gives the other, and both give every statistic."""
    _, y = noisy_plane(cli, 30)
    tested = np.random.default_rng(1).normal(size=(9, 4))
    write_table(cli.folder / "test.csv", "abcy", tested)
    result = cli.run(TABLE, "--test-data test.csv -K 0 --lambda 0 --trials 6 --keep-fits 6")
    assert_array_equal(result["n"], [15, 30])
    first = result["fits/targets"][0, 0, :, :15].mean(axis=1, keepdims=True)
    second = 2 * y.mean() - first
    assert len(np.unique(first)) == 6
    assert result.cell("variance", n=15) == pytest.approx(np.mean((first - second) ** 2) / 2)
    product = (first - tested[:, -1]) * (second - tested[:, -1])
    assert result.cell("bias2", n=15) == pytest.approx(product.mean())


@pytest.mark.parametrize("basis", ["polynomial", "fourier --period 9"])
def test_coefficients_are_in_the_tables_own_units(cli, basis):
    x = np.random.default_rng(0).uniform(20, 26, 40)
    write_table(cli.folder / "t.csv", "xy", np.column_stack([x, np.sin(x)]))
    result = cli.run(TABLE, f"--basis {basis} -K 1,3 --lambda 0.1 --at 21,25 --keep-fits 2")
    at, weights = result["pointwise/x"], np.nan_to_num(result["fits/coefficients"])
    features = [at**k for k in range(4)]
    if "fourier" in basis:
        waves = [wave(2 * np.pi * k * at / 9) for k in (1, 2, 3) for wave in (np.sin, np.cos)]
        features = [at**0, *waves]
    assert_allclose(weights @ np.array(features), result["fits/prediction"], atol=1e-9)
    assert np.isfinite(result["pointwise/variance"][:, 0]).all()
    assert np.isnan(result["pointwise/variance"][:, 1]).all()


def test_a_forests_own_variance_falls_with_its_trees(cli):
    few, many = (
        cli.run(*HOUSES, f"--learner forest -K 6 --trees {trees} --split-variance --samples 60")
        for trees in (2, 20)
    )
    ratio = few.cell("variance_learner") / many.cell("variance_learner")
    assert ratio == pytest.approx(10, rel=0.15)


@pytest.mark.slow
@pytest.mark.parametrize(
    "model", ["--learner forest --trees 4 --split-variance", "--tune=cv:3", "--learner knn"]
)
def test_ranks_shards_and_resumes_give_the_same_bits(cli, model):
    study = (*HOUSES, model, "--keep-fits 2 --trials 7")
    straight = cli.run(*study)
    assert cli.run(*study, ranks=3).differences(straight) == []
    shards = [cli.run(*study, f"--shard {index}/2").path for index in range(2)]
    assert cli.call("merge", *shards, "-o merged.h5").returncode == 0
    assert cli.call("run", *HOUSES, model, "--keep-fits 2 --trials 3 -o part.h5").returncode == 0
    assert cli.call("run", *study, "--resume -o part.h5", ranks=2).returncode == 0
    expected = cli.call("show --csv", straight.path).stdout
    assert [cli.call("show --csv", name).stdout for name in ("merged.h5", "part.h5")] == [
        expected
    ] * 2


@pytest.mark.slow
def test_the_estimates_and_their_errors_against_the_truth(program):
    coverages = []
    for setting in table_calibration.SETTINGS[:3:2]:
        summary = table_calibration.calibrate(program, setting, tables=40)
        for name, (error, doubt, covered) in summary.items():
            assert abs(error) < max(0.03, 3 * doubt), (setting.name, name)
            coverages.append(covered)
    assert min(coverages) >= 0.8
    assert np.mean(coverages) >= 0.9


@pytest.mark.parametrize("scheme", ["subsample", "bootstrap"])
def test_copies_of_a_row_never_help(cli, scheme):
    rows = np.random.default_rng(0).normal(size=(100, 3))
    write_table(cli.folder / "t.csv", "aby", np.tile(rows, (2, 1)))
    study = (TABLE, f"--learner knn -K 1 --test-folds 10 --resample {scheme} --trials 10")
    assert cli.run(*study)["loss"].min() > 1.4  # twice the noise, were there no luck
    assert cli.run(*study, "--groups none")["loss"].min() < 1


@pytest.mark.slow
def test_an_estimators_own_folds_meet_copies_only_in_a_bootstrap(cli):
    noisy_plane(cli, 40)
    study = (TABLE, "--estimator 'sklearn.linear_model.RidgeCV()' --trials 2")
    assert cli.run(*study).warnings == []
    assert "both sides of its folds" in cli.run(*study, "--resample bootstrap").stderr


def test_a_table_that_is_zipped_again_resumes(cli):
    noisy_plane(cli, 40)
    for trials in (2, 4):
        packed = gzip.compress((cli.folder / "t.csv").read_bytes(), trials, mtime=trials)
        (cli.folder / "t.gz").write_bytes(packed)
        process = cli.call(f"run --data t.gz --target y --trials {trials} --resume")
        assert process.returncode == 0, process.stderr
    assert "Resuming after 2 trials" in process.stderr


def test_groups_stay_together_in_folds_halves_and_tuning(cli):
    """The input names the group and the target is its effect, so any leak shows."""
    rng = np.random.default_rng(0)
    group = np.repeat(np.arange(60), rng.integers(2, 9, 60))
    x, y = (rng.normal(size=60)[group] + 1e-4 * rng.normal(size=len(group)) for _ in range(2))
    write_table(cli.folder / "t.csv", "gxy", np.column_stack([group, x, y]))
    result = cli.run(TABLE, "--groups g --learner knn -K 1,40 --tune=cv:5")
    assert list(result["table/features"]) == ["x"]
    assert all(len(set(result["table/test_fold"][group == g])) == 1 for g in range(60))
    assert result["loss"][..., 0, 0].min() > 1.2 * y.var()
    assert result["variance"][0, 0, 0, 0, 0] > 0.6 * y.var()
    assert result["tuned/score"].min() > 0.7 * y.var()
    assert "cv:5" in cli.refusal("run", TABLE, "--groups g --tune=loo")


@pytest.mark.parametrize(
    ("rows", "options", "words"),
    [
        (8, "", ["10 test folds", "8 rows", "--test-folds 8"]),
        (2, "", ["2 rows", "too few"]),
        (2, "--test-fraction 0.5", ["1 row", "halves"]),
        (40, "--samples 37", ["36 training rows", "bootstrap"]),
    ],
)
def test_too_few_rows_are_refused(cli, rows, options, words):
    noisy_plane(cli, rows)
    message = cli.refusal("run", TABLE, options)
    assert [word for word in words if word not in message] == [], message


def test_too_few_groups_are_refused(cli):
    rows = np.random.default_rng(0).normal(size=(40, 2))
    write_table(cli.folder / "t.csv", "gxy", np.column_stack([np.arange(40) % 4, rows]))
    message = cli.refusal("run", TABLE, "--groups g")
    assert "4 groups" in message
    assert "--test-folds 4" in message
    assert "rest on only 4 groups" in cli.run(TABLE, "--groups g --test-folds 4").stderr
    assert "leave 20 to 30 rows" in cli.run(TABLE, "--groups g --test-folds 3").stderr


def test_test_rows_that_were_trained_on_get_a_warning(cli):
    noisy_plane(cli, 30)
    (warning,) = cli.run(TABLE, "--test-data t.csv --quiet").warnings
    assert "shares 30 rows" in warning


@pytest.mark.slow
@pytest.mark.parametrize("scheme", ["subsample", "bootstrap"])
def test_memory_does_not_grow_with_the_folds(cli, scheme):
    noisy_plane(cli, 20_000)
    options = f"{TABLE} --resample {scheme} --learner tree -K 2 --test-folds 300 --trials 2"

    def limit_data():
        resource.setrlimit(resource.RLIMIT_DATA, (200 << 20, 200 << 20))

    command = [cli.executable, "run", *options.split()]
    done = subprocess.run(command, cwd=cli.folder, preexec_fn=limit_data, check=False)
    assert done.returncode == 0


def test_red_wines_copies_do_not_flatter_one_neighbour(cli):
    path = public_data("winequality-red.csv")
    rows = np.loadtxt(path, delimiter=";", skiprows=1)
    study = ("--data", path, "--target quality --learner knn -K 1 --trials 1")
    result = cli.run(*study)
    folds, copies = result["table/test_fold"], np.unique(rows, axis=0, return_inverse=True)[1]
    assert len(set(zip(copies.ravel(), folds, strict=True))) == 1599 - 240
    model = make_pipeline(StandardScaler(), KNeighborsRegressor(1))
    errors = cross_val_predict(model, rows[:, :-1], rows[:, -1], cv=PredefinedSplit(folds))
    loss = result["loss"].ravel()[1]
    assert loss == pytest.approx(np.mean((errors - rows[:, -1]) ** 2), rel=1e-9)
    assert cli.run(*study, "--groups none")["loss"].ravel()[1] < 0.85 * loss
