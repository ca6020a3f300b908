from django.utils import timezone
from ninja import Query, Router
from pydantic import Field

from core.access.api_auth import Caller
from core.forgetting import forget
from core.http import owned
from core.schemas import Moment, Page, Shape, Success
from core.talk.projects import find_project
from ucm import facts, recall
from ucm.models import Person, UserFact
from ucm.schemas import FactOut, Facts, People, Remembered, StatusFilter

router = Router(by_alias=True)


class FactFilter(Page):
    status: StatusFilter = "active"


class FactIn(Shape):
    text: str
    project: str | None = None
    at: Moment | None = None


class RecallIn(Shape):
    topic: str
    project: str | None = None
    k: int = Field(5, ge=1, le=1000)


@router.get("/facts", response=Facts)
def list_facts(request: Caller, wanted: Query[FactFilter]) -> Facts:
    """Newest first, each with the words that it came from."""
    facts.require_enabled(request.auth)
    return Facts.of(UserFact.objects.filter(user=request.auth).with_status(wanted.status)[wanted.rows])


@router.post("/facts", response=Remembered)
def add_fact(request: Caller, body: FactIn) -> Remembered:
    """Add a fact. Like a learned one, it may reinforce or replace another."""
    statement = facts.Statement(body.text, find_project(request.auth, body.project), body.at or timezone.now())
    fact, outcome = facts.remember(request.auth, statement)
    return Remembered(fact=FactOut.of(fact), outcome=outcome)


@router.get("/facts/recall", response=Facts)
def recall_facts(request: Caller, wanted: Query[RecallIn]) -> Facts:
    """The facts that bear on a topic, best first."""
    facts.require_enabled(request.auth)
    return Facts.of(recall.recall(request.auth, wanted.topic, find_project(request.auth, wanted.project), wanted.k))


@router.delete("/facts/{fact_id}", response=Success)
def forget_fact(request: Caller, fact_id: str) -> Success:
    """Forget a fact. Its messages stay visible, but leave search, learning and prompts."""
    forget(request.auth, [owned(UserFact, request.auth, pk=fact_id)])
    return Success()


@router.get("/people", response=People)
def list_people(request: Caller) -> People:
    """People, pets and places, those who came up last first, each with the facts that are true now."""
    facts.require_enabled(request.auth)
    return People.of(request.auth)


@router.delete("/people/{person_id}", response=Success)
def forget_person(request: Caller, person_id: str) -> Success:
    """Forget every fact about them. The messages that speak of them leave search, learning and prompts."""
    forget(request.auth, [owned(Person, request.auth, pk=person_id)])
    return Success()
