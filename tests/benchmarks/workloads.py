"""The benchmark's studies, described once for bvsweep and for its peers."""

from dataclasses import dataclass, field, replace

import numpy as np

FOURIER_WEIGHTS = np.array(
    [0.49671415, -0.1382643, 0.64768854, 1.52302986, -0.23415337, -0.23413696, 1.57921282]
)
TABLE_ROWS, TABLE_FEATURES = 2000, 20
AS_MLXTEND = ("--resample", "bootstrap", "--standardize=no")


@dataclass(frozen=True)
class Workload:
    basis: str
    samples: int
    sizes: tuple
    lambdas: tuple
    sigma: float
    options: tuple
    trials: int
    peer_trials: int
    points: tuple = ()
    environment: dict = field(default_factory=dict)

    def arguments(self, table):
        def joined(values):
            return ",".join(map(str, values))

        source = (
            ["--data", table, "--test-data", table, "--target", "y", *AS_MLXTEND]
            if self.basis == "table"
            else ["--sigma", self.sigma]
        )
        grid = ["--samples", self.samples, "-K", joined(self.sizes)]
        grid += ["--lambda", joined(self.lambdas)]
        points = ["--at", joined(self.points)] if self.points else []
        return [str(word) for word in (*self.options, *source, *grid, *points)]


def log_axis(low, high, count):
    return tuple(np.geomspace(low, high, count).tolist())


def table_rows():
    """A synthetic table of correlated features, the target last."""
    rng = np.random.default_rng(0)
    features = rng.standard_normal((TABLE_ROWS, TABLE_FEATURES)).cumsum(axis=1)
    target = features @ rng.standard_normal(TABLE_FEATURES) + rng.standard_normal(TABLE_ROWS)
    return np.column_stack([features, target])


def write_table(folder):
    header = ",".join([*(f"x{i}" for i in range(TABLE_FEATURES)), "y"])
    np.savetxt(folder / "table.csv", table_rows(), delimiter=",", header=header, comments="")
    return folder / "table.csv"


REFERENCE = Workload(
    "fourier", 50, tuple(range(14)), (0.0, *log_axis(1e-4, 1e2, 31)), 0.8, (), 200_000, 10_000
)
NOT_NESTED = Workload(
    "gaussian",
    200,
    (8, 16, 32),
    log_axis(1e-3, 1e2, 64),
    0.3,
    ("--truth", "sin(2*pi*x)", "--inputs", "uniform:0:1", "--basis", "gaussian"),
    60_000,
    10_000,
)
WIDE = Workload(
    "linear",
    100,
    tuple(range(5, 301, 5)),
    (0.0, *log_axis(1e-2, 1e2, 7)),
    0.5,
    (
        *("--dim", "300", "--beta", "0.05", "--inputs", "normal:0:1"),
        *("--basis", "linear", "--intercept", "none"),
    ),
    1_200,
    100,
)

MAIN = {"reference": REFERENCE, "not nested": NOT_NESTED, "wide": WIDE}

# Shapes next to the main ones, where a solver that is tuned to those could fall off a cliff.
NEARBY = {
    "one cell": replace(REFERENCE, sizes=(3,), lambdas=(1.0,), trials=10**6, peer_trials=10**5),
    "1,000 lambdas": replace(
        REFERENCE, lambdas=log_axis(1e-4, 1e2, 1000), trials=4096, peer_trials=1000
    ),
    "100 points": replace(
        REFERENCE, points=tuple(np.linspace(0, 10, 100).tolist()), trials=20_000, peer_trials=3000
    ),
    "n = 100,000": replace(REFERENCE, samples=100_000, trials=160, peer_trials=100),
    "wide, one K": replace(
        WIDE, sizes=(300,), lambdas=log_axis(1e-2, 1e2, 64), trials=3200, peer_trials=1000
    ),
    "table": Workload(
        "table", TABLE_ROWS, tuple(range(21)), REFERENCE.lambdas, 0.0, (), 10_000, 3000
    ),
    "baseline": replace(REFERENCE, trials=40_000, environment={"BVSWEEP_ISA": "baseline"}),
}
