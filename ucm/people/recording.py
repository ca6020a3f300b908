"""Notes whom a message or a fact speaks of."""

from dataclasses import replace
from datetime import datetime

from core.memory_lock import changes_memory
from core.models import Message, User
from ucm.models import Mention, Person, UserFact
from ucm.people import entries, roles
from ucm.people.figures import Figure, figures_in, unmarked_names_in
from ucm.people.matching import PersonMatch, match


@changes_memory
def read_message(message: Message) -> None:
    """Once only, since the person may have moved its mentions since."""
    if message.mentions.exists():
        return
    people = Person.objects.filter(user=message.user_id).exclude(kind=Person.Kind.PLACE)
    known_names = []
    for person in people:
        for name in person.names:
            if name in message.text:
                known_names.append(name)
    for figure in (*figures_in(message.text), *unmarked_names_in(message.text, known_names)):
        found = match(figure, _known(message.user))
        # A place gets its entry from a fact. Most that are only talked about are not in the person's life.
        if (found.person or not figure.is_place) and (mention := _mention(message.user, figure, found, message.at)):
            mention.message = message
            _save(mention)
            mention.cite(message)


@changes_memory
def read_fact(fact: UserFact) -> None:
    """Its words mean whoever they meant in the message that it came from."""
    earlier = list(fact.mentions.all())
    beside = Mention.objects.filter(message__in=fact.sources.values("message")) | fact.mentions.all()
    guessed = set(beside.filter(is_guess=True).values_list("person", flat=True))
    for figure in figures_in(fact.text):
        # If it introduces someone, the message has done so already.
        found = match(replace(figure, is_introduced=False), list(Person.objects.filter(pk__in=beside.values("person"))))
        if found.person:
            found = PersonMatch(found.person, is_guess=found.person.pk in guessed)
        else:
            found = match(figure, _known(fact.user))
        if mention := _mention(fact.user, figure, found, fact.said_at):
            mention.fact, mention.is_subject = fact, figure.is_subject
            _save(mention)
    entries.remove(earlier)


def _known(user: User) -> list[Person]:
    return list(Person.objects.filter(user=user))


def _mention(user: User, figure: Figure, found: PersonMatch, at: datetime) -> Mention | None:
    """Not yet saved. None for “the kids” or “a friend”, who are nobody in particular."""
    person = found.person
    if person is None:
        is_vague = figure.role == roles.SEVERAL or (figure.role in roles.COMMON and " " not in figure.relation)
        if is_vague and not figure.names:
            return None
        kind = Person.Kind.PLACE if figure.is_place else Person.Kind.PERSON
        person = Person.objects.create(user=user, kind=kind, may_be=found.may_be)
    return Mention(
        user=user,
        person=person,
        at=at,
        names=list(figure.names),
        relation=figure.relation,
        role=figure.role,
        is_guess=found.is_guess,
    )


def _save(mention: Mention) -> None:
    mention.save()
    entries.refresh([mention.person_id])
    _join_unnamed(Person.objects.get(pk=mention.person_id))


def _join_unnamed(person: Person) -> None:
    """“My sister” and “Ines” were two entries until “my sister Ines” was said."""
    if not person.name or person.role in ("", roles.OTHER, *roles.COMMON):
        return
    others = list(Person.objects.filter(user=person.user_id, role=person.role).exclude(pk=person.pk))
    if len(others) == 1 and not others[0].names and not others[0].is_edited:
        others[0].mentions.update(person=person)
        entries.refresh([person.pk, others[0].pk])
