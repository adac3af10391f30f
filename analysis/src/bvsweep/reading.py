"""Turn a result file into xarray data."""

import os
from pathlib import Path, PurePosixPath
from typing import Any

import h5py
import numpy as np
import xarray as xr

from bvsweep.cells import FIXED_AXES
from bvsweep.errors import FormatError
from bvsweep.migration import migrate
from bvsweep.seal import verify_seal

FORMAT_VERSION = 3

_SIGNATURE = b"\x89HDF\r\n\x1a\n"
_GROUPS = ("pointwise", "fits", "tuned", "paired", "basis", "table", "settings")
_REQUIRED_ATTRIBUTES = ("study", "status", "trials", "source")
_REQUIRED_DATASETS = (*FIXED_AXES, "bias2", "variance", "noise", "loss", "loss_se", "caution")
_BOOKKEEPING = {"CLASS", "NAME", "DIMENSION_LIST", "DIMENSION_LABELS", "REFERENCE_LIST"}


def open(path: str | os.PathLike[str]) -> xr.DataTree:
    """Read a result file into memory and close it.

    The root of the tree holds the surfaces, over `intercept`, `n`, `sigma`, `K` and `lambda_`,
    and over any other setting that was given a list.
    Its children are the file's groups, such as `pointwise`, `fits` and `tuned`, but not `state`.
    A result of several models has such a tree for each, as `data["models/NAME"]`.

    Raises `FormatError` for a foreign, damaged or newer file, and `OSError` for a missing one.
    """
    path = Path(path).expanduser()
    # Going through a Python file takes no HDF5 lock, so a live run can still replace its output.
    with path.open("rb") as stream:
        verify_seal(path, stream)
        if stream.read(len(_SIGNATURE)) != _SIGNATURE:
            raise FormatError(f"{path} is not a bvsweep result: it is not an HDF5 file")
        try:
            with h5py.File(stream, "r") as file:
                _check_format(path, file)
                tree = _read_models(path, file) if "models" in file else _read_model(path, file)
        except FormatError:
            raise
        # h5py maps the library's errors onto all of these, depending on which bytes are wrong.
        except (OSError, LookupError, RuntimeError, TypeError, ValueError, OverflowError) as error:
            raise FormatError(f"{path} is damaged or truncated: {error}") from error
    tree.encoding["source"] = str(path)
    return tree


def _read_models(path: Path, file: h5py.File) -> xr.DataTree:
    attributes = _read_attributes(file)
    names = attributes["models"].split("\n")
    models = xr.DataTree(children={name: _read_model(path, file["models"][name]) for name in names})
    return xr.DataTree(xr.Dataset(attrs=attributes), children={"models": models})


def _read_model(path: Path, root: h5py.Group) -> xr.DataTree:
    missing = [name for name in _REQUIRED_ATTRIBUTES if name not in root.attrs]
    missing += [name for name in _REQUIRED_DATASETS if name not in root]
    if missing:
        raise FormatError(f"{path} is damaged: it lacks {', '.join(missing)}")
    groups = {"/": _read_group(root)}
    groups |= {
        name: _read_group(root[name]) for name in _GROUPS if isinstance(root.get(name), h5py.Group)
    }
    migrate(groups)
    return xr.DataTree.from_dict(groups)


def _check_format(path: Path, file: h5py.File) -> None:
    attributes = _read_attributes(file)
    if str(attributes.get("format")) != "bvsweep":
        raise FormatError(f"{path} is an HDF5 file, but not a bvsweep result")
    version = int(attributes["format_version"])
    if version > FORMAT_VERSION:
        raise FormatError(
            f"{path} has format version {version}, and this package reads up to version "
            f"{FORMAT_VERSION}; upgrade the bvsweep package"
        )


def _read_group(group: h5py.Group) -> xr.Dataset:
    variables = {
        name: _read_variable(group[name]) for name in group if isinstance(group[name], h5py.Dataset)
    }
    return xr.Dataset(variables, attrs=_read_attributes(group))


def _read_variable(dataset: h5py.Dataset) -> xr.Variable:
    scales = [dataset] if dataset.is_scale else [dimension[0] for dimension in dataset.dims]
    dimensions = [PurePosixPath(scale.name).name for scale in scales]
    is_text = h5py.check_string_dtype(dataset.dtype) is not None
    values = dataset.asstr()[()].astype(str) if is_text else dataset[()]
    return xr.Variable(dimensions, values, attrs=_read_attributes(dataset))


def _read_attributes(node: h5py.HLObject) -> dict[str, Any]:
    return {
        name: _plain(node.attrs[name])
        for name in node.attrs
        if name not in _BOOKKEEPING and not name.startswith("_")
    }


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray) and value.size == 1:
        value = value.item()
    if isinstance(value, str):
        # h5py keeps bytes that are not UTF-8 as lone surrogates, which nothing can print.
        value = value.encode(errors="surrogateescape")
    return value.decode(errors="replace") if isinstance(value, bytes) else value
