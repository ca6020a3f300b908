"""Who a figure is. One name is not one person, and one person has many names."""

from dataclasses import dataclass
from itertools import product

from core.memory_lock import slow
from core.search import meaning
from engines.text.cleaning import fold
from engines.text.terms import overlap
from ucm.models import Person
from ucm.people import roles, spelling
from ucm.people.figures import Figure

# Between namesakes, what was said of each counts most. Having come up last adds this to its closeness.
LAST_MENTIONED, COMPARED = 0.08, 12


@dataclass(frozen=True)
class PersonMatch:
    person: Person | None = None
    is_guess: bool = False
    may_be: Person | None = None
    """Without a person, it is someone new, who may be this one."""


def match(figure: Figure, known: list[Person]) -> PersonMatch:
    """`known` has those who came up last first."""
    known = [person for person in known if (person.kind == Person.Kind.PLACE) == figure.is_place]
    if not figure.names:
        related = related_as(figure, known)
        return _one_of(related, figure, is_vague=figure.role in roles.COMMON)
    namesakes = [person for person in known if is_called(person, figure.names)]
    if figure.is_introduced:
        return PersonMatch(may_be=namesakes[0] if namesakes else None)
    if not figure.role:
        return _one_of(namesakes, figure) if namesakes else _by_nickname(figure, known)
    both, unrelated = [], []
    for person in namesakes:
        if roles.agree(person.role, figure.role):
            both.append(person)
        elif not person.role:
            unrelated.append(person)
    if both:
        return _one_of(related_as(figure, both) or both, figure)
    if unrelated:
        return _one_of(unrelated, figure)
    return _by_relation_alone(figure, namesakes, related_as(figure, known))


def is_called(person: Person, names: tuple[str, ...]) -> bool:
    """“Ines” fits “Ines Vaz”, but “Ines Lima” does not."""
    known = [_words(name) for name in person.names]
    for name in map(_words, names):
        sharing = [other for other in known if other & name]
        if name in known or (sharing and all(other <= name or name <= other for other in sharing)):
            return True
    return False


def may_be_called(person: Person, name: str) -> bool:
    return any(spelling.may_stand_for(name, known) for known in person.names)


def related_as(figure: Figure, known: list[Person]) -> list[Person]:
    """“My older brother” picks among brothers."""
    related = [person for person in known if person.role == figure.role]
    if not related and figure.role != "partner":  # A new partner is not the ex.
        related = [person for person in known if roles.agree(person.role, figure.role)]
    if figure.role == roles.OTHER:
        return [person for person in related if _has_relation_like(person, figure.relation)]
    if len(figure.relation.split()) > 1:
        exact = [person for person in related if _has_relation(person, figure.relation)]
        return exact or related
    return related


def _has_relation(person: Person, relation: str) -> bool:
    return any(fold(relation) == fold(known) for known in person.relations)


def _has_relation_like(person: Person, relation: str) -> bool:
    return any(_mean_the_same(relation, known) for known in person.relations)


def _by_relation_alone(figure: Figure, namesakes: list[Person], related: list[Person]) -> PersonMatch:
    """Nobody has both this name and this relation."""
    if (nicknamed := _nearly_called(figure, related)) and figure.role in roles.ONLY_ONE:
        return PersonMatch(nicknamed)
    if (by_nickname := _by_nickname(figure, related)).person:
        return by_nickname
    if len(related) == 1 and not related[0].names:  # “My sister” now has a name.
        return PersonMatch(related[0])
    if nicknamed:
        return PersonMatch(may_be=nicknamed)
    for person in namesakes:
        if {person.role, figure.role} <= roles.ACQUAINTED:
            return PersonMatch(may_be=person)
    predecessors = related if figure.role in roles.ONLY_ONE else []
    return PersonMatch(may_be=predecessors[0] if predecessors else None)


def _by_nickname(figure: Figure, known: list[Person]) -> PersonMatch:
    """It is a guess, which the person can split off. Any other likeness stays apart, and is offered for merging."""
    fitting = []
    for person in known:
        if all(may_be_called(person, name) for name in figure.names):
            fitting.append(person)
    if len(fitting) == 1 and not figure.is_place:
        return PersonMatch(fitting[0], is_guess=True)
    return PersonMatch(may_be=_nearly_called(figure, known))


def _nearly_called(figure: Figure, known: list[Person]) -> Person | None:
    for person in known:
        for name, other in product(figure.names, person.names):
            if spelling.are_alike(name, other):
                return person
    return None


def _one_of(people: list[Person], figure: Figure, *, is_vague: bool = False) -> PersonMatch:
    if not people:
        return PersonMatch()
    if len(people) == 1:
        is_exact = len(figure.relation.split()) > 1 and figure.relation in people[0].relations
        return PersonMatch(people[0], is_guess=is_vague and not is_exact)
    if is_vague:
        return PersonMatch()
    fits = {}
    for person in people:
        fits[person] = _closeness(figure.sentence, _said_of(person), tuple(person.names))
    fits[people[0]] += LAST_MENTIONED
    return PersonMatch(max(people, key=fits.__getitem__), is_guess=True)


def _said_of(person: Person) -> tuple[str, ...]:
    mentions = person.mentions.filter(is_guess=False).order_by("-at")[:COMPARED]
    texts = [person.relation]
    for fact, message in mentions.values_list("fact__text", "message__text"):
        texts.append(fact or message[:300])
    return tuple(texts)


@slow
def _closeness(sentence: str, texts: tuple[str, ...], names: tuple[str, ...]) -> float:
    """Without the name, which all of them share."""

    def unnamed(text: str) -> str:
        words = []
        for word in text.split():
            if not any(overlap(word, name) for name in names):
                words.append(word)
        return " ".join(words)

    return meaning.closest(unnamed(sentence), [unnamed(text) for text in texts if text])


def _mean_the_same(one: str, other: str) -> bool:
    return fold(one) == fold(other) or overlap(one, other) == overlap(other, one) == 1


def _words(name: str) -> frozenset[str]:
    return frozenset(fold(name).replace(".", " ").split())
