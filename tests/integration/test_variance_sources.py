"""The variance by its source, for learners that are not linear in y, and redrawn features."""

import numpy as np
import pytest

TRIALS = "--trials 4000 --split-variance"


def assert_part(result, source, expected):
    name = f"variance_{source}"
    assert result.cell(name) == pytest.approx(expected, abs=4 * result.cell(f"{name}_se") + 1e-12)
    assert result.cell(f"{name}_se") < 0.05 * result.cell("variance")


def test_a_bagged_mean_has_the_three_parts_of_theory(cli):
    n, trees, signal, noise = 10, 2, 3.0, 4.0  # the variances of x and of the noise
    forest = f"--learner forest -K 0 --trees {trees} --samples {n}"
    result = cli.run(forest, "--truth x --inputs uniform:0:6 --sigma 2", TRIALS)
    assert_part(result, "design", signal / n)
    assert_part(result, "noise", noise / n)
    assert_part(result, "learner", (signal + noise) * (n - 1) / n**2 / trees)


def test_neighbours_on_a_grid_vary_by_the_noise_alone(cli):
    result = cli.run("--learner knn -K 5 --inputs grid:0:20 --samples 21 --sigma 1", TRIALS)
    assert_part(result, "design", 0)
    assert_part(result, "noise", 1 / 5)
    assert_part(result, "learner", 0)


def test_a_part_below_zero_is_shown_as_lost_in_its_error(cli):
    study = "--truth 'sin(2*pi*x)' --inputs uniform:0:1 --samples 30 --sigma 0.01 --basis legendre"
    result = cli.run(study, "-K 1:3 --lambda 0.1 --split-variance --trials 1000")
    negative = result["variance_noise"] < 0
    assert negative.any()
    assert np.all(-result["variance_noise"][negative] < 4 * result["variance_noise_se"][negative])
    lost = [
        result[f"variance_{of}"] <= 2 * result[f"variance_{of}_se"] for of in ("design", "noise")
    ]
    assert result.stdout.count("~0") == np.sum(lost) >= negative.sum()


def test_redrawn_features_agree_with_a_simulation_of_their_own(cli):
    n, width, penalty, trials = 20, 6, 0.5, 3000
    random = np.random.default_rng(1)
    points = np.linspace(-3, 3, 600, endpoint=False) + 0.005
    predictions = []
    for _ in range(trials):
        x, (a, b) = random.uniform(-3, 3, n), random.normal(size=(2, width))
        y = np.sin(x) + 0.3 * random.normal(size=n)
        features = np.maximum(0, np.outer(x, a) + b)
        weights = np.linalg.solve(features.T @ features + penalty * np.eye(width), features.T @ y)
        predictions.append(np.maximum(0, np.outer(points, a) + b) @ weights)
    expected = {
        "bias2": np.mean((np.mean(predictions, axis=0) - np.sin(points)) ** 2),
        "variance": np.var(predictions, axis=0).mean(),
    }

    problem = f"--truth 'sin(x)' --inputs uniform:-3:3 --sigma 0.3 --samples {n} --trials {trials}"
    model = f"--basis relu -K {width} --lambda {penalty} --intercept none --split-variance"
    redrawn, fixed = cli.run(problem, model), cli.run(problem, model, "--redraw-features=no")
    for name, value in expected.items():
        margin = 4 * np.sqrt(2) * redrawn.cell(f"{name}_se")
        assert redrawn.cell(name) == pytest.approx(value, abs=margin)
    assert redrawn.cell("variance_learner") > 10 * redrawn.cell("variance_learner_se")
    assert fixed.cell("variance_learner") == 0
    assert "one draw of the random features" in fixed.stdout
    assert "one draw" not in redrawn.stdout
