"""Under the defaults, the way a table is written does not change its best loss."""

import numpy as np
import pandas as pd
import pytest
from program_driver import STUDIES

LEARNERS = ["ridge", "lasso", "knn", "tree", "forest --trees 5", "network -K 4 --steps 100"]
BASES = ["polynomial", "legendre", "fourier", "gaussian", "bspline", "relu"]


def best_loss(cli, frame, options):
    frame.to_csv(cli.folder / "t.csv", index=False)
    result = cli.run("--data t.csv --target y --trials 2 --test-folds 4", options)
    assert not result["ill_conditioned"].any()
    return result["loss"][:, -1].min()


def random_table(rng, rows=60):
    frame = pd.DataFrame(rng.normal(size=(rows, 3)).round(2), columns=list("abc"))
    frame["kind"] = rng.choice(["ash", "elm", "oak", "yew"], rows)
    frame["y"] = frame.a - frame.b * frame.c + 2 * (frame.kind == "elm") + rng.normal(size=rows)
    return frame


def other_units(frame, rng):
    numbers = frame.drop(columns=["kind", "y"], errors="ignore")
    scales = 10 ** rng.uniform(-4, 4, numbers.shape[1])
    return frame.assign(**((numbers + rng.uniform(-100, 100, numbers.shape[1])) * scales)), 1


def other_target(frame, rng):
    scale = 10 ** rng.uniform(-4, 4)
    return frame.assign(y=(frame.y + rng.uniform(-100, 100)) * scale), scale**2


def other_order(frame, rng):
    return frame[rng.permutation(frame.columns)], 1


def other_levels(frame, _):
    return frame.replace({"kind": {"ash": "zelkova", "oak": "acacia"}}), 1


@pytest.mark.parametrize("learner", [*LEARNERS, "ridge --basis relu -K 8"])
@pytest.mark.slow(after=1)
def test_every_learner(cli, learner):
    rng = np.random.default_rng(sum(learner.encode()))
    frame = random_table(rng)
    expected = best_loss(cli, frame, f"--learner {learner}")
    for change in (other_units, other_target, other_order, other_levels):
        changed, factor = change(frame, rng)
        found = best_loss(cli, changed, f"--learner {learner}") / factor
        # The network computes in single precision.
        tolerance = 1e-4 if "network" in learner else 1e-7
        assert found == pytest.approx(expected, rel=tolerance), change.__name__


@pytest.mark.parametrize("basis", BASES)
@pytest.mark.slow(after=2)
def test_every_basis_on_timestamps(cli, basis):
    rng = np.random.default_rng(1)
    x = rng.uniform(-1, 1, 80)
    frame = pd.DataFrame({"x": x, "y": np.sin(3 * x) + 0.3 * rng.normal(size=80)})
    expected = best_loss(cli, frame, f"--basis {basis}")
    assert expected < 0.2
    stamped = frame.assign(x=1.65e9 + 86_400 * x)
    assert best_loss(cli, stamped, f"--basis {basis}") == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("learner", ["ridge", "lasso"])
def test_the_default_penalties_reach_the_mean_where_there_is_no_signal(cli, learner):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 31))).add_prefix("x")
    frame = frame.rename(columns={"x30": "y"})
    mean_alone = best_loss(cli, frame, "-K 0 --lambda 0")
    assert (
        best_loss(cli, frame, f"--learner {learner}") < 1.01 * mean_alone
    )  # 100 n leaves 1% of a fit


def test_standardize_can_be_switched_off(cli):
    frame = pd.read_csv(STUDIES / "houses.csv").rename(columns={"price": "y"})
    raw, scaled = (best_loss(cli, frame, f"--learner knn {o}") for o in ("--standardize=no", ""))
    assert raw > 1.4 * scaled
