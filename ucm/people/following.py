"""A query that names someone, by any name or relation, reaches what was said under the others."""

from collections.abc import Sequence
from contextlib import suppress

from django.db.models import Q, QuerySet

from core.memory_lock import slow
from core.models import Message, Passage, User
from core.search import following
from core.talk import reading
from engines.errors import NotReadyError
from engines.reader import Tag
from engines.text.cleaning import fold
from engines.text.language import language_of
from engines.text.terms import TOKEN, stem
from ucm.models import Mention, Person, UserFact
from ucm.people import roles
from ucm.people.figures import Figure, role_of
from ucm.people.matching import is_called, may_be_called, related_as

# Of someone who comes up every day, only the latest mentions are followed.
MAX_MENTIONS = 2000
MAX_INTRODUCED = 3


def named_in(user: User, text: str) -> list[Person]:
    """All whom its words may mean. Places are found by keyword as they are."""
    if not user.profile.learns_facts:
        return []
    known = list(Person.objects.filter(user=user).exclude(kind=Person.Kind.PLACE))
    if not known:
        return []
    names, relations = _words_for_people(text)
    relations = relations or _known_relations_in(text, known)
    by_name = _by_name(known, names, text)
    named = list(by_name)
    for relation in relations:
        related = related_as(relation, known)
        meant = [person for person in related if person in by_name]
        if meant:  # “My sister Ines” is not the colleague.
            named = _without_namesakes(named, meant)
        else:
            named += related
    return list(dict.fromkeys(named))


def _known_relations_in(text: str, known: list[Person]) -> list[Figure]:
    """The reader may miss one in a question, but a word that the person has used before is recognised as it is spelled."""
    words = {token[0] for token in TOKEN.finditer(fold(text))}
    spelled_out = {}
    for person in known:
        if fold(person.relation) in words:
            spelled_out[person.relation] = Figure(relation=person.relation, role=person.role)
    return list(spelled_out.values())


def _by_name(known: list[Person], names: tuple[str, ...], text: str) -> list[Person]:
    """Nicknames count only if no name fits."""
    called = []
    for person in known:
        if is_called(person, names) or _is_spelled_out(person, text):
            called.append(person)
    if called:
        return called
    nicknamed = []
    for person in known:
        if any(may_be_called(person, name) for name in names):
            nicknamed.append(person)
    return nicknamed


def _without_namesakes(people: list[Person], meant: list[Person]) -> list[Person]:
    names = tuple(meant[0].names)
    kept = []
    for person in people:
        if person in meant or not is_called(person, names):
            kept.append(person)
    return kept


def who_is_who(message: Message, recalled: Sequence[Passage]) -> str:
    """For the model, which cannot know that a memory of Ines is one of “my sister”."""
    applying = Q(message__project=None, fact__project=None)
    if message.project:
        applying |= Q(message__project=message.project) | Q(fact__project=message.project)
    applying &= Q(message__outdated=False) | Q(fact__status=UserFact.Status.ACTIVE)
    notes = []
    for person in named_in(message.user, message.text)[:MAX_INTRODUCED]:
        if not (person.name and person.relation):
            continue
        is_unclear = any(_has_name_or_relation_alone(passage.text, person) for passage in recalled)
        if is_unclear and person.mentions.filter(applying).exists():
            notes.append(f"{person.name} is the user's {person.relation}.")
    return " ".join(notes)


def _has_name_or_relation_alone(text: str, person: Person) -> bool:
    return (fold(person.name) in fold(text)) != (fold(person.relation) in fold(text))


@following.register
def passages_about(user: User, text: str) -> following.Followed:
    people = named_in(user, text)
    if not people:
        return following.Followed()
    mentions = Mention.objects.filter(user=user).order_by("-at")
    theirs = mentions.filter(person__in=people)
    others = mentions.exclude(person__in=people).exclude(person__kind=Person.Kind.PLACE)
    about = _passage_ids(theirs)
    return following.Followed(about, _passage_ids(others.filter(Q(is_subject=True) | Q(fact=None))) - about)


def _passage_ids(mentions: QuerySet[Mention]) -> frozenset[int]:
    rows = mentions.values_list("message__passages", "fact__passages")[:MAX_MENTIONS]
    ids: set[int] = set()
    for in_message, in_fact in rows:
        if passage_id := in_message or in_fact:
            ids.add(passage_id)
    return frozenset(ids)


@slow
def _words_for_people(text: str) -> tuple[tuple[str, ...], list[Figure]]:
    """The names in a query, and its relation words."""
    with suppress(NotReadyError):
        read = reading.skim(text)
        relations = []
        for part in read.tagged(Tag.KIN):
            word = part.text.removesuffix("'s").removesuffix("’s")
            if role_of(word) == roles.SEVERAL:
                word = stem(word.lower(), language_of(text))
            relations.append(Figure(relation=word, role=role_of(word)))
        return tuple(part.text for part in read.tagged(Tag.NAME)), relations
    return (), []


def _is_spelled_out(person: Person, text: str) -> bool:
    """A bare name, as typed into a search box, gives the reader little to go by."""
    words = {token[0] for token in TOKEN.finditer(text)}
    is_whole_query = fold(text.strip()) in map(fold, [*person.names, *person.relations])
    return is_whole_query or not words.isdisjoint(person.names)
