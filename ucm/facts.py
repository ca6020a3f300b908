"""Adding a fact: it is new, repeats one, extends one, or replaces some."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from django.conf import settings
from django.utils import timezone

from core import audit
from core.background import jobs
from core.errors import ForbiddenError, InvalidError, NotFoundError
from core.forgetting import still_stand
from core.inference import llm
from core.memory_lock import changes_memory, is_held, keeping_slow_answers
from core.models import Job, Kind, Message, Project, User
from core.search.indexing import index, think_ahead_about
from core.search.query import Query
from core.talk import reading
from engines.reader import Tag
from engines.text.cleaning import storable
from engines.text.terms import overlap, passage_terms
from ucm import history, occasions, thresholds, timing
from ucm.comparison import Effect, effect_of
from ucm.models import MAX_LENGTH, Person, UserFact
from ucm.people import recording
from ucm.people.figures import figures_in
from ucm.people.subjects import is_about_someone_else
from ucm.standing import is_standing

# A fact with fewer terms cannot be a list.
LIST_TERMS = 3
SHORT_MESSAGE = 200
NO_SECRETS = "That looks like a password, key or card number, which Kith never keeps as a fact."


class Outcome(StrEnum):
    ADDED = "added"
    REINFORCED = "reinforced"
    REPLACED = "replaced"


@dataclass(frozen=True)
class Statement:
    """Something a person said of themselves. Without a message, it was given by hand."""

    text: str
    project: Project | None = None
    at: datetime = field(default_factory=lambda: timezone.now())
    confidence: float = 1.0
    message: Message | None = None
    quote: str = ""
    clause: str = ""
    may_change: tuple[int, ...] = ()
    """Facts that its message seems to outdate, however far they are from it in meaning."""
    is_as_typed: bool = False
    """Kept in the person's rough words."""
    origin: str = ""
    """The other assistant whose memory it is. It then waits for review, and replaces nothing unasked."""


def require_enabled(user: User) -> None:
    if settings.UCM_ENABLED is False:
        raise ForbiddenError("Facts are off for everyone, so unset UCM_ENABLED to use them.")
    if not user.profile.learns_facts:
        raise ForbiddenError(f"Facts are off, so switch them on in the chat or run `kith users consent {user}`.")


def checked_text(text: str) -> str:
    text = " ".join(storable(text).split())
    if not re.search(r"\w", text) or len(text) > MAX_LENGTH:
        raise InvalidError(f"A fact is a sentence of up to {MAX_LENGTH} characters.")
    if reading.read(text).tagged(Tag.SECRET):
        raise InvalidError(NO_SECRETS)
    return text


def remember(user: User, statement: Statement) -> tuple[UserFact, Outcome]:
    require_enabled(user)
    with keeping_slow_answers():
        if not is_held():
            think_ahead(user, statement)
        return _store(user, statement)


def think_ahead(user: User, statement: Statement) -> None:
    """Ask the judge what storing the statement is going to ask it, before the lock is taken."""
    fact = _draft(user, statement)
    neighbours = _neighbours(fact, statement)
    if not _repeated(fact, neighbours):
        think_ahead_about([fact.text])
        figures_in(fact.text)
        for other in neighbours:
            _effect(fact, other, statement)


@changes_memory
def _store(user: User, statement: Statement) -> tuple[UserFact, Outcome]:
    if not still_stand(filter(None, [statement.project, statement.message])):
        raise NotFoundError("The project or the message of that fact has just been deleted or forgotten.")
    fact = _draft(user, statement)
    neighbours = _neighbours(fact, statement)
    if repeated := _repeated(fact, neighbours):
        return _reinforce(repeated, fact, statement), Outcome.REINFORCED
    fact.save()
    if statement.message:
        fact.cite(statement.message, statement.quote)
    index(user, [fact])
    recording.read_fact(fact)
    audit.record("fact_added", user, factId=fact.pk)
    if fact.standing:  # It changes the top of the prompt.
        jobs.enqueue("warm", user, [user.pk], Job.Priority.JUST_SAID)
    # What was said in one breath is meant to hold together.
    rivals = []
    for other in neighbours:
        if other.project == fact.project and not _came_from(other, statement):
            rivals.append(other)
    outcome = Outcome.ADDED
    for rival in rivals:
        if fact.status == UserFact.Status.ACTIVE and _settle(fact, rival, statement):
            outcome = Outcome.REPLACED
    if fact.status == UserFact.Status.ACTIVE and fact.expires_at and fact.expires_at <= timezone.now():
        history.retire(fact, fact.expires_at)  # Recorded after its time was up.
    return fact, outcome


def _draft(user: User, statement: Statement) -> UserFact:
    zone = user.profile.zone
    at = statement.at if timezone.is_aware(statement.at) else statement.at.replace(tzinfo=zone)
    text = checked_text(statement.text)
    fact = UserFact(
        user=user,
        text=text,
        project=statement.project,
        confidence=statement.confidence,
        said_at=at,
        confirmed_at=at,
        standing=is_standing(text),
        review=UserFact.Review.UNSURE if statement.confidence < thresholds.SURE else "",
        by_hand=statement.message is None,
        origin=statement.origin,
    )
    if statement.origin:
        fact.review = UserFact.Review.IMPORTED
    timing.timing_of(text, fact.day_of(at), statement.clause).put_on(fact, zone)
    occasions.put_on(fact)
    return fact


def _neighbours(fact: UserFact, statement: Statement) -> list[UserFact]:
    hits = Query(fact.user, fact.text, fact.project, follows_people=False).search(
        [Kind.FACT], thresholds.COMPARED, floor=0
    )
    ids = []
    for hit in hits:
        if hit.relevance >= thresholds.COMPARABLE:
            ids.append(hit.passage.object_id)
    ids += [pk for pk in statement.may_change if pk not in ids]
    found = UserFact.objects.active().in_bulk(ids)
    return [found[pk] for pk in ids if pk in found]


def _repeated(fact: UserFact, neighbours: list[UserFact]) -> UserFact | None:
    own = UserFact.objects.filter(user=fact.user).within(fact.project)
    # An old statement of something that has since ended belongs to that piece of history.
    current = (own.active() | own.filter(ended_at__gte=fact.said_at)).order_by("ended_at")
    twins = current.filter(text__iregex=rf"^{re.escape(fact.text.rstrip('.!'))}[.!]*$")
    for twin in twins:
        if not _is_another_occasion(fact, twin):
            return twin
    for other in neighbours:
        is_paraphrase = effect_of(fact.text, other.text) == Effect.REPEATS
        if is_paraphrase and not _is_another_occasion(fact, other):
            return other
    return None


def _is_another_occasion(fact: UserFact, other: UserFact) -> bool:
    """“I have the dentist on Tuesday” can be said in two weeks running."""
    return bool(fact.expires_at and fact.happened_on and other.happened_on and fact.happened_on != other.happened_on)


def _reinforce(fact: UserFact, repeat: UserFact, statement: Statement) -> UserFact:
    at = repeat.said_at
    if fact.expires_at and repeat.expires_at:
        fact.expires_at = max(fact.expires_at, repeat.expires_at)
    if not fact.happened_on:
        fact.happened_on, fact.happened_by = repeat.happened_on, repeat.happened_by
    if statement.message is None or fact.cite(statement.message, statement.quote):
        fact.confidence = 1 - (1 - fact.confidence) * (1 - statement.confidence)
    fact.said_at, fact.confirmed_at = min(fact.said_at, at), max(fact.confirmed_at, at)
    fact.by_hand |= statement.message is None
    if fact.review == UserFact.Review.UNSURE and fact.confidence >= thresholds.SURE:
        fact.review = ""
    fact.save()
    if fact.status != UserFact.Status.ACTIVE:
        history.mark_outdated(fact, before=fact.ended_at)
    audit.record("fact_reinforced", fact.user, factId=fact.pk)
    return fact


def _came_from(fact: UserFact, statement: Statement) -> bool:
    return statement.message is not None and fact.sources.filter(message=statement.message).exists()


def _in_order(fact: UserFact, other: UserFact) -> tuple[UserFact, UserFact]:
    return (other, fact) if other.confirmed_at <= fact.said_at else (fact, other)


def _effect(fact: UserFact, other: UserFact, statement: Statement) -> Effect:
    """Of whichever was said later on the other."""
    earlier, later = _in_order(fact, other)
    if later is other or statement.message is None:
        return effect_of(later.text, earlier.text)
    is_short = len(statement.message.text) <= SHORT_MESSAGE
    effect = effect_of(later.text, earlier.text, statement.message.text if is_short else statement.quote)
    # The judge too readily takes rough words for a change, and any new day for that of a known appointment.
    is_appointment = earlier.expires_at and earlier.happened_on
    if effect == Effect.REPLACES and (statement.is_as_typed or is_appointment) and not _share_words(earlier, later):
        return Effect.MAY_REPLACE
    return effect


def _share_words(earlier: UserFact, later: UserFact) -> bool:
    """Other than those of a time to come."""
    return overlap(reading.read(later.text).without_times, earlier.text) > 0


def _extend(earlier: UserFact, later: UserFact) -> bool:
    """The fuller fact takes the other's place, unless that would lose something. True if it did."""
    if earlier.is_protected or later.expires_at or (earlier.standing and not later.standing):
        return False
    history.retire(earlier, max(later.said_at, earlier.confirmed_at), successor=later, is_still_true=True)
    return True


def _settle(fact: UserFact, other: UserFact, statement: Statement) -> bool:
    """Let whichever was said later replace the other, if it does. True when `other` was replaced."""
    earlier, later = _in_order(fact, other)
    if later.expires_at and not (earlier.expires_at or earlier.happened_on):
        return False  # Three weeks in Lisbon neither end a home in Oslo nor put it in doubt.
    effect = _effect(fact, other, statement)
    if effect == Effect.NONE or is_about_someone_else(later, earlier):
        return False
    if statement.origin:
        if effect != Effect.EXTENDS and not fact.conflicts_with_id:
            fact.conflicts_with = other
            fact.save(update_fields=["conflicts_with"])
        return False
    if effect == Effect.EXTENDS:
        return _extend(earlier, later) and earlier is other
    if effect == Effect.REPLACES and not earlier.is_protected:
        replace(earlier, later, later.said_at if later.said_at >= earlier.confirmed_at else later.confirmed_at)
        return earlier is other
    if effect in (Effect.REPLACES, Effect.MAY_REPLACE) and not later.conflicts_with_id:
        later.review, later.conflicts_with = UserFact.Review.CONFLICT, earlier
        later.save(update_fields=["review", "conflicts_with"])
        if not llm.background_profile().needs_help and not earlier.is_protected:
            jobs.enqueue("second-opinion", later.user, [later.pk])
    return False


def replace(earlier: UserFact, later: UserFact, at: datetime) -> None:
    """If the earlier fact said several things, those that still hold come back in the background."""
    history.retire(earlier, at, successor=later)
    quotes = " ".join(earlier.sources.values_list("quote", flat=True))
    # The model splits the lists that it words.
    is_as_said = earlier.by_hand or earlier.text.lower().rstrip(".。") in quotes.lower()
    has_parts = "," in earlier.text or "(" in earlier.text
    lists_people = earlier.mentions.exclude(names=[]).exclude(person__kind=Person.Kind.PLACE).count() > 1
    if (is_as_said or has_parts or lists_people) and len(set(passage_terms(earlier.text))) >= LIST_TERMS:
        jobs.enqueue("salvage", earlier.user, [earlier.pk])
