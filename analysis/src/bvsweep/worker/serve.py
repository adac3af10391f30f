"""Answer the requests of one rank until it hangs up."""

import functools
import io
import mmap
import os
import pickle
import signal
import sys
import warnings
from collections.abc import Callable, Collection
from typing import Any

import numpy as np

from bvsweep.worker.arguments import Arguments
from bvsweep.worker.channel import Array, Channel, as_part, as_rows
from bvsweep.worker.classes import Classes
from bvsweep.worker.estimator import NAMES, Estimator, Recipe
from bvsweep.worker.failures import describe
from bvsweep.worker.functions import Function
from bvsweep.worker.given_table import GivenTable
from bvsweep.worker.notices import Notices
from bvsweep.worker.parcel import Parcel, is_stand_in
from bvsweep.worker.rows import ArrayRows
from bvsweep.worker.seeding import replace_entropy, seed_global_generators
from bvsweep.worker.table_fits import GivenRows, NeedsArrays, TableFits
from bvsweep.worker.versions import Sources

PROTOCOL = b"2"

_SOCKET = 3
_STEP_FILE = 5
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGUSR1)


class Session:
    """One method for each request, which takes and returns the parts of a message."""

    def __init__(self) -> None:
        self._preloaded: Collection[str] = set(sys.modules)
        self._estimator: Estimator | None = None
        self._functions: dict[bytes, Function] = {}
        self._grid: dict[str, dict[str, Any]] = {}
        self._arguments = functools.cache(lambda text: Arguments(text.decode(), self._grid))
        self._table_fits: TableFits | None = None
        self._given: list[object] = []
        # Shared with the rank, which can then name the cell even if this process dies.
        self._step = memoryview(mmap.mmap(_STEP_FILE, 8)).cast("Q")
        self.parcel = Parcel()
        self.notices = Notices()

    def setup(self, parcel: bytes, *folders: bytes) -> list[bytes]:
        # After the packages, so that a stray random.py beside a study hides nothing.
        sys.path.extend(os.path.abspath(os.fsdecode(folder)) for folder in folders)
        if parcel:
            self.parcel = pickle.loads(parcel)
            self.parcel.install()
            self._grid = pickle.loads(self.parcel.grid) if self.parcel.grid else {}
        return []

    def table(
        self, objections: bytes, has_levels: bytes, targets: bytes, *parts: bytes
    ) -> list[bytes]:
        table = GivenTable(self.parcel, parts)
        self._table_fits = TableFits(
            table, np.frombuffer(targets), objections.decode(), has_levels == b"1", self.notices
        )
        return []

    def convert(
        self, form: bytes, data: bytes, sheet: bytes, decimal_mark: bytes, *limits: bytes
    ) -> list[bytes]:
        # Imported here, since each takes longer than all the rest of a worker's start.
        from bvsweep.tables.limits import Limits

        most = Limits(*map(int, limits))
        if form == b"parquet":
            from bvsweep.tables import parquet

            return [b"", parquet.as_column_file(data, most)]
        from bvsweep.tables import workbook

        note, text = workbook.as_csv(data, os.fsdecode(sheet), decimal_mark.decode(), most)
        return [as_part(note), text]

    def function(self, code: bytes) -> list[bytes]:
        seed_global_generators(0)  # a module may draw numbers as it loads
        self._functions[code] = Function(code.decode(), self.parcel)
        self._given.append(self._functions[code].given)
        return []

    def truth(
        self,
        code: bytes,
        arguments: bytes,
        dimension: bytes,
        points: bytes,
        of_classes: bool = False,
    ) -> list[bytes]:
        truth = self._functions[code].as_truth(self._arguments(arguments), of_classes)
        return [truth(as_rows(points, int(dimension))).tobytes("F")]

    probability = functools.partialmethod(truth, of_classes=True)

    def draw(self, code: bytes, arguments: bytes, seed: bytes, count: bytes) -> list[bytes]:
        words = list(map(int, seed.split()))
        return [
            self._functions[code].draw(self._arguments(arguments), words, int(count)).tobytes("F")
        ]

    def estimator(self, text: bytes, names: bytes) -> list[bytes]:
        seed_global_generators(0)
        source, axes = text.decode(), names.decode().split()
        parameters = [name for name in axes if name not in NAMES]
        if is_stand_in(source):
            recipe = Recipe.from_object(self.parcel.open(source), parameters)
        else:
            recipe = Recipe.from_text(source, parameters)
        recipe.match(axes)
        self._given.append(recipe.given)
        self._estimator = Estimator(recipe)
        return []

    def kind(self, cell: bytes) -> list[bytes]:
        assert self._estimator
        return [as_part(self._estimator.kind(self._arguments(cell)))]

    def classes(self, takes_votes: bytes, names: bytes) -> list[bytes]:
        assert self._estimator
        self._estimator.classes = Classes(os.fsdecode(names).split("\0"), takes_votes == b"1")
        return []

    def check(self, cell: bytes) -> list[bytes]:
        assert self._estimator
        self._estimator.check(self._arguments(cell))
        return []

    def versions(self) -> list[bytes]:
        sources = Sources(self._preloaded, self._given)
        if self._estimator:
            self._estimator.fingerprinted = sources.files
        settings = [f"{name}={value}" for name, value in sorted(self.parcel.settings.items())]
        return [as_part(", ".join([*sources.versions(), *settings]))]

    def fit(
        self,
        bits: bytes,
        dimension: bytes,
        inputs: bytes,
        targets: bytes,
        points: bytes,
        with_training: bytes,
        cells: bytes,
        fitted: bytes,
        tested: bytes,
        chosen: bytes,
    ) -> list[bytes]:
        assert self._estimator
        repeats = with_training == b"1"
        arrays = ArrayRows(int(dimension), inputs, targets, points, repeats) if inputs else None
        fit: Callable[[Arguments, int], Array]
        if self._table_fits:
            places = np.frombuffer(fitted, np.uint32)
            rows = GivenRows(
                self._table_fits.table,
                places,
                np.frombuffer(targets),
                np.frombuffer(tested, np.uint32),
                np.frombuffer(chosen),
                places if repeats else places[:0],
            )
            fit = functools.partial(
                self._table_fits.fit_and_predict, self._estimator, rows=rows, arrays=arrays
            )
        else:
            assert arrays
            fit = functools.partial(self._estimator.fit_and_predict, given=arrays)
        answers = []
        for step, line in enumerate(cells.splitlines()):
            self._step[0] = step
            try:
                predictions = fit(self._arguments(line), int(bits))
            except NeedsArrays:
                return []
            answers.append(predictions.tobytes())
            self.notices.end_fit()
        return [b"".join(answers)]


def _leave_stop_signals_to_the_rank() -> None:
    """SLURM signals every process of a job. The rank then saves, and ends its worker itself."""

    def handle_all(handler: Any) -> None:
        for number in _STOP_SIGNALS:
            signal.signal(number, handler)

    # Not SIG_IGN, which the processes that an estimator starts would inherit.
    handle_all(lambda *_: None)
    os.register_at_fork(after_in_child=lambda: handle_all(signal.SIG_DFL))
    signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOP_SIGNALS)


def _warn_of_a_fork() -> None:
    warnings.warn(
        "the fit starts processes of its own. What they draw at random does not follow the run's "
        "seed, so such a run cannot be repeated; joblib's n_jobs is free of this",
        stacklevel=1,
    )


def main() -> None:
    os.register_at_fork(after_in_parent=_warn_of_a_fork)
    replace_entropy()
    _leave_stop_signals_to_the_rank()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(line_buffering=True, errors="backslashreplace")
    channel = Channel(_SOCKET)
    session = Session()
    channel.send([b"bvsweep", PROTOCOL])
    while request := channel.receive():
        answer: Callable[..., list[bytes]] = getattr(session, request[0].decode())
        try:
            status, parts = b"ok", answer(*request[1:])
        except BaseException as error:  # sys.exit() in a fit is a failure like any other
            status, parts = b"error", [as_part(session.parcel.name_cells(describe(error)))]
        channel.send([status, as_part(session.notices.take()), *parts])
