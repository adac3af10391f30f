"""What a result file says about its study: the learner, its axes and the settings."""

import numpy as np

from bvsweep import cells
from bvsweep.cells import Result


def learner(data: Result) -> str:
    return str(data.attrs["learner"])


def name(data: Result) -> str:
    """What outputs call the model: its --name, its estimator's class or its learner."""
    return str(data.attrs["name"])


def from_table(data: Result) -> bool:
    return bool(data.attrs.get("source") == "table")


def classifies(data: Result) -> bool:
    return "metrics" in data.attrs


def metrics(data: Result) -> list[str]:
    """Those that are left after the caller's `.sel`."""
    if "metric" in data.coords:
        return [str(name) for name in np.atleast_1d(np.asarray(data["metric"]))]
    return [str(data.attrs.get("metrics", "squared"))]


def has_lattice(data: Result) -> bool:
    """Whether the points of `--at` cover two inputs."""
    return cells.has_group(data, "pointwise") and "x1" in data["pointwise"].coords


def used_axes(data: Result) -> list[str]:
    """The axes that mean something for this learner and this source of data."""
    return _listed_axes(data, "axes")


def sweep_axes(data: Result) -> list[str]:
    """Those that a figure may run along, in the order of preference."""
    further = [axis for axis in cells.further_axes(data) if axis != "metric"]
    of_model = [axis for axis in further if axis in cells.model_axes(data)]
    return list(dict.fromkeys(["K", "lambda_", *of_model, "n", "sigma", *further]))


def swept_axes(data: Result) -> list[str]:
    return [axis for axis in sweep_axes(data) if cells.varies(data, axis)]


def tuned_axes(data: Result) -> list[str]:
    """The axes along which each trial picked its own cell."""
    return _listed_axes(data, "tuned_axes") if cells.has_group(data, "tuned") else []


def setting(data: Result, option: str) -> str | None:
    """The value of one option of the study, if it is set."""
    value = data["settings"].attrs.get(option) if cells.has_group(data, "settings") else None
    return None if value is None else str(value)


def distinct_rows(data: Result, n: int) -> float | None:
    """How many different rows a training set holds on average, if the file tells."""
    if not from_table(data) or setting(data, "resample") == "subsample":
        return n
    rows = data.attrs.get("training_rows")
    return None if rows is None else float(rows * (1 - (1 - 1 / rows) ** n))


def split_size(data: Result, n: int) -> int:
    """The largest size up to `n` whose loss is split, or `n` itself if there is none.

    A table's split takes two disjoint training sets, so it is unknown above half the pool.
    """
    if not from_table(data):
        return n
    variance = cells.surfaces(data)["variance"]
    known = variance.notnull().any([axis for axis in variance.dims if axis != "n"])
    return max((int(size) for size in variance["n"].values[known.values] if size <= n), default=n)


def has_two_sizes(data: Result) -> bool:
    """Whether the sizes are a table's halves and its pool, which make no learning curve."""
    sizes = cells.surfaces(data)["n"].values
    return len(sizes) == 2 and split_size(data, sizes.max()) != sizes.max()


def lines(data: Result, attribute: str) -> list[str]:
    """One of the program's lists of remarks, such as `warnings` or `notes`."""
    return str(data.attrs.get(attribute, "")).splitlines()


def _listed_axes(data: Result, attribute: str) -> list[str]:
    return [axis for axis in cells.axes(data) if axis in str(data.attrs[attribute]).split()]
