"""The training sets follow the distributions asked for, and expressions mean what they say."""

import numpy as np
import pytest
import refit_oracle as oracle
from numpy.testing import assert_allclose
from scipy import stats

DRAWS = "-K 0 --lambda 0 --samples 501 --trials 200 --keep-fits 200"
SIGNIFICANCE = 1e-4


@pytest.mark.parametrize(
    ("noise", "law"),
    [
        ("normal", stats.norm()),
        ("uniform", stats.uniform(-np.sqrt(3), np.sqrt(12))),
        ("laplace", stats.laplace(scale=np.sqrt(0.5))),
        ("student:5", stats.t(5, scale=np.sqrt(3 / 5))),
        ("student:2.5", stats.t(2.5, scale=np.sqrt(0.5 / 2.5))),
    ],
)
@pytest.mark.slow(after=1)
def test_noise_has_its_law_at_unit_variance(vector_cli, noise, law):
    result = vector_cli.run(DRAWS, f"--truth 0 --sigma 2 --noise {noise}")
    assert stats.kstest(result["fits/targets"].ravel() / 2, law.cdf).pvalue > SIGNIFICANCE
    assert_allclose(result["noise"], 4, rtol=1e-12)


@pytest.mark.parametrize(
    ("inputs", "law"), [("uniform:-3:5", stats.uniform(-3, 8)), ("normal:2:3", stats.norm(2, 3))]
)
def test_inputs_have_their_law_and_all_draws_are_independent(cli, inputs, law):
    result = cli.run(DRAWS, f"--inputs {inputs} --dim 2 --beta 0 --basis linear")
    x, noise = result["fits/inputs"][0], result["fits/targets"][0, 0]
    assert stats.kstest(x.ravel(), law.cdf).pvalue > SIGNIFICANCE
    streams = [x[..., 0], x[..., 1], noise]
    shifted = [np.roll(values, 1, axis) for values in streams for axis in (0, 1)]
    correlations = np.corrcoef([values.ravel() for values in streams + shifted])
    assert np.abs(correlations - np.eye(9)).max() < 4.5 / np.sqrt(noise.size)


def test_a_grid_is_the_same_in_every_trial_and_padded_with_nan(cli):
    result = cli.run("--inputs grid:1:3 --samples 3,5 -K 0 --lambda 0 --trials 4 --keep-fits 2")
    grids = [[[1, 2, 3, np.nan, np.nan]] * 2, [[1, 1.5, 2, 2.5, 3]] * 2]
    np.testing.assert_array_equal(result["fits/inputs"][..., 0], grids)
    assert np.array_equal(np.isnan(result["fits/targets"][:, 0]), np.isnan(grids))


def test_each_grid_size_is_tested_at_its_own_points(cli):
    result = cli.run("--truth x^2 --inputs grid:0:1 --samples 3,11 --sigma 0 -K 0 --lambda 0")
    assert_allclose(result["bias2"].ravel(), [np.var(np.linspace(0, 1, n) ** 2) for n in (3, 11)])


def test_noise_scale_multiplies_sigma_at_each_x(cli):
    study = "--sigma 0.5,2 -K 1,3 --lambda 0,1 --at 1,7 --trials 9 --keep-fits 9"
    plain, scaled = cli.run(study), cli.run(study, "--noise-scale '0.1 + x/5'")
    x = plain["fits/inputs"].reshape(-1, 1)
    noises = [r["fits/targets"].reshape(2, -1) - oracle.fourier_truth(x) for r in (plain, scaled)]
    assert_allclose(noises[0][1], 4 * noises[0][0], atol=1e-12)
    assert_allclose(noises[1], noises[0] * (0.1 + x[:, 0] / 5), atol=1e-12)
    problem = oracle.fourier, oracle.fourier_truth, oracle.uniform_rule(0, 10)
    expected = oracle.refit(scaled, *problem, noise_scale=lambda x: 0.1 + x[:, 0] / 5)
    oracle.assert_matches(scaled, expected, rtol=1e-9)


EXPRESSIONS = {
    "-x^2 + 2**x": lambda x: -(x**2) + 2**x,
    "2^x^0.5 - x/2/3": lambda x: 2 ** (x**0.5) - x / 6,
    "sin(pi*x) + cos(40*x)": lambda x: np.sin(np.pi * x) + np.cos(40 * x),
    "log(x) * sqrt(x) + exp(-x)": lambda x: np.log(x) * np.sqrt(x) + np.exp(-x),
    "tanh(x) + tan(x/3) + atan(x)": lambda x: np.tanh(x) + np.tan(x / 3) + np.arctan(x),
    "1/(1 + 400*(x - 2)^2)": lambda x: 1 / (1 + 400 * (x - 2) ** 2),
    "2*abs(x - 1.3) + (x > 2.7)": lambda x: 2 * np.abs(x - 1.3) + (x > 2.7),
    "x < 1.3 ? 1e-1 : max(x, 2.7)": lambda x: np.where(x < 1.3, 0.1, np.maximum(x, 2.7)),
}


@pytest.mark.parametrize("text", EXPRESSIONS)
@pytest.mark.slow(after=5)
def test_a_truth_is_evaluated_and_averaged(vector_cli, text):
    study = "--inputs uniform:1:3 --sigma 0 -K 0,1 --lambda 0.1 --trials 3 --keep-fits 3 --at 1.5"
    result = vector_cli.run(f"--truth '{text}'", study)
    truth = EXPRESSIONS[text]
    x = result["fits/inputs"].ravel()
    assert_allclose(result["fits/targets"].ravel(), truth(x), rtol=1e-12, atol=1e-12)
    assert_allclose(result["pointwise/truth"], truth(1.5), rtol=1e-12)
    rule = oracle.uniform_rule(1, 3, cuts=[1.3, 2.7], panels=64)
    expected = oracle.refit(result, oracle.fourier, lambda x: truth(x[:, 0]), rule)
    oracle.assert_matches(result, expected, rtol=1e-9)


def test_every_cell_sees_the_same_trials(cli):
    alone = cli.run("-K 3 --lambda 1 --trials 5 --keep-fits 5")
    grid = "-K 0:9 --lambda 0,1,2 --intercept free,none --samples 20,50,90 --sigma 0.1,0.8"
    among = cli.run(grid, "--trials 300 --keep-fits 5")
    assert np.array_equal(among["fits/inputs"][1, :, :50], alone["fits/inputs"][0])
    assert np.array_equal(among["fits/targets"][1, 1, :, :50], alone["fits/targets"][0, 0])


@pytest.mark.slow
def test_every_bit_of_the_seed_counts(cli):
    seeds = [0, 1, 2**32, 2**53, 2**53 + 1, 2**63, 2**64 - 2, 2**64 - 1]
    study = "-K 0 --lambda 0 --trials 2 --keep-fits 2"
    draws = [cli.run(study, f"--seed {seed}")["fits/inputs"] for seed in seeds]
    assert len(np.unique(draws)) == np.size(draws)
