import io
import re
import warnings
import zipfile
from datetime import datetime, time
from typing import Any

from documents.readers import tables
from documents.readers.parts import Part, UnreadableError

# In a number's format. “[$-409]” only names a language.
CURRENCY = re.compile(r"[£€¥₹]|(?<!\[)\$")


def read(data: bytes) -> list[Part]:
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"):  # They are about styles, and may quote the file.
            values = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            formulas = openpyxl.load_workbook(io.BytesIO(data), read_only=True)
            parts: list[Part] = []
            for sheet in values.worksheets:
                parts += _sheet(sheet, formulas[sheet.title])
            return parts + _comments(zipfile.ZipFile(io.BytesIO(data)))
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


def _comments(archive: zipfile.ZipFile) -> list[Part]:
    """A workbook that is opened only for reading has none."""
    from openpyxl.comments.comment_sheet import CommentSheet
    from openpyxl.xml.functions import fromstring

    lines = []
    for name in archive.namelist():
        if name.startswith("xl/comments") and name.endswith(".xml"):
            for cell, comment in CommentSheet.from_tree(fromstring(archive.read(name))).comments:
                lines.append(f"{cell}: {comment.text}")
    return [("Comments", "\n".join(lines))] if lines else []


def _shown(cell: Any, source: object) -> str:
    value = source if cell.value is None else cell.value
    if value is None:
        return ""
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d}" if value.time() == time() else f"{value:%Y-%m-%d %H:%M}"
    if isinstance(value, float | int) and not isinstance(value, bool):
        return _number(value, cell.number_format or "")
    return str(value)


def _number(value: float, number_format: str) -> str:
    if "%" in number_format:
        return f"{value * 100:.10g}%"
    if currency := CURRENCY.search(number_format):
        return f"{currency[0]}{value:.15g}"
    width = len(number_format) if set(number_format) == {"0"} else 0  # As of a postcode.
    return f"{value:.15g}".zfill(width)
