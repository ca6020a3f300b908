"""What an import has replaced, by itself or by what was learned from it. It is looked up, so forgetting empties it."""

from django.db.models import Model, Q, QuerySet

from abm.models import ABMItem
from archive.models import Format, Import, Trace
from core.models import Message
from core.schemas import Shape
from ucm.models import UserFact

LISTED = 100


class Replacement(Shape):
    old: str
    new: str
    url: str


def replacements(batch: Import) -> list[Replacement]:
    """The latest first. An archive's own history is none."""
    successors = Q(replaced_by__in=_made(batch, UserFact)) | Q(replaced_by__sources__message__in=_made(batch, Message))
    facts = UserFact.objects.filter(successors, user=batch.user_id, ended_at__isnull=False)
    claims = ABMItem.objects.filter(user=batch.user_id, pk__in=_made(batch, ABMItem), revises__isnull=False)
    if batch.format == Format.KITH:
        facts, claims = facts.exclude(pk__in=_made(batch, UserFact)), claims.exclude(revises__in=_made(batch, ABMItem))
    pairs = [(fact, fact.replaced_by) for fact in facts.select_related("replaced_by").distinct()[:LISTED]]
    revisions = [(claim.revises, claim) for claim in claims.select_related("revises")[:LISTED]]
    return [
        Replacement(old=str(old), new=str(new), url=old.get_absolute_url()) for old, new in (*pairs, *revisions) if old
    ]


def _made(batch: Import, model: type[Model]) -> QuerySet[Trace, int]:
    rows = batch.traces.filter(model=model._meta.label, after__isnull=True)
    return rows.values_list("object_id", flat=True)
