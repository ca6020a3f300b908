"""In whatever order a person does things, nothing forgotten returns and nothing else vanishes."""

import io
from contextlib import ExitStack

from django.db import transaction
from hypothesis import HealthCheck, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from archive import bundles, exporting, importing
from archive.models import Format
from chat import revising
from core.access import accounts
from core.forgetting import forget
from core.models import Conversation, Message, Passage
from core.search import snapshots
from tests.people import Person, work
from ucm import curation
from ucm.models import UserFact

# Each subject's word, a fact about it, and that fact corrected. They have nothing to do with one another.
SUBJECTS = {
    "asthma": ("I have asthma.", "I have mild asthma."),
    "biscuit": ("My dog is called Biscuit.", "My beagle is called Biscuit."),
    "oboe": ("I play the oboe.", "I play the baroque oboe."),
    "norvane": ("I work at Norvane.", "I work at Norvane on weekdays."),
}
subjects, sessions, picks = st.sampled_from(sorted(SUBJECTS)), st.sampled_from("ab"), st.integers(0, 50)


def subject_of(text):
    return next((word for word in SUBJECTS if word in text.lower()), None)


def pick(rows, number):
    rows = list(rows.order_by("pk"))
    return rows[number % len(rows)]


class Life(RuleBasedStateMachine):
    """`forgotten` and `known` are subjects, `said` is what must stay visible, and `searchable` what must be found."""

    def __init__(self, model):
        super().__init__()
        self.model, self.transaction = model, ExitStack()
        self.transaction.enter_context(transaction.atomic())
        model.defaults["Found"] = self.extract
        model.defaults["chat"] = self.reply
        self.ana, self.count = Person("ana"), 0
        self.forgotten, self.known, self.said, self.searchable = set(), set(), set(), set()

    def teardown(self):
        transaction.set_rollback(True)
        self.transaction.close()
        snapshots._snapshots.clear()

    @staticmethod
    def extract(request):
        said = request["messages"][-1]["content"].rpartition("Person:")[2]
        return {"facts": [fact for fact, _ in SUBJECTS.values() if fact in said]}

    @staticmethod
    def reply(request):
        word = subject_of(request["messages"][-1]["content"].splitlines()[-1])
        return f"Tell me more about {word.title()}." if word else "Go on."

    def facts(self):
        return UserFact.objects.active()

    @initialize(subject=subjects)
    def begin(self, subject):
        self.say(subject, "a", True)
        self.learn()

    @rule(subject=subjects, session=sessions, as_fact=st.booleans())
    def say(self, subject, session, as_fact):
        self.count += 1
        text = SUBJECTS[subject][0] if as_fact else f"What would you say about {subject.title()}?"
        self.ana.say(text := f"{text} ({self.count})", session)
        self.forgotten.discard(subject)
        self.said.add(text)
        self.searchable.add(text)

    @rule()
    def learn(self):
        work()
        self.known |= {subject_of(fact.text) for fact in self.facts()}

    @precondition(lambda self: self.known)
    @rule(number=picks)
    def correct(self, number):
        fact = pick(self.facts(), number)
        curation.correct(fact, SUBJECTS[subject_of(fact.text)][1])

    @precondition(lambda self: self.known)
    @rule(number=picks)
    def pin(self, number):
        curation.pin(pick(self.facts(), number))

    @rule(subject=subjects, in_chat=st.booleans(), delete=st.booleans())
    def forget(self, subject, in_chat, delete):
        if in_chat:
            self.ana.say(f"Forget what I said about {subject}", "requests")
            self.ana.say("Yes", "requests")
        if delete or not in_chat:
            self.ana.post("forget", about=subject, confirm=True, delete=delete)
        self.forgotten.add(subject)
        self.lose(subject)
        if delete:
            self.said = {text for text in self.said if subject_of(text) != subject}

    @precondition(lambda self: self.known)
    @rule(number=picks)
    def undo(self, number):
        fact = pick(self.facts(), number)
        source = fact.sources.last()
        curation.undo(fact, source.message if source else None)
        self.lose(subject_of(fact.text))

    @precondition(lambda self: self.said)
    @rule(number=picks, whole_conversation=st.booleans())
    def delete(self, number, whole_conversation):
        message = pick(Message.objects.filter(text__in=self.said), number)
        doomed = message.conversation.messages.all() if whole_conversation else Message.objects.filter(pk=message.pk)
        texts = {each.text for each in doomed}
        elsewhere = Message.objects.exclude(pk__in=doomed)
        supported = [*self.facts().filter(by_hand=True), *self.facts().filter(sources__message__in=elsewhere)]
        if whole_conversation:
            forget(self.ana.user, [message.conversation])
        else:
            revising.delete(message)
        self.said, self.searchable = self.said - texts, self.searchable - texts
        self.known &= {subject_of(fact.text) for fact in supported}

    @rule(into_a_new_account=st.booleans())
    def export_and_import(self, into_a_new_account):
        exporting.export(self.ana.user, Format.KITH, archive := io.BytesIO())
        if into_a_new_account:
            accounts.erase_account(self.ana.user)
            self.ana = Person("ana")
        with ExitStack() as stack:
            file = bundles.spool(iter([archive.getvalue()]), stack, "kith.zip")
            importing.import_now(self.ana.user, bundles.from_file(file, stack))

    @rule(session=sessions)
    def ask(self, session):
        self.ana.say("What do you know about me, my health, my pets, my music and my job?", session)
        assert not [word for word in self.forgotten if word in self.model.prompt().lower()]

    def lose(self, subject):
        self.known.discard(subject)
        self.searchable = {text for text in self.searchable if subject_of(text) != subject}

    @invariant()
    def nothing_forgotten_returns(self):
        held = [
            self.ana.get("facts", status="all"),
            self.ana.get("interests"),
            list(Passage.objects.values_list("text")),
            list(Message.objects.usable().values_list("text")),
            list(Conversation.objects.values_list("title")),
        ]
        assert not [word for word in self.forgotten if word in str(held).lower()]

    @invariant()
    def nothing_else_vanishes(self):
        assert self.known <= {subject_of(fact.text) for fact in self.facts()}
        assert self.said <= set(Message.objects.values_list("text", flat=True))
        assert self.searchable <= set(Passage.objects.values_list("text", flat=True))


def test_nothing_forgotten_returns_and_nothing_else_vanishes(db, model):
    budget = settings(max_examples=10, stateful_step_count=20, deadline=None, suppress_health_check=list(HealthCheck))
    run_state_machine_as_test(seed(15)(lambda: Life(model)), settings=settings(budget, database=None))
