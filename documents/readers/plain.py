import re
from itertools import pairwise

from markdown_it import MarkdownIt

from documents.readers.parts import Part, under_headings

LINES_PER_PART = 40
FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(\w[\w -]*:.*?)\n---[ \t]*\n", re.DOTALL)


def markdown(text: str) -> list[Part]:
    if front := FRONT_MATTER.match(text):  # Its closing dashes would make a heading of it.
        text = f"{front[1]}\n\n{text[front.end() :]}"
    lines = [(False, line) for line in text.split("\n")]
    for token, content in pairwise(MarkdownIt().parse(text)):
        if token.type == "heading_open" and token.map:
            first, end = token.map
            words = "".join(child.content or " " * child.type.endswith("break") for child in content.children or [])
            lines[first:end] = [(True, words)] + [(False, "")] * (end - first - 1)
    return under_headings(lines)


def by_lines(text: str) -> list[Part]:
    lines = text.rstrip().split("\n")
    if len(lines) <= LINES_PER_PART:
        return [("", text)]
    groups = {start: lines[start : start + LINES_PER_PART] for start in range(0, len(lines), LINES_PER_PART)}
    return [(f"lines {start + 1}–{start + len(group)}", "\n".join(group)) for start, group in groups.items()]
