"""Exact and published values. Simulated ones must lie within four standard errors."""

import re

import numpy as np
import pytest
from numpy.testing import assert_allclose
from program_driver import STUDIES, public_data, write_table


def assert_near(result, name, value, error=0.0, **cell):
    """`error` is the reference's own standard error, or half its last digit."""
    found = result.cell(name, **cell).item()
    found_error = result.cell(name.removesuffix("_unbiased") + "_se", **cell).item()
    assert abs(found - value) <= 4 * np.hypot(found_error, error), f"{name} at {cell}"


@pytest.fixture(scope="module")
def fourier(module_cli):
    return module_cli.run("-K 0:5,10,13 --lambda 0,1 --trials 200000 --at 8.96")


@pytest.mark.parametrize(
    ("k", "bias2", "variance"),
    [
        (0, (5.877482, 0), (0.0630036, 0)),
        (1, (2.225, 1e-3), (0.1281, 2e-4)),
        (2, (0.2890, 5e-4), (0.1543, 3e-4)),
        (3, (0, 0), (0.08286, 1e-5)),
        (5, (0, 0), (0.14208, 4e-5)),
    ],
)
def test_the_fourier_study_at_one_point(fourier, k, bias2, variance):
    assert_near(fourier, "pointwise/bias2_unbiased", *bias2, K=k, lambda_=0)
    assert_near(fourier, "pointwise/variance", *variance, K=k, lambda_=0)


def test_the_loss_at_that_point_is_least_at_k_3(fourier):
    assert fourier["K"][np.argmin(fourier["pointwise/loss"][0, 0, 0, :, 0, 0])] == 3


@pytest.mark.parametrize(
    ("k", "penalty", "bias2", "variance", "loss", "median"),
    [
        (0, 0, 2.5102, 0.0630, 3.2132, 3.179),
        (1, 0, 1.9288, 0.1881, 2.7569, 2.701),
        (2, 0, 1.1994, 0.2429, 2.0823, 2.025),
        (3, 0, 0, 0.1057, 0.7457, 0.732),
        (3, 1, 0.0061, 0.0961, 0.7422, 0.730),
        (13, 1, 0.0763, 0.6753, 1.3915, 1.344),
    ],
)
def test_the_fourier_study_averaged(fourier, k, penalty, bias2, variance, loss, median):
    cell = {"K": k, "lambda_": penalty}
    for name, value in {"bias2": bias2, "variance": variance, "loss": loss}.items():
        # The reference ran as many trials, so it has the same standard error.
        assert_near(
            fourier, name, value, np.hypot(fourier.cell(f"{name}_se", **cell), 5e-5), **cell
        )
    assert fourier.cell("loss_quantile", **cell)[2] == pytest.approx(median, rel=0.02)
    assert fourier.cell("caution", **cell) == 0


@pytest.mark.parametrize(("k", "median"), [(5, 0.811), (10, 1.46), (13, 9.9)])
def test_the_heavy_tails_of_the_fourier_study(fourier, k, median):
    cell = {"K": k, "lambda_": 0}
    assert fourier.cell("loss_quantile", **cell)[2] == pytest.approx(median, rel=0.02)
    assert fourier.cell("caution", **cell) > 0


def test_a_penalised_intercept_is_shrunk_on_centred_inputs(cli):
    n, b, sigma, penalty = 9, 10, 1.5, 4
    problem = f"--truth '{b} + 2*x' --inputs grid:-1:1 --samples {n} --sigma {sigma} --at 0"
    model = f"--basis polynomial -K 1 --lambda {penalty} --intercept free,penalized"
    result = cli.run(problem, model, "--trials 1e5")
    exact = {
        "free": (0, sigma**2 / n),
        "penalized": ((penalty * b / (n + penalty)) ** 2, n * sigma**2 / (n + penalty) ** 2),
    }
    for intercept, (bias2, variance) in exact.items():
        assert_near(result, "pointwise/bias2_unbiased", bias2, intercept=intercept)
        assert_near(result, "pointwise/variance", variance, intercept=intercept)


def test_a_line_through_four_points(vector_cli):
    problem = "--truth '10 + 2*x' --inputs grid:0:3 --samples 4 --sigma 0 --trials 1 --keep-fits 1"
    result = vector_cli.run(
        problem, "--basis polynomial -K 1 --lambda 5 --intercept free,penalized"
    )
    assert_allclose(result["fits/coefficients"].ravel(), [11.5, 1, 92 / 27, 32 / 9], rtol=1e-14)


@pytest.fixture(scope="module")
def sine(module_cli):
    return module_cli.run(STUDIES / "learning-from-data.ini", "--lambda 0,0.1 --at 0")


@pytest.mark.parametrize(
    ("k", "penalty", "intercept", "bias2", "variance"),
    [
        (0, 0, "free", 0.5, 0.25),
        (1, 0, "free", 0.206717, 1.676282),
        (1, 0.1, "penalized", 0.230970, 0.329605),
        (1, 0.1, "free", 0.255069, 0.486863),
        (1, 0, "none", 0.270644, 0.236576),
    ],
)
def test_learning_from_data(sine, k, penalty, intercept, bias2, variance):
    cell = {"K": k, "lambda_": penalty, "intercept": intercept}
    assert_near(sine, "bias2_unbiased", bias2, 5e-7, **cell)
    assert_near(sine, "variance", variance, 5e-7, **cell)
    assert sine.cell("caution", **cell) == 0


def test_double_descent_follows_belkin_hsu_and_xu(cli):
    n, sigma, beta = 20, 0.5, np.linspace(0.4, 0.05, 60)
    problem = f"--dim 60 --beta lin:0.4:0.05:60 --inputs normal:0:1 --samples {n} --sigma {sigma}"
    model = "--basis linear --intercept none --lambda 0 -K 1,5,12,18:22,28,40,60"
    result = cli.run(problem, model, "--trials 20000")
    for k in (1, 5, 12, 28, 40, 60):
        used, omitted = np.sum(beta[:k] ** 2), np.sum(beta[k:] ** 2)
        spread = omitted + sigma**2
        if k < n:
            bias2, variance = omitted, spread * k / (n - k - 1)
        else:
            bias2 = omitted + used * (1 - n / k) ** 2
            variance = used * (n / k) * (1 - n / k) + spread * n / (k - n - 1)
        assert_near(result, "bias2_unbiased", bias2, K=k)
        assert_near(result, "variance", variance, K=k)
        assert result.cell("caution", K=k) == 0
    assert [result.cell("caution", K=k) for k in (19, 20, 21)] == [2, 2, 2]
    assert all(result.cell("caution", K=k) > 0 for k in (18, 22))


HOUSEHOLDER_DIGITS = {
    "Norris": 13,
    "Pontius": 12,
    "NoInt1": 14,
    "NoInt2": 15,
    "Filip": 7,
    "Longley": 10,
    "Wampler1": 9,
    "Wampler2": 13,
    "Wampler3": 9,
    "Wampler4": 8,
    "Wampler5": 6,
}


@pytest.mark.parametrize("name", HOUSEHOLDER_DIGITS)
def test_nist_certified_coefficients(vector_cli, tmp_path, name, record_property):
    lines = public_data(f"nist/{name}.dat").read_text().splitlines()
    certified = dict(re.findall(r"^ +B(\d+) +(\S+)", "\n".join(lines[:60]), re.MULTILINE))
    rows = np.loadtxt(lines[60:])
    table = write_table(tmp_path / "nist.csv", "yabcdef"[: rows.shape[1]], rows)
    basis = "linear" if name == "Longley" else "polynomial"
    intercept = "free" if "0" in certified else "none"
    result = vector_cli.run(
        *("--data", table, "--test-data", table, "--target y --resample subsample --lambda 0"),
        f"--basis {basis} -K {max(map(int, certified))} --intercept {intercept}",
        f"--samples {len(rows)} --standardize=no --trials 1 --keep-fits 1",
    )
    found = result.cell("fits/coefficients")[0]
    error = max(abs(found[int(term)] / float(value) - 1) for term, value in certified.items())
    digits = -np.log10(max(error, 1e-15))
    record_property("digits", f"{digits:.1f}")
    assert digits >= HOUSEHOLDER_DIGITS[name] - 1
