"""What a person does to their people."""

from collections.abc import Collection, Sequence

from django.db.models import Q

from core import audit
from core.errors import InvalidError
from core.http import owned
from core.memory_lock import change_memory, changes_memory
from ucm.models import Mention, Person, UserFact
from ucm.people import entries
from ucm.people.figures import role_of

NOTHING_TO_MERGE = "To merge, choose two or more people and pets, or two or more places."


@changes_memory
def save_edited(person: Person) -> None:
    """From now on its name, kind and relation are as the person gave them."""
    person.is_edited, person.role = True, role_of(person.relation)
    person.save()
    audit.record("person_edited", person.user, actor="person", personId=person.pk)


def merge_all(people: Sequence[Person]) -> Person:
    """Into the first."""
    if len(people) < 2:
        raise InvalidError(NOTHING_TO_MERGE)

    def merge_each() -> Person:
        other_ids = [person.pk for person in people[1:]]
        for other in Person.objects.filter(pk__in=other_ids):
            merge(owned(Person, other.user, pk=people[0].pk), other)
        return owned(Person, people[0].user, pk=people[0].pk)

    return change_memory(people[0].user_id, merge_each)


@changes_memory
def merge(kept: Person, other: Person) -> None:
    if kept == other or (kept.kind == Person.Kind.PLACE) != (other.kind == Person.Kind.PLACE):
        raise InvalidError(NOTHING_TO_MERGE)
    other.mentions.update(person=kept)
    given = [*kept.other_names.split(","), *other.other_names.split(","), other.name if other.is_edited else ""]
    kept.other_names = ", ".join(dict.fromkeys(filter(None, map(str.strip, given))))[:300]
    if other.is_edited and not kept.is_edited:
        kept.name, kept.kind, kept.is_edited = other.name or kept.name, other.kind, True
        kept.relation, kept.role = (other.relation, other.role) if other.relation else (kept.relation, kept.role)
    if kept.may_be_id == other.pk:
        kept.may_be = None
    kept.save()
    entries.refresh([kept.pk, other.pk])
    audit.record("people_merged", kept.user, actor="person", personId=kept.pk)


@changes_memory
def keep_apart(person: Person) -> None:
    person.may_be = None
    person.save(update_fields=["may_be"])


@changes_memory
def move(person: Person, mention_ids: Collection[int], target: Person | None) -> Person:
    """Give some mentions to another entry, or split them off as a new one. A fact and its message go together."""
    chosen = person.mentions.filter(pk__in=mention_ids)
    if not chosen.exists():
        raise InvalidError("Nothing is ticked, so tick the lines that are about someone else.")
    facts = UserFact.objects.filter(mentions__in=chosen)
    moved = person.mentions.filter(Q(pk__in=mention_ids) | Q(message__in=facts.values("sources__message")))
    target = target or Person.objects.create(user=person.user, kind=person.kind)
    Mention.objects.filter(pk__in=list(moved.values_list("pk", flat=True))).update(person=target, is_guess=False)
    entries.refresh([person.pk, target.pk])
    audit.record("person_split", person.user, actor="person", personId=person.pk)
    return Person.objects.get(pk=target.pk)
