"""Fills an empty home with the invented person of example.json, through the functions that a real one would use."""

from datetime import timedelta
from itertools import combinations
from pathlib import Path

from django.db import transaction
from django.utils import timezone

from abm import canon, claims, echo, guard
from abm.extraction import extract
from core.access import accounts, consent
from core.memory_lock import changes_memory
from core.models import Message, Project, User
from core.schemas import Shape
from core.talk import conversations, projects
from curiosity import asking, questions
from curiosity.leads import Lead
from curiosity.models import Question
from documents import library
from interests import graph
from ucm import facts

NAME = "example"


class Turn(Shape):
    said: str
    reply: str
    facts: list[str] = []
    topics: dict[str, str] = {}
    answers: str = ""  # The question that `said` is a reply to.
    draft: str = ""  # A sentence that the guard is to check before `reply`.


class Talk(Shape):
    days_ago: int
    project: bool = False
    turns: list[Turn]


class Example(Shape):
    project: dict[str, str]
    conversations: list[Talk]
    question: str


@transaction.atomic
def create() -> User:
    example = Example.model_validate_json(Path(__file__).with_suffix(".json").read_bytes())
    user = accounts.add_account(NAME)
    consent.agree(user, facts=True)
    canon.current(user)
    project = projects.create_project(user, example.project["name"])
    library.add_file(project, example.project["file"], example.project["text"].encode(), library.Report())
    for talk in example.conversations:
        for turn in talk.turns:
            _play(user, talk, turn, project if talk.project else None)
    canon.rebuild(user)
    _ask(user, example.question)
    return user


def _ask(user: User, text: str) -> Question:
    """About the last thing that was said."""
    said = Message.objects.by_person().filter(user=user).latest("pk")
    asking.pose(user, asking.Draft(text, Lead(Question.About.MEMORY, [(said, said.text)]), None))
    return Question.objects.get(user=user, text=text)


def _play(user: User, talk: Talk, turn: Turn, project: Project | None) -> None:
    asked = _ask(user, turn.answers) if turn.answers else None
    at = timezone.now() - timedelta(talk.days_ago)
    session = f"example-{talk.days_ago}"
    pair = [
        conversations.Said("user", turn.said, at, session),
        conversations.Said("assistant", turn.reply, at, session),
    ]
    said, reply = conversations.record(user, pair, project, learn=False)
    if asked:
        _answer(asked, said)
    watching = guard.guard_for(user, turn.said)
    watching.objection(turn.draft)
    guard.record(watching, reply)
    for text in turn.facts:
        facts.remember(user, facts.Statement(text, project, at, message=said, quote=turn.said))
    _mention(said, turn.topics)
    for found in extract(turn.reply, turn.said):
        claims.learn(found, reply)
    echo.collect(reply)


@changes_memory
def _answer(asked: Question, said: Message) -> None:
    Question.objects.filter(pk=asked.pk).update(asked_at=said.at)
    Message.objects.filter(pk=asked.message_id).update(at=said.at)
    questions.link(said, asked)


@changes_memory
def _mention(said: Message, topics: dict[str, str]) -> None:
    concepts = [graph.concept_for(said.user, name, category) for name, category in topics.items()]
    edges = [graph.edge_between(one, other) for one, other in combinations(concepts, 2)]
    for item in (*concepts, *edges):
        item.mention(said, said.text)
