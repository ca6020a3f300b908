import io
import warnings
from datetime import datetime, time
from typing import Any

from documents.readers import tables
from documents.readers.parts import Part, UnreadableError


def read(data: bytes) -> list[Part]:
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"):  # They are about styles, and may quote the file.
            values = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            formulas = openpyxl.load_workbook(io.BytesIO(data), read_only=True)
            return [part for sheet in values.worksheets for part in _sheet(sheet, formulas[sheet.title])]
    except Exception as error:  # A damaged file can make the parser raise anything.
        raise UnreadableError("it is corrupt; save it again as .xlsx") from error


def _sheet(values: Any, formulas: Any) -> list[Part]:
    """A formula that was never worked out stands in the place of its value."""
    for sheet in (values, formulas):
        sheet.reset_dimensions()  # Some programs declare too few rows, and others a million.
    rows = []
    for cells, sources in zip(values.iter_rows(), formulas.iter_rows(values_only=True), strict=True):
        rows.append([_shown(cell, source) for cell, source in zip(cells, sources, strict=True)])
    return tables.in_parts(rows, values.title)


def _shown(cell: Any, source: object) -> str:
    value = source if cell.value is None else cell.value
    if value is None:
        return ""
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d}" if value.time() == time() else f"{value:%Y-%m-%d %H:%M}"
    if isinstance(value, float | int) and "%" in (cell.number_format or ""):
        return f"{value * 100:.10g}%"
    return f"{value:.15g}" if isinstance(value, float) else str(value)
