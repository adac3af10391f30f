"""Differences between losses, with errors that allow for the trials and test rows that they share.

The file splits the trials into groups, and the test sample too, and keeps how far each group pulls
each cell's loss. What two cells have in common cancels in the difference of those pulls.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr

from bvsweep import cells
from bvsweep.cells import Floats, Result

_ERRORS = ("loss_se", "loss_test_se")


@dataclass(frozen=True)
class Losses:
    """The losses of some cells of a run, or of its tuned procedures."""

    data: Result
    where: Mapping[str, Any]  # as `.sel` takes it; the problem is always given
    tuned: bool = False

    def get(self, name: str) -> xr.DataArray | None:
        """One statistic of these cells, if the file has it."""
        group = "tuned" if self.tuned else "paired" if name.endswith("_deviation") else None
        if group and not cells.has_group(self.data, group):
            return None
        dataset = cells.group(self.data, group) if group else cells.surfaces(self.data)
        if name not in dataset:
            return None
        array = dataset[name]
        return array.sel({axis: self.where[axis] for axis in self.where if axis in array.dims})

    def values(self, name: str) -> Floats:
        """As `get`, with 0 for an error that the file does not have."""
        array = self.get(name)
        return np.zeros(()) if array is None else np.asarray(array, dtype=float)

    def pulls(self, kind: str) -> Floats:
        """Each group's part in the error of the loss; the groups run along the last axis."""
        deviation = self.get(f"{kind}_deviation")
        if deviation is None:  # the test average is exact
            return np.zeros(1)
        groups = deviation.transpose(..., f"{kind}_group")
        return np.asarray(groups.values * self.values("loss")[..., np.newaxis], dtype=float)


@dataclass(frozen=True)
class Difference:
    value: Floats
    error: Floats
    paired: bool

    @property
    def is_clear(self) -> cells.Mask:
        """Whether it is more than two standard errors from 0. With an unknown error it is not."""
        return np.asarray(np.abs(self.value) > 2 * self.error)


def difference(a: Losses, b: Losses) -> Difference:
    """The loss of `b` less that of `a`. Their shapes must broadcast, as one cell and many do."""
    paired = _share_their_draws(a, b)
    with np.errstate(invalid="ignore", over="ignore"):
        if paired:
            trials, tests = (_distance(a.pulls(kind), b.pulls(kind)) for kind in ("trial", "test"))
        else:
            trials, tests = (np.hypot(a.values(name), b.values(name)) for name in _ERRORS)
        return Difference(b.values("loss") - a.values("loss"), np.hypot(trials, tests), paired)


def _share_their_draws(a: Losses, b: Losses) -> bool:
    return (
        all(side.get("trial_deviation") is not None for side in (a, b))
        and a.data.attrs["problem"] == b.data.attrs["problem"]
        and all(np.array_equal(a.where[axis], b.where[axis]) for axis in cells.problem_axes(a.data))
    )


def _distance(one: Floats, other: Floats) -> Floats:
    """A run with few trials has fewer groups, and the missing ones pull by 0."""
    size = max(one.shape[-1], other.shape[-1])
    one, other = (
        np.pad(pulls, [*[(0, 0)] * (pulls.ndim - 1), (0, size - pulls.shape[-1])])
        for pulls in (one, other)
    )
    return np.asarray(np.hypot.reduce(np.abs(other - one), axis=-1))
