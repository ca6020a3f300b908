"""What Kith knows of a person, by area of life. It is put together from their facts, people and interests each time."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import zip_longest

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.text import capfirst

from core.models import Kind, User
from core.search import scanning
from interests.models import Concept, half_life
from ucm import agenda
from ucm.models import Mention, Person, UserFact

YOU, PEOPLE, COMING_UP, INTERESTS, OTHER = "You", "People and pets", "Coming up", "Interests", "Other things"
MAX_INTERESTS = 12


@dataclass(frozen=True)
class AboutLine:
    facts: list[UserFact]
    lead: str = ""
    """Whom or when the facts are about, or an interest."""
    url: str = ""

    @property
    def text(self) -> str:
        facts = " ".join(fact.text for fact in self.facts)
        return f"{self.lead}: {facts}" if self.lead and facts else self.lead or facts


@dataclass(frozen=True)
class AboutSection:
    title: str
    lines: list[AboutLine]


def sections(user: User, among: QuerySet[UserFact] | None = None) -> list[AboutSection]:
    """Each active fact stands once. `among` narrows them, as to those that apply in a project."""
    among = UserFact.objects.all() if among is None else among
    lines: defaultdict[str, list[AboutLine]] = defaultdict(list, {YOU: []})
    if user.profile.learns_facts:
        lines.update(_known(user, among.filter(user=user)))
    lines[INTERESTS] = _interests(user)
    found = []
    for title, section_lines in lines.items():
        if section_lines:
            found.append(AboutSection(title, section_lines))
    return found


def one_from_each(found: list[AboutSection]) -> list[UserFact]:
    """The facts, taking turns between sections, so that however few fit a prompt they cover the whole life."""
    by_section = []
    for section in found:
        by_line = [line.facts for line in section.lines]
        by_section.append(_in_turn(by_line))
    return _in_turn(by_section)


def _in_turn(groups: list[list[UserFact]]) -> list[UserFact]:
    facts: list[UserFact] = []
    for row in zip_longest(*groups):
        for fact in row:
            if fact:
                facts.append(fact)
    return facts


def _known(user: User, among: QuerySet[UserFact]) -> dict[str, list[AboutLine]]:
    active = among.filter(pk__in=UserFact.objects.active()).select_related("project", "user__profile")
    left = {fact.pk: fact for fact in active.order_by("-confirmed_at")}
    coming = []
    for event in agenda.coming_up(user, among):
        if not event.fact.yearly_on and event.fact.pk in left:
            coming.append(AboutLine([left.pop(event.fact.pk)], f"{event.first:%a %-d %b %Y}"))
    own = []
    for fact in list(left.values()):
        if fact.standing:
            own.append(AboutLine([left.pop(fact.pk)]))
    people = _people(user, left)

    by_area = defaultdict(list)
    areas = scanning.areas_of_life(user.pk, Kind.FACT)
    for fact in left.values():
        by_area[areas.get(fact.pk, OTHER)].append(AboutLine([fact]))
    largest_first = sorted(by_area, key=lambda title: (title == OTHER, -len(by_area[title]), title))
    lines = {YOU: own}
    for title in largest_first:
        lines[title] = by_area[title]
    return lines | {PEOPLE: people, COMING_UP: coming}


def _people(user: User, left: dict[int, UserFact]) -> list[AboutLine]:
    """It takes their facts out of `left`."""
    facts_of = defaultdict(list)
    for person_id, fact_id in Mention.objects.filter(user=user, is_subject=True).values_list("person", "fact"):
        if fact_id in left:
            facts_of[person_id].append(left.pop(fact_id))
    lines = []
    for person in Person.objects.filter(user=user).exclude(kind=Person.Kind.PLACE):
        lines.append(AboutLine(facts_of[person.pk], capfirst(str(person)), person.get_absolute_url()))
    return lines


def _interests(user: User) -> list[AboutLine]:
    if not user.profile.interests:
        return []
    now, days = timezone.now(), half_life(user)
    concepts = sorted(
        Concept.objects.filter(user=user, muted=False).current(), key=lambda each: -each.weight_at(now, days)
    )
    return [AboutLine([], concept.label, concept.get_absolute_url()) for concept in concepts[:MAX_INTERESTS]]
