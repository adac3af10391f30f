import os
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
import xarray as xr

import bvsweep


def test_selects_by_the_values_that_people_type(fourier):
    for penalty in (0, 1e-4, 1e-3, 0.01, 0.1, 1, 10, 100):
        assert fourier.sel(lambda_=penalty)["lambda_"] == penalty
    point = fourier.sel(intercept="free", sigma=0.8, K=3, lambda_=0)["pointwise"].sel(x=8.96)
    assert float(point["truth"]) == pytest.approx(-2.012525318)
    assert fourier["pointwise"].sel(x=0.3)["x"] == 0.3


def test_shows_results_and_hides_the_programs_state(fourier, single_file):
    assert fourier["loss"].dims == ("intercept", "n", "sigma", "K", "lambda_")
    assert {"pointwise", "fits"} <= set(fourier.children)
    assert not {"pointwise", "fits", "state"} & set(bvsweep.open(single_file).children)
    assert (fourier.attrs["status"], fourier.attrs["trials"]) == ("complete", 2000)


@pytest.mark.parametrize("group", ["/", "pointwise", "fits"])
def test_agrees_with_xarrays_own_reader(fourier, fourier_file, group):
    with xr.open_dataset(fourier_file, engine="h5netcdf", group=group) as expected:
        for name, variable in expected.data_vars.items():
            xr.testing.assert_equal(fourier[group][name], variable)
            assert fourier[group][name].attrs["long_name"] == variable.attrs["long_name"]


def test_the_random_features_rebuild_a_kept_fit(make_file):
    study = "--basis=relu --redraw-features=no -K 5 --lambda=1 --at=2,7 --keep-fits=1 --trials=8"
    data = bvsweep.open(make_file(*study.split()))
    offsets, slopes = data["basis/weights"].values.T
    intercept, *weights = data["fits/coefficients"].values.ravel()
    expected = intercept + np.maximum(np.outer([2, 7], slopes) + offsets, 0) @ weights
    np.testing.assert_allclose(data["fits/prediction"].values.ravel(), expected)


def test_data_outlives_the_file(single_file, tmp_path):
    path = Path(shutil.copy(single_file, tmp_path))
    before = os.listdir("/dev/fd")
    data = bvsweep.open(path)
    assert os.listdir("/dev/fd") == before
    path.write_bytes(b"")
    assert data["noise"].item() == pytest.approx(0.64)


@pytest.mark.parametrize("content", [b"", b"x,y\n1,2\n"])
def test_refuses_other_files(tmp_path, content):
    path = tmp_path / "other.h5"
    path.write_bytes(content)
    with pytest.raises(bvsweep.FormatError, match=r"other\.h5 .* not an HDF5 file"):
        bvsweep.open(path)


def test_refuses_foreign_hdf5(tmp_path):
    with h5py.File(tmp_path / "other.h5", "w") as file:
        file["loss"] = [1.0]
    with pytest.raises(bvsweep.FormatError, match="not a bvsweep result"):
        bvsweep.open(tmp_path / "other.h5")


def test_refuses_a_newer_format_and_closes_it(single_file, edited):
    path = edited(single_file, lambda file: file.attrs.modify("format_version", 4))
    before = os.listdir("/dev/fd")
    with pytest.raises(bvsweep.FormatError, match=r"version 3.*upgrade"):
        bvsweep.open(path)
    assert os.listdir("/dev/fd") == before


def test_names_what_is_missing(single_file, edited):
    with pytest.raises(bvsweep.FormatError, match="lacks loss"):
        bvsweep.open(edited(single_file, lambda file: file.pop("loss")))


@pytest.mark.parametrize("fraction", [0.001, 0.5, 0.999])
def test_refuses_a_truncated_file(single_file, tmp_path, fraction):
    content = single_file.read_bytes()
    (tmp_path / "cut.h5").write_bytes(content[: int(fraction * len(content))])
    with pytest.raises(bvsweep.FormatError, match="damaged or truncated"):
        bvsweep.open(tmp_path / "cut.h5")


def test_notices_a_flipped_bit(grid_file, tmp_path):
    with h5py.File(grid_file) as file:
        offset = file["loss"].id.get_chunk_info(0).byte_offset
    content = bytearray(grid_file.read_bytes())
    content[offset + 3] ^= 1
    (tmp_path / "flipped.h5").write_bytes(content)
    with pytest.raises(bvsweep.FormatError, match="damaged"):
        bvsweep.open(tmp_path / "flipped.h5")


def test_missing_file_is_the_usual_error(tmp_path):
    with pytest.raises(FileNotFoundError):
        bvsweep.open(tmp_path / "absent.h5")
