"""The result file as h5py, xarray and ncdump see it, and the shipped studies."""

import shutil
import subprocess

import h5py
import numpy as np
import pytest
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal
from program_driver import AXES, STUDIES

ERRORS = ["bias2_se", "variance_se", "loss_se", "bias2_unbiased"]
PARTS = ["bias2", "variance", "loss", *ERRORS]
SURFACES = ["noise", "train_loss", "ill_conditioned", "tail_shape", "caution"]
SURFACES += ["loss_test_se", "excess_loss", "excess_loss_se", "variance_learner"]
LAYOUT = {
    "/": {
        **dict.fromkeys([*PARTS, *SURFACES, "variance_design", "variance_noise"], AXES),
        "loss_quantile": (*AXES, "quantile"),
    },
    "pointwise": {**dict.fromkeys([*PARTS, "mean_prediction"], (*AXES, "x")), "truth": ("x",)},
    "fits": {
        "inputs": ("n", "trial", "sample", "input"),
        "targets": ("n", "sigma", "trial", "sample"),
        "coefficients": (*AXES, "trial", "term"),
        "prediction": (*AXES, "trial", "x"),
    },
}
COORDINATES = {
    "intercept": ["free", "none"],
    "n": [20, 30],
    "sigma": [0.8],
    "K": [0, 1, 3],
    "lambda_": [0, 0.5, 2],
}


@pytest.fixture(scope="module")
def result(module_cli):
    grid = "--intercept none,free --samples 30,20 -K 3,0:1,1 --lambda 2,0,0.5,2"
    return module_cli.run(grid, "--trials 1.5e2 --at 2,1 --keep-fits 4 --split-variance")


def test_root_attributes(result):
    fixed = {"format": "bvsweep", "format_version": 3, "status": "complete", "trials": 150}
    assert {name: result.attrs[name] for name in fixed} == fixed
    for name in ("version", "study", "commit", "compiler", "instruction_set", "ranks", "wall_time"):
        assert result.attrs[name], name


@pytest.mark.parametrize("group", LAYOUT)
def test_h5py_sees_dimension_scales_and_long_names(result, group):
    with h5py.File(result.path) as file:
        for name, axes in LAYOUT[group].items():
            scales = [dimension[0].name for dimension in file[group][name].dims]
            assert scales == [file[group][axis].name for axis in axes]
        arrays = [node for node in file[group].values() if isinstance(node, h5py.Dataset)]
        assert all(array.attrs["long_name"] for array in arrays)


@pytest.mark.parametrize("engine", ["netcdf4", "h5netcdf"])
def test_xarray_reads_every_group(result, engine):
    for group, variables in LAYOUT.items():
        with xr.open_dataset(result.path, group=group, engine=engine) as data:
            assert {axis: data[axis].values.tolist() for axis in AXES} == COORDINATES
            for name, axes in variables.items():
                assert data[name].dims == axes
                assert_array_equal(data[name], result[f"{group}/{name}".lstrip("/")])
    with xr.open_datatree(result.path, engine=engine) as tree:
        assert set(tree.children) == {"paired", "pointwise", "fits", "settings", "state"}
        assert tree.attrs["study"] == result.attrs["study"]


@pytest.mark.skipif(not shutil.which("ncdump"), reason="needs ncdump; tests/run.sh --all adds it")
def test_ncdump_reads_the_whole_file(result):
    text = subprocess.check_output(["ncdump", result.path], encoding="utf-8")
    assert "double loss(intercept, n, sigma, K, lambda_)" in text
    assert ':format = "bvsweep"' in text
    assert "phony_dim" not in text


def test_optional_parts_are_absent_unless_asked_for(cli):
    result = cli.run("--trials 8")
    assert not [name for name in result if name.startswith(("pointwise", "fits", "variance_d"))]
    assert_array_equal(result["K"], range(14))
    assert_allclose(result["lambda_"], [0, *np.logspace(-4, 2, 31)], rtol=1e-14)


@pytest.mark.slow
@pytest.mark.parametrize("study", sorted(STUDIES.glob("*.ini")), ids=lambda path: path.stem)
def test_a_shipped_study_runs_and_its_parts_add_up(cli, study):
    result = cli.run(study, "--trials 5")
    for model in [f"models/{name}/" for name in result.attrs.get("models", "").split()] or [""]:
        # A table's whole pool, which is its second size, has no split.
        sizes = slice(1 if model + "table/features" in result else None)
        parts = sum(result[model + name][:, sizes] for name in ("bias2", "variance", "noise"))
        assert np.isfinite(parts).all()
        assert_allclose(result[model + "loss"][:, sizes], parts, rtol=1e-9)
    assert "Best cell" in result.stdout or "Each model at its best" in result.stdout
