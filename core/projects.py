from django.db import IntegrityError, transaction

from core import audit
from core.errors import InvalidError, NotFoundError
from core.models import Project, User
from engines.text.cleaning import storable

MAX_NAME = 100


def create_project(user: User, name: str) -> Project:
    """The project of that name, made if there is none."""
    name = _tidy(name)
    if not 0 < len(name) <= MAX_NAME:
        raise InvalidError(f"A project needs a name of 1 to {MAX_NAME} characters.")
    try:
        with transaction.atomic():
            project = Project.objects.create(user=user, name=name)
    except IntegrityError:
        return Project.objects.get(user=user, name__iexact=name)
    audit.record("project_created", user, actor="person", projectId=project.pk)
    return project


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
