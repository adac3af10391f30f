"""How each statistic of a sweep looks as a curve."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import xarray as xr

from bvsweep import cells, study
from bvsweep.cells import Floats, Result, floats
from bvsweep.errors import SelectionError
from bvsweep.pairing import difference
from bvsweep.plot import canvas
from bvsweep.plot.marks import Curve
from bvsweep.plot.slices import losses_on, places
from bvsweep.trust import could_be_zero, error_of, shown
from bvsweep.wording import VARIANCE_PARTS, quantity_name

# The colour, the marker, the dashes and the line's weight.
_STYLES = {
    "loss": (canvas.INK, "o", "-", 1.3),
    "bias2": (canvas.BLUE, "s", "-", 0.9),
    "variance": (canvas.VERMILION, "D", "-", 0.9),
    "noise": (canvas.GREEN, "", "--", 0.9),
    "train_loss": (canvas.PURPLE, "s", "-", 1.0),
    "median_loss": (canvas.GREY, ".", ":", 1.0),
    "variance_design": (canvas.SKY, "o", "-", 0.9),
    "variance_noise": (canvas.GREEN, "P", "-", 0.9),
    "variance_learner": (canvas.PURPLE, "X", "-", 0.9),
}
_OTHER_STATISTICS = (
    *("bias2_unbiased", "excess_loss", "tail_shape", "ill_conditioned", "caution"),
    *("loss_rank", "complexity_rank"),
)
_FURTHER_CURVES = ("error_rate", "disagreement", "df")


def is_part(name: str) -> bool:
    """Whether a statistic belongs to the split of the loss."""
    return name.startswith(("bias2", "variance"))


def diagnostic_names(data: Result) -> list[str]:
    """The datasets that the learner adds, such as its mean number of leaves."""
    return [
        str(name)
        for name, variable in data.data_vars.items()
        if name not in (*_STYLES, *_OTHER_STATISTICS, *_FURTHER_CURVES)
        and not str(name).endswith("_se")
        and name != "features"
        and set(variable.dims) <= set(cells.axes(data))
    ]


def usual_names(data: Result, sweep: xr.Dataset) -> list[str]:
    has_noise = not study.from_table(data) and floats(sweep, "noise").any()
    return ["loss", "bias2", "variance", *["noise"] * bool(has_noise)]


def quantile(sweep: xr.Dataset, level: float) -> Floats:
    return floats(sweep.sel(quantile=level), "loss_quantile")


def curves_of(data: Result, sweep: xr.Dataset, along: str, names: Sequence[str]) -> list[Curve]:
    if "loss_quantile" in sweep:
        sweep = sweep.assign(median_loss=(along, quantile(sweep, 0.5)))
    available = [
        name for name in (*_STYLES, *_FURTHER_CURVES, *diagnostic_names(data)) if name in sweep
    ]
    if not names or not set(names) <= set(available):
        unknown = next((repr(name) for name in names if name not in available), "nothing")
        raise SelectionError(f"cannot draw {unknown}; choose from {', '.join(available)}")
    x, caution = places(sweep, along), floats(sweep, "caution")
    curves = []
    for index, name in enumerate(names):
        colour, marker, dashes, weight = _STYLES.get(name, (*canvas.rival(index), "-", 1.0))
        curves.append(
            Curve(
                quantity_name(data, name),
                x,
                np.broadcast_to(shown(sweep, name), x.shape),
                # These two do not depend on a mean over the trials' errors.
                np.zeros_like(x) if name in ("noise", "median_loss") else caution,
                colour,
                marker,
                dashes,
                weight,
                leads=name == "loss" or "loss" not in names,
                starred=name == "loss" and along in cells.model_axes(data),
                error=error_of(sweep, name) if f"{name}_se" in sweep else None,
                median=floats(sweep, "median_loss")
                if name == "loss" and "median_loss" in sweep and "median_loss" not in names
                else None,
                could_be_zero=could_be_zero(sweep, name)
                if name in ("bias2", *VARIANCE_PARTS)
                else None,
            )
        )
    return curves


def with_paired_errors(
    data: Result, sweep: xr.Dataset, along: str, curves: Sequence[Curve]
) -> list[Curve]:
    """A table's cells share most of their error, so only that of their differences is drawn."""
    loss = next((curve for curve in curves if curve.starred), None)
    if loss is None or loss.least is None or "x" in sweep.coords:
        return list(curves)
    excess = difference(losses_on(data, sweep.isel({along: loss.least})), losses_on(data, sweep))
    if not excess.paired:
        return list(curves)
    paired = replace(loss, error=excess.error, is_paired=True)
    return [paired if curve is loss else replace(curve, error=None) for curve in curves]


def changes_from(data: Result, sweep: xr.Dataset, along: str, names: Sequence[str]) -> list[Curve]:
    """The curves less their values at the best cell. The loss gets its paired error."""
    origin = curves_of(data, sweep, along, ["loss"])[0].least
    if origin is None:
        raise SelectionError("no cell of this slice is reliable, so there is none to compare with")
    curves = []
    for name, curve in zip(names, curves_of(data, sweep, along, names), strict=True):
        error = None
        if name == "loss" and "x" not in sweep.coords:
            excess = difference(
                losses_on(data, sweep.isel({along: origin})), losses_on(data, sweep)
            )
            error = excess.error if excess.paired else None
        change = curve.y - curve.y[origin]
        weight = 2.0 if name == "loss" else 0.7  # so that the loss shows from under the bias
        curves.append(
            replace(
                curve,
                y=change,
                error=error,
                is_paired=True,
                weight=weight,
                median=None,
                could_be_zero=None,
            )
        )
    return curves


def hides_its_changes(data: Result, sweep: xr.Dataset, along: str) -> bool:
    """Whether a constant, such as a table's noise, dwarfs what happens along the sweep."""
    loss = curves_of(data, sweep, along, ["loss"])[0]
    if not loss.starred or loss.least is None or loss.usable.sum() < 3:
        return False
    least, most = loss.y[loss.least], loss.y[loss.usable].max()
    lies_on_bias = floats(sweep, "variance")[loss.usable].max() < 0.15 * least
    return bool(
        least < most < 1.1 * least
        or (study.from_table(data) and lies_on_bias and not study.classifies(data))
    )
