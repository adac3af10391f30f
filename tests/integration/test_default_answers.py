"""With no further option, the winner is the winner and a name measures what it says."""

import re

import numpy as np
import pytest
from numpy.testing import assert_allclose
from program_driver import write_table

import bvsweep

SINE = "--truth 'sin(2*pi*x)' --inputs uniform:0:1 --sigma 0.3 --samples 20"


def test_a_shaky_error_bar_does_not_lose_a_cell_its_place(cli):
    result = cli.run(SINE, "--basis legendre -K 0:9 --lambda 0")
    assert result.cell("caution", K=3) == 1
    assert result.cell("excess_loss", K=3) == 0
    assert "Best cell: K = 3" in result.stdout
    assert bvsweep.best(bvsweep.open(result.path))["K"].item() == 3


def test_the_summary_shows_the_unbiased_bias(cli):
    result = cli.run(
        "--beta 0.3 --dim 20 --inputs normal:0:1 --samples 22 -K 19 --lambda 0.001 --trials 10"
    )
    heading, row = (re.split(r"  +", line.strip()) for line in result.stdout.splitlines()[4:6])
    shown = row[heading.index("bias²")]
    unbiased = result.cell("bias2_unbiased")
    assert unbiased < 0.8 * result.cell("bias2")
    assert shown == "~0" if unbiased < 0 else float(shown) == pytest.approx(unbiased, rel=1e-3)


@pytest.mark.slow
def test_random_features_agree_between_seeds_within_their_error(cli):
    study = (SINE, "--basis relu -K 4 --lambda 1 --trials 1000")
    runs = [cli.run(*study, f"--seed {seed}") for seed in range(6)]
    assert np.std([run.cell("loss") for run in runs], ddof=1) < 2 * runs[0].cell("loss_se")
    assert "basis/weights" in cli.run(*study, "--redraw-features=no")


@pytest.mark.parametrize(("inputs", "sizes"), [(20, 21), (130, 20)])
def test_k_reaches_all_the_inputs(cli, inputs, sizes):
    result = cli.run(f"--beta 1 --dim {inputs} --lambda 1 --trials 8")
    assert result.attrs["basis"] == "linear"
    assert (result["K"][0], result["K"][-1], len(result["K"])) == (0, inputs, sizes)


@pytest.mark.slow
def test_a_network_is_trained_to_its_end_at_any_offset_and_scale(cli):
    study = "--learner network -K 4,16 --lambda 0.01,1 --trials 16"
    plain = cli.run(study, "--truth 'sin(x)' --sigma 0.3")
    moved = cli.run(study, "--truth '100 + 10*sin(x)' --sigma 3")
    assert not (plain["unfinished"] > 0.1).any()
    assert_allclose(moved["loss"] / 100, plain["loss"], rtol=0.02)
    longest = cli.run(study, "--truth 'sin(x)' --sigma 0.3 --steps 64000")
    assert_allclose(plain["loss"], longest["loss"], rtol=0.03)


def test_a_networks_stop_does_not_depend_on_its_neighbours(cli):
    study = "--learner network -K 2 --trials 4"
    together, alone = (cli.run(study, "--lambda", values) for values in ("0.001,1,100", "1"))
    assert together.cell("loss", lambda_=1) == pytest.approx(alone.cell("loss"), rel=1e-12)


@pytest.mark.parametrize("modes", ["penalized", "free,none"])
def test_a_study_of_the_biases_is_not_centred_unasked(cli, modes):
    result = cli.run(f"--learner network -K 2 --lambda 1 --steps 5 --trials 2 --intercept {modes}")
    assert "standardize" not in result.attrs["study"]


@pytest.mark.parametrize("learner", ["knn -K 3", "network -K 4 --lambda 0.1 --steps 100"])
def test_a_column_of_rounding_is_constant(cli, learner):
    rng = np.random.default_rng(0)
    x, losses = np.r_[0.5, rng.uniform(size=59)], []
    for column in (np.ones(60), np.r_[np.nextafter(1, 0), rng.choice([1, np.nextafter(1, 0)], 59)]):
        write_table(cli.folder / "t.csv", "xcy", np.column_stack([x, column, np.sin(6 * x)]))
        losses.append(cli.run("--data t.csv --target y --trials 2 --learner", learner)["loss"])
    assert_allclose(*losses, rtol=1e-9)


def test_a_constant_target_in_a_small_unit(cli):
    losses = []
    for unit in (1, 1e-6):
        rows = np.column_stack([np.arange(20) ** 1.5, unit * (np.arange(20) == 7)])
        write_table(cli.folder / "t.csv", "xy", rows)
        result = cli.run("--data t.csv --target y --learner network -K 2 --lambda 1 --steps 50")
        losses.append(result["loss"] / unit**2)
    assert_allclose(*losses, rtol=1e-5)


@pytest.mark.parametrize("origin", ["0", "2000", "1650000000"])
@pytest.mark.parametrize("scaling", ["--standardize", "--standardize=no"])
@pytest.mark.slow(after=3)
def test_neighbours_tie_at_any_origin(vector_cli, origin, scaling):
    (vector_cli.folder / "a.csv").write_text(f"x,y\n{origin}.1,0\n{origin}.3,10\n{origin}.9,3\n")
    (vector_cli.folder / "b.csv").write_text(f"x,y\n{origin}.2,5\n")
    study = "--data a.csv --test-data b.csv --target y --learner knn -K 1 --samples 3"
    assert vector_cli.run(study, scaling).cell("loss") == 0


@pytest.mark.parametrize(
    ("x", "y", "word"), [(1, 1e-100, "target"), (1, 1e90, "target"), (1e-170, 1, "'x'")]
)
def test_a_tables_extreme_magnitudes_are_refused(cli, x, y, word):
    rows = np.random.default_rng(0).normal(size=(30, 2)) * [x, y]
    write_table(cli.folder / "t.csv", "xy", rows)
    message = cli.refusal("run --data t.csv --target y --learner lasso")
    assert word in message
    assert "unit" in message


@pytest.mark.parametrize(
    ("options", "word"),
    [
        ("--truth 1e-100*x --sigma 0", "--truth"),
        ("--truth 1e90*x", "--truth"),
        ("--inputs uniform:0:1e-170", "--inputs"),
        ("--noise-scale 1e80", "--noise-scale"),
    ],
)
def test_a_formulas_extreme_magnitudes_are_refused(cli, options, word):
    assert word in cli.refusal("run", options)


def test_precision_holds_for_the_tuned_loss(cli):
    study = "--truth x --basis linear -K 1 --sigma 3 --lambda 30,1e6 --samples 12"
    result = cli.run(study, "--tune=loo --precision 0.004")
    assert (result["tuned/loss_se"] / result["tuned/loss"]).item() <= 0.004


def test_runs_that_resample_differently_are_said_to(cli):
    rows = np.random.default_rng(0).normal(size=(60, 2))
    write_table(cli.folder / "t.csv", "xy", rows)
    study = "--data t.csv --target y --learner tree -K 2 --samples 20 --trials 8"
    paths = [cli.run(study, "--resample", scheme).path for scheme in ("bootstrap", "subsample")]
    assert "--resample" in bvsweep.explain([bvsweep.open(path) for path in paths])[0]
