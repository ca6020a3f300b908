"""Ways to get a person to the point where a test begins."""

from datetime import UTC, datetime

from django.utils import timezone

from core.background import agents
from core.models import AuditEvent, Profile, User
from core.talk import conversations
from curiosity import asking
from curiosity.leads import Lead
from curiosity.models import Preferences, Question

START = datetime(2026, 3, 25, 12, tzinfo=UTC)
SAID = "I have been baking sourdough bread every weekend since the spring."
ASKED = "How did you first get into baking sourdough?"
PASTIMES = [
    "baking sourdough bread",
    "playing the cello",
    "growing tomatoes",
    "sailing dinghies",
    "studying astronomy",
    "repairing bicycles",
    "knitting sweaters",
    "coaching football",
    "writing compilers",
    "keeping bees",
]


def tell(person, text=SAID, session="talk", project=None):
    """Say something, with no reply. Returns the message."""
    Profile.objects.filter(user__username=person.name).update(last_active_at=timezone.now())
    return conversations.record(person.user, [conversations.Said("user", text, session_id=session)], project)[0]


def tell_pastimes(person, model):
    """Give Kith plenty to ask about, and a model that asks about whichever it is shown."""

    def question(request):
        [pastime] = [each for each in PASTIMES if each in request["messages"][-1]["content"]]
        return {"question": f"Why {pastime}?"}

    model.defaults["Drafted"] = question
    for pastime in PASTIMES:
        tell(person, f"I love {pastime}.")


def pose(person, text=ASKED, about=SAID, template=None):
    """A question, without the model."""
    seed = tell(person, about)
    asking.pose(person.user, asking.Draft(text, Lead(Question.About.MEMORY, [(seed, about)]), template))
    return Question.objects.latest("pk")


def wish(person, **values):
    Preferences.objects.update_or_create(user=person.user, defaults=values)


def allow_web(person):
    wish(person, research_mode="web")
    person.set(trust_level="supervised_auto")


def cycle(name="curiosity", force=False):
    """Run an agent, which must succeed. Returns what it told each person."""
    record, outcomes = agents.run(name, User.objects.all(), force=force)
    notes = {outcome.user.username: outcome.note for outcome in outcomes}
    assert not record.error, notes
    return notes


def status(question):
    return Question.objects.get(pk=question.pk).status


def events(person):
    return list(AuditEvent.objects.filter(user=person.user).order_by("pk").values_list("event", flat=True))
