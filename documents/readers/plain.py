import re

from markdown_it import MarkdownIt
from markdown_it.token import Token

from documents.readers import tables
from documents.readers.parts import Part, under_headings

LINES_PER_PART = 40
FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(\w[\w -]*:.*?)\n---[ \t]*\n", re.DOTALL)

_parser = MarkdownIt().enable("table")


def markdown(text: str) -> list[Part]:
    if front := FRONT_MATTER.match(text):  # Its closing dashes would make a heading of it.
        text = f"{front[1]}\n\n{text[front.end() :]}"
    lines = [(False, line) for line in text.split("\n")]
    tokens = _parser.parse(text)
    for place, token in enumerate(tokens):
        if token.type not in ("heading_open", "table_open") or not token.map:
            continue
        first, end = token.map
        if token.type == "heading_open":
            new = [(True, _words(tokens[place + 1]))]
        else:
            new = [(False, line) for line in tables.lines_of(_rows(tokens, place), has_header=True) if line]
        lines[first:end] = new + [(False, "")] * (end - first - len(new))
    return under_headings(lines)


def _words(inline: Token) -> str:
    return "".join(" " if child.type.endswith("break") else child.content for child in inline.children or [])


def _rows(tokens: list[Token], start: int) -> list[list[str]]:
    rows: list[list[str]] = []
    for place in range(start, len(tokens)):
        if tokens[place].type == "table_close":
            break
        if tokens[place].type == "tr_open":
            rows.append([])
        elif tokens[place].type == "inline":
            rows[-1].append(tokens[place].content)
    return rows


def by_lines(text: str) -> list[Part]:
    lines = text.rstrip().split("\n")
    if len(lines) <= LINES_PER_PART:
        return [("", text)]
    groups = {start: lines[start : start + LINES_PER_PART] for start in range(0, len(lines), LINES_PER_PART)}
    return [(f"lines {start + 1}–{start + len(group)}", "\n".join(group)) for start, group in groups.items()]
