"""What another assistant remembered. It arrives as facts to review, since those are not the person's own words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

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


@dataclass(frozen=True)
class Memory:
    text: str
    origin: str
    at: datetime | None = None
    is_heading: bool = False

    def __call__(self, ledger: Ledger) -> None:
        shown = reading.without_secrets(self.text)
        if not ledger.user.profile.learns_facts:
            ledger.report.skip(self.origin, "Facts are off. Switch them on and import this again for its memories.")
        elif self.is_heading:
            ledger.report.skip(shown, "These are headings, and no memories.")
        elif reading.skim(self.text).request == Request.FORGET:
            ledger.report.skip(self.origin, "These only told the assistant to forget something.")
        else:
            add_listed(ledger, Listed(shown, self.text, at=self.at, origin=self.origin))


def in_text(text: str, origin: str, at: datetime | None = None) -> Iterator[Memory]:
    """A fact for each sentence."""
    for line in map(str.strip, text.split("\n")):
        if not any(map(str.isalnum, line)) or line.startswith("```"):
            continue
        if HEADING.fullmatch(line):
            yield Memory(line.strip("#*_: "), origin, is_heading=True)
            continue
        words, said_at = EMPHASIS.sub("", BULLET.sub("", line)), at
        if dated := DATED.match(words):
            words, said_at = words[dated.end() :], dates.read(dated[1], UTC) or at
        yield from (Memory(sentence, origin, said_at) for sentence in split_sentences(words))


def is_list(text: str, *, is_named_so: bool) -> bool:
    """Most of its lines begin with a day in brackets or, in a file that is named so, are items of a list."""
    lines = [
        line.strip() for line in text.split("\n", 200)[:200] if line.strip() and not HEADING.fullmatch(line.strip())
    ]
    dated = [line for line in lines if (day := DATED.match(BULLET.sub("", line))) and dates.ISO.fullmatch(day[1])]
    items = [line for line in lines if BULLET.match(line)] if is_named_so else []
    return 2 * max(len(dated), len(items)) > len(lines)
