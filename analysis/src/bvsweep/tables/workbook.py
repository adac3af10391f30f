"""A sheet of an .xlsx workbook, as the CSV that a spreadsheet would save of it."""

import csv
import io
import zipfile
from typing import Any

import openpyxl

from bvsweep.tables.limits import Limits
from bvsweep.worker.failures import Mistake

_MOST_ROWS = 2**20  # of any sheet


def as_csv(data: bytes, wanted: str, decimal_mark: str, limits: Limits) -> tuple[str, bytes]:
    """What the user should know of the choice of the sheet, and its text."""
    if not data.startswith(b"PK"):
        raise Mistake("it is an .xls file, or has a password; save it as .xlsx without one")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            limits.check_bytes(sum(part.file_size for part in archive.infolist()))
            if damaged := archive.testzip():  # in a moment, where reading may take minutes
                raise zipfile.BadZipFile(f"{damaged} has a wrong checksum")
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        sheets = [sheet for sheet in book.worksheets if wanted or sheet.sheet_state == "visible"]
        for sheet in [_named(sheets, wanted)] if wanted else sheets:
            if text := _text_of(sheet, decimal_mark, limits):
                others = ", ".join(f"'{other.title}'" for other in sheets if other is not sheet)
                note = f"read the sheet '{sheet.title}'; --sheet chooses another of {others}"
                return note if others and not wanted else "", text
    except Mistake:
        raise
    except Exception as error:  # the libraries raise whatever the damage leads to
        raise Mistake(
            f"it is a damaged workbook, or a zip file of another kind ({error}); save the table "
            "again, as .xlsx or CSV"
        ) from None
    raise Mistake(f"the sheet '{wanted}' is empty" if wanted else "all its sheets are empty")


def _named(sheets: list[Any], wanted: str) -> Any:
    numbered = {str(number): sheet for number, sheet in enumerate(sheets, 1)}
    named = {sheet.title.strip().casefold(): sheet for sheet in sheets}
    found = (numbered | named).get(wanted.strip().casefold())
    if found is None:
        titles = ", ".join(f"'{sheet.title}'" for sheet in sheets)
        raise Mistake(f"--sheet '{wanted}' is not a sheet; the sheets are: {titles}")
    return found


def _text_of(sheet: Any, decimal_mark: str, limits: Limits) -> bytes:
    sheet.reset_dimensions()  # some writers state a wrong size, by which rows would be lost
    lines: list[tuple[str, int]] = []
    width = filled = size = 0
    for row in sheet.iter_rows(values_only=True):
        fields = [_field(cell, decimal_mark) for cell in row]
        while fields and not fields[-1]:
            fields.pop()
        line = io.StringIO()
        csv.writer(line).writerow(fields)
        lines.append((line.getvalue().removesuffix("\r\n"), len(fields)))
        width, filled, size = max(width, len(fields)), filled + bool(fields), size + line.tell()
        limits.check_values(filled, width)
        limits.check_bytes(size)  # one long text may be shared by many cells
        if len(lines) > _MOST_ROWS:
            raise ValueError("it has more rows than a sheet can have")
    padded = (line + "," * (width - count if count else 0) + "\n" for line, count in lines)
    return "".join(padded).encode() if width else b""


def _field(cell: object, decimal_mark: str) -> str:
    if isinstance(cell, float):
        return repr(cell).replace(".", decimal_mark)
    if isinstance(cell, bool):
        return str(cell).upper()
    return "" if cell is None else str(cell)
