import re

from markdown_it import MarkdownIt
from markdown_it.token import Token

from documents.readers import tables
from documents.readers.parts import Part, under_headings

LINES_PER_PART = 40
FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(\w[\w -]*:.*?)\n---[ \t]*\n", re.DOTALL)
CELL_BORDER = re.compile(r"(?<!\\)\|")

_parser = MarkdownIt().enable("table")


def markdown(text: str) -> list[Part]:
    if front := FRONT_MATTER.match(text):  # Its closing dashes would make a heading of it.
        text = f"{front[1]}\n\n{text[front.end() :]}"
    source = text.split("\n")
    lines = [(False, line) for line in source]
    tokens = _parser.parse(text)
    for place, token in enumerate(tokens):
        if token.type not in ("heading_open", "table_open") or not token.map:
            continue
        first, end = token.map
        if token.type == "heading_open":
            new = [(True, _words(tokens[place + 1]))]
        else:
            new = []
            for line in tables.lines_of(_rows(tokens, place, source), has_header=True):
                if line:
                    new.append((False, line))
        lines[first:end] = new + [(False, "")] * (end - first - len(new))
    return under_headings(lines)


def _words(inline: Token) -> str:
    pieces = []
    for child in inline.children or []:
        pieces.append(" " if child.type.endswith("break") else child.content)
    return "".join(pieces)


def _rows(tokens: list[Token], start: int, source: list[str]) -> list[list[str]]:
    rows: list[list[str]] = []
    for place in range(start, len(tokens)):
        token = tokens[place]
        if token.type == "table_close":
            break
        if token.type == "tr_open" and token.map:
            # From the line itself, since the parser drops the cells that have no column.
            cells = CELL_BORDER.split(source[token.map[0]].lstrip("> \t").removeprefix("|"))
            rows.append([cell.replace("\\|", "|") for cell in cells])
    return rows


def by_lines(text: str) -> list[Part]:
    lines = text.rstrip().split("\n")
    if len(lines) <= LINES_PER_PART:
        return [("", text)]
    parts = []
    for start in range(0, len(lines), LINES_PER_PART):
        group = lines[start : start + LINES_PER_PART]
        parts.append((f"lines {start + 1}–{start + len(group)}", "\n".join(group)))
    return parts
