"""Times bvsweep-plot on 100,000 cells, beside an older checkout's package.

Usage: figures.py OLD_CHECKOUT OLD_PROGRAM    (the old program writes files that both can read)
"""

import os
import sys
import tempfile
from pathlib import Path

from timing import timed

CHECKOUT = Path(__file__).resolve().parents[2]
PLOT = "import sys; from bvsweep.cli import main; sys.exit(main())"
ROUNDS = 2
STUDIES = {
    "no cell under caution": "--samples 500 -K 1:200 --lambda log:1e-3:1e2:512 --trials 8",
    "many under caution": "--samples 30 -K 1:25 --lambda log:1e-10:1e2:4000 --trials 128",
}


def draw(checkout, result, extension):
    """The processor time, and the size of the largest figure."""
    with tempfile.TemporaryDirectory() as folder:
        before = os.times()
        command = [sys.executable, "-c", PLOT, result, "--format", extension, "-o", folder]
        timed(command, {"PYTHONPATH": str(checkout / "analysis" / "src")})
        seconds = sum(os.times()[2:4]) - sum(before[2:4])
        return seconds, max(path.stat().st_size for path in Path(folder).iterdir()) / 1e6


def main(old_checkout, old_program):
    print("| Grid | Format | Old | New | Ratio |\n|---|---|---|---|---|")
    for name, study in STUDIES.items():
        with tempfile.TemporaryDirectory() as folder:
            result = Path(folder, "grid.h5")
            timed([old_program, "run", *study.split(), "--quiet", "--output", result])
            for extension in ("png", "svg"):
                rounds = [
                    [draw(checkout, result, extension) for checkout in (old_checkout, CHECKOUT)]
                    for _ in range(ROUNDS)
                ]
                old, new = map(min, zip(*rounds, strict=True))
                times = " | ".join(
                    f"{seconds:.1f} s, {size:.2f} MB" for seconds, size in (old, new)
                )
                print(f"| {name} | {extension} | {times} | {old[0] / new[0]:.1f}× |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), sys.argv[2])
