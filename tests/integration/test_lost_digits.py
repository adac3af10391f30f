"""Where features cancel or collapse, each cell is right or is marked as ill-conditioned."""

from decimal import Decimal

import numpy as np
import pytest
from exact_refit import ExactBasis, exact_refit
from numpy.testing import assert_allclose
from program_driver import BOOTSTRAP, write_table

ILL_CONDITIONED = 3
BASES = ("polynomial", "fourier", "gaussian", "relu", "bspline", "legendre", "linear")


def right_or_marked(result, twin):
    """Compares with the same study on a benign interval or basis; returns the unmarked cells."""
    sound = result["caution"] != ILL_CONDITIONED
    for name in ("bias2", "variance", "loss"):
        assert_allclose(result[name][sound], twin[name][sound], rtol=1e-3, err_msg=name)
    return sound.ravel().tolist()


@pytest.mark.parametrize("inputs", ["uniform", "grid"])
def test_a_parabola_on_ten_minutes_of_unix_time(vector_cli, inputs):
    study = f"--truth '10*((x - 1700000300)/600)^2' --inputs {inputs}:1700000000:1700000600"
    study += " --sigma 0.1 -K 1:3 --lambda 0 --trials 100"
    raw = vector_cli.run(study, "--basis polynomial")
    assert right_or_marked(raw, vector_cli.run(study, "--basis legendre")) == [True, False, False]
    assert any("ill-conditioned" in warning for warning in raw.warnings)


def test_a_column_of_timestamps(cli, tmp_path):
    offsets = np.arange(40.0) * 15
    rows = np.column_stack([1.7e9 + offsets, (offsets / 600) ** 2 + np.sin(offsets) / 10])
    study = (BOOTSTRAP, "--data", write_table(tmp_path / "log.csv", "ty", rows), "--target y")
    grid = "-K 1:3 --lambda 0 --trials 50"
    raw, twin = (cli.run(*study, grid, f"--basis {name}") for name in ("polynomial", "legendre"))
    assert right_or_marked(raw, twin) == [True, False, False]


def test_an_input_with_few_values_is_not_mistaken_for_lost_digits(cli, tmp_path):
    levels = np.arange(30.0) % 3
    table = write_table(tmp_path / "dose.csv", "xy", np.column_stack([levels, np.sin(range(30))]))
    for basis in ("polynomial", "legendre", "fourier", "bspline", "relu"):
        grid = f"--basis {basis} -K 3,6 --lambda 0 --intercept free,penalized,none --trials 20"
        assert not cli.run(BOOTSTRAP, "--data", table, "--target y", grid)[
            "ill_conditioned"
        ].any(), basis


def test_relu_features_far_from_the_origin(vector_cli):
    study = "--basis relu --redraw-features=no -K 16 --samples 10 --lambda 0 --trials 8"
    far = vector_cli.run(study, "--truth 'sin(x-1e9)' --inputs uniform:1e9:1000000001")
    near = vector_cli.run(study, "--truth 'sin(x)' --inputs uniform:0:1")
    assert right_or_marked(far, near) == [True]
    assert_allclose(far["loss"], 27.05, rtol=1e-3)


def test_narrow_gaussians_that_no_sample_comes_near(vector_cli):
    study = "--truth 'sin(x)' --basis gaussian --width 0.3 -K 12 --samples 20 --trials 8"
    result = vector_cli.run(study, "--lambda 0,1e-3")
    assert (result["caution"] == ILL_CONDITIONED).ravel().tolist() == [True, False]


@pytest.mark.parametrize(("offset", "is_sound"), [(1e9, True), (1e15, False)])
def test_noise_that_is_lost_in_the_rounding_of_the_targets(cli, offset, is_sound):
    study = "-K 1 --lambda 1 --sigma 0.1 --trials 50"
    far, near = (cli.run(study, f"--truth '{shift} + sin(x)'") for shift in (offset, 0))
    assert right_or_marked(far, near) == [is_sound]


@pytest.mark.parametrize(("low", "high", "samples"), [(0, 10, 10), (0, 100, 5), (-5, 5, 14)])
def test_far_more_powers_than_samples(cli, low, high, samples):
    study = f"--basis polynomial --inputs uniform:{low}:{high} --samples {samples} --lambda 0,1"
    result = cli.run(study, "-K 6,13,17,20,25,40 --trials 3 --keep-fits 3")
    sound = result["caution"] != ILL_CONDITIONED
    assert sound[..., 0, :].all()
    basis = ExactBasis("polynomial", low, high)
    for cell, _, variance in exact_refit(result, basis, abs, on_grid=False, wanted=sound):
        assert_allclose(result["variance"][cell], variance, rtol=1e-3)


def draw_basis(cli, random, name, seed):
    """An interval that may be narrow, far from zero or both, and the options of a basis on it."""
    span = 10 ** random.uniform(-5, 3)
    low = span * (random.uniform(-1, 0) if random.random() < 0.25 else 10 ** random.uniform(0, 12))
    basis = ExactBasis(name, float(low), float(low + span))
    if name == "fourier":
        basis.period = float(span * 10 ** random.uniform(-0.3, random.choice([1, 7])))
        return basis, f"--period {basis.period!r}"
    if name == "gaussian":
        basis.width = float(span * 10 ** random.uniform(-1.8, random.choice([0, 3])))
        return basis, f"--width {basis.width!r}"
    if name == "relu":
        twin = f"--basis relu -K 12 --inputs uniform:-3:3 --lambda 1 --trials 1 --seed {seed}"
        basis.units = cli.run(twin, "--redraw-features=no")["basis/weights"]
        return basis, "--redraw-features=no"
    return basis, ""


def compare_a_random_study(cli, seed):
    """Returns how many cells were compared, and how many were marked."""
    random = np.random.default_rng(seed)
    name = BASES[seed % len(BASES)]
    basis, option = draw_basis(cli, random, name, seed)
    on_grid = random.random() < 0.25
    allowed = {"fourier": range(1, 7), "bspline": range(3, 13), "linear": [1]}.get(name)
    largest = 6 if name == "polynomial" and basis.high > 1e8 else 12  # features end at 1e100
    sizes = sorted(set(random.choice(allowed or range(1, largest + 1), 3)))
    penalties = [0, 10 ** random.uniform(-16, -4), 10 ** random.uniform(-4, 3)]
    t = f"((x - {basis.low!r})/{basis.high - basis.low!r} - 0.5)"
    study = (
        f"--truth '1 + {t} - 9*{t}^3' --basis {name} {option} --sigma 0,0.1 --seed {seed}",
        f"--inputs {'grid' if on_grid else 'uniform'}:{basis.low!r}:{basis.high!r}",
        f"--samples {random.choice([3, 6, 12, 25, 60])} --trials 3 --keep-fits 3",
        f"-K {','.join(map(str, sizes))} --lambda {','.join(map(str, penalties))}",
        f"--intercept {random.choice(['free', 'free', 'penalized', 'none'])}",
    )
    result = cli.run(*study)
    sound = result["caution"] != ILL_CONDITIONED
    refits = exact_refit(
        result, basis, lambda t: Decimal(1) + t - 9 * t**3, on_grid=on_grid, wanted=sound
    )
    for cell, bias2, variance in refits:
        where = f"cell {cell} of {' '.join(study)}"
        rounding = 1e-11  # of a fit that is exact, beside a truth whose variance is about 0.1
        assert abs(result["variance"][cell] - variance) <= 1e-3 * variance + rounding, where
        assert abs(result["bias2"][cell] - bias2) <= 1e-3 * (bias2 + variance) + rounding, where
    return sound.sum(), (~sound).sum()


@pytest.mark.slow
def test_no_unmarked_cell_differs_from_a_high_precision_refit(cli):
    compared, marked = np.sum([compare_a_random_study(cli, seed) for seed in range(42)], axis=0)
    assert 0 < marked < compared / 2  # marking everything would pass too
