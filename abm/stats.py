from collections import Counter

from abm import canon
from abm.models import ABMItem, Echo, GuardIssue
from abm.persona import persona_of
from core.models import User
from core.schemas import Shape


class Stats(Shape):
    name: str
    active_claims: dict[str, int]
    to_review: int
    canon_version: int
    patterns: int
    checks: int
    issues: int
    issue_rate: float
    corrections: int
    false_alarms: int


def stats(user: User) -> Stats:
    version, persona = canon.current(user).version, persona_of(user)
    claims, issues = ABMItem.objects.filter(user=user), GuardIssue.objects.filter(user=user)
    by_type = Counter(claims.active().values_list("type", flat=True))
    return Stats(
        name=persona.name,
        active_claims={kind: by_type[kind] for kind in ABMItem.Type.values},
        to_review=claims.to_review().count(),
        canon_version=version,
        patterns=Echo.objects.filter(user=user).count(),
        checks=persona.checks,
        issues=issues.count(),
        issue_rate=issues.count() / max(persona.checks, 1),
        corrections=issues.filter(severity=GuardIssue.Severity.HIGH).count(),
        false_alarms=issues.filter(false_alarm=True).count(),
    )
