"""Every solver, on every vector path, against an independent refit of the kept training sets."""

from functools import partial

import numpy as np
import pytest
import refit_oracle as oracle
from numpy.testing import assert_allclose
from program_driver import BOOTSTRAP, write_table
from refit_oracle import assert_matches, refit

ALL = "--intercept free,penalized,none"
FOURIER = (oracle.fourier, oracle.fourier_truth, oracle.uniform_rule(0, 10))


def kept(trials):
    return f"--trials {trials} --keep-fits {trials}"


def test_the_default_grid_up_to_k_13_without_a_penalty(vector_cli):
    result = vector_cli.run(kept(21), "--at 0,3.3,8.96,12")
    assert result.attrs["instruction_set"] == vector_cli.vector_path
    assert result["loss"].shape == (1, 1, 1, 14, 32)
    assert_matches(result, refit(result, *FOURIER))
    assert_allclose(result["pointwise/truth"][2], -2.012525318, rtol=1e-9)


def test_all_intercepts_with_several_sizes_and_noise_levels(vector_cli):
    grid = "--samples 19,50,131 --sigma 0,0.1,2 -K 0,1,3,6 --lambda 0,0.03,7"
    result = vector_cli.run(ALL, grid, kept(5), "--at 1,8.96")
    assert_matches(result, refit(result, *FOURIER))


@pytest.mark.slow(after=1)
@pytest.mark.parametrize("trials", [1, 2, 7, 8, 9, 63, 65, 257, 1031])
def test_no_trial_is_dropped_or_counted_twice(vector_cli, trials):
    result = vector_cli.run("--samples 20 -K 2 --lambda 0,1 --at 4", kept(trials))
    assert len(np.unique(result["fits/inputs"][0, :, 0, 0])) == trials
    assert_matches(result, refit(result, *FOURIER), rtol=1e-9)


SHAPES = {
    "tall, many K": "--samples 70 -K 0:40:2 --lambda 0,0.5",
    "tall, many lambda": "--samples 70 -K 17,40 --lambda 0,log:1e-6:1e4:60",
    "wide, many K": "--samples 12 -K 13:40 --lambda 0,0.5",
    "wide, many lambda": "--samples 12 -K 19,40 --lambda 0,log:1e-6:1e4:60",
    "across the threshold, many K": "--samples 9,14 -K 6:17 --lambda 0,1e-3",
    "across the threshold, many lambda": "--samples 14 -K 12:15 --lambda 0,log:1e-9:1e2:40",
    "one or two samples": "--samples 1,2 -K 0:3,40 --lambda 0,1e-3,1",
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.slow(after=3)
def test_tall_and_wide_designs(vector_cli, shape):
    problem = "--dim 40 --beta lin:-1:2:40 --inputs normal:0:1 --basis linear"
    result = vector_cli.run(problem, ALL, SHAPES[shape], kept(9))
    beta = np.linspace(-1, 2, 40)
    rule = oracle.standard_normal_rule(40)
    assert_matches(result, refit(result, oracle.linear, lambda x: x @ beta, rule))


@pytest.mark.parametrize("grid", ["-K 0:13 --lambda 0,1", "-K 13 --lambda 0,log:1e-8:1e2:40"])
def test_more_fourier_terms_than_samples(vector_cli, grid):
    result = vector_cli.run(ALL, "--samples 6 --at 2,8.96", grid, kept(9))
    assert_matches(result, refit(result, *FOURIER))


@pytest.mark.parametrize("grid", ["-K 0:9 --lambda 0,1", "-K 5,9 --lambda 0,log:1e-4:1e2:30"])
def test_harmonics_that_alias_on_a_grid_get_the_minimum_norm_fit(vector_cli, grid):
    # The 17 points have 8 phases, so the rank is 8 however many harmonics there are. The aliases
    # differ by rounding, which moves any solver's fit by about 1e-14/lambda.
    problem = "--truth 'sin(x)' --inputs grid:0:16 --samples 17 --period 8 --at 0.5,3"
    result = vector_cli.run(problem, ALL, grid, kept(3))
    basis, rule = partial(oracle.fourier, period=8), oracle.even_rule(np.arange(17.0))
    assert_matches(result, refit(result, basis, lambda x: np.sin(x[:, 0]), rule))


@pytest.mark.parametrize("grid", ["-K 0:7 --lambda 0,1", "-K 7 --lambda 0,log:1e-6:1e2:30"])
@pytest.mark.parametrize("samples", [6, 30])
@pytest.mark.slow(after=1)
def test_repeated_rows_and_dependent_columns(vector_cli, tmp_path, grid, samples):
    a, b, c, y = np.random.default_rng(1).integers(-20, 20, (4, 12)).astype(float)
    x = np.column_stack([a, np.full(12, 3.0), a, b, a + b, np.zeros(12), c])
    table = write_table(tmp_path / "table.csv", "abcdefgy", np.column_stack([x, y]))
    source = (BOOTSTRAP, "--data", table, "--test-data", table, f"--target y --samples {samples}")
    result = vector_cli.run(*source, ALL, grid, kept(19))
    assert_matches(result, refit(result, oracle.linear, lambda _: y, oracle.even_rule(x)))


@pytest.mark.slow
@pytest.mark.parametrize("grid", ["-K 0:12:2 --lambda 0,1e-3,50", "-K 9 --lambda log:1e-8:1e8:17"])
@pytest.mark.parametrize(("low", "high"), [(0, 10), (-1, 1), (0, 0.01), (-300, 1000)])
def test_raw_polynomials(vector_cli, grid, low, high):
    problem = f"--truth 'sin(4*x/{high})' --inputs uniform:{low}:{high} --basis polynomial"
    result = vector_cli.run(problem, ALL, grid, kept(3), f"--at {high / 3}")
    expected = refit(
        result,
        oracle.polynomial,
        lambda x: np.sin(4 * x[:, 0] / high),
        oracle.uniform_rule(low, high),
        solver=oracle.decimal_ridge,
    )
    assert_matches(result, expected)


@pytest.mark.slow(after=1)
@pytest.mark.parametrize(
    ("low", "high", "grid"),
    [
        (0, 10, "--samples 8 -K 8 --lambda log:1e-4:1e6:11"),
        (0, 1, "--samples 12 -K 12 --lambda log:1e-14:1:8"),
        (0, 0.01, "--samples 3 -K 3:8 --lambda 0,1e-6"),
        (-300, 1000, "--samples 3 -K 3,4 --lambda 0,1e-6,100"),
        (100, 200, "--samples 5 -K 5 --lambda log:1:1e6:7"),
    ],
)
def test_raw_polynomials_with_more_terms_than_samples(vector_cli, low, high, grid):
    # Tiny weights on huge features matter here, so a small error in the norm is not enough.
    problem = f"--truth 'sin(4*x/{high})' --inputs uniform:{low}:{high} --basis polynomial"
    result = vector_cli.run(problem, ALL, grid, kept(9))
    expected = refit(
        result,
        oracle.polynomial,
        lambda x: np.sin(4 * x[:, 0] / high),
        oracle.uniform_rule(low, high),
        solver=oracle.decimal_ridge,
    )
    sound = result["ill_conditioned"] == 0
    assert sound.mean() > 0.5
    for name in ("bias2", "variance", "loss"):
        assert_allclose(result[name][sound], expected[name][sound], rtol=1e-6, err_msg=name)


def test_a_polynomial_of_high_degree_is_right_or_flagged(vector_cli):
    study = "-K 4:40:2 --lambda 0 --samples 200 --trials 9"
    raw = vector_cli.run(study, "--basis polynomial")
    orthogonal = vector_cli.run(study, "--basis legendre")
    sound = raw["ill_conditioned"] == 0
    assert sound[..., :5, :].all()
    assert np.isfinite(raw["loss"]).all()
    assert_allclose(raw["loss"][sound], orthogonal["loss"][sound], rtol=1e-3)


@pytest.mark.parametrize("samples", [6, 50])
@pytest.mark.parametrize(
    "grid", ["-K 0:7 --lambda 1e-300,1e300", "-K 7 --lambda log:1e-300:1e300:61,1e-16,1e16"]
)
@pytest.mark.slow(after=1)
def test_tiny_and_huge_penalties(vector_cli, samples, grid):
    result = vector_cli.run(ALL, grid, f"--samples {samples} --at 5", kept(5))
    assert_matches(result, refit(result, *FOURIER))


def test_a_noise_free_truth_in_the_span_is_recovered(vector_cli):
    result = vector_cli.run("--sigma 0 -K 3:6 --lambda 0 --at 8.96", kept(30))
    for name in ("bias2", "variance", "loss", "train_loss", "pointwise/loss"):
        assert np.all((result[name] >= 0) & (result[name] < 1e-20)), name
    assert not result["caution"].any()
    fits = result.cell("fits/coefficients", K=3)[:, :7]
    assert_allclose(fits, np.tile(oracle.FOURIER_WEIGHTS, (30, 1)), rtol=1e-11)


def test_small_noise_is_not_lost_beside_the_signal(vector_cli):
    result = vector_cli.run("--sigma 1e-6 -K 3,5 --lambda 0,1e-6 --at 8.96", kept(11))
    assert_matches(result, refit(result, *FOURIER))


@pytest.mark.parametrize("samples", [6, 50])
def test_targets_far_from_zero(vector_cli, samples):
    study = f"--samples {samples} -K 0,1,5 --lambda 0,1e-2,10 --at 2 {kept(77)}"
    near = vector_cli.run(study, "--truth 'sin(x) + x/3'")
    far = vector_cli.run(study, "--truth '1e8 + sin(x) + x/3'")
    for name in ("bias2", "variance", "loss", "loss_se", "pointwise/variance"):
        assert_allclose(far[name], near[name], rtol=1e-6, err_msg=name)
    assert_allclose(far["train_loss"], near["train_loss"], rtol=1e-6, atol=1e-13)


def test_inputs_far_from_zero(vector_cli):
    problem = "--truth 'sin(x)' --inputs uniform:1000000:1000004 --basis polynomial"
    result = vector_cli.run(problem, ALL, "-K 0,1 --lambda 0,1 --at 1000001", kept(5))
    rule = oracle.uniform_rule(1e6, 1e6 + 4)
    expected = refit(
        result, oracle.polynomial, lambda x: np.sin(x[:, 0]), rule, solver=oracle.decimal_ridge
    )
    assert_matches(result, expected)


@pytest.mark.parametrize("factor", [1e-60, 1e60])
def test_the_units_of_the_target_do_not_matter(vector_cli, factor):
    study = "-K 1,4 --lambda 0,1 --trials 300 --at 2"
    plain = vector_cli.run(study, "--truth 'sin(3*x)' --sigma 1")
    scaled = vector_cli.run(study, f"--truth '{factor}*sin(3*x)' --sigma {factor}")
    for name in ("bias2", "variance", "loss", "bias2_se", "variance_se", "loss_se"):
        for path in (name, f"pointwise/{name}"):
            assert_allclose(scaled[path] / factor**2, plain[path], rtol=1e-6, err_msg=path)


def test_the_mean_scale_multiplies_the_penalty_by_n(vector_cli):
    grid = "--lambda-scale mean --samples 5,40 -K 1,4 --lambda 0,1e-3,0.5"
    result = vector_cli.run(ALL, grid, kept(7))
    assert_matches(result, refit(result, *FOURIER, mean_scale=True))


def test_a_table_with_far_more_columns_than_rows(vector_cli, tmp_path):
    rows = np.random.default_rng(2).standard_normal((17, 3001))
    names = [*(f"x{j}" for j in range(3000)), "y"]
    training = write_table(tmp_path / "training.csv", names, rows[:12])
    test = write_table(tmp_path / "test.csv", names, rows[12:])
    source = (BOOTSTRAP, "--data", training, "--test-data", test, "--target y")
    result = vector_cli.run(*source, "-K 3,3000 --lambda 0,50", kept(5))
    rule = oracle.even_rule(rows[12:, :-1])
    assert_matches(result, refit(result, oracle.linear, lambda _: rows[12:, -1], rule))
    assert result["state/test_measure"].size < 2 * rows[12:].size


@pytest.mark.parametrize("samples", [8, 30])
def test_enough_penalties_to_multiply_out_the_rotation(vector_cli, samples):
    result = vector_cli.run(ALL, f"--samples {samples} -K 1,2,5 --lambda log:1e-3:1e3:61", kept(5))
    assert_matches(result, refit(result, *FOURIER))


def test_many_samples(vector_cli):
    result = vector_cli.run("--samples 20011 -K 0,3 --lambda 0,100 --intercept none", kept(3))
    assert_matches(result, refit(result, *FOURIER))
