"""The surfaces as a table with one row a cell."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import xarray as xr

from bvsweep import cells, study
from bvsweep.cells import Result
from bvsweep.errors import SelectionError
from bvsweep.wording import quantity_name

_FIRST = ("bias2", "variance", "noise", "loss")


def table(data: Result, *, tuned: bool = False, **where: Any) -> pd.DataFrame:
    """One row for each cell: the axes, then every statistic.

    Keywords such as `K=3` or `K=[2, 3]` keep only those rows. Each loss quantile gets a column,
    from `loss_q05` to `loss_q95`. For a resampled table, `bias2` is named `bias2_plus_noise`.
    The columns are those of `bvsweep show --csv`.

    With `tuned`, the rows are those of the whole procedure of `--tune`, and lack the tuned axes.
    """
    return for_users(data, tuned_rows(data, where) if tuned else cell_rows(data, where))


def cell_rows(data: Result, where: Mapping[str, Any]) -> pd.DataFrame:
    """A row for each cell, with all axes and the datasets' own names."""
    return _rows(cells.narrow(data, where), cells.axes(data))


def tuned_rows(data: Result, where: Mapping[str, Any]) -> pd.DataFrame:
    """A row for each tuned procedure, with the axes that were not tuned."""
    results, picked = cells.group(data, "tuned"), study.tuned_axes(data)
    for axis in picked:
        if where.get(axis) is not None:
            raise SelectionError(f"each trial picks its own {axis}, so it cannot be fixed")
    kept = [axis for axis in cells.axes(data) if axis not in picked]
    narrowed = cells.narrow(data, where)
    return _rows(results.drop_dims(picked).sel({axis: narrowed[axis] for axis in kept}), kept)


def for_users(data: Result, rows: pd.DataFrame) -> pd.DataFrame:
    """The rows with each cell's tuned results, and with honest names for a table's bias."""
    rows = rows.reset_index(drop=True)
    axes = cells.axes(data)
    if cells.has_group(data, "tuned") and set(axes) <= set(rows):
        results = _rows(cells.group(data, "tuned"), axes).set_index(axes)
        rows = rows.join(results.add_prefix("tuned_"), on=axes)
    rows.attrs["dimensions"] = axes
    rows.attrs["axes"] = study.used_axes(data)
    rows.attrs["bias"] = quantity_name(data, "bias2")
    if study.from_table(data):
        return rows.rename(columns=lambda name: name.replace("bias2", "bias2_plus_noise"))
    return rows


def _rows(dataset: xr.Dataset, axes: list[str]) -> pd.DataFrame:
    dataset = dataset.drop_vars("features", errors="ignore")
    if "quantile" in dataset.dims:
        quantiles = {
            f"loss_q{round(100 * level):02d}": dataset["loss_quantile"].sel(
                quantile=level, drop=True
            )
            for level in dataset["quantile"].values
            if "loss_quantile" in dataset
        }
        dataset = dataset.assign(quantiles)
    dataset = dataset.drop_dims([name for name in dataset.dims if name not in axes])
    rest = [str(name) for name in dataset.data_vars if name not in _FIRST]
    return dataset.to_dataframe(dim_order=axes).reset_index()[[*axes, *_FIRST, *rest]]
