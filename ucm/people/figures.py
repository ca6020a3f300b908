"""Whom a text speaks of, before it is known who they are."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import combinations

from core.inference import runtime
from core.memory_lock import slow
from core.talk import reading
from engines.judge import tasks
from engines.judge.tasks import Query, Task
from engines.reader import Part, Reading, Request, Tag
from engines.text.cleaning import fold
from engines.text.language import language_of
from engines.text.terms import content_words, stem
from ucm import thresholds
from ucm.models.people import NAME_LENGTH
from ucm.people import roles

MAX_NAMES = MAX_RELATIONS = 6
# Words that are further apart than this many characters are not compared.
REACH = 220
# A name and a relation that are further apart than this need the judge to be surer.
BESIDE = 14
# A sentence is about someone if no more than this many small words, such as “my”, come before them.
WORDS_BEFORE_SUBJECT = 2
POSSESSIVE = ("'s", "’s")


@dataclass(frozen=True)
class Figure:
    names: tuple[str, ...] = ()
    relation: str = ""
    role: str = ""
    is_place: bool = False
    is_subject: bool = False
    sentence: str = ""
    is_introduced: bool = False
    """As in “there is also an Ines at work”, so nobody who is known by that name."""


@slow
def figures_in(text: str) -> tuple[Figure, ...]:
    read = reading.read(text)
    if read.request == Request.PLAY:
        return ()
    standing = read.tagged(Tag.STANDING)  # Such a name is the writer's own.
    relations = _distinct(read.own(Tag.KIN))[:MAX_RELATIONS]
    names = _apart_from(_distinct(read.own(Tag.NAME)), [*standing, *relations])
    places = _apart_from(_distinct(read.own(Tag.PLACE)), [*names, *relations])

    figures, joined = [], []
    for group in _names_by_person(text, names[:MAX_NAMES]):
        relation = _relation_of(text, group[0], relations)
        joined.append(relation)
        figures.append(_figure(read, group, relation))
    for relation in relations:
        if relation not in joined:
            figures.append(_figure(read, [], relation))
    for place in places:
        figures.append(Figure((_with_capitals(place.text),), is_place=True, sentence=read.sentence_with(place)))
    return tuple(figures)


def unmarked_names_in(text: str, known_names: Collection[str]) -> list[Figure]:
    """The reader misses some odd names, but one that is known can be recognised as it is spelled."""
    if not known_names:
        return []
    read = reading.read(text)
    marked = read.tagged(Tag.NAME, Tag.PLACE, Tag.BORROWED, Tag.SECRET, Tag.STANDING)
    figures = []
    for name in [] if read.request == Request.PLAY else set(known_names):
        found = re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text)
        if found is None or any(part.start < found.end() and found.start() < part.end for part in marked):
            continue
        beside = [*text[: found.start()].split()[1:][-1:], *text[found.end() :].split()[:1]]
        if not any(word.istitle() and len(word) > 1 for word in beside):  # It would be part of a longer name.
            figures.append(_figure(read, [Part(Tag.NAME, *found.span(), name)], None))
    return figures


@slow
def role_of(relation: str) -> str:
    return runtime.judge().label(Task.RELATION, relation) if relation else ""


def _distinct(parts: list[Part]) -> list[Part]:
    """The first of each, without a possessive ending."""
    firsts: dict[str, Part] = {}
    for part in parts:
        words = part.text[:-2] if part.text.endswith(POSSESSIVE) else part.text.rstrip("'’?!")
        if any(map(str.isalpha, words)) and len(words) <= NAME_LENGTH:
            firsts.setdefault(fold(words), replace(part, text=words))
    return list(firsts.values())


def _apart_from(parts: list[Part], taken: list[Part]) -> list[Part]:
    apart = []
    for part in parts:
        if not any(part.overlaps(other) for other in taken):
            apart.append(part)
    return apart


def _names_by_person(text: str, names: list[Part]) -> list[list[Part]]:
    groups = {name: [name] for name in names}
    for one, other in combinations(names, 2):
        query = tasks.is_also_called(_around(text, one, other), one.text, other.text)
        if one in groups and other in groups and _probability_of_one(query, one, other) >= thresholds.ALSO_CALLED:
            groups[one] += groups.pop(other)
    return list(groups.values())


def _relation_of(text: str, name: Part, relations: list[Part]) -> Part | None:
    probabilities = {}
    for relation in relations:
        query = tasks.is_related(_around(text, name, relation), name.text, relation.text)
        probabilities[relation] = _probability_of_one(query, name, relation)
    likeliest = max(probabilities, key=probabilities.__getitem__, default=None)
    if likeliest is None:
        return None
    is_beside = min(abs(name.start - likeliest.end), abs(likeliest.start - name.end)) <= BESIDE
    needed = thresholds.IS_RELATED if is_beside else thresholds.ALSO_CALLED
    return likeliest if probabilities[likeliest] >= needed else None


def _is_introduced(text: str, name: Part) -> bool:
    query = tasks.introduces(_around(text, name, name), name.text)
    return runtime.judge().ask(Task.INTRODUCTION, query)["new"] >= thresholds.INTRODUCED


def _probability_of_one(query: Query, one: Part, other: Part) -> float:
    return runtime.judge().ask(Task.SAME_PERSON, query)["one"] if abs(one.start - other.start) <= REACH else 0


def _around(text: str, one: Part, other: Part) -> str:
    return text[max(min(one.start, other.start) - 60, 0) : max(one.end, other.end) + 60]


def _figure(read: Reading, names: list[Part], relation: Part | None) -> Figure:
    first = min([*names, relation] if relation else names, key=lambda part: part.start)
    before = read.text[: first.start]
    word = relation.text if relation else ""
    role = role_of(word)
    if names and role == roles.SEVERAL:  # Each of “my sons Eli and Sam” is a son.
        singular = role_of(stem(word.lower(), language_of(read.text)))
        word, role = ("", "") if singular in (roles.SEVERAL, roles.OTHER) else (singular, singular)
    return Figure(
        names=tuple(_with_capitals(part.text) for part in names),
        relation=word,
        role=role,
        is_subject=len(before.split()) <= WORDS_BEFORE_SUBJECT and not content_words(before),
        sentence=read.sentence_with(first),
        is_introduced=bool(names) and not role and _is_introduced(read.text, first),
    )


def _with_capitals(name: str) -> str:
    return name.title() if name.islower() else name
