"""The shapes of `user-interests.md` and `interest-graph.json`."""

import re
from dataclasses import dataclass, field
from datetime import date
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from core.transfer.foreign import Foreign, plain

NOT_CATEGORIES = ("recentlyexplored", "exploredtopicsarchive")
# A list may have this share of keywords with more words than these.
MOST_CLAUSES, LONGEST_KEYWORD = 0.2, 4
SUGGESTED = "Suggested Next Directions"

FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?)\n---[ \t]*$", re.DOTALL | re.MULTILINE)
SESSIONS = re.compile(r"^\s*session[_ -]?count\s*:\s*[\"']?(\d{1,9})\b", re.IGNORECASE | re.MULTILINE)
HEADING = re.compile(r"\s*(#{2,6})\s*([^#\s].*)")
TITLE = re.compile(r"\A\s*#\s*(?:\w+ ){0,2}interests\s*$", re.IGNORECASE | re.MULTILINE)
BULLET = re.compile(r"\s*(?:[-*+–]\s|[•·◦▪]|\d+[.)]\s)\s*(.*)")
LABELLED = re.compile(r"[\W\d_]*(keywords?|description)[*_\s]*[:：](?:[*_]+(?=\s|$|\[))?\s*(.*)", re.IGNORECASE)
# A comma inside quotes or round brackets belongs to the keyword.
KEYWORD = re.compile(r"\s*(?:[\"“]([^\"”]*)[\"”]|((?:\([^()]*\)|[^,;，、])+))")


@dataclass
class Category:
    name: str
    keywords: list[str] = field(default_factory=list)
    description: str = ""


@dataclass
class Listing:
    """`history` holds the sections about explored topics, as they were written."""

    categories: list[Category] = field(default_factory=list)
    sessions: int = 0
    history: str = ""
    unread: list[int] = field(default_factory=list)


def is_listing(text: str, *, is_named_so: bool = False) -> bool:
    """Notes can have headings, bullets and a line of keywords too, but then they are mostly prose."""
    if (front := FRONT_MATTER.match(text)) and SESSIONS.search(front[1]):
        return True
    body = FRONT_MATTER.sub("", text)
    has_title = bool(TITLE.match(body))
    if not (is_named_so or _names_keywords(body) or has_title):
        return False
    listing = read_listing(text)
    keywords: list[str] = []
    signs_of_a_list = 1 if has_title else 0
    for category in listing.categories:
        if category.keywords:
            keywords += category.keywords
            signs_of_a_list += 1
    clauses = [keyword for keyword in keywords if len(keyword.split()) > LONGEST_KEYWORD]
    if len(clauses) > MOST_CLAUSES * len(keywords):  # Its bullets are sentences.
        return False
    return len(listing.unread) < signs_of_a_list


def _names_keywords(body: str) -> bool:
    for line in body.split("\n"):
        labelled = LABELLED.match(line)
        if labelled and labelled[1][0] in "kK":
            return True
    return False


def read_listing(text: str) -> Listing:
    listing, category, section, history = Listing(), None, "", []
    if (front := FRONT_MATTER.match(text)) and (sessions := SESSIONS.search(front[1])):
        listing.sessions = int(sessions[1])
    body = re.sub(r"<!--.*?-->", _blank, FRONT_MATTER.sub(_blank, text), flags=re.DOTALL)
    in_brackets = False
    for number, line in enumerate(body.split("\n"), 1):
        heading = HEADING.match(line)
        if heading and (category or not section or len(heading[1]) == 2):
            name = " ".join(heading[2].split()).removesuffix(" ##").strip("*_: ")
            section, category, in_brackets = plain(name), None, False
            if not section.startswith((*NOT_CATEGORIES, plain(SUGGESTED))):
                listing.categories.append(category := Category(name))
        if section.startswith(NOT_CATEGORIES):
            history.append(line.rstrip())
        elif heading or not re.search(r"\w", line) or (category is None and (section or line.lstrip()[0] == "#")):
            in_brackets &= "]" not in line
        elif category and (labelled := LABELLED.match(line)) and labelled[1][0] in "dD":
            category.description, in_brackets = labelled[2].strip(), False
        elif category and (
            match := LABELLED.match(line) or BULLET.match(line) or (in_brackets and re.match("(.*)", line))
        ):
            words = match.groups()[-1].strip()
            category.keywords += _keywords(words)
            in_brackets = (in_brackets or words.startswith("[")) and "]" not in words
        else:
            listing.unread.append(number)
    listing.history = re.sub(r"\n{3,}", "\n\n", "\n".join(history)).strip()
    return listing


def write_listing(listing: Listing, directions: list[str]) -> str:
    blocks = [f"---\nsession_count: {listing.sessions}\n---", "# User Interests"]
    for category in listing.categories:
        keywords = [_quoted_if_needed(keyword) for keyword in category.keywords]
        lines = [f"## {category.name}", f"- **keywords**: [{', '.join(keywords)}]"]
        if category.description:
            lines.append(f"- **description**: {' '.join(category.description.split())}")
        blocks.append("\n".join(lines))
    suggested = [f"## {SUGGESTED}"]
    for number, direction in enumerate(directions, 1):
        suggested.append(f"{number}. {direction}")
    return "\n\n".join(filter(None, [*blocks, listing.history, "\n".join(suggested)])) + "\n"


def _quoted_if_needed(keyword: str) -> str:
    return f'"{keyword}"' if re.search(r"[,;，、\[\]]", keyword) else keyword


def _blank(match: re.Match[str]) -> str:
    return "\n" * match[0].count("\n")


def _keywords(words: str) -> list[str]:
    found = KEYWORD.findall(re.sub(r"^\[[ xX]\] ", "", words).removeprefix("[").rstrip(" .").removesuffix("]"))
    keywords = []
    for quoted, bare in found:
        keyword = " ".join((quoted or bare).split()).strip("'‘’`*")
        if keyword:
            keywords.append(keyword)
    return keywords


def _plausible(day: date) -> date:
    if not 1900 <= day.year <= 2200:
        raise ValueError("the year must be between 1900 and 2200")
    return day


Day = Annotated[date, BeforeValidator(lambda value: str(value).strip()[:10]), AfterValidator(_plausible)]
Amount = Annotated[float, Field(ge=0, le=1e9)]
Count = Annotated[int, Field(ge=0, le=10**9)]


class Bandit(Foreign):
    alpha: float = Field(1, gt=0, le=1e9)
    beta: float = Field(1, gt=0, le=1e9)


class Node(Foreign):
    labels: dict[str, str] = {}
    category: str = ""
    weight: Amount = 1
    last_seen: Day | None = None
    session_count: Count = 1
    broader: list[str] = []
    narrower: list[str] = []
    related: list[str] = []
    bandit: Bandit = Bandit()
    # Kith's additions, which other readers ignore.
    aliases: list[str] = []
    description: str = ""
    muted: bool = False
    expired: bool = False


class Link(Foreign):
    src: str = ""
    tgt: str = ""
    w: Amount = 1
    last_seen: Day | None = None


class Meta(Foreign):
    total_sessions: Count = 0
    last_updated: Day | None = None
    half_life_days: Count = 0


class GraphFile(Foreign):
    meta: Meta = Meta()
    concepts: dict[str, Node] = {}
    edges: list[Link] = []
