"""Facts that a message puts in doubt and gives nothing in place of, as “No, that's wrong” does."""

from core.memory_lock import changes_memory
from core.models import Message
from core.search.query import Query
from core.talk import reading
from engines.reader import TELLING, Request
from engines.text.language import language_of
from engines.text.terms import overlap
from ucm import history, recall, thresholds
from ucm.models import UserFact
from ucm.traces import REPEATS

LOOKED_AT = 8
# A reply in another language may have repeated a fact that is this relevant to it.
TRANSLATED = 0.4


def facts_disputed_by(message: Message) -> list[UserFact]:
    """Those that the reply repeated. If the message names any of them, only those."""
    reply = message.prompted_by() if reading.request_in(message) == Request.CORRECT else None
    if reply is None:
        return []
    near = recall.ranked(Query(message.user, reply.text, message.project), LOOKED_AT)
    repeated, named = [], []
    for fact, hit in near:
        is_translated = hit.relevance >= TRANSLATED and language_of(fact.text) != language_of(reply.text)
        if fact.said_at < message.at and (_is_repeated_in(reply, fact) or is_translated):
            repeated.append(fact)
            if overlap(fact.text, message.text):
                named.append(fact)
    return named if named or _says_what_is_right(message) else repeated


def note_for(message: Message) -> str:
    """For the model, which would otherwise apologise and say the same thing again."""
    is_bare = reading.request_in(message) == Request.CORRECT and not _says_what_is_right(message)
    return "Say sorry for your mistake without repeating it, and ask what is right." if is_bare else ""


@changes_memory
def dispute(message: Message, facts: list[UserFact]) -> None:
    """Call it once the message's own facts are stored. It retires a fact only if no other can be meant."""
    if UserFact.objects.filter(replaced_by__sources__message=message).exists():
        return
    active = UserFact.objects.active().filter(pk__in=[fact.pk for fact in facts])
    disputed = list(active.exclude(sources__message=message))
    for fact in disputed:
        fact.disputed_by = message
        is_surely_meant = len(disputed) == 1 and _is_repeated_in(message.prompted_by(), fact)
        if is_surely_meant and not fact.is_protected and not _says_what_is_right(message):
            history.retire(fact, message.at)
        else:
            fact.review = fact.review if fact.conflicts_with_id else UserFact.Review.DISPUTED
            fact.save(update_fields=["review", "disputed_by"])


@changes_memory
def doubt_what_changed(message: Message, changed: dict[UserFact, float]) -> None:
    """Ask about a fact that the message surely changes, if none of the message's own has replaced or challenged it."""
    ids = [fact.pk for fact in changed if changed[fact] >= thresholds.SURELY_REPLACES]
    untouched = UserFact.objects.active().filter(pk__in=ids, review="", challengers=None)
    untouched.exclude(sources__message=message).update(review=UserFact.Review.DISPUTED, disputed_by=message)


def _says_what_is_right(message: Message) -> bool:
    return bool(reading.read(message.text).own(*TELLING))


def _is_repeated_in(reply: Message | None, fact: UserFact) -> bool:
    return reply is not None and overlap(fact.text, reply.text) >= REPEATS
