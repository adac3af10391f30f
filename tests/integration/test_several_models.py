"""One study of several models: each equals its own run, and the standings compare them."""

import csv
import io
import re

import h5py
import numpy as np
import pytest
from program_driver import STUDIES, Result

import bvsweep

HOUSES = ("--data", STUDIES / "houses.csv", "--target price")
SINE = "--truth 'sin(2*pi*x)' --inputs uniform:0:1 --sigma 0.3 --samples 20"
THREE = (SINE, "--learner ridge,knn,tree --basis legendre -K 1,4")
SECTIONS = """\
data   = {table}
target = price
trials = 3
trees  = 4

[model shallow forest]
learner    = forest
complexity = 2

[Anything else]
[model a<b>Œ & $x$]  # a name is only text
learner = forest
trees   = 6

[model svr]
estimator = sklearn.svm.SVR(C=1000)

[model line]
estimator = sklearn.linear_model.LinearRegression()
"""


def datasets_of(result, model):
    lead = f"models/{model}/"
    return {name.removeprefix(lead): result[name] for name in result if name.startswith(lead)}


def reopen(cli, name, process):
    assert process.returncode == 0, process.stderr
    return Result(cli.folder / name, process)


def statistics_differ(one, other):
    return [name for name in one.differences(other) if "state/" not in name]


def test_each_model_has_the_bits_of_its_own_run(cli):
    together = cli.run(*HOUSES, "--learner ridge,knn,forest --trees 5 --lambda 1,10", ranks=2)
    alone = {"ridge": "--lambda 1,10", "knn": "", "forest": "--trees 5 --lambda 1,10"}
    for learner, options in alone.items():
        expected, found = (
            cli.run(*HOUSES, "--learner", learner, options),
            datasets_of(together, learner),
        )
        assert found.keys() == expected.keys()
        for name in found:
            np.testing.assert_array_equal(found[name], expected[name], err_msg=name)


@pytest.mark.parametrize("tuning", ["", "--tune=cv:3"])
@pytest.mark.slow(after=1)
def test_the_summary_and_the_package_give_the_same_standings(cli, tuning):
    result = cli.run(*HOUSES, "--learner knn,ridge,tree --trials 4", tuning)
    rows = bvsweep.standings(bvsweep.open(result.path), n=180)
    lines = result.stdout.split("Each model at its best")[1].splitlines()[2:5]
    assert [line.split()[0] for line in lines] == rows["run"].tolist()
    for line, row in zip(lines[1:], rows.to_dict("records")[1:], strict=True):
        difference, error = map(float, re.findall(r"(\S+) ± (\S+)", line)[-1])
        assert difference == pytest.approx(row["difference"], rel=0.01)
        assert error == pytest.approx(row["difference_se"], rel=0.05)
    assert "ridge wins" in result.stdout


def test_the_verdict_names_every_model_that_ties(cli):
    (cli.folder / "same.ini").write_text("[model a]\n[model b]\n[model c]\n[model far]\nK = 0\n")
    result = cli.run("same.ini --lambda 1 --trials 100")
    assert result.stdout.endswith("a is ahead, but within two standard errors it ties with b, c.\n")


@pytest.mark.slow
def test_sections_mix_learners_and_estimators(cli):
    (cli.folder / "study.ini").write_text(SECTIONS.format(table=STUDIES / "houses.csv"))
    result = cli.run("study.ini")
    data = bvsweep.open(result.path)
    assert list(data["models"].children) == ["shallow forest", "a<b>Œ & $x$", "svr", "line"]
    assert [model["settings"].attrs.get("trees") for model in data["models"].children.values()] == [
        "4",
        "6",
        None,
        None,
    ]
    line = cli.run(*HOUSES, "--lambda 0 --trials 3")
    np.testing.assert_allclose(data["models/line"]["loss"], line["loss"], rtol=1e-9)
    assert (data["models/svr"]["loss"] > 1.2 * line["loss"]).all()

    (cli.folder / "stored.ini").write_text(result.attrs["study"])
    assert statistics_differ(cli.run("stored.ini"), result) == []
    shown = list(csv.DictReader(io.StringIO(cli.call("show --csv", result.path).stdout)))
    assert {row["model"] for row in shown} == set(data["models"].children)
    bvsweep.write_report(data, cli.folder / "page.html")
    assert "<b>Œ" not in (cli.folder / "page.html").read_text()
    with pytest.raises(bvsweep.SelectionError, match="models/shallow forest"):
        bvsweep.best(data)


@pytest.mark.slow
def test_a_resume_and_shards_give_the_same_bits(cli):
    straight = cli.run(*THREE, "--trials 2500")
    assert cli.call("run", *THREE, "--trials 1100 -o part.h5").returncode == 0
    resumed = cli.call("run", *THREE, "--trials 2500 --resume -o part.h5", ranks=2)
    assert statistics_differ(reopen(cli, "part.h5", resumed), straight) == []
    shards = [cli.run(*THREE, f"--trials 2500 --shard {index}/2").path for index in range(2)]
    merged = cli.call("merge", *shards, "-o merged.h5 --drop-state")
    assert statistics_differ(reopen(cli, "merged.h5", merged), straight) == []
    other = cli.refusal("run", SINE, "--learner knn,tree -K 1,4 --resume -o part.h5")
    assert "its models are ridge, knn, tree" in other


@pytest.mark.slow
def test_a_stop_keeps_every_models_trials(cli):
    study = ("run", *THREE, "-o part.h5 --resume")
    assert cli.call(*study, "--trials 100").returncode == 0
    assert cli.call(*study, "--trials 1e9 --time-limit 3s").returncode == 75
    data = bvsweep.open(cli.folder / "part.h5")
    trials = [model.attrs["trials"] for model in data["models"].children.values()]
    assert (data.attrs["status"], trials[1:]) == ("partial", [100, 100])
    assert trials[0] >= 100


@pytest.mark.slow
def test_a_model_that_fails_is_named_and_the_others_are_kept(cli):
    (cli.folder / "study.ini").write_text(
        "samples = 10\ntrials = 8\n[model broken]\n"
        "estimator = sklearn.neighbors.KNeighborsRegressor(50)\n[model plain]\nlearner = knn\n"
    )
    process = cli.call("run study.ini")
    assert process.returncode == 1
    assert "error: model broken: " in process.stderr
    with h5py.File(cli.folder / "study.h5") as file:
        assert [file["models"][name].attrs["trials"] for name in ("broken", "plain")] == [0, 8]


def test_the_package_runs_several(program):
    data = bvsweep.run(learner=["ridge", "knn"], K=[1, 3], lambda_=1, trials=200, program=program)
    assert set(bvsweep.standings(data)["run"]) == {"ridge", "knn"}
    assert "has the least loss" in bvsweep.explain(data)[0]
    assert bvsweep.best(data["models/knn"])["K"].item() == 3


@pytest.mark.parametrize(
    ("options", "lines", "words"),
    [
        ("--learner knn,knn", "", ["two models", "'knn'"]),
        ("--learner knn,tree --steps 5", "", ["--steps", "none of the models"]),
        ("--learner knn,tree --name a", "", ["--name", "[model NAME]"]),
        ("--learner knn,tree --tune=loo", "", ["model knn", "--tune"]),
        ("--learner knn,bush", "", ["bush"]),
        ("--name a/b", "", ["--name", "'/'"]),
        ("", "[model a]\nseed = 1\n[model b]\n", ["line 2", "seed", "share"]),
        ("", "[model ../a]\n[model b]\n", ["line 1", "name"]),
        ("", "[linear]\nlearner = ridge\n[model a]\nlearner = knn\n", ["line 2", "none of"]),
        ("--learner knn", "[model a]\n[model b]\n", ["--learner", "sections"]),
    ],
)
def test_bad_models_are_refused(cli, options, lines, words):
    (cli.folder / "study.ini").write_text(lines or "trials = 8\n")
    message = cli.refusal("run study.ini", options)
    assert [word for word in words if word not in message] == [], message
