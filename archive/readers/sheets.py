"""A CSV of facts, as spreadsheets save it."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import tzinfo
from functools import partial

from archive.readers import dates
from archive.readers.threads import ReportRemark, Skip
from core.errors import InvalidError
from core.transfer.foreign import plain
from core.transfer.ledger import Step
from engines.text.cleaning import fold
from ucm.portable import Listed, add_listed

COLUMNS = {
    "text": ("fact", "facts", "text", "facttext", "statement", "memory", "fato", "facto", "texto"),
    "project": ("project", "projectname", "projeto", "projecto"),
    "at": ("date", "at", "when", "saidat", "created", "createdat", "timestamp", "data"),
}
NAMES: dict[str, str] = {}
for _column, _names in COLUMNS.items():
    NAMES |= dict.fromkeys(_names, _column)
DELIMITERS = ",;\t|"
HEADER_WITHIN = 30


@dataclass(frozen=True)
class HeaderRow:
    """`line` counts from 1, and is 0 for a plain list with no header."""

    line: int = 0
    delimiter: str = ","
    columns: tuple[str, ...] = ("text",)
    width: int = 1

    @property
    def known(self) -> int:
        return len(set(self.columns) - {""})


def find_header(text: str) -> HeaderRow | None:
    """The line that names most columns, under whatever title stands above it."""
    found = []
    for number, line in enumerate(text.split("\n", HEADER_WITHIN)[:HEADER_WITHIN], 1):
        for delimiter in DELIMITERS:
            cells = next(csv.reader([line[:2000]], delimiter=delimiter, skipinitialspace=True), [])
            columns = _columns_named(cells)
            is_markdown = line.lstrip().startswith(("|", "- ", "* ")) or (line.startswith("#") and len(cells) == 1)
            if "text" in columns and not is_markdown:
                width = sum(bool(cell.strip()) for cell in cells)
                found.append(HeaderRow(number, delimiter, columns, width))
    if starts_as_list(text):
        return found[0]
    return max(found, key=lambda each: (each.known, each.width, len(each.columns)), default=None)


def _columns_named(cells: list[str]) -> tuple[str, ...]:
    return tuple(NAMES.get(plain(fold(cell)), "") for cell in cells)


def starts_as_list(text: str) -> bool:
    """One column, under a heading that no note would have for its title."""
    return bool(re.match(r'\n{0,9} *"?(?:fact|text)"? *\n', text, re.IGNORECASE))


def is_plainly_a_table(text: str, header: HeaderRow) -> bool:
    """A line of prose such as “memory, time, loss” has a space after its commas, and names one column at most."""
    if starts_as_list(text):
        return True
    line = text.split("\n", header.line)[header.line - 1]
    is_prose = f"{header.delimiter} " in line and header.delimiter in ",;"
    if header.known > 1:
        return not is_prose or _is_regular(text, header)
    return header.width > 1 and not is_prose and _is_regular(text, header)


def may_be_a_table(text: str, header: HeaderRow) -> bool:
    if header.width == 1:
        return text.lstrip()[:4].lower() == "fact"
    return header.known > 1 or _is_regular(text, header)


def _is_regular(text: str, header: HeaderRow) -> bool:
    """Whether the next rows have as many cells as the header, as prose with commas would not."""
    following = text.split("\n", header.line + 10)[header.line :][:10]
    sample = [line[:2000] for line in following if line.strip()]
    widths = {len(cells) for cells in csv.reader(sample, delimiter=header.delimiter)}
    return widths == {len(header.columns)}


def steps(text: str, header: HeaderRow, zone: tzinfo) -> Iterator[Step]:
    for column in COLUMNS:
        if header.columns.count(column) > 1:
            raise InvalidError(
                f"Line {header.line} has two columns that could hold the {column}, so rename one of them."
            )
    rows: dict[int, dict[str, str]] = {}
    for line, cells in _rows(text, header):
        if _columns_named(cells) == header.columns:
            continue  # Tables that were pasted together repeat it.
        if len(header.columns) == 1:  # Typed by hand, so its commas are not in quotes.
            cells = [header.delimiter.join(cells).rstrip(f"{DELIMITERS} ")]
        if any(cell.strip() for cell in cells[len(header.columns) :]):
            yield Skip(f"line {line}", "It has more cells than the header, so put its text in quotes.")
            continue
        row = {name: cell.strip() for name, cell in zip(header.columns, cells, strict=False)}
        if row.get("text"):
            rows[line] = row
        else:
            yield Skip(f"line {line}", "Its cell for the fact is empty.")
    if not rows:
        raise InvalidError("The table has no usable rows under its header, so check that it is the right file.")
    date_cells = {line: row["at"] for line, row in rows.items() if row.get("at")}
    moments = dates.read_column(date_cells, zone)
    if header.line and (unread := _unread_columns(text, header)):
        yield Skip(", ".join(unread), "Only the columns for the fact, its project and its date are read.", len(unread))
    for line, row in rows.items():
        if row.get("at") and line not in moments:
            yield ReportRemark(
                f"line {line}: {row['at'][:40]}", "These cells hold no date, so their facts count from today."
            )
        listed = Listed(f"line {line}", row["text"], row.get("project", ""), moments.get(line))
        yield partial(add_listed, row=listed)


def _unread_columns(text: str, header: HeaderRow) -> list[str]:
    line = text.split("\n", header.line)[header.line - 1][:2000]
    names = next(csv.reader([line], delimiter=header.delimiter, skipinitialspace=True))
    unread = []
    for name, column in zip(names, header.columns, strict=True):
        if name.strip() and not column:
            unread.append(name.strip())
    return unread


def _rows(text: str, header: HeaderRow) -> Iterator[tuple[int, list[str]]]:
    body = "\n".join(line.rstrip(" ") for line in text.split("\n")[header.line :])
    options = {"delimiter": header.delimiter, "skipinitialspace": len(header.columns) > 1}
    # The parser lets an open quote run to the end, so an empty last row shows that none did.
    reader = csv.reader(io.StringIO(f"{body}\n\n"), **options)  # type: ignore[arg-type]
    line, cells = header.line + 1, list[str]()
    start = line
    try:
        for cells in reader:
            start, line = line, header.line + reader.line_num + 1
            if any(cell.strip() for cell in cells) and not cells[0].startswith("# "):
                yield start, cells
    except csv.Error:
        start, cells = line, ["too long"]
    if cells:
        raise InvalidError(f"A quote on line {start} is never closed, so the table is cut off or needs that quote.")
