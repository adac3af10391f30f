"""The test average is right for narrow features and heavy tails, or a warning says why not."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

# With no terms at all the fit is zero, so bias² is the mean square of the truth.
NO_FIT = "--basis linear -K 0 --intercept none --lambda 0 --trials 1"
BOX = "--truth '100*(abs(x-3)<0.004)'"


def doubts(result):
    words = ("test average", "test points miss", "last digits")
    return [line for line in result.warnings if any(word in line for word in words)]


@pytest.mark.slow(after=2)
@pytest.mark.parametrize(
    ("truth", "inputs", "mean_square"),
    [
        ("100*(abs(x-3)<0.004)", "uniform:0:10", 8),
        ("x>9.999", "uniform:0:10", 1e-4),
        ("x>5.0005", "uniform:0:10", 0.49995),  # between a panel's end and its first node
        ("exp(-((x-7.77)/0.0003)^2)", "uniform:0:10", 3e-5 * math.sqrt(math.pi / 2)),
        (
            "abs(x-0.3)<0.001",
            "normal:0:1",
            (math.erf(0.301 / 2**0.5) - math.erf(0.299 / 2**0.5)) / 2,
        ),
        ("exp(x)", "normal:0:5", math.exp(50)),
        ("exp(x^2/5)", "normal:0:1", math.sqrt(5)),
        ("x^40", "normal:0:1", math.prod(range(1, 80, 2))),
    ],
)
def test_the_mean_square_of_a_difficult_truth(cli, truth, inputs, mean_square):
    result = cli.run(f"--truth '{truth}' --inputs {inputs}", NO_FIT)
    assert_allclose(result["bias2"].item(), float(mean_square), rtol=1e-8)
    assert result.attrs["test_rule"] == "quadrature"
    assert not doubts(result)


def test_boxes_of_any_place_and_width(cli):
    random = np.random.default_rng(0)
    lows, widths = np.arange(10) + random.uniform(0, 0.9, 10), 10 ** random.uniform(-3.5, -1, 10)
    boxes = [
        f"(x>{low:.17g} && x<{low + width:.17g})" for low, width in zip(lows, widths, strict=True)
    ]
    formula = "+".join(boxes)
    result = cli.run(f"--truth '{formula}' --noise-scale '3*({formula})' --sigma 1", NO_FIT)
    assert_allclose(result["bias2"].item(), widths.sum() / 10, rtol=1e-8)
    assert_allclose(result["noise"].item(), 0.9 * widths.sum(), rtol=1e-8)


@pytest.mark.parametrize(
    "model",
    [
        "--basis linear -K 0 --lambda 0",
        "--basis bspline -K 0,3 --lambda 1e9",
        "--learner knn -K 1000",
    ],
)
def test_a_narrow_box_counts_for_every_kind_of_fit(cli, model):
    # Each of these predicts the sample mean, whose variance is 8/1000.
    result = cli.run(BOX, model, "--sigma 0.1 --samples 1000 --trials 64")
    assert_allclose(result["loss"], 8 - 0.08**2 + 0.008 + 0.01, rtol=1e-3)


@pytest.mark.slow(after=2)
@pytest.mark.parametrize("model", ["--basis linear -K 1 --lambda 1", "--learner knn -K 3"])
@pytest.mark.parametrize(
    ("problem", "words"),
    [
        ("--truth 'exp(x^2/3)' --inputs normal:0:1", "seems to be infinite"),
        ("--noise-scale 'exp(x^2/4)' --inputs normal:0:1", "seems to be infinite"),
        ("--truth 1/x1 --dim 2 --inputs uniform:-1:1", "may be infinite"),
        ("--truth 'abs(x1-3)<0.01' --dim 2 --test-size 20", "Raise --test-size"),
        ("--truth 'x-1e12' --inputs uniform:1e12:1000000000001", "last digits"),
    ],
)
def test_an_average_that_cannot_be_trusted_is_warned_of(cli, model, problem, words):
    (warning,) = doubts(cli.run(problem, model, "--trials 2"))
    assert words in warning


@pytest.mark.parametrize(
    "problem",
    [
        "--truth 'log(x)' --inputs normal:10:1",
        "--truth 'exp(x1)*x2' --dim 2 --inputs uniform:-3:3",
        "--truth 'x1^3 + x2' --noise-scale 'abs(x2)' --dim 2 --inputs normal:0:1",
        "--truth 'x1>9' --dim 3",
    ],
)
@pytest.mark.slow(after=2)
def test_a_sound_average_is_not_warned_of(cli, problem):
    assert not doubts(cli.run(problem, NO_FIT))


def test_the_warning_outlasts_a_merge(cli):
    study = "--truth 'exp(x^2/3)' --inputs normal:0:1 -K 1 --lambda 1 --trials 4096"
    shards = [cli.run(study, f"--shard {index}/2").path for index in range(2)]
    merged = cli.call("merge", *shards, "--output merged.h5")
    assert merged.returncode == 0, merged.stderr
    assert "seems to be infinite" in merged.stderr
