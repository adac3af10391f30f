"""--learner tree and forest, against scikit-learn and published values."""

import itertools
import math

import numpy as np
import pytest
from learner_refits import (
    FRIEDMAN,
    assert_same_at_points,
    assert_same_on_table,
    refits,
    smooth_rows,
    tables,
)
from numpy.testing import assert_allclose
from program_driver import STUDIES
from scipy import stats
from sklearn.ensemble import RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor

TREE = "--learner tree"
FOREST = "--learner forest"


def scikit(min_leaf=1, weights=None):
    def fit(x, y, depth, alpha):
        if depth == 0:
            return lambda points: np.full(len(points), np.average(y, weights=weights))
        model = DecisionTreeRegressor(
            max_depth=depth, ccp_alpha=alpha, min_samples_leaf=min_leaf, random_state=0
        )
        return model.fit(x, y, sample_weight=weights).predict

    return fit


@pytest.mark.parametrize(("samples", "min_leaf"), [(1, 1), (2, 1), (5, 3), (60, 1), (300, 4)])
@pytest.mark.slow(after=1)
def test_every_depth_and_pruning_matches_scikit_learn(cli, samples, min_leaf):
    grid = f"-K 0,1,2,5,13,1000 --lambda 0,0.003,0.05,9 --samples {samples} --min-leaf {min_leaf}"
    result = cli.run(TREE, grid, "--at lin:-1:11:45 --trials 3 --keep-fits 3")
    assert_same_at_points(result, scikit(min_leaf))


def test_the_sum_scale_is_n_times_the_mean_scale(cli):
    common = "--samples 32 -K 9 --trials 20"
    mean = cli.run(TREE, common, "--lambda 0.0625")
    assert cli.run(TREE, common, "--lambda 2 --lambda-scale sum")["loss"] == mean["loss"]


def test_a_table_with_repeats_skew_and_a_constant_column_matches_scikit_learn(cli):
    """In leaves this large, two inputs do not part the rows alike, so there are no ties."""
    train, test = smooth_rows(600, 5, 0), smooth_rows(99, 5, 1)
    for rows in (train, test):
        rows[:, 1] = 7
        rows[:, 2] = np.floor(rows[:, 2] * 4)
        rows[:, 4] = np.float32(np.exp(12 * rows[:, 4]))
    grid = "-K 1,3,20 --lambda 0,0.002,0.02 --min-leaf 20 --trials 3 --keep-fits 3"
    assert_same_on_table(cli.run(TREE, tables(cli, train, test), grid), test, scikit(20))


def test_small_leaves_have_scikit_learns_training_loss(cli):
    """Inputs that tie part the training rows alike, so this does not depend on which is chosen."""
    grid = "-K 2,6,9,50 --lambda 0,0.01,0.3 --trials 3 --keep-fits 3"
    result = cli.run(
        TREE, f"--truth '{FRIEDMAN}' --dim 10 --inputs uniform:0:1 --samples 200", grid
    )
    _, train_loss = refits(result, np.zeros((1, 10)), scikit())
    assert_allclose(result["train_loss"][0, 0, 0], train_loss, 1e-10, 1e-20)


def test_a_split_that_gains_nothing_is_made_and_survives_pruning_by_its_children(cli):
    rows = np.array([[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]])
    options = "--resample subsample --samples 4 -K 1,2 --lambda 0,0.08,0.09 --trials 4"
    result = cli.run(TREE, tables(cli, rows, rows), options)
    assert_allclose(result["loss"][0, 0, 0], [[0.25, 0.25, 0.25], [0, 0, 0.25]], atol=1e-15)


@pytest.mark.parametrize("learner", [TREE, FOREST + " --trees 3"])
def test_the_origins_change_nothing(cli, learner):
    def run(shift):
        train, test = smooth_rows(80, 3, 0), smooth_rows(40, 3, 1)
        for rows in (train, test):
            rows[:, -1] = np.round(rows[:, -1] * 2**16) / 2**16
        source = tables(cli, train + shift, test + shift)
        return cli.run(learner, source, "-K 2,30 --lambda 0,0.01 --trials 20")

    assert_allclose(run(2.0**30)["loss"], run(0)["loss"], 1e-6)


def test_with_one_input_a_full_tree_is_the_nearest_neighbour(cli):
    tree, nearest = (cli.run(f"--learner {x} --trials 50") for x in ("tree -K 50", "knn -K 1"))
    for name in ("bias2", "variance"):
        assert_allclose(tree[name], nearest[name], 1e-10)


@pytest.mark.parametrize("learner", [TREE, FOREST + " --trees 4 --split-inputs 2"])
def test_a_cell_does_not_depend_on_the_rest_of_the_grid(cli, learner):
    problem = "--truth x1*x2 --dim 4 --test-size 300 --trials 16"
    whole = cli.run(learner, problem, "-K 1:12 --lambda 0,0.1,2")
    alone = cli.run(learner, problem, "-K 5 --lambda 0.1")
    assert_allclose(alone.cell("loss"), whole.cell("loss", K=5, lambda_=0.1), 1e-12)


@pytest.mark.slow(after=1)
@pytest.mark.parametrize("rows", [2, 41])
@pytest.mark.parametrize("learner", [TREE, FOREST + " --trees 1 --split-inputs 3"])
def test_no_input_is_favoured_in_a_tie(cli, learner, rows):
    """Four inputs part the rows alike, each in another order. A test row that looks high to one of
    them alone is predicted high as often as that one is chosen."""
    random = np.random.default_rng(0)
    high = np.arange(rows) % 2
    x = high[:, None] + random.uniform(0, 0.1, (rows, 4))
    train = np.column_stack([x, 1000 * high + random.normal(0, 0.01, rows)])
    options = f"--resample subsample --samples {rows} -K 1 --trials 4000"
    losses = []
    for chosen in np.eye(4):
        result = cli.run(learner, tables(cli, train, np.tile([*chosen, 0], (2, 1))), options)
        losses.append((result.cell("loss"), result.cell("loss_se")))
    # A quarter of the bootstrap samples of two rows hold only the high one, and half hold both.
    share = 1 / 4 + 1 / 8 if rows == 2 and learner != TREE else 1 / 4
    for loss, error in losses:
        assert abs(loss - share * 1000**2) < 4 * error


@pytest.mark.slow(after=1)
@pytest.mark.parametrize("min_leaf", [1, 2])
def test_each_tree_of_a_forest_is_scikit_learns_on_a_fair_bootstrap_sample(cli, min_leaf):
    rows, trials = smooth_rows(5, 1, 3), 1500
    grid = f"-K 0,1,4 --lambda 0,0.03 --min-leaf {min_leaf} --at lin:0:1:23"
    options = f"--trees 1 --resample subsample --samples 5 --trials {trials} --keep-fits {trials}"
    result = cli.run(FOREST, tables(cli, rows, rows), grid, options)
    found = np.moveaxis(result["fits/prediction"][0, 0, 0], 2, 0).reshape(trials, -1)

    counts, chances = [], []
    for draw in itertools.combinations_with_replacement(range(5), 5):
        weights = np.bincount(draw, minlength=5)
        fit = scikit(min_leaf, weights)
        expected = [
            fit(rows[:, :1], rows[:, 1], depth, alpha)(result["pointwise/x"][:, None])
            for depth, alpha in itertools.product([0, 1, 4], [0, 0.03])
        ]
        counts.append(np.sum(np.abs(found - np.ravel(expected)).max(axis=1) < 1e-12))
        chances.append(math.factorial(5) / math.prod(map(math.factorial, weights)) / 5**5)
    assert sum(counts) == trials
    _, kinds = np.unique(chances, return_inverse=True)
    pooled = np.bincount(kinds, counts), trials * np.bincount(kinds, chances)
    assert stats.chisquare(*pooled).pvalue > 1e-4


@pytest.mark.slow
@pytest.mark.parametrize("split_inputs", [1, 3, 5])
def test_a_forest_agrees_with_scikit_learns_on_one_training_set(cli, split_inputs):
    """Two columns are constant, and a draw of inputs that meets only those must go on."""
    train, test = smooth_rows(60, 5, 0), smooth_rows(80, 5, 1)
    train[:, 1:3] = 0.5
    options = f"--resample subsample --samples 60 -K 4 --split-inputs {split_inputs}"
    result = cli.run(FOREST, tables(cli, train, test), options, "--trees 5 --trials 2000")
    forest = RandomForestRegressor(1000, max_depth=4, max_features=split_inputs, random_state=0)
    forest.fit(train[:, :-1], train[:, -1])
    for name, rows in {"loss": test, "train_loss": train}.items():
        fives = np.reshape([tree.predict(rows[:, :-1]) for tree in forest], (200, 5, -1))
        losses = np.mean((fives.mean(axis=1) - rows[:, -1]) ** 2, axis=1)
        assert abs(result.cell(name) - losses.mean()) < 4 * stats.sem(losses) * np.sqrt(1.1)


@pytest.mark.slow(after=1)
@pytest.mark.parametrize(
    ("study", "bias2", "variance"),
    [
        ("tree.ini", (0.000078, 3e-6), (0.01460, 5e-5)),
        ("bagging.ini", (0.00039, 1e-5), (0.00906, 4e-5)),
    ],
)
def test_the_shipped_studies_give_the_values_of_scikit_learns_example(cli, study, bias2, variance):
    """Each value comes with its standard error, from 10,000 trials with scikit-learn."""
    result = cli.run(STUDIES / study, "-K 50 --lambda 0")
    for name, error_name, (value, error) in [
        ("bias2_unbiased", "bias2_se", bias2),
        ("variance", "variance_se", variance),
    ]:
        assert abs(result.cell(name) - value) < 4 * np.hypot(error, result.cell(error_name))


def test_a_forest_has_the_bias_of_one_of_its_trees(cli):
    """Equation 15.10 of The Elements of Statistical Learning."""
    one, many = (
        cli.run(STUDIES / "bagging.ini", f"-K 2 --trials 4000 --trees {trees} --seed {trees}")
        for trees in (1, 20)
    )
    gap = one.cell("bias2_unbiased") - many.cell("bias2_unbiased")
    assert abs(gap) < 4 * np.hypot(one.cell("bias2_se"), many.cell("bias2_se"))
    assert many.cell("variance") < 0.7 * one.cell("variance")


@pytest.mark.parametrize(
    ("learner", "option"),
    [
        (TREE, "--min-leaf 0"),
        (TREE, "--trees 5"),
        (TREE, "--standardize"),
        (FOREST, "--min-leaf 1.5"),
        (FOREST, "--trees 0"),
        (FOREST, "--trees 1e7"),
        (FOREST, "--split-inputs 0"),
        (FOREST, "--split-inputs sqrt"),
        (FOREST + " --truth x1 --dim 3", "--split-inputs 4"),
        (f"{FOREST} --data {STUDIES / 'houses.csv'} --target price", "--split-inputs 8"),
    ],
)
@pytest.mark.slow(after=6)
def test_bad_options_are_refused_by_name(cli, learner, option):
    assert option.split()[0] in cli.refusal("run", learner, option)


def test_a_forest_that_sorts_at_its_nodes_grows_the_same_trees(cli):
    """Constant inputs are passed over, so that the same one is tried however many there are."""
    draw = "lambda rng, m: numpy.pad(rng.random((m, 1)).round(3), [(0, 0), (0, {})])"
    study = "--learner forest --split-inputs 1 --trees 5 --truth 'sin(9*x1)' --samples 5000 -K 3,30"
    narrow, wide = (
        cli.run(study, f"--inputs 'python:{draw.format(constants)}' --trials 2 --test-size 99")
        for constants in (1, 9)
    )
    assert_allclose(wide["loss"], narrow["loss"], rtol=1e-12)
