"""Forgetting someone takes every fact about them, and withholds every message that speaks of them."""

import re

from django.db.models import Q

from core.forgetting import subjects
from core.forgetting.holders import all_holders, key_of
from core.memory_lock import changes_memory
from core.models import Message, Owned
from ucm.models import Person, UserFact
from ucm.people.matching import is_called


@changes_memory
def forget_all_about(person: Person, *, delete: bool = False) -> None:
    """With `delete`, their messages go from the chat too."""
    rows: list[Owned] = [
        *UserFact.objects.filter(mentions__person=person),
        *Message.objects.filter(mentions__person=person),
        *_naming(person),
    ]
    keys = list(dict.fromkeys(map(key_of, rows)))
    # A name is traced into later replies when it stands inside a sentence.
    subjects.forget_chosen(person.user, " and ".join(["about", *person.names, *person.relations]), keys, delete=delete)


def _naming(person: Person) -> list[Owned]:
    """Whatever holds a name that is theirs alone, such as a reply, a title, or history that was never learned from."""
    others = list(Person.objects.filter(user=person.user_id).exclude(pk=person.pk))
    own_names = []
    for name in person.names:
        is_shared = any(is_called(other, (name,)) for other in others)
        if not is_shared:
            own_names.append(name)
    if not own_names:
        return []
    pattern = rf"\m({'|'.join(map(re.escape, own_names))})\M"
    found: list[Owned] = []
    for holder in all_holders():
        if holder.model is not Person:
            in_any_field = Q()
            for field in holder.fields:
                in_any_field |= Q((f"{field}__regex", pattern))
            found += holder.rows(person.user).filter(in_any_field)
    return found
