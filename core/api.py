from typing import Literal

from django.db import DatabaseError, connection
from django.http import HttpRequest
from ninja import Query, Router
from pydantic import Field

from core.access.api_auth import Caller, Cookie, ReadingBearer
from core.errors import TooLargeError
from core.forgetting import subjects
from core.inference import runtime
from core.models import Kind, Project
from core.schemas import Moment, OneProject, Page, ProjectOut, Projects, Results, Shape, Text
from core.search import query
from core.talk import conversations, projects
from core.talk.readings import ReadingOut

MAX_MESSAGES = 1000

router = Router(by_alias=True)


class Health(Shape):
    ready: bool


class MessageIn(Shape):
    role: Literal["user", "assistant"]
    text: str
    at: Moment | None = None
    session_id: str | None = None
    speaker: Text | None = Field(None, max_length=100)
    external_id: str | None = None


class MessagesIn(Shape):
    messages: list[MessageIn]
    project: str | None = None
    learn: bool = True


class Stored(Shape):
    stored: int


class ProjectIn(Shape):
    name: str


class ForgetIn(Shape):
    about: str
    confirm: bool = False
    ids: list[str] | None = Field(None, max_length=100_000)
    delete: bool = False


class ReadIn(Shape):
    text: str
    at: Moment | None = None


class SearchIn(Shape):
    q: str
    k: int = Field(10, ge=1, le=1000)
    kind: Kind | None = None
    project: str | None = None


@router.get("/health", auth=None, response=Health)
def health(request: HttpRequest) -> Health:
    """Whether a chat turn can be served."""
    try:
        connection.ensure_connection()
    except DatabaseError:
        return Health(ready=False)
    return Health(ready=runtime.is_ready())


@router.post("/messages", response=Stored)
def record_messages(request: Caller, body: MessagesIn) -> Stored:
    """Record messages without replying. One whose `externalId` is known is skipped."""
    if len(body.messages) > MAX_MESSAGES:
        raise TooLargeError(f"One request takes {MAX_MESSAGES:,} messages, so send them in several.")
    project = projects.find_project(request.auth, body.project)
    items = [conversations.Said(**message.model_dump()) for message in body.messages]
    return Stored(stored=len(conversations.record(request.auth, items, project, learn=body.learn)))


@router.get("/search", response=Results)
def search(request: Caller, wanted: Query[SearchIn]) -> Results:
    """Search by meaning and keyword. A project adds its own memories to the general ones."""
    project = projects.find_project(request.auth, wanted.project)
    kinds = [wanted.kind] if wanted.kind else Kind.values
    return Results.of(query.Query(request.auth, wanted.q, project).search(kinds, wanted.k))


@router.post("/read", response=ReadingOut, auth=[ReadingBearer(), Cookie()])
def read(request: Caller, body: ReadIn) -> ReadingOut:
    """How Kith reads a message. `at` stands in for now. Nothing is changed."""
    return ReadingOut.of(request.auth, body.text, body.at)


@router.post("/forget", response=subjects.Forgetting)
def forget(request: Caller, body: ForgetIn) -> subjects.Forgetting:
    """Find all that bears on a subject. With `confirm`, all of `found` goes, or only `ids`; `delete` deletes the messages."""
    return subjects.forget_subject(request.auth, body.about, confirm=body.confirm, ids=body.ids, delete=body.delete)


@router.get("/projects", response=Projects)
def list_projects(request: Caller, page: Query[Page]) -> Projects:
    rows = Project.objects.filter(user=request.auth)[page.rows]
    return Projects(projects=[ProjectOut.model_validate(project) for project in rows])


@router.post("/projects", response=OneProject)
def create_project(request: Caller, body: ProjectIn) -> OneProject:
    """Create a project, or return the one that has this name."""
    return OneProject(project=ProjectOut.model_validate(projects.create_project(request.auth, body.name)))
