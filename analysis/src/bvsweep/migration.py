"""All that is known of earlier format versions. The rest of the package sees only today's."""

import re

import numpy as np
import xarray as xr

from bvsweep.cells import FIXED_AXES


def migrate(groups: dict[str, xr.Dataset]) -> None:
    """Add what later versions state, and this file's version left unsaid."""
    root = groups["/"]
    if root.attrs["format_version"] < 2:
        _spell_out_version_1(groups)
    if root.attrs["format_version"] < 3:
        root.attrs["name"] = root.attrs["learner"]
        root.attrs["dimensions"] = " ".join(FIXED_AXES)
        root.attrs["problem_axes"] = "n sigma"
    if root.attrs["format_version"] < 3 and root.attrs["source"] == "table":
        defaults = {"resample": "bootstrap", "standardize": "false", "groups": "none"}
        groups["settings"].attrs = defaults | groups["settings"].attrs


def _spell_out_version_1(groups: dict[str, xr.Dataset]) -> None:
    root = groups["/"]
    settings = {}
    for line in str(root.attrs["study"]).splitlines():
        name, _, value = (part.strip() for part in line.partition("="))
        if value:
            settings[name] = value[1:-1].replace('""', '"') if value.startswith('"') else value
    groups["settings"] = xr.Dataset(attrs=settings)
    is_table = root.attrs["source"] == "table"
    root.attrs["learner"] = "ridge"
    root.attrs["simpler_k"] = "smaller"
    root.attrs["axes"] = " ".join(axis for axis in FIXED_AXES if axis != "sigma" or not is_table)
    root["caution"].attrs["flag_values"] = np.arange(4, dtype=np.int8)
    root["caution"].attrs["flag_meanings"] = (
        "sound error_bar_unreliable mean_unreliable_or_infinite ill-conditioned_fits"
    )
    # Good to a row or two, and unknown if the test rows came from a second table.
    tested = re.search(r"\d[\d,]*", str(root.attrs.get("test_rule", "")))
    if tested and "test-fraction" in settings:
        ratio = 1 / float(settings["test-fraction"]) - 1
        root.attrs["training_rows"] = round(int(tested[0].replace(",", "")) * ratio)
