"""Times a frame of 1,000,000 x 20 on its way to the program, beside the same frame as CSV.

Usage: frames.py BUILD_DIR
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from timing import timed

from bvsweep.sending.keywords import Keywords

STUDY = {"target": "y", "K": 0, "lambda_": 1, "samples": 10, "trials": 1, "dry_run": True}


def main(build):
    values = np.random.default_rng(0).normal(size=(1_000_000, 20))
    frame = pd.DataFrame(values, columns=[*(f"x{i}" for i in range(19)), "y"])
    for form in ("frame", "CSV"):
        with tempfile.TemporaryDirectory() as folder:
            start = time.process_time()
            data = frame if form == "frame" else Path(folder, "table.csv")
            if form == "CSV":
                frame.to_csv(data, index=False)
            arguments = Keywords({"data": data, **STUDY}, Path(folder)).arguments
            writing = time.process_time() - start
            run = timed([Path(build, "bvsweep"), "run", *arguments])
        print(
            f"{form}: {writing:.1f} s of processor time to write and {run.cpu_seconds:.1f} s to "
            f"read, in {run.megabytes * 1e6 / values.nbytes:.1f} times the frame's size"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
