"""Any setting as an axis: each cell is the run of that cell alone."""

import csv
import io
import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from program_driver import AXES, STUDIES, Result

SINE = "--truth 'sin(x)' --inputs uniform:0:6 --samples 25 --trials 24"
SLOPES = "--beta 1 --inputs normal:0:1 --samples 25 --trials 24"
HOUSES = f"--data {STUDIES / 'houses.csv'} --target price --test-folds 3 --trials 2"
KEPT = "--at 1,2.5 --keep-fits 3 --split-variance"
# A study, and the lists that it is given.
CASES = {
    "bases": (f"{SINE} -K 0,4,5 --lambda 0.1,1 {KEPT}", {"basis": ["legendre", "bspline"]}),
    "bases by predictions": (
        "--inputs grid:0:5 --samples 25 --trials 24 -K 3 --lambda 1",
        {"basis": ["relu", "fourier"]},
    ),
    "noise and width": (
        f"{SINE} --basis gaussian -K 3,5 --lambda 1 {KEPT}",
        {"noise": ["normal", "student:5"], "width": ["0.5", "2"]},
    ),
    "inputs": (f"{SLOPES} -K 1,2 --lambda 1,9 --tune loo --keep-fits 2", {"dim": ["2", "4"]}),
    "correlations": (f"{SLOPES} --dim 3 --lambda 1", {"covariance": ["ar1:0.1", "equal:0.7"]}),
    "elastic net": (f"{HOUSES} --learner lasso --lambda 0.1,3", {"l1-ratio": ["0.3", "1"]}),
    "scaling": (f"{HOUSES} --learner knn -K 1,4", {"standardize": ["yes", "no"]}),
    "forest": (
        f"{SLOPES} --dim 3 --test-size 70 --learner forest -K 2,4 --lambda 0,0.1 --tune cv:2",
        {"split-inputs": ["1", "all"], "trees": ["1", "2", "5"]},
    ),
    "bootstrapped folds": (
        f"{HOUSES} --resample bootstrap --learner tree -K 3",
        {"min-leaf": ["1", "9"]},
    ),
    "network": (
        f"{SINE} --learner network -K 3 --lambda 0.1,1 {KEPT}",
        {"activation": ["tanh", "relu"], "steps": ["1", "7", "30"]},
    ),
    "parameters": (
        "--truth 'a*f(x)' --inputs uniform:0:2 --trials 24 --learner knn -K 2 --at 1 --keep-fits 2",
        {"a": ["-1.5", "2"], "f": ["sin", "exp"]},
    ),
}


def spelled(lists):
    return " ".join(
        f"--param {name}={','.join(values)}" if len(name) == 1 else f"--{name}={','.join(values)}"
        for name, values in lists.items()
    )


def dimension_of(option):
    return option.replace("-", "_") + "_" * (option == "noise")


@pytest.mark.parametrize("case", CASES)
@pytest.mark.slow(after=1)
def test_a_cell_equals_the_run_of_that_cell_alone(cli, case):
    study, lists = CASES[case]
    whole = cli.run(study, spelled(lists))
    assert whole.attrs["dimensions"].split() == [*map(dimension_of, lists), *AXES]
    of_problem = [dimension_of(name) in whole.attrs["problem_axes"].split() for name in lists]
    for position in itertools.product(*(range(len(values)) for values in lists.values())):
        own = {name: [lists[name][at]] for name, at in zip(lists, position, strict=True)}
        alone = cli.run(study, spelled(own))
        assert alone.attrs["dimensions"].split() == list(AXES)
        problem = tuple(itertools.compress(position, of_problem))
        for name in (
            *("loss", "bias2", "variance", "noise", "train_loss", "loss_se", "variance_design"),
            *("pointwise/loss", "fits/prediction", "tuned/loss", "tuned/chosen", "features"),
        ):
            if name in alone:
                assert_allclose(whole[name][position], alone[name], 1e-9, 1e-12, err_msg=name)
        for name in {"fits/targets", "pointwise/truth"} & alone.keys():
            assert_array_equal(whole[name][problem], alone[name], err_msg=name)


@pytest.mark.parametrize("case", ["noise and width", "inputs", "forest", "elastic net"])
@pytest.mark.slow
def test_ranks_shards_and_resumes_give_the_same_bits(cli, case):
    study = [CASES[case][0].replace("--trials 24", "").replace("--trials 2", "")]
    study.append(spelled(CASES[case][1]))
    trials = 5 if case == "elastic net" else 2100
    straight = cli.run(*study, f"--trials {trials}")
    assert cli.run(*study, f"--trials {trials}", ranks=3).differences(straight) == []
    for shard, count in [(0, 3), (0, trials), (1, trials)]:
        done = cli.call("run", *study, f"--trials {count} --shard {shard}/2 --resume -o {shard}.h5")
        assert done.returncode == 0, done.stderr
    done = cli.call("merge 1.h5 0.h5 -o all.h5")
    assert Result(cli.folder / "all.h5", done).differences(straight) == []


def test_cells_compete_within_a_problem_and_their_differences_are_paired(cli):
    result = cli.run(
        "--truth 'a*sin(x)' --param a=1,5 --inputs grid:0:9 --samples 10 --at 0:9 --learner forest",
        "-K 3 --min-leaf 1,2,4 --trees 2 --trials 21 --keep-fits 21",
    )
    predictions = result["fits/prediction"].reshape(2, 3, 21, 10)
    errors = np.mean((predictions - result["pointwise/truth"][:, None, None]) ** 2, axis=-1)
    for problem, own in enumerate(errors):
        differences = own - own[own.mean(axis=1).argmin()]
        assert_allclose(result["excess_loss"][problem].ravel(), differences.mean(axis=1), atol=1e-9)
        expected = differences.std(axis=1, ddof=1) / np.sqrt(21)
        assert_allclose(result["excess_loss_se"][problem].ravel(), expected, 1e-4, 1e-7)
    assert result.stdout.count("Best cell: a = ") == 2


@pytest.mark.parametrize(
    ("study", "axes"),
    [
        ("--learner forest -K 2,3 --min-leaf 1,3 --trees 1,4", "trees,min-leaf"),
        ("--basis legendre,gaussian -K 2,3 --lambda 0.1,1", "basis,K"),
        ("--intercept free,none -K 2,3 --lambda 0.1,1", "intercept"),
    ],
)
def test_each_trial_picks_its_best_score_along_any_axes(cli, study, axes):
    result = cli.run(
        study,
        "--inputs grid:0:9 --samples 10 --at 0:9 --trials 21 --keep-fits 21",
        f"--tune cv:2 --tune-over {axes}",
    )
    dimensions = result.attrs["dimensions"].split()
    tuned = tuple(dimensions.index(name) for name in result.attrs["tuned_axes"].split())
    assert len(tuned) == len(axes.split(","))
    scores, chosen = result["fits/score"], result["fits/chosen"]
    assert_allclose(np.sum(scores * chosen, axis=tuned), scores.min(axis=tuned), 1e-11)
    errors = np.mean((result["fits/prediction"] - result["pointwise/truth"]) ** 2, axis=-1)
    picked = np.sum(errors * chosen, axis=tuned).mean(axis=-1)
    assert_allclose(result["tuned/loss"], picked + 0.64, 1e-9)
    assert_allclose(result["tuned/chosen"], chosen.mean(axis=-1))


def test_in_a_list_of_dimensions_a_larger_k_takes_all_inputs(cli):
    result = cli.run(SLOPES, "--dim 2,5 --lambda 1")
    assert result["K"].tolist() == [0, 1, 2, 3, 4, 5]
    assert result["features"].tolist() == [[0, 1, 2, 2, 2, 2], [0, 1, 2, 3, 4, 5]]
    alone = cli.run(SLOPES, "--dim 2 -K 2 --lambda 1")
    assert_allclose(result["loss"][0].ravel()[2:], alone["loss"].item(), 1e-9)


def test_an_option_of_one_basis_goes_to_that_basis_and_the_study_repeats(cli):
    result = cli.run(SINE, "--basis bspline,gaussian,relu --width 0.7 --lambda 1")
    assert result["K"].tolist() == [0, *range(3, 14)]
    (cli.folder / "again.ini").write_text(result.attrs["study"])
    assert cli.run("again.ini").differences(result) == []


def test_the_csv_has_a_column_for_each_axis_of_any_model(cli):
    result = cli.run(SINE, "--learner knn,forest -K 2 --trees 1,3 --noise normal,laplace")
    rows = list(csv.DictReader(io.StringIO(cli.call("show", result.path, "--csv").stdout)))
    assert [(row["model"], row["noise_"], row["trees"]) for row in rows] == [
        *(("knn", noise, "") for noise in ("normal", "laplace")),
        *(("forest", noise, trees) for noise in ("normal", "laplace") for trees in "13"),
    ]
    assert result.stdout.count("Each model at its best") == 2


def test_a_resume_notices_another_list(cli):
    assert cli.call("run", SINE, "--learner tree --min-leaf 1,2 -o a.h5").returncode == 0
    assert cli.call("run", SINE, "--learner tree --min-leaf 2,1 -o a.h5 --resume").returncode == 0
    assert "min-leaf" in cli.refusal("run", SINE, "--learner tree --min-leaf 1,3 -o a.h5 --resume")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--seed 1,2", "--seed"),
        (f"{HOUSES} --resample bootstrap,subsample", "--resample"),
        ("--learner forest --trees 10,000", "commas separate"),
        ("--learner forest --split-inputs 1,2", "more than the number of inputs"),
        ("--param a=1,2", "nothing uses a"),
        ("--learner knn,tree --param a=1,2", "none of the models uses a"),
        ("--truth 'loss*x' --param loss=1,2", "called 'loss' already"),
        ("--truth 'n*x' --param n=1,2", "has a meaning already"),
        ("--param a/b=1,2", "is no name"),
        ("--truth a*x --param a=1 --param a=2", "defined twice"),
        ("--truth a*x --param a", "NAME=LIST"),
        ("--truth a*b*x --param a=1:200 --param b=1:200", "limit of 10,000"),
        ("--truth a*x --param a=1:5000", "limit of 2,000,000"),
        ("--truth a*x --param a=1,2 --tune loo --tune-over a", "not one of the learner's axes"),
    ],
)
@pytest.mark.slow(after=6)
def test_a_bad_list_is_refused_by_name(cli, options, cause):
    assert cause in cli.refusal("run", options)
