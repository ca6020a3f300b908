"""Reads a query: what it is about, and for messages also who spoke and when."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo
from functools import cached_property

from django.utils import timezone

from core.models import Message
from core.search.marks import Mark
from engines.text.cleaning import fold
from engines.text.common_words import OWN_LISTS, common_words
from engines.text.dates import asks_when, find_period
from engines.text.terms import query_terms

MAX_TERMS, BROAD_TERMS = 32, 2
SPEAKING = (
    r"(?:sa(?:y|id)|t(?:ell|old)|(?:mention|talk|chatt?|discuss|happen)(?:ed|ing)?|remember"
    r"|disse(?:ste)?|fal(?:ei|ou|amos|aste)|cont(?:ei|ou)|convers[aá]mos|lembras?|aconteceu)"
)
# The first that matches says whose words are wanted.
ROLES = {
    Message.Role.ASSISTANT.value: rf"\b(?:(?:you|voce(?: me)?) (?:{SPEAKING}(?<!remember)(?<!lembra)|suggest\w*"
    r"|recommend\w*|wr[io]te|sugeriu|recomendou)|disseste|sugeriste)\b",
    Message.Role.USER.value: r"\b(?:i|my|eu|meus?|minhas?)\b",
}
# "Can you tell me" asks for something new.
REQUEST = re.compile(r"\b(?:can|could|would|will|do) you\b")
ASKS_NAME = re.compile(r"^\W*(?:\w+ )?(?:where|who|which|onde|quem)\b|\b(?:names?|called|nome|chama)\b", re.IGNORECASE)
PLEASANTRIES = re.compile(
    r"\b(?:ok(?:ay)?|yes|yeah|no|sure|hi|hey|hello|bye|thanks?(?: you)?|please|great|cool|nice|wow|lol|(?:ha)+|hmm+"
    r"|good (?:morning|afternoon|evening|night)|sim|ola|oi|tchau|obrigad[oa]|tudo bem|bom dia|boa (?:tarde|noite))\b"
)


@dataclass(frozen=True)
class Span:
    """In seconds since the epoch. `yearly` if no year was given, so that any may be meant."""

    start: float
    end: float
    yearly: bool


@dataclass(frozen=True)
class ParsedQuery:
    topic: str
    terms: list[frozenset[str]]
    speaker: str | None = None
    span: Span | None = None
    answer: Mark | None = None  # What an answer to such a question has in it.
    anything: bool = False  # It names a time or a speaker, and no topic.

    @property
    def breadth(self) -> float:
        """From near 0 to 1. “Which books have I read?” names a kind of thing, and none of its answers' words."""
        return BROAD_TERMS / max(len(self.terms), BROAD_TERMS)

    @property
    def is_broad(self) -> bool:
        return self.breadth == 1

    @cached_property
    def is_small_talk(self) -> bool:
        return not (self.anything or query_terms(PLEASANTRIES.sub("", fold(self.topic))))


def about(text: str) -> ParsedQuery:
    return ParsedQuery(text, query_terms(text)[:MAX_TERMS])


def among_messages(text: str, names: Collection[str], zone: tzinfo) -> ParsedQuery:
    """`names` are those of everyone who has spoken."""
    words, named = _without_names(text, set(names) - set(ROLES))
    topic, span = words, None
    if period := find_period(words, timezone.localdate(timezone=zone)):
        span = Span(_midnight(period.first, zone), _midnight(period.last + timedelta(1), zone), period.yearly)
        topic = " ".join(f"{words[: period.start]} {words[period.end :]}".split())
    has_topic = bool(_terms(topic))
    folded = REQUEST.sub("", fold(text))
    speakers = named or _role_in(folded)
    return ParsedQuery(
        topic=topic if has_topic else text,
        terms=_terms(words) or about(text).terms,
        speaker=speakers[0] if len(set(speakers)) == 1 else None,
        span=span,
        answer=_answer_wanted(text),
        anything=bool(span or named) and not has_topic,
    )


def _role_in(folded: str) -> list[str]:
    """The first that it names, if any."""
    for role, pattern in ROLES.items():
        if re.search(pattern, folded):
            return [role]
    return []


def _answer_wanted(text: str) -> Mark | None:
    if asks_when(text):
        return Mark.TIME
    if ASKS_NAME.search(text):
        return Mark.NAME
    return None


def _without_names(text: str, names: set[str]) -> tuple[str, list[str]]:
    """People seldom say their own name, so it picks a speaker, not a word."""
    by_first_name = {}
    for name in sorted(names):
        if parts := fold(name).split():
            by_first_name[parts[0]] = name
    named: list[str] = []

    def drop(word: re.Match[str]) -> str:
        folded = fold(word[1])
        is_plain_word = word[1].islower() and any(folded in common_words(each) for each in OWN_LISTS)  # Will, will.
        if folded not in by_first_name or is_plain_word:
            return word[0]
        named.append(by_first_name[folded])
        return ""

    rest = re.sub(r"(\w+)(?:['’]s\b)? ?", drop, text) if by_first_name else text
    return rest, named


def _terms(text: str) -> list[frozenset[str]]:
    return about(re.sub(rf"(?i)\b{SPEAKING}\b", " ", text)).terms


def _midnight(day: date, zone: tzinfo) -> float:
    return datetime.combine(day, time(), zone).timestamp()
