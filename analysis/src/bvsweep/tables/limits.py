"""The program's limits of a table, which hold before a file is unpacked."""

from dataclasses import dataclass

from bvsweep.worker.failures import Mistake


@dataclass(frozen=True)
class Limits:
    most_bytes: int
    most_values: int

    def check_bytes(self, count: int) -> None:
        if count > self.most_bytes:
            raise Mistake(
                f"once unpacked, it is larger than the limit of {self.most_bytes / 1e9:g} GB"
            )

    def check_values(self, rows: int, columns: int) -> None:
        if rows * columns > self.most_values:
            raise Mistake(
                f"{rows:,} rows of {columns:,} columns are above the limit of "
                f"{self.most_values:,} values"
            )
