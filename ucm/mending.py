"""Mends the facts into whose words an earlier release wrote dates: “for USA on 2025-03-12”, “last year (2022)”."""

import re
from datetime import date

from core import audit
from core.memory_lock import changes_memory
from core.search.indexing import index
from engines.text.dates import find_period
from engines.text.language import code_of
from engines.text.times import days_of
from ucm import history, timing
from ucm.models import MAX_LENGTH, UserFact

DAY = r"\d{4}-\d\d-\d\d"
BRACKET = re.compile(rf" \((?:{DAY} to {DAY}|\d{{4}}(?:-\d\d)?)\)")
STAMP = re.compile(rf"(?:\b(?:on|em) )?({DAY})")
# Wider than the two above, and one that PostgreSQL reads too.
MAY_BE_GARBLED = r"\d{4}-\d\d|\(\d{4}\)"


@changes_memory
def mend(fact: UserFact) -> None:
    """Its dates are read anew. One that ran out only through the old reading is active again."""
    text = _as_said(fact)
    if fact.corrected or text == fact.text or len(text) > MAX_LENGTH:
        return
    ran_out = fact.status == UserFact.Status.EXPIRED and fact.ended_at == fact.expires_at
    fact.text = text
    timing.timing_of(text, fact.day_of(fact.said_at)).put_on(fact, fact.user.profile.zone)
    if fact.pinned:
        fact.expires_at = None
    fact.save()
    if ran_out and fact.expires_at is None:
        history.restore([fact])
    index(fact.user, [fact])
    audit.record("fact_mended", fact.user, factId=fact.pk)


def _as_said(fact: UserFact) -> str:
    quote = fact.sources.exclude(quote="").values_list("quote", flat=True).first() or ""
    text, said_on = fact.text, fact.day_of(fact.said_at)
    bracket = BRACKET.search(text)
    if bracket and bracket[0] not in quote:
        period = find_period(text[: bracket.start()], said_on)
        if period and period.relative and period.end == bracket.start():
            return text[: bracket.start()] + text[bracket.end() :]
    stamp = STAMP.search(text)
    if stamp and stamp[1] not in quote and (phrase := _phrase_for(stamp[1], quote, said_on)):
        before = text[: stamp.start()]
        return before + _without_words_in(before, phrase) + text[stamp.end() :]
    return text


def _phrase_for(day: str, quote: str, said_on: date) -> str:
    """The words of the quote that can stand for that day."""
    while period := find_period(quote, said_on):
        phrase = quote[period.start : period.end]
        as_past = days_of(phrase, code_of(quote), said_on, is_ahead=False)
        as_ahead = days_of(phrase, code_of(quote), said_on, is_ahead=True)
        for days in (as_past, as_ahead):
            if days and str(days[0]) == day:
                return phrase
        quote = quote[: period.start] + quote[period.end :]
    return ""


def _without_words_in(before: str, phrase: str) -> str:
    """After “since”, the phrase “since yesterday” is just “yesterday”."""
    words = phrase.split()
    for count in range(len(words) - 1, 0, -1):
        if before.lower().split()[-count:] == [word.lower() for word in words[:count]]:
            return " ".join(words[count:])
    return phrase
