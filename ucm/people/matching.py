"""Who a figure is. One name is not one person, and one person has many names."""

from dataclasses import dataclass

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
        return PersonMatch(may_be=next(iter(namesakes), None))
    if not figure.role:
        return _one_of(namesakes, figure) if namesakes else _by_nickname(figure, known)
    if both := [person for person in namesakes if roles.agree(person.role, figure.role)]:
        return _one_of(related_as(figure, both) or both, figure)
    if unrelated := [person for person in namesakes if not person.role]:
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
        return [person for person in related if any(_mean_the_same(figure.relation, w) for w in person.relations)]
    if len(figure.relation.split()) > 1:
        return [person for person in related if fold(figure.relation) in map(fold, person.relations)] or related
    return related


def _by_relation_alone(figure: Figure, namesakes: list[Person], related: list[Person]) -> PersonMatch:
    """Nobody has both this name and this relation."""
    if (nicknamed := _nearly_called(figure, related)) and figure.role in roles.ONLY_ONE:
        return PersonMatch(nicknamed)
    if (by_nickname := _by_nickname(figure, related)).person:
        return by_nickname
    if len(related) == 1 and not related[0].names:  # “My sister” now has a name.
        return PersonMatch(related[0])
    acquainted = [person for person in namesakes if {person.role, figure.role} <= roles.ACQUAINTED]
    predecessors = related if figure.role in roles.ONLY_ONE else []
    return PersonMatch(may_be=nicknamed or next(iter(acquainted + predecessors), None))


def _by_nickname(figure: Figure, known: list[Person]) -> PersonMatch:
    """It is a guess, which the person can split off. Any other likeness stays apart, and is offered for merging."""
    fitting = [person for person in known if all(may_be_called(person, name) for name in figure.names)]
    if len(fitting) == 1 and not figure.is_place:
        return PersonMatch(fitting[0], is_guess=True)
    return PersonMatch(may_be=_nearly_called(figure, known))


def _nearly_called(figure: Figure, known: list[Person]) -> Person | None:
    for person in known:
        if any(spelling.are_alike(name, other) for name in figure.names for other in person.names):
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
    fits = {person: _closeness(figure.sentence, _said_of(person), tuple(person.names)) for person in people}
    fits[people[0]] += LAST_MENTIONED
    return PersonMatch(max(people, key=fits.__getitem__), is_guess=True)


def _said_of(person: Person) -> tuple[str, ...]:
    mentions = person.mentions.filter(is_guess=False).order_by("-at")[:COMPARED]
    texts = [fact or message[:300] for fact, message in mentions.values_list("fact__text", "message__text")]
    return (person.relation, *texts)


@slow
def _closeness(sentence: str, texts: tuple[str, ...], names: tuple[str, ...]) -> float:
    """Without the name, which all of them share."""

    def unnamed(text: str) -> str:
        return " ".join(word for word in text.split() if not any(overlap(word, name) for name in names))

    return meaning.closest(unnamed(sentence), [unnamed(text) for text in texts if text])


def _mean_the_same(one: str, other: str) -> bool:
    return fold(one) == fold(other) or overlap(one, other) == overlap(other, one) == 1


def _words(name: str) -> frozenset[str]:
    return frozenset(fold(name).replace(".", " ").split())
