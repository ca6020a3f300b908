"""What another assistant remembered. It arrives as facts to review, since those are not the person's own words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import zip_longest

from archive.readers import dates
from core.talk import reading
from core.transfer.ledger import Ledger
from engines.reader import Request
from engines.text.sentences import split_sentences
from ucm.portable import Listed, add_listed

BULLET = re.compile(r"^\s*(?:[-*+•]|\d{1,4}[.)])\s+")
# ChatGPT and Claude both put a day before each entry of a list.
DATED = re.compile(r"^\[([^\]]{1,30})\][\s.:–-]*")
HEADING = re.compile(r"#+\s.*|[*_]{1,2}[^*_]*[^*_.!?。][*_]{1,2}:?|[^.!?]{1,60}:")
EMPHASIS = re.compile(r"\*\*|__")
MAY_BE_A_FACT = 0.2
# In words. A longer first line, such as “Here is all that I remember:”, only introduces the list.
LONGEST_FIRST_HEADING = 4


@dataclass(frozen=True)
class Memory:
    text: str
    origin: str
    at: datetime | None = None
    is_heading: bool = False
    # It stands outside the list, where an assistant puts its greetings.
    is_beside_list: bool = False

    def __call__(self, ledger: Ledger) -> None:
        shown = reading.without_secrets(self.text)
        if not ledger.user.profile.learns_facts:
            ledger.report.skip(self.origin, "Facts are off. Switch them on and import this again for its memories.")
        elif self.is_heading:
            ledger.report.skip(shown, "These are headings, and no memories.")
        elif self.is_beside_list and reading.skim(self.text).fact_probability < MAY_BE_A_FACT:
            ledger.report.skip(shown, "These stand outside the list, and seem to tell nothing about you.")
        elif reading.skim(self.text).request == Request.FORGET:
            ledger.report.skip(self.origin, "These only told the assistant to forget something.")
        else:
            add_listed(ledger, Listed(shown, self.text, at=self.at, origin=self.origin))


def in_text(text: str, origin: str, at: datetime | None = None) -> Iterator[Memory]:
    """A fact for each sentence. An item keeps its heading, since “Walnuts” under “Allergic to” means nothing alone."""
    lines = []
    for written in text.split("\n"):
        line = written.strip()
        if any(map(str.isalnum, line)) and not line.startswith("```"):
            lines.append(line)
    has_list = any(map(_is_item, lines))
    heading = ""
    for number, (line, following) in enumerate(zip_longest(lines, lines[1:], fillvalue="")):
        if HEADING.fullmatch(line):
            heading = line.strip("#*_: ")
            is_introduction = number == 0 and len(heading.split()) > LONGEST_FIRST_HEADING
            if is_introduction or not BULLET.match(following):
                yield Memory(heading, origin, is_heading=True)
                heading = ""
            continue
        if not BULLET.match(line):
            heading = ""
        words, said_at = EMPHASIS.sub("", BULLET.sub("", line)), at
        if dated := DATED.match(words):
            words, said_at = words[dated.end() :], dates.read(dated[1], UTC) or at
        for sentence in _sentences(words):
            headed = f"{heading}: {sentence}" if heading else sentence
            yield Memory(headed, origin, said_at, is_beside_list=has_list and not _is_item(line))


def _is_item(line: str) -> bool:
    return bool(BULLET.match(line) or DATED.match(line))


def _sentences(words: str) -> list[str]:
    """A full stop inside brackets, as in “(b. 2019)”, ends none."""
    sentences: list[str] = []
    for piece in split_sentences(words):
        if sentences and sentences[-1].count("(") > sentences[-1].count(")") and ")" in piece:
            sentences[-1] += f" {piece}"
        else:
            sentences.append(piece)
    return sentences


def is_list(text: str, *, is_named_so: bool) -> bool:
    """Most of its lines begin with a day in brackets or, in a file that is named so, are items of a list."""
    lines = dated = items = 0
    for written in text.split("\n", 200)[:200]:
        line = written.strip()
        if not line or HEADING.fullmatch(line):
            continue
        lines += 1
        day = DATED.match(BULLET.sub("", line))
        if day and dates.ISO.fullmatch(day[1]):
            dated += 1
        if is_named_so and BULLET.match(line):
            items += 1
    return 2 * max(dated, items) > lines
