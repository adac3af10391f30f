"""What a result file says about its study: the learner, its axes and the settings."""

from bvsweep import cells, version_1
from bvsweep.cells import AXES, Result


def is_version_1(data: Result) -> bool:
    return int(data.attrs.get("format_version", 1)) == 1


def learner(data: Result) -> str:
    return str(data.attrs.get("learner", "ridge"))


def from_table(data: Result) -> bool:
    return bool(data.attrs.get("source") == "table")


def used_axes(data: Result) -> list[str]:
    """The axes that mean something for this learner and this source of data."""
    if "axes" in data.attrs:
        return _listed_axes(data, "axes")
    return [axis for axis in AXES if axis != "sigma" or not from_table(data)]


def tuned_axes(data: Result) -> list[str]:
    """The axes along which each trial picked its own cell."""
    return _listed_axes(data, "tuned_axes") if cells.has_group(data, "tuned") else []


def larger_k_is_simpler(data: Result) -> bool:
    return bool(data.attrs.get("simpler_k") == "larger")


def setting(data: Result, name: str) -> str | None:
    """The value of one option of the study, if it is set."""
    if is_version_1(data):
        return version_1.setting(data, name)
    value = data["settings"].attrs.get(name) if cells.has_group(data, "settings") else None
    return None if value is None else str(value)


def distinct_rows(data: Result, n: int) -> float | None:
    """How many different rows a training set holds on average, if the file tells."""
    if not from_table(data) or setting(data, "resample") == "subsample":
        return n
    rows = version_1.training_rows(data) if is_version_1(data) else data.attrs["training_rows"]
    return None if rows is None else float(rows * (1 - (1 - 1 / rows) ** n))


def lines(data: Result, attribute: str) -> list[str]:
    """One of the program's lists of remarks, such as `warnings` or `notes`."""
    return str(data.attrs.get(attribute, "")).splitlines()


def _listed_axes(data: Result, attribute: str) -> list[str]:
    return [axis for axis in AXES if axis in str(data.attrs[attribute]).split()]
