"""Tables as lines that each name their columns, since a passage holds only a few rows and not the header."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from itertools import pairwise, zip_longest

from documents.readers.parts import Part

ROWS_PER_PART = 40
HEADER_WITHIN = 10
WIDEST_SPAN = 50
# A table of two columns that is no longer than this is more often a form, with its names down the side.
LONGEST_FORM = 8
# A year may well head a column.
QUANTITY = re.compile(r"(?!(?:19|20)\d\d$)\W{0,3}\d[\d\s.,]*\W{0,3}")

Row = Sequence[str]


def lines_of(rows: Iterable[Row], *, has_header: bool = False) -> list[str]:
    """One for each row. The header's line is empty, and a title above it stays as it is."""
    cells = []
    for row in rows:
        cells.append([" ".join(cell.split()) for cell in row])
    starts = [0]
    for number in range(len(cells)):
        if _starts_another_table(cells, number):
            starts.append(number)
    lines = []
    for start, end in pairwise([*starts, len(cells)]):
        lines += _lines_of_one(cells[start:end], has_header)
    return lines


def _starts_another_table(cells: list[list[str]], number: int) -> bool:
    """Names over figures, below an empty row that ends some rows with figures."""
    if not 0 < number < len(cells) - 1 or any(cells[number - 1]) or _filled(cells[number]) < 2:
        return False
    first = max(number - HEADER_WITHIN, 0)
    above = [row for row in cells[first:number] if _filled(row) > 1]
    if len(above) < 2 or not _has_figures(above[-1]):
        return False
    return not _has_figures(cells[number]) and _has_figures(cells[number + 1])


def _filled(row: Row) -> int:
    return len(row) - row.count("")


def _has_figures(row: Row) -> bool:
    return any(map(QUANTITY.fullmatch, row))


def _lines_of_one(cells: list[list[str]], has_header: bool) -> list[str]:
    header = _header_of(cells, has_header)
    if header is not None and _heads_groups(cells[header : header + 3]):
        cells[header + 1] = _under_groups(cells[header], cells[header + 1])
        cells[header], header = [], header + 1
    lines = []
    for number, row in enumerate(cells):
        if header is None or number < header:
            lines.append(" | ".join(filter(None, row)))
        else:
            lines.append("" if row == cells[header] else _named(row, cells[header]))
    if header is not None and (unused := _unused(cells[header], cells[header + 1 :])):
        lines[header] = " | ".join(unused)
    return lines


def in_parts(rows: Iterable[Row], sheet: str = "") -> list[Part]:
    """Cited by their numbers, as a spreadsheet shows them."""
    lines, parts = lines_of(rows, has_header=True), []
    if len(lines) <= ROWS_PER_PART:
        return [(sheet, "\n".join(filter(None, lines)))]
    for start in range(0, len(lines), ROWS_PER_PART):
        group = lines[start : start + ROWS_PER_PART]
        place = f"{sheet}, rows {start + 1}–{start + len(group)}".removeprefix(", ")
        parts.append((place, "\n".join(filter(None, group))))
    return parts


def separated(text: str) -> list[Part]:
    """CSV, with whichever separator gives its rows the most columns."""
    text = re.sub(r"\A\"?sep=.\"?\n", "", text)
    try:
        delimiter = max(",;\t|", key=lambda each: _usual_width(text, each))
        return in_parts(list(csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)))
    except csv.Error:  # An open quote would swallow the rest, so quotes are taken for ordinary characters.
        return in_parts(line.split(delimiter) for line in text.split("\n"))


def _usual_width(text: str, delimiter: str) -> tuple[int, int]:
    """The width that most rows have, and how many have it. A decimal comma gives rows of many widths."""
    widths = []
    for line in text.split("\n", 50)[:50]:
        if not line.strip():
            continue
        for row in csv.reader([line[:5000]], delimiter=delimiter):
            if len(row) > 1:
                widths.append(len(row))
    usual = max(set(widths), key=widths.count, default=0)
    return widths.count(usual), usual


def _header_of(cells: list[list[str]], has_header: bool) -> int | None:
    filled = [_filled(row) for row in cells]
    widest = max(filled, default=0)
    if widest < 2 or (not has_header and widest == 2 and len(cells) <= LONGEST_FORM):
        return None
    for number, row in enumerate(cells[:HEADER_WITHIN]):
        if filled[number] > max(widest // 2, 1):
            is_data = _has_figures(row) or not any(filled[number + 1 :])
            return None if is_data else number
    return None


def _heads_groups(rows: list[list[str]]) -> bool:
    """Whether the first row names groups of columns, the second the columns in them, and the third has figures."""
    if len(rows) < 3 or _has_figures(rows[1]):
        return False
    columns = list(zip_longest(*rows, fillvalue=""))[1:]  # The corner may be empty in any table.
    return any(not group and name and QUANTITY.fullmatch(cell) for group, name, cell in columns)


def _under_groups(groups: Row, names: Row) -> list[str]:
    """A group's name stands only above its first column."""
    joined, current = [], ""
    for group, name in zip_longest(groups, names, fillvalue=""):
        current = group or current
        joined.append(name if name == current else f"{current} {name}".strip())
    return joined


def _named(row: Row, header: Row) -> str:
    named = []
    for name, cell in zip_longest(header, row, fillvalue=""):
        if cell:
            named.append(f"{name}: {cell}" if name else cell)
    return "; ".join(named)


def _unused(header: Row, rows: Sequence[Row]) -> list[str]:
    """The names of columns that are empty all the way down."""
    used = set()
    for row in rows:
        for place, cell in enumerate(row):
            if cell:
                used.add(place)
    unused = []
    for place, name in enumerate(header):
        if name and place not in used:
            unused.append(name)
    return unused
