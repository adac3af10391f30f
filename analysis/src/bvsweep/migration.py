"""All that is known of earlier format versions. The rest of the package sees only today's."""

import re

import numpy as np
import xarray as xr

from bvsweep.cells import FIXED_AXES
from bvsweep.trust import ERROR_BAR_UNRELIABLE


def migrate(groups: dict[str, xr.Dataset]) -> None:
    """Add what later versions state, and this file's version left unsaid."""
    root = groups["/"]
    if root.attrs["format_version"] < 2:
        _spell_out_version_1(groups)
    if root.attrs["format_version"] < 3:
        root.attrs["name"] = root.attrs["learner"]
        root.attrs["dimensions"] = " ".join(FIXED_AXES)
        root.attrs["problem_axes"] = "n sigma"
        _add_ranks(groups)
    if root.attrs["format_version"] < 3 and root.attrs["source"] == "table":
        defaults = {"resample": "bootstrap", "standardize": "false", "groups": "none"}
        groups["settings"].attrs = defaults | groups["settings"].attrs


def _add_ranks(groups: dict[str, xr.Dataset]) -> None:
    root = groups["/"]
    sizes = root["K"].copy(data=np.arange(root.sizes["K"]))
    sizes = sizes if root.attrs["simpler_k"] == "smaller" else sizes.size - 1 - sizes
    penalties = root["lambda_"].copy(data=np.arange(root.sizes["lambda_"], 0, -1))
    complexity = (sizes * penalties.size + penalties).broadcast_like(root["loss"])
    root["complexity_rank"] = complexity.transpose(*root["loss"].dims).drop_attrs()
    for group in (groups[name] for name in ("/", "tuned") if name in groups):
        loss = group["loss"]
        picked = [axis for axis in complexity.dims if axis not in loss.dims]
        rows = xr.Dataset(
            {"loss": loss, "caution": group["caution"], "complexity": complexity.min(picked)}
        ).to_dataframe(dim_order=list(loss.dims))
        rivals = rows[(rows["caution"] <= ERROR_BAR_UNRELIABLE) & np.isfinite(rows["loss"])]
        places = rivals.sort_values(["loss", "complexity"]).groupby(["n", "sigma"]).cumcount() + 1
        ranks = places.reindex(rows.index, fill_value=0).to_numpy()
        group["loss_rank"] = (loss.dims, ranks.reshape(loss.shape))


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
