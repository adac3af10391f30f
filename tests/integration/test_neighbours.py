"""--learner knn, against scikit-learn, the definition and exact values."""

import numpy as np
import pytest
from learner_refits import assert_same_at_points, assert_same_on_table, smooth_rows, tables
from numpy.testing import assert_allclose
from program_driver import STUDIES
from refit_oracle import training_sets
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

KNN = "--learner knn"


def scikit(x, y, k, _):
    # Its brute force multiplies the squares out, which loses digits away from the origin.
    return KNeighborsRegressor(min(k, len(y)), algorithm="kd_tree").fit(x, y).predict


def scaled_scikit(x, y, k, _):
    model = KNeighborsRegressor(k, algorithm="kd_tree")
    return make_pipeline(StandardScaler(), model).fit(x, y).predict


def sharing(x, y, k, _):
    """The definition, in whole numbers of tenths: rows that tie share the places that are left."""

    def predict(points):
        distances = np.sum((np.rint(10 * points)[:, None] - np.rint(10 * x)) ** 2, axis=2)
        last = np.partition(distances, k - 1, axis=1)[:, [k - 1]]
        nearer, tied = distances < last, distances == last
        share = (k - nearer.sum(axis=1)) / tied.sum(axis=1)
        return (nearer @ y + share * (tied @ y)) / k

    return predict


@pytest.mark.parametrize("samples", [1, 2, 9, 64, 1500])
@pytest.mark.slow(after=1)
def test_one_input_matches_scikit_learn_also_with_k_past_n(vector_cli, samples):
    options = f"--samples {samples} -K 1,2,7,8,63,64,70 --at lin:-3:13:37 --trials 2 --keep-fits 2"
    assert_same_at_points(vector_cli.run(KNN, options), scikit)


@pytest.mark.parametrize(
    ("rows", "inputs", "options"),
    [
        (120, 10, "-K 1,3,50 --samples 100"),
        (120, 4, "-K 1,3,50"),
        (1300, 3, "-K 1,2,15 --samples 1201"),
        (2500, 7, "-K 1,9"),
        (1500, 2, "-K 5,300"),
    ],
)
@pytest.mark.slow(after=1)
def test_tables_match_scikit_learn(vector_cli, rows, inputs, options):
    test = smooth_rows(171, inputs, 1)
    test[:10, :-1] *= 30  # far outside the training rows
    source = tables(vector_cli, smooth_rows(rows, inputs, 0), test)
    result = vector_cli.run(KNN, source, options, "--trials 2 --keep-fits 2")
    assert_same_on_table(result, test, scikit)


@pytest.mark.parametrize("rows", [60, 1200])
def test_standardizing_matches_a_pipeline_and_ignores_a_constant_column(cli, rows):
    units = [1e6, 1, 1e-4, 0, 1]
    train, test = smooth_rows(rows, 4, 0) * units + 3, smooth_rows(50, 4, 1) * units + 3
    options = "--standardize -K 1,6 --trials 3 --keep-fits 3"
    assert_same_on_table(cli.run(KNN, tables(cli, train, test), options), test, scaled_scikit)


@pytest.mark.slow(after=2)
@pytest.mark.parametrize("scaling", ["", "--standardize"])
@pytest.mark.parametrize(("scale", "shift"), [(1, 2.0**32), (2.0**-700, 0), (2.0**300, 0)])
def test_the_origin_and_the_unit_change_nothing(cli, scaling, scale, shift):
    def run(scale, shift):
        train, test = smooth_rows(80, 3, 0), smooth_rows(40, 3, 1)
        for rows in (train, test):
            rows[:, :-1] = rows[:, :-1] * scale + shift
        return cli.run(KNN, tables(cli, train, test), scaling, "-K 1:9 --trials 5")

    moved, plain = run(scale, shift), run(1, 0)
    for name in ("loss", "variance", "train_loss"):
        assert_allclose(moved[name], plain[name], 1e-12)


def test_an_outlier_does_not_blur_the_other_distances(vector_cli):
    train, test = smooth_rows(90, 2, 0), smooth_rows(40, 2, 1)
    train[::30, 0] = 1e15, 3e15, 7e15
    options = "-K 1,4 --samples 80 --trials 2 --keep-fits 2"
    result = vector_cli.run(KNN, tables(vector_cli, train, test), options)
    predictions = [scikit(x, y, 1, 0)(test[:, :-1]) for x, y in training_sets(result)]
    assert_allclose(result.cell("loss", K=1), np.mean((predictions - test[:, -1]) ** 2), 1e-10)


@pytest.mark.slow(after=2)
@pytest.mark.parametrize(
    ("rows", "inputs", "levels"), [(40, 2, 1), (70, 2, 4), (900, 2, 40), (1700, 10, 2)]
)
def test_rows_at_equal_distances_share_their_places(vector_cli, rows, inputs, levels):
    random = np.random.default_rng(0)
    table = np.column_stack(
        [random.integers(levels, size=(rows + 30, inputs)) / 10, random.normal(size=rows + 30)]
    )
    options = f"-K 1,2,13 --samples {rows - 5} --trials 2 --keep-fits 2"
    result = vector_cli.run(KNN, tables(vector_cli, table[30:], table[:30]), options)
    assert_same_on_table(result, table[:30], sharing)


def test_fixed_inputs_give_the_textbook_bias_and_variance(cli):
    """Equation 7.10 of The Elements of Statistical Learning."""
    problem = "--truth x^2 --inputs grid:0:1 --samples 21 --sigma 0.5 --at 0.01,0.43,0.99"
    result = cli.run(KNN, problem, "-K 1,2,5,21 --trials 4000")
    x, grid = result["pointwise/x"], np.linspace(0, 1, 21)
    nearest = grid[np.argsort(np.abs(x[:, None] - grid), axis=1)]
    for k in result["K"]:
        bias2 = (x**2 - np.mean(nearest[:, :k] ** 2, axis=1)) ** 2
        for name, exact in {"bias2": bias2, "variance": 0.25 / k}.items():
            found = result.cell(f"pointwise/{name}", K=k)
            assert np.all(abs(found - exact) < 4 * result.cell(f"pointwise/{name}_se", K=k))


def test_the_shipped_study_wants_more_neighbours_with_more_samples(cli):
    result = cli.run(STUDIES / "neighbours.ini", "--trials 200")
    few, many = result["K"][result["loss"][0, :, 0, :, 0].argmin(axis=1)]
    assert 1 < few < many < result["K"][-1]


@pytest.mark.parametrize("option", ["--complexity 0:3", "--lambda 1", "--min-leaf 2"])
def test_what_does_not_apply_is_refused_by_name(cli, option):
    assert option.split()[0] in cli.refusal("run", KNN, option)


@pytest.mark.parametrize(
    "draw",
    [
        "rng.normal(size=(m, 40))",
        "rng.integers(2, size=(m, 9)) / 10 + 2000",
        "rng.standard_cauchy((m, 12)) ** 3",
        "1e-6 * rng.normal(size=(m, 12)) + rng.integers(2, size=(m, 1))",
    ],
    ids=["plain", "ties and copies", "outliers", "tight clusters"],
)
@pytest.mark.slow(after=1)
def test_many_inputs_have_their_exact_neighbours(vector_cli, draw):
    study = f"--inputs 'python:lambda rng, m: {draw}' --truth 0 --samples 701 --learner knn"
    result = vector_cli.run(study, "-K 2,9,25 --trials 1 --keep-fits 1 --test-size 9")
    x, y = result["fits/inputs"][0, 0], result["fits/targets"].ravel()
    distances = np.sum((x[:, None] - x) ** 2, axis=2)
    tolerance = 1e-9 if "2000" in draw else 1e-12
    for k, own in zip(result["K"], result["train_loss"].ravel(), strict=True):
        last = np.sort(distances)[:, [k - 1]]
        tied = np.isclose(distances, last, rtol=tolerance, atol=0)
        inside = (distances < last) & ~tied
        fitted = (inside @ y + (k - inside.sum(axis=1)) * (tied @ y) / tied.sum(axis=1)) / k
        assert_allclose(own, np.mean((y - fitted) ** 2), rtol=1e-9)
