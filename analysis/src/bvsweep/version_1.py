"""What a file of format version 1 says only in its texts. Later formats have attributes for it."""

import re

from bvsweep.cells import Result

CAUTIONS = {1: "error bar unreliable", 2: "mean unreliable or infinite", 3: "ill-conditioned fits"}


def setting(data: Result, name: str) -> str | None:
    for line in str(data.attrs.get("study", "")).splitlines():
        key, _, value = (part.strip() for part in line.partition("="))
        if key == name:
            return value[1:-1].replace('""', '"') if value.startswith('"') else value
    return None


def training_rows(data: Result) -> float | None:
    """Good to a row or two. It is unknown if the test rows came from a second table."""
    tested = re.search(r"\d[\d,]*", str(data.attrs.get("test_rule", "")))
    fraction = setting(data, "test-fraction")
    if tested is None or fraction is None:
        return None
    return int(tested[0].replace(",", "")) * (1 / float(fraction) - 1)
