import re
from html.parser import HTMLParser

import nh3

from documents.readers.parts import Line, Part, under_headings

HEADINGS = {f"h{level}" for level in range(1, 7)}
BLOCKS = set(
    re.split(
        r"\s+",
        """address article aside blockquote br caption dd details div dt figcaption footer form header hr
    li main nav option p pre section summary tr""",
    )
)
CELLS = {"td", "th"}
HIDDEN = {"script", "style", "template", "noscript", "title", "svg", "iframe"}


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.lines: list[Line] = [(False, "")]
        self._in_heading = self._in_pre = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._in_pre |= tag == "pre"
        self._in_heading |= tag in HEADINGS
        if tag in HEADINGS or (tag in BLOCKS and not self._in_heading):
            self.lines.append((self._in_heading, ""))
        elif self.lines[-1][1].strip():
            self.handle_data(" | " if tag in CELLS else " ")

    def handle_endtag(self, tag: str) -> None:
        self._in_pre &= tag != "pre"
        self._in_heading &= tag not in HEADINGS
        if tag not in CELLS and not self._in_heading:
            self.lines.append((False, ""))

    def handle_data(self, data: str) -> None:
        is_heading, line = self.lines[-1]
        self.lines[-1] = is_heading, line + data if self._in_pre else re.sub(r"\s+", " ", line + data).lstrip()


def read(text: str) -> list[Part]:
    # nh3 repairs the markup as a browser would, and leaves only the tags that break a line.
    text = re.sub(r"(?i)<(script|title)\b[^<>]*/>", "", text)  # In XHTML these close themselves.
    page = _Page()
    page.feed(nh3.clean(text, tags=HEADINGS | BLOCKS | CELLS | {"table"}, clean_content_tags=HIDDEN, attributes={}))
    page.close()
    return under_headings((is_heading, line.rstrip()) for is_heading, line in page.lines if line.strip())
