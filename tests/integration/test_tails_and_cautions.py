"""Quantiles, tail shapes and the cautions and warnings that follow from them."""

import re

import numpy as np
import pytest
import refit_oracle as oracle
from numpy.testing import assert_allclose, assert_array_equal
from program_driver import WARNING, lines_starting

TRIALS = 10_000


@pytest.fixture(scope="module")
def result(module_cli):
    return module_cli.run(f"-K 0,3,5,9,13 --lambda 0,1 --trials {TRIALS} --keep-fits {TRIALS}")


@pytest.fixture(scope="module")
def errors(result):
    """Each trial's squared error, averaged over x: by K, lambda and trial."""
    nodes, weights = oracle.uniform_rule(0, 10, panels=12)
    design = np.column_stack([np.ones(len(nodes)), oracle.fourier(nodes, 13)])
    factor = np.linalg.qr(np.sqrt(weights)[:, None] * design, mode="r")
    misfit = np.nan_to_num(result["fits/coefficients"][0, 0, 0])
    misfit[..., :7] -= oracle.FOURIER_WEIGHTS
    return np.sum((misfit @ factor.T) ** 2, axis=-1)


def test_the_loss_and_its_error_are_those_of_the_trials(result, errors):
    assert_allclose(result["loss"][0, 0, 0], errors.mean(axis=-1) + 0.64, rtol=1e-9)
    expected = errors.std(axis=-1, ddof=1) / np.sqrt(TRIALS)
    assert_allclose(result["loss_se"][0, 0, 0], expected, rtol=1e-9)


def test_quantiles_are_within_two_percent(result, errors):
    assert_array_equal(result["quantile"], [0.05, 0.25, 0.5, 0.75, 0.95])
    expected = np.moveaxis(np.quantile(errors + 0.64, result["quantile"], axis=-1), 0, -1)
    assert_allclose(result["loss_quantile"][0, 0, 0], expected, rtol=0.02)


def test_quantiles_of_a_narrow_distribution(cli):
    result = cli.run("--samples 3000 --sigma 0 -K 0,1 --lambda 0 --trials 500")
    assert_allclose(result["loss_quantile"] / result["loss"][..., None], 1, rtol=0.02)
    assert np.all(np.diff(result["loss_quantile"]) >= 0)
    assert not result["caution"].any()


@pytest.mark.parametrize("degrees", [2.2, 3, 5])
@pytest.mark.slow(after=1)
def test_the_tail_shape_is_that_of_the_noise_whatever_the_bias(cli, degrees):
    """The square of Student's t has the shape 2/degrees, and a fit to two points inherits it."""
    study = f"--basis linear -K 1 --lambda 0 --inputs grid:0:1 --noise student:{degrees}"
    plain, biased = (
        cli.run(study, "--samples 2 --sigma 1 --trials 1e5 --truth", truth)
        for truth in ("x", "1000*x^2+50*sin(40*x)")
    )
    top = 3 * np.sqrt(1e5)
    assert plain.cell("tail_shape") == pytest.approx(2 / degrees, abs=4 * 2 / np.sqrt(top))
    assert biased.cell("tail_shape") == pytest.approx(plain.cell("tail_shape"), abs=1e-3)


def test_one_wild_fit_hides_no_heavy_tail(result, errors):
    largest = np.sort(errors[3:, 0])[:, -301:]
    hill = np.log(largest[:, 1:] / largest[:, :1]).mean(axis=1)
    assert_allclose(result["tail_shape"][0, 0, 0, 3:, 0], hill, rtol=0.15)


def test_a_bias_hides_no_heavy_tail(cli):
    study = "--basis linear -K 1 --lambda 0 --inputs grid:0:1 --sigma 1 --noise student:2.2"
    marks = [cli.run(study, "--truth", truth).cell("caution") for truth in ("x", "20*x^2")]
    assert marks[0] == marks[1] > 0


@pytest.mark.parametrize(("degrees", "caution"), [(3, 1), (4, 1), (9, 0)])
def test_noise_without_a_fourth_moment_is_marked_by_rule(cli, degrees, caution):
    result = cli.run(f"-K 0,1 --lambda 1 --noise student:{degrees} --trials 50")
    assert_array_equal(result["caution"], caution)


def test_too_few_trials_to_judge_a_tail_are_pointed_out(cli):
    (warning,) = cli.run("-K 6 --lambda 1e-4 --trials 30").warnings
    assert "tails cannot be judged from 30 trials" in warning


def test_the_rule_goes_by_what_options_mean(cli):
    def cautions(options):
        return cli.run("--trials 50", options)["caution"]

    assert cautions("--lambda 0").any()
    assert_array_equal(cautions("--lambda 1e-300"), cautions("--lambda 0"))
    assert_array_equal(cautions("--lambda 0 --noise-scale 0"), cautions("--lambda 0 --sigma 0"))


@pytest.mark.parametrize("sigma", ["1e80", "1e-90"])
def test_a_sigma_whose_error_bars_have_no_room_is_refused(cli, sigma):
    assert "--sigma" in cli.refusal("run --sigma", sigma)


@pytest.mark.parametrize("sigma", [1e70, 1e-70])
def test_error_bars_scale_with_sigma_up_to_its_limits(cli, sigma):
    result = cli.run(f"--truth 0 -K 1 --lambda 1 --trials 200 --sigma 1,{sigma}")
    for name in ("loss_se", "variance_se", "bias2_se"):
        expected = result.cell(name, sigma=1) * sigma**2
        assert result.cell(name, sigma=sigma) == pytest.approx(expected, rel=1e-6, abs=0)


def test_the_tail_shape_needs_a_hundred_trials(cli):
    assert np.isnan(cli.run("-K 1 --trials 99")["tail_shape"]).all()
    assert np.isfinite(cli.run("-K 1 --trials 100")["tail_shape"]).all()


def test_cautions_follow_the_tail_shape(cli):
    result = cli.run("-K 0:13 --lambda log:1e-9:1:19 --trials 3000")
    expected = np.digitize(result["tail_shape"], [0.5, 0.7], right=True)
    assert set(expected.flat) == {0, 1, 2}
    assert_array_equal(result["caution"], expected)
    warnings = result.attrs["warnings"].splitlines()
    counts = [int(re.search(r"(\d+) cells?", warning)[1]) for warning in warnings]
    assert counts == [np.sum(expected == 2), np.sum(expected == 1)]
    assert all("larger lambda" in warning for warning in warnings)


def test_cautions_follow_the_rule_when_trials_are_too_few_to_tell(cli):
    result = cli.run("--samples 48,49,50 --lambda 0,1 --trials 10")
    n, k = result["n"][:, None], result["K"]
    expected = (n - 1 <= 4 * 2 * k).astype(int) + (n - 1 <= 2 * 2 * k)
    assert_array_equal(result["caution"][0, :, 0, :, 0], expected)
    assert not result["caution"][..., 1].any()


def test_a_dry_run_warns_of_infinite_variance(cli):
    infinite, no_error_bar = lines_starting(WARNING, cli.call("run --dry-run").stderr)
    assert "infinite" in infinite
    assert "K = 13, lambda = 0" in infinite
    assert "K = 7 to 12, lambda = 0" in no_error_bar


@pytest.mark.parametrize("remedy", ["--lambda 1,10", "--inputs grid:0:10", "--samples 400"])
@pytest.mark.slow(after=1)
def test_each_remedy_ends_the_warnings(cli, remedy):
    result = cli.run(remedy, "--trials 1000")
    assert result.warnings == []
    assert not result["caution"].any()


def test_ill_conditioned_fits_are_counted_kept_and_marked(cli):
    result = cli.run("--basis polynomial --inputs grid:0:10 -K 2,25,30 --lambda 0 --trials 100")
    assert_array_equal(result["ill_conditioned"].ravel(), [0, 100, 100])
    assert_array_equal(result["caution"].ravel(), [0, 3, 3])
    assert np.isfinite(result["loss"]).all()
    (warning,) = result.warnings
    assert "ill-conditioned" in warning
    assert "K = 25 to 30" in warning


def test_ill_conditioning_hides_no_other_warning(cli):
    result = cli.run("--basis polynomial -K 30 --lambda 0 --trials 100")
    assert result.cell("caution") == 3
    assert any("ill-conditioned" in warning for warning in result.warnings)
    assert any("mean is unreliable" in line and "grid inputs" in line for line in result.warnings)


def test_only_an_unreliable_mean_is_never_the_best(cli):
    result = cli.run("--sigma 0.01 -K 2,7 --lambda 0 --trials 20")
    assert result.cell("caution", K=7) == 1
    assert re.search(r"Best cell: .*K = 7\b.*error bar is unreliable", result.stdout)
    assert "No best cell" in cli.run("-K 13 --lambda 0 --trials 20").stdout
