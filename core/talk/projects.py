from core import audit
from core.errors import InvalidError, NotFoundError
from core.forgetting import forget
from core.memory_lock import changes_memory
from core.models import Kind, Message, Passage, Project, User
from core.search.indexing import make_general
from engines.text.cleaning import storable

MAX_NAME = 100


@changes_memory
def create_project(user: User, name: str) -> Project:
    """The project of that name, made if there is none."""
    name = _tidy(name)
    if not 0 < len(name) <= MAX_NAME:
        raise InvalidError(f"A project needs a name of 1 to {MAX_NAME} characters.")
    project, created = Project.objects.get_or_create(user=user, name__iexact=name, defaults={"name": name})
    if created:
        audit.record("project_created", user, actor="person", projectId=project.pk)
    return project


@changes_memory
def delete_project(project: Project, *, keep_conversations: bool = False) -> None:
    """With its files and facts. Conversations that are kept become general, and so can be recalled anywhere."""
    if keep_conversations:
        project.conversations.update(project=None)
        Message.objects.filter(project=project).update(project=None)
        make_general(project.user, Passage.objects.filter(project=project, kind=Kind.MESSAGE))
    forget(project.user, [project])


def find_project(user: User, name: str | None) -> Project | None:
    """No name means no project."""
    if not name:
        return None
    try:
        return Project.objects.get(user=user, name__iexact=_tidy(name))
    except Project.DoesNotExist:
        raise NotFoundError(f"There is no project “{_tidy(name)}”, so check the name or create it first.") from None


def _tidy(name: str) -> str:
    return " ".join(storable(name).split())
