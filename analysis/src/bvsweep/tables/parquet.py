"""A Parquet file, as the frame that pandas reads from it."""

import io

import pandas as pd
import pyarrow
import pyarrow.parquet

from bvsweep.tables import column_file
from bvsweep.tables.limits import Limits
from bvsweep.worker.failures import Mistake


def as_frame(data: bytes, limits: Limits | None = None) -> pd.DataFrame:
    try:
        file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(data))
        if limits:
            facts = file.metadata
            limits.check_values(facts.num_rows, facts.num_columns)
            groups = map(facts.row_group, range(facts.num_row_groups))
            limits.check_bytes(sum(group.total_byte_size for group in groups))
        frame: pd.DataFrame = file.read(use_threads=False).to_pandas(use_threads=False)
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise Mistake(f"it is a damaged Parquet file ({' '.join(str(error).split())})") from None
    return frame


def as_column_file(data: bytes, limits: Limits) -> bytes:
    frame = as_frame(data, limits)
    file = io.BytesIO()
    column_file.write(file, list(map(str, frame.columns)), frame)
    return file.getvalue()
