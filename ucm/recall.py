from django.db.models import Q
from django.utils import timezone
from pydantic import BaseModel, Field

from core.models import Kind, Project, User
from core.search.query import Hit, Query
from engines.llm.request import Tool, count_tokens
from ucm.models import UserFact
from ucm.timing import dates_of

STANDING_TOKENS = 150
# A fact that has not been confirmed for years keeps this share of its score.
FADED = 0.75
PROJECT_BONUS = 1.25
RELATED = 0.12


class RecallTopic(BaseModel):
    topic: str = Field(description="A few words on what you need to know, such as 'food preferences'.")


def recall(user: User, topic: str, project: Project | None = None, k: int = 5) -> list[UserFact]:
    return [fact for fact, _ in ranked(Query(user, topic, project), k)]


def ranked(query: Query, k: int) -> list[tuple[UserFact, Hit]]:
    """The facts that bear on a query, those of its project first."""
    hits, now = query.search([Kind.FACT], 2 * k + 5, floor=RELATED), timezone.now()
    ids = [hit.passage.object_id for hit in hits]
    facts = UserFact.objects.active().select_related("project").in_bulk(ids)

    def score(pair: tuple[UserFact, Hit]) -> float:
        fact, hit = pair
        return hit.score * (FADED + (1 - FADED) * fact.freshness(now)) * (PROJECT_BONUS if fact.project_id else 1)

    pairs = []
    for pk, hit in zip(ids, hits, strict=True):
        if pk in facts:
            facts[pk].user, hit.passage.item = query.user, facts[pk]  # Which spares a query for each.
            pairs.append((facts[pk], hit))
    return sorted(sorted(pairs, key=score, reverse=True)[:k], key=lambda pair: pair[0].project_id is None)


def standing(user: User, project: Project | None) -> list[UserFact]:
    """Name, form of address, standing instructions and pinned facts: as many as fit in every prompt."""
    if not user.profile.learns_facts:
        return []
    facts = UserFact.objects.filter(Q(pinned=True) | Q(standing=True), user=user).active().within(project)
    chosen, room = [], STANDING_TOKENS
    for fact in facts.order_by("-pinned", "-pk")[:50]:
        fact.user = user
        if (cost := count_tokens(fact.text) + 1) <= room:
            chosen.append(fact)
            room -= cost
    return chosen


def tool(user: User, project: Project | None, recalled: list[Hit]) -> Tool:
    """`recall_user_context`. What it finds is added to `recalled`."""

    def recall_user_context(topic: str) -> str:
        if not user.profile.learns_facts:
            return "Memory of facts is switched off for this person, so nothing can be recalled."
        lines = []
        for fact, hit in ranked(Query(user, topic, project), 5):
            recalled.append(hit)
            lines.append(f"They told you: “{fact.text}” ({dates_of(fact)})")
        return "\n".join(lines) or "Nothing is known about that."

    description = (
        "Look up what the person has told you before: facts, preferences and instructions. "
        "Call it before you suggest or write something that their tastes or situation could change."
    )
    return Tool("recall_user_context", description, RecallTopic, recall_user_context)
