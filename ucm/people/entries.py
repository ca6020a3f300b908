"""Keeps each entry's names and relation level with its mentions, so that what is forgotten leaves no word behind."""

from collections import Counter
from collections.abc import Iterable, Sequence

from ucm.models import Mention, Person
from ucm.people import roles


def refresh(person_ids: Iterable[int]) -> None:
    for person in Person.objects.filter(pk__in=list(person_ids)):
        mentions = list(person.mentions.all())
        if mentions:
            _work_out(person, mentions)
            person.save()
        else:
            person.delete()


def remove(mentions: Sequence[Mention]) -> None:
    Mention.objects.filter(pk__in=[mention.pk for mention in mentions]).delete()
    refresh({mention.person_id for mention in mentions})


def _work_out(person: Person, mentions: list[Mention]) -> None:
    """`mentions` are in order of time."""
    # A guess must not teach one namesake the other's words.
    sure = [mention for mention in mentions if not mention.is_guess] or mentions
    names: Counter[str] = Counter()
    related = []
    spellings = {}
    for mention in sure:
        for name in mention.names:
            names[name] += 1
        if mention.relation:
            related.append(mention)
            spellings[mention.relation.lower()] = mention.relation
    person.heard_names = [name for name, _ in names.most_common()]
    person.heard_relations = list(spellings.values())
    person.last_mentioned_at = mentions[-1].at
    if person.is_edited:
        return
    person.name = max(names, key=lambda name: (len(name.split()), names[name]), default="")
    # The latest relation holds, unless it says less than an earlier one: a son is not renamed “child”.
    exact = [mention for mention in related if mention.role not in ("child", "pet")] or related
    person.role = exact[-1].role if exact else ""
    person.relation = ""
    for mention in exact:
        if mention.role == person.role:
            person.relation = mention.relation
            break
    if person.kind != Person.Kind.PLACE:
        person.kind = Person.Kind.PET if person.role in roles.PETS else Person.Kind.PERSON
