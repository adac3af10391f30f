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
FITS = {"target": "y", "estimator": "sklearn.dummy.DummyRegressor()", "trials": 1}


def main(build):
    values = np.random.default_rng(0).normal(size=(1_000_000, 20))
    frame = pd.DataFrame(values, columns=[*(f"x{i}" for i in range(19)), "y"])
    forms = {"frame": STUDY, "CSV": STUDY, "frame, for an estimator's fits": FITS}
    for form, study in forms.items():
        with tempfile.TemporaryDirectory() as folder:
            start = time.process_time()
            data = Path(folder, "table.csv") if form == "CSV" else frame
            if form == "CSV":
                frame.to_csv(data, index=False)
            arguments = Keywords({"data": data, **study}, Path(folder)).arguments
            writing = time.process_time() - start
            run = timed([Path(build, "bvsweep"), "run", *arguments, "-o", f"{folder}/result.h5"])
        print(
            f"{form}: {writing:.1f} s of processor time to write and {run.cpu_seconds:.1f} s to "
            f"run; its largest process takes {run.megabytes * 1e6 / values.nbytes:.1f} frames"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
