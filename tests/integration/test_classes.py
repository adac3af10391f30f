"""The split of a classifier's losses, against known values and against its definition."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from program_driver import Result
from scipy.special import softmax, xlogy

SIGMOID = "--probability '1/(1+exp(-3*x))' --inputs uniform:-1:1"
THREE = "--probability 'exp(2*x);1;exp(-2*x)' --inputs grid:-1:1 --samples 21 --at lin:-1:1:21"
METRICS = ["zero-one", "brier", "kohavi-wolpert", "log"]
ALL = "--metric " + ",".join(METRICS)
TWONORM = (
    "--inputs 'python:lambda rng, m: rng.normal(size=(m, 20))"
    " + rng.choice([-2, 2], (m, 1)) / 20**.5'"
    " --probability 'python:lambda X: 1 / (1 + numpy.exp(-4 / 20**.5 * X.sum(axis=1)))'"
)

# From long simulations in NumPy: the 0-1 variance, then the Brier and the log bias and variance.
KNOWN = {
    "logistic --lambda 0.1": (0.00609, 0.00012, 0.00570, 0.00001, 0.01944),
    "logistic --lambda 1": (0.00876, 0.00573, 0.00441, 0.01717, 0.01174),
    "logistic --lambda 10": (0.0601, 0.05189, 0.00430, 0.12870, 0.00909),
    "knn -K 1": (0.08727, 0, 0.15127, 0.1060, 1.0313),
    "knn -K 5": (0.03067, 0.00003, 0.03065, 0.0389, 0.1471),
    "tree -K 1": (0.0213, 0.00327, 0.03042, 0.0130, 0.0994),
    "tree -K 3": (0.0634, 0.00022, 0.0682, 0.0522, 0.3727),
}


def is_near(result, name, expected, index=..., slack=1e-5):
    value = result["bias2_unbiased" if name == "bias2" else name][index]
    return np.all(np.abs(value - expected) <= 4 * result[f"{name}_se"][index] + slack)


@pytest.mark.parametrize("model", KNOWN)
@pytest.mark.slow(after=1)
def test_the_sigmoid_has_its_known_split(cli, model):
    result = cli.run(SIGMOID, "--metric zero-one,brier,log --trials 6000 --learner", model)
    variance, *rest = KNOWN[model]
    assert_allclose(result["noise"].ravel(), [0.214853, 0.150858, 0.466937], atol=1e-6)
    for metric, (bias, spread) in enumerate([(0, variance), rest[:2], rest[2:]]):
        assert is_near(result, "bias2", bias, metric)
        assert is_near(result, "variance", spread, metric)


def test_straying_helps_where_the_main_prediction_is_wrong(cli):
    result = cli.run(
        SIGMOID.replace("-3*x", "1.5-3*x"), "--learner logistic --lambda 10 --trials 6000"
    )
    assert_allclose(result["noise"], 0.195639, atol=1e-6)
    assert is_near(result, "bias2", 0.08609)
    assert is_near(result, "variance", -0.00493)
    assert result["variance"] < 0


@pytest.mark.slow
def test_a_full_tree_on_twonorm_has_its_known_split(cli):
    result = cli.run(TWONORM, "--learner tree -K 300 --samples 300 --test-size 40000 --trials 300")
    assert_allclose(result["noise"], 0.02275, atol=4 * 0.07 / 200)
    assert_allclose(result["bias2"], 0.0028, atol=0.001)  # nearly all from the finite trials
    assert abs(result["bias2_unbiased"]) < 0.0013  # scikit-learn's plain bias at 1,000 trials
    assert is_near(result, "variance", 0.1922, slack=0.002)


def votes_of(shares):
    best = shares >= shares.max(axis=-2, keepdims=True) - 1e-10
    return best / best.sum(axis=-2, keepdims=True)


def split_by_definition(metric, p, q):
    """Noise, bias and variance at each point. `p` is (class, x), and `q` has a trial in front."""
    votes = votes_of(q).mean(axis=0)
    if metric == "zero-one":
        main = np.sum(p * votes_of(votes), axis=0)
        return 1 - p.max(axis=0), p.max(axis=0) - main, main - np.sum(p * votes, axis=0)
    if metric == "log":
        logs = np.log(0.99 * q + 0.01 / len(p)).mean(axis=0)
        bias = np.sum(xlogy(p, p / softmax(logs, axis=0)), axis=0)
        return -xlogy(p, p).sum(axis=0), bias, -np.log(np.exp(logs).sum(axis=0))
    mean = q.mean(axis=0) if metric == "brier" else votes
    spread = q.var(axis=0) if metric == "brier" else votes * (1 - votes)
    return (
        (1 - np.sum(p**2, axis=0)) / 2,
        np.sum((mean - p) ** 2, axis=0) / 2,
        spread.sum(axis=0) / 2,
    )


def test_the_statistics_are_those_of_the_kept_probabilities(cli):
    result = cli.run(THREE, ALL, "--learner knn -K 4 --label-noise 0.3 --trials 41 --keep-fits 41")
    x = np.linspace(-1, 1, 21)
    p = 0.7 * softmax([2 * x, 0 * x, -2 * x], axis=0) + 0.1
    assert_allclose(result["pointwise/truth"], p)
    assert list(result["class_"]) == ["0", "1", "2"]
    for index, metric in enumerate(METRICS):
        q = result["fits/prediction"][index].squeeze()
        parts = dict(
            zip(("noise", "bias2", "variance"), split_by_definition(metric, p, q), strict=True)
        )
        for name, expected in {**parts, "loss": sum(parts.values())}.items():
            assert_allclose(result[f"pointwise/{name}"][index].squeeze(), expected, atol=1e-7)
            assert_allclose(result[name][index], expected.mean(), atol=1e-7)
        votes = votes_of(q).mean(axis=0)
        assert_allclose(
            result["pointwise/mean_prediction"][index].squeeze(), q.mean(axis=0), atol=1e-9
        )
        assert_allclose(result["error_rate"][index], 1 - np.sum(p * votes, axis=0).mean())
    assert_allclose(result["disagreement"][0], 1 - votes.max(axis=0).mean())
    labels = result["fits/targets"].squeeze().astype(int)
    right = np.take_along_axis(votes_of(q), labels[:, None], axis=1)
    assert_allclose(result["train_loss"][0], 1 - right.mean())


def test_labels_are_drawn_with_the_noisy_probabilities(cli):
    study = "--probability '6;3;1' --label-noise 0.3 --learner tree -K 0 --samples 50000"
    labels = cli.run(study, "--trials 1 --keep-fits 1")["fits/targets"].ravel().astype(int)
    assert_allclose(np.bincount(labels) / 50000, [0.52, 0.31, 0.17], atol=0.009)


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.slow
def test_the_corrected_bias_of_few_trials_is_that_of_many(cli, metric):
    study = f"{SIGMOID} --learner knn -K 3 --metric {metric}"
    truth = cli.run(study, "--trials 20000")["bias2_unbiased"].item()
    few = [cli.run(study, f"--trials 32 --seed {seed}") for seed in range(1, 13)]
    plain, corrected = (
        np.array([run[name].item() for run in few]) for name in ("bias2", "bias2_unbiased")
    )
    error = corrected.std(ddof=1) / np.sqrt(len(few))
    assert abs(corrected.mean() - truth) < 4 * error
    assert plain.mean() > corrected.mean()


EVERYTHING = f"{THREE} {ALL} --learner knn -K 1,4 --label-noise 0,0.2 --tune cv:3 --keep-fits 2"


@pytest.mark.slow
def test_ranks_shards_and_resumes_give_the_same_bits(cli):
    straight = cli.run(EVERYTHING, "--trials 71")
    assert cli.run(EVERYTHING, "--trials 71", ranks=3).differences(straight) == []
    for shard, trials in [(0, 21), (0, 71), (1, 71)]:
        done = cli.call(
            "run", EVERYTHING, f"--trials {trials} --shard {shard}/2 --resume -o {shard}.h5"
        )
        assert done.returncode == 0, done.stderr
    done = cli.call("merge 1.h5 0.h5 -o all.h5")
    assert Result(cli.folder / "all.h5", done).differences(straight) == []


def test_each_metric_tunes_for_itself_and_equals_its_run_alone(cli):
    study = f"{SIGMOID} --learner tree -K 0:4 --tune cv:3 --trials 40"
    together = cli.run(study, ALL)
    for index, metric in enumerate(METRICS):
        alone = cli.run(study, "--metric", metric)
        for name in (
            "loss",
            "bias2",
            "variance_se",
            "excess_loss_se",
            "tuned/loss",
            "tuned/chosen",
        ):
            assert_array_equal(together[name][index], alone[name])
    assert not np.array_equal(together["tuned/chosen"][0], together["tuned/chosen"][3])


@pytest.mark.slow
def test_python_functions_give_what_formulas_do(cli):
    study = "--inputs uniform:-1:1 --learner knn -K 3 --trials 20"
    formula = cli.run(study, "--probability '1;exp(x);exp(2*x)'")
    function = cli.run(
        study, "--probability 'python:lambda X: scipy.special.softmax(X * [0, 1, 2], 1)'"
    )
    assert_allclose(function["loss"], formula["loss"], rtol=1e-9)


@pytest.mark.slow
def test_python_inputs_serve_a_regression_on_any_ranks(cli):
    study = (
        "--inputs 'python:lambda rng, m: rng.exponential(size=(m, 2))' --truth x1*x2 --trials 300"
    )
    result = cli.run(study, "--lambda 1 --keep-fits 300")
    assert_allclose(result["fits/inputs"].mean(), 1, atol=0.025)
    assert cli.run(study, "--lambda 1 --keep-fits 300", ranks=2).differences(result) == []


@pytest.mark.parametrize(
    ("study", "cause"),
    [
        ("--probability 2*x", "--probability"),
        ("--probability 'x-5;1'", "--probability"),
        ("--probability '0;0'", "--probability"),
        ("--probability 'python:lambda X: X[:, 0]'", "--probability"),
        (f"--probability '{';'.join('1' * 1001)}'", "classes"),
        (f"{SIGMOID} --learner ridge", "regressor"),
        (f"{SIGMOID} --estimator 'sklearn.svm.SVR()'", "regressor"),
        (f"{SIGMOID} --estimator 'sklearn.svm.SVC()' --metric brier", "predict_proba"),
        (f"{SIGMOID} --sigma 1", "--label-noise"),
        (f"{SIGMOID} --split-variance", "--split-variance"),
        (f"{SIGMOID} --metric squared", "brier"),
        (f"{SIGMOID} --label-noise 1.5", "--label-noise"),
        ("--metric log --learner knn", "--probability"),
        ("--label-noise 0.1", "classes"),
    ],
    ids=lambda text: text[-40:],
)
@pytest.mark.slow(after=1)
def test_bad_input_is_refused_by_name(cli, study, cause):
    assert cause in cli.refusal("run", study, "--trials 2")


def test_an_infinite_loss_ends_the_run_and_names_the_remedy(cli):
    done = cli.call("run", SIGMOID, "--learner knn -K 1 --metric log --smoothing 0")
    assert done.returncode != 0
    assert "--smoothing" in done.stderr.splitlines()[-1]
    assert not list(cli.folder.iterdir())


@pytest.mark.slow
def test_one_runs_error_bars_are_near_the_spread_over_seeds(cli):
    study = f"{SIGMOID} --learner tree -K 3 {ALL} --trials 100"
    runs = [cli.run(study, f"--seed {seed}") for seed in range(30)]
    for name in ("loss", "variance", "error_rate"):
        ratios = [run[f"{name}_se"] for run in runs] / np.std(
            [run[name] for run in runs], axis=0, ddof=1
        )
        assert np.mean((ratios > 0.5) & (ratios < 2)) >= 0.95, name
