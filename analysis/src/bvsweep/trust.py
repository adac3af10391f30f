"""How far the numbers of a slice can be trusted."""

from collections.abc import Hashable, Mapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import xarray as xr

from bvsweep.cells import Floats, Mask, Result

# Datasets by name: a slice of a result, rows of `table`, or one such row.
Statistics: TypeAlias = xr.Dataset | pd.DataFrame | Mapping[Hashable, Any]

# The levels of `caution` up to this one leave the mean usable.
ERROR_BAR_UNRELIABLE = 1


def values(statistics: Statistics, name: str) -> Floats:
    return np.asarray(statistics[name], dtype=float)


def caution_names(data: Result) -> dict[int, str]:
    """What each level of `caution` above 0 means."""
    flags = data["caution"].attrs
    pairs = zip(flags["flag_values"], flags["flag_meanings"].split(), strict=True)
    return {int(level): words.replace("_", " ") for level, words in pairs if level}


def is_reliable(statistics: Statistics) -> Mask:
    return np.asarray(values(statistics, "caution") == 0)


def competes(statistics: Statistics) -> Mask:
    """Whether a cell may win. One whose error bar alone is in doubt still has a good mean."""
    return np.asarray(values(statistics, "loss_rank") > 0)


def shown(statistics: Statistics, name: str) -> Floats:
    """A statistic as outputs give it. For bias² that is the unbiased one, where it is known.

    The plain one is too high by variance/T, which draws a false bump wherever the variance peaks.
    """
    plain = values(statistics, name)
    if f"{name}_unbiased" not in statistics:
        return plain
    unbiased = values(statistics, f"{name}_unbiased")
    return np.where(np.isfinite(unbiased), np.maximum(unbiased, 0), plain)


def loss_error(statistics: Statistics) -> Floats:
    """The standard error of the loss, from the trials and the test sample together."""
    trials = values(statistics, "loss_se")
    if "loss_test_se" not in statistics:
        return trials
    tests = values(statistics, "loss_test_se")
    # hypot would let an infinite part hide an unknown one.
    return np.where(np.isnan(trials) | np.isnan(tests), np.nan, np.hypot(trials, tests))


def error_of(statistics: Statistics, name: str) -> Floats:
    """The standard error of any statistic. NaN means that it is unknown."""
    if name == "loss" and "loss_se" in statistics:
        return loss_error(statistics)
    if f"{name}_se" in statistics:
        return values(statistics, f"{name}_se")
    return np.full_like(values(statistics, name), np.nan)


def could_be_zero(statistics: Statistics, name: str) -> Mask:
    """Where bias², or a part of the variance, cannot be told from 0.

    The mean of T fits is itself noisy, so a true bias of 0 shows as about variance/T. The parts of
    the variance are differences, so a small one may even come out negative.
    """
    unbiased = f"{name}_unbiased"
    estimate = values(statistics, unbiased if unbiased in statistics else name)
    within_error = estimate <= 2 * error_of(statistics, name)
    return np.asarray((within_error | (estimate <= 0)) & np.isfinite(values(statistics, name)))
