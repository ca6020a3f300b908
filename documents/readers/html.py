import re
from html.parser import HTMLParser

import nh3

from documents.readers import tables
from documents.readers.parts import Line, Part, under_headings

HEADINGS = {f"h{level}" for level in range(1, 7)}
BLOCKS = {
    *("address", "article", "aside", "blockquote", "br", "caption", "dd", "details", "div", "dt", "figcaption"),
    *("footer", "form", "header", "hr", "li", "main", "nav", "option", "p", "pre", "section", "summary", "tr"),
}
CELLS = {"td", "th"}
HIDDEN = {"script", "style", "template", "noscript", "title", "svg", "iframe"}


class _Table:
    def __init__(self) -> None:
        self.rows: list[list[list[Line]]] = []
        self.has_header = False
        # The cells that reach down into later rows, by row and column.
        self._from_above: dict[tuple[int, int], list[Line]] = {}

    def add_cell(self, cell: list[Line], columns: int, rows: int) -> None:
        row, number = self.rows[-1], len(self.rows)
        while (number, len(row)) in self._from_above:
            row.append(self._from_above.pop((number, len(row))))
        for _ in range(columns):
            for later in range(number + 1, number + rows):
                self._from_above[later, len(row)] = cell
            row.append(cell)
            cell = []

    def lines(self) -> list[Line]:
        inside: list[Line] = []
        for row in self.rows:
            for cell in row:
                inside += cell
        if any(is_heading for is_heading, _ in inside):  # It only lays the page out.
            return inside
        rows = []
        for row in self.rows:
            rows.append([_text_of(cell) for cell in row])
        return [(False, line) for line in tables.lines_of(rows, has_header=self.has_header)]


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        # The page's own lines, and then those of each cell that is open.
        self.open: list[list[Line]] = [[(False, "")]]
        self._tables: list[_Table] = []
        self._in_heading = self._in_pre = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._in_pre |= tag == "pre"
        self._in_heading |= tag in HEADINGS
        if tag == "table":
            self._tables.append(_Table())
        elif tag == "tr":
            self._tables[-1].rows.append([])
        elif tag in CELLS:
            self._open_cell(tag, dict(attrs))
        elif tag in HEADINGS or not self._in_heading:
            self.open[-1].append((self._in_heading, ""))
        else:
            self.handle_data(" ")

    def handle_endtag(self, tag: str) -> None:
        self._in_pre &= tag != "pre"
        self._in_heading &= tag not in HEADINGS
        if tag in CELLS:
            self.open.pop()
            return
        if tag == "table":
            self.open[-1] += self._tables.pop().lines()
        if not self._in_heading:
            self.open[-1].append((False, ""))

    def handle_data(self, data: str) -> None:
        is_heading, line = self.open[-1][-1]
        self.open[-1][-1] = is_heading, line + data if self._in_pre else re.sub(r"\s+", " ", line + data).lstrip()

    def _open_cell(self, tag: str, attributes: dict[str, str | None]) -> None:
        table = self._tables[-1]
        if len(table.rows) == 1:
            table.has_header = tag == "th"
        self.open.append([(False, "")])
        table.add_cell(self.open[-1], _span(attributes.get("colspan")), _span(attributes.get("rowspan")))


def _text_of(cell: list[Line]) -> str:
    return " ".join(text for _, text in cell)


def _span(written: str | None) -> int:
    is_number = written and written.isdecimal() and len(written) < 5
    return min(max(int(written), 1), tables.WIDEST_SPAN) if written and is_number else 1


def read(text: str) -> list[Part]:
    # nh3 repairs the markup as a browser would, and leaves only the tags that break a line.
    text = re.sub(r"(?i)<(script|title)\b[^<>]*/>", "", text)  # In XHTML these close themselves.
    spans = {cell: {"colspan", "rowspan"} for cell in CELLS}
    page = _Page()
    page.feed(nh3.clean(text, tags=HEADINGS | BLOCKS | CELLS | {"table"}, clean_content_tags=HIDDEN, attributes=spans))
    page.close()
    lines = []
    for is_heading, line in page.open[0]:
        if line.strip():
            lines.append((is_heading, line.rstrip()))
    return under_headings(lines)
