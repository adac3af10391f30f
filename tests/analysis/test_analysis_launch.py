import os

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import bvsweep

SMALL = {"K": range(3), "lambda_": [0, 0.5], "trials": 300}


@pytest.fixture(autouse=True)
def _environment(program, monkeypatch, tmp_path):
    monkeypatch.setenv("BVSWEEP_PROGRAM", program)
    monkeypatch.chdir(tmp_path)


@pytest.mark.filterwarnings("ignore::bvsweep.BvsweepWarning")
def test_keywords_become_options_and_no_file_stays(capfd):
    data = bvsweep.run(
        truth="-x",
        inputs="uniform:-1:1",
        basis="polynomial",
        K=1,
        n=np.array([200, 400]),
        lambda_=np.logspace(-2, 0, 3),
        at=[-0.5, 0.1 + 0.2],
        split_variance=True,
        standardize=False,
        seed=None,
        trials=300,
    )
    assert data["n"].values.tolist() == [200, 400]
    assert data["lambda_"].values.tolist() == [0.01, 0.1, 1]
    assert data["pointwise/truth"].sel(x=[-0.5, 0.3]).values.tolist() == [0.5, -0.3]
    assert "variance_design" in data
    assert os.listdir() == []
    assert capfd.readouterr() == ("", "")


def test_keywords_override_a_study_file(tmp_path, capsys):
    study = tmp_path / "my study.ini"
    study.write_text("complexity = 1\nlambda = 1\ntrials = 999\n")
    data = bvsweep.run(study, trials=300, output="kept file.h5", progress=True)
    assert (data["K"].item(), data.attrs["trials"]) == (1, 300)
    assert data.equals(bvsweep.open("kept file.h5"))
    assert "300" in capsys.readouterr().err


def test_false_switches_off_a_flag_of_the_study_file(tmp_path):
    study = tmp_path / "study.ini"
    study.write_text("standardize = yes\n")
    plain = bvsweep.run(**SMALL)
    assert bvsweep.run(study, standardize=False, **SMALL)["loss"].equals(plain["loss"])
    assert not bvsweep.run(study, **SMALL)["loss"].equals(plain["loss"])


def test_a_data_frame_gives_the_result_of_its_file():
    rows = np.random.default_rng(0).normal(size=(90, 3))
    np.savetxt("table.csv", rows, fmt="%.17g", delimiter=",", header="a,b,y", comments="")
    frame = pd.DataFrame(rows, columns=["a", "b", "y"], index=range(100, 190))
    direct, filed = (bvsweep.run(data=data, target="y", **SMALL) for data in (frame, "table.csv"))
    xr.testing.assert_equal(direct, filed)


def test_a_function_is_not_taken_for_a_formula():
    with pytest.raises(TypeError, match="formula is text"):
        bvsweep.run(noise_scale=np.sin)


def test_ranks_do_not_change_the_result():
    one, two = bvsweep.run(**SMALL), bvsweep.run(ranks=2, **SMALL)
    assert (one.attrs["ranks"], two.attrs["ranks"]) == (1, 2)
    xr.testing.assert_equal(one, two)


def test_a_launcher_starts_the_ranks_if_one_is_named():
    assert bvsweep.run(ranks=2, launcher="mpirun", **SMALL).attrs["ranks"] == 2
    with pytest.raises(ValueError, match="give a launcher a number"):
        bvsweep.run(ranks="all", launcher="mpirun")


def test_bad_input_carries_only_the_programs_message():
    messages = []
    for ranks in (1, 2):
        with pytest.raises(bvsweep.InputError, match="sigma") as caught:
            bvsweep.run(sigma=-1, ranks=ranks)
        assert caught.value.returncode == 2
        messages.append(str(caught.value))
    assert messages[0] == messages[1]
    assert "error:" not in messages[0]


def test_a_failure_without_a_message_gives_the_status():
    with pytest.raises(bvsweep.RunError, match="status 1"):
        bvsweep.run(launcher="false")


def test_the_programs_warnings_become_python_warnings():
    with pytest.warns(bvsweep.BvsweepWarning):
        data = bvsweep.run(K=13, lambda_=0, trials=300)
    assert data["caution"].item() > 0


def test_a_run_that_stops_early_returns_what_it_has():
    with pytest.warns(bvsweep.BvsweepWarning, match="partial run"):
        data = bvsweep.run(K=3, lambda_=1, trials=10**9, time_limit="1s")
    assert data.attrs["status"] == "partial"


def test_finds_the_program_by_argument_then_variable_then_path(program, monkeypatch, tmp_path):
    (tmp_path / "bvsweep").symlink_to(program)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("BVSWEEP_PROGRAM", str(tmp_path / "absent"))
    assert bvsweep.run(program=program, **SMALL).attrs["trials"] == 300
    with pytest.raises(bvsweep.ProgramNotFoundError, match="absent"):
        bvsweep.run(**SMALL)
    monkeypatch.delenv("BVSWEEP_PROGRAM")
    assert bvsweep.run(**SMALL).attrs["trials"] == 300


@pytest.mark.parametrize(
    ("options", "message"),
    [({"ranks": 0}, "at least 1"), ({"dry_run": True}, "dry run"), ({"resume": True}, "output")],
)
def test_refuses_calls_that_cannot_give_a_result(options, message):
    with pytest.raises(ValueError, match=message):
        bvsweep.run(**options)
