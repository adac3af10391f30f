"""What it costs to penalize the intercept, or to decay a network's biases."""

from collections.abc import Iterator

import numpy as np
import xarray as xr

from bvsweep import cells
from bvsweep.cells import Cell, Result
from bvsweep.findings.phrases import percent, size_of
from bvsweep.pairing import Difference, Losses, difference
from bvsweep.ranking import Row, cell_of, leader
from bvsweep.wording import describe, has_biases, number, quantity_name

_ACTS = {"penalized": "Penalizing the intercept", "none": "Leaving out the intercept"}
_NETWORK_ACTS = {"penalized": "Decaying the biases", "none": "Leaving out the biases"}


def cost_of_the_penalty(data: Result, problem: Cell) -> Iterator[str]:
    modes = cells.surfaces(data)["intercept"].values.tolist()
    free = leader(data, {**problem, "intercept": "free"}) if "free" in modes else None
    for mode, act in (_NETWORK_ACTS if has_biases(data) else _ACTS).items():
        other = leader(data, {**problem, "intercept": mode}) if mode in modes else None
        if free is None or other is None:
            continue
        gap = difference(Losses(data, cell_of(data, free)), Losses(data, cell_of(data, other)))
        is_swept = cells.varies(data, "K") or cells.varies(data, "lambda_")
        setting = ", with each model at its own best cell," * is_swept
        text = f"{act}{setting} {_effect(gap, free['loss'])}."
        if mode == "penalized" and cells.varies(data, "lambda_"):
            text += _at_equal_penalties(data, free)
        yield text


def _effect(gap: Difference, loss: float) -> str:
    pairing = "paired" if gap.paired else "not paired"
    if not gap.is_clear:
        return f"makes no difference that these trials can show ({size_of(gap)}, {pairing})"
    verb = "raises" if gap.value > 0 else "lowers"
    return f"{verb} the loss by {size_of(gap)} ({pairing}), or {percent(float(gap.value), loss)}"


def _at_equal_penalties(data: Result, free: Row) -> str:
    """The best cells may hide the cost behind a small λ, so also compare at each λ."""
    held = cells.without(cell_of(data, free), "intercept", "lambda_")
    plane = cells.surfaces(data).sel(held).sel(intercept=["free", "penalized"])
    plane = plane.isel(lambda_=(plane["caution"] == 0).all("intercept").values)
    penalties = xr.DataArray(plane["lambda_"].values)
    a, b = (
        Losses(data, {**held, "intercept": mode, "lambda_": penalties})
        for mode in ("free", "penalized")
    )
    gaps = difference(a, b)
    costly, helpful = (gaps.is_clear & (sign * gaps.value > 0) for sign in (1, -1))
    text = f" At equal λ it clearly raises the loss at {costly.sum()} of {penalties.size} values"
    text += f", and lowers it at {helpful.sum()}." if helpful.any() else "."
    if not costly.any():
        return text
    worst = int(np.where(costly, gaps.value, 0).argmax())
    gap = Difference(gaps.value[worst], gaps.error[worst], gaps.paired)
    before, after = (number(side.values("bias2")[worst]) for side in (a, b))
    place = describe(data, {"K": held["K"], "lambda_": float(penalties[worst])})
    return (
        f"{text} The cost is greatest at {place}: {size_of(gap)}, "
        f"as {quantity_name(data, 'bias2')} goes from {before} to {after}."
    )
