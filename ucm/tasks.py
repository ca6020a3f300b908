from collections.abc import Iterator
from functools import partial

from django.db.models import QuerySet
from pydantic import BaseModel

from core.background import agents, jobs
from core.inference import llm, prompts
from core.models import Message, User
from engines.llm.request import Request
from ucm import curation, disputes, facts, mending, occasions, requests, salvage
from ucm.extraction import extract
from ucm.models import UserFact
from ucm.people import recording
from ucm.people.figures import figures_in
from ucm.remarks import hear


class Opinion(BaseModel):
    replaces: bool


@jobs.handles("facts")
def learn_facts(message_id: int) -> jobs.Store | None:
    learnable = Message.objects.learnable().by_person().filter(pk=message_id)
    message = learnable.first()
    if message is None or not message.user.profile.learns_facts:
        return None
    if requests.asks_to_forget(message):
        return None
    if _was_read(message):
        return find_people_in_message(message_id)
    figures_in(message.text)
    heard, disputed = hear(message), disputes.facts_disputed_by(message)
    statements = extract(heard) if heard else []
    for statement in statements:
        facts.think_ahead(message.user, statement)

    def store() -> None:
        # The message may have been deleted, or consent withdrawn, while the model was reading.
        if (current := learnable.first()) and current.user.profile.learns_facts:
            recording.read_message(current)
            for statement in statements:
                facts.remember(current.user, statement)
            disputes.dispute(current, disputed)
            if heard:
                disputes.doubt_what_changed(current, heard.changed)

    return store


def _was_read(message: Message) -> bool:
    """Answering a message again must not learn it again, since its facts may have been corrected by now."""
    quotes = set(UserFact.objects.filter(sources__message=message).values_list("sources__quote", flat=True))
    # A request to remember was carried out as it was said, but the rest of its message has yet to be read.
    requested = {requests.quote_for(statement, message) for statement in requests.to_remember(message)}
    return bool(quotes - requested) or (bool(quotes) and not requests.tells_more(message))


@jobs.handles("people-in-message", uses_model=False)
def find_people_in_message(message_id: int) -> jobs.Store | None:
    """For what was learned before Kith knew of people. Later messages are read along with their facts."""
    learnable = Message.objects.learnable().by_person().filter(pk=message_id)
    message = learnable.first()
    if message is None or not message.user.profile.learns_facts or not figures_in(message.text):
        return None

    def store() -> None:
        if (current := learnable.first()) and current.user.profile.learns_facts:
            recording.read_message(current)

    return store


@jobs.handles("people-in-fact", uses_model=False)
def find_people_in_fact(fact_id: int) -> jobs.Store | None:
    """Likewise, with its birthday or anniversary."""
    unread = UserFact.objects.filter(pk=fact_id, mentions=None)
    fact = unread.first()
    if fact is None:
        return None
    figures_in(fact.text)
    occasions.occasion_of(fact.text)

    def store() -> None:
        if current := unread.first():
            occasions.put_on(current)
            current.save()
            recording.read_fact(current)

    return store


@jobs.handles("salvage")
def salvage_replaced_fact(fact_id: int) -> jobs.Store | None:
    still_replaced = UserFact.objects.filter(pk=fact_id, status=UserFact.Status.REPLACED)
    fact = still_replaced.first()
    if fact is None or fact.replaced_by is None or not fact.user.profile.learns_facts:
        return None
    statements = salvage.still_true(fact, fact.replaced_by)

    def store() -> None:
        if (current := still_replaced.first()) and current.user.profile.learns_facts:
            for statement in statements:
                facts.remember(current.user, statement)

    return store


@jobs.handles("mend", uses_model=False)
def mend_fact(fact_id: int) -> jobs.Store:
    def store() -> None:
        for fact in UserFact.objects.filter(pk=fact_id):
            mending.mend(fact)

    return store


@jobs.handles("second-opinion")
def settle_close_call(fact_id: int) -> jobs.Store | None:
    """A configured model may retire the earlier fact. Otherwise the pair stays for the person to review."""
    open_case = UserFact.objects.to_review().filter(
        pk=fact_id, conflicts_with__pinned=False, conflicts_with__corrected=False
    )
    later = open_case.first()
    if (
        later is None
        or later.conflicts_with is None
        or llm.background_profile().needs_help
        or not later.user.profile.learns_facts
    ):
        return None
    messages = prompts.dialogue("ucm", "second_opinion", earlier=later.conflicts_with.text, later=later.text)
    if not llm.ask(later.user, "second opinion", Request(messages, max_tokens=20), Opinion).replaces:
        return None

    def store() -> None:
        if (current := open_case.first()) and current.conflicts_with:
            facts.replace(current.conflicts_with, current, current.confirmed_at)

    return store


@agents.register("fact-expiry", minutes=60)
def expire_temporary_facts(people: QuerySet[User], force: bool) -> Iterator[agents.Visit]:
    """Turns temporary facts into history once their date has passed."""
    for user in people.filter(pk__in=UserFact.objects.lapsed().values("user")):
        yield user, partial(_expire, user)


def _expire(user: User) -> str:
    return f"Expired: {curation.expire_lapsed(user)}."
