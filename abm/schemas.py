from typing import Self

from abm.guard import Guard
from core.schemas import Shape


class ClaimOut(Shape):
    id: int
    type: str
    text: str
    status: str
    importance: float
    stability: float
    confidence: float
    pinned: bool
    reason: str
    revises_id: int | None


class Claims(Shape):
    claims: list[ClaimOut]


class OneClaim(Shape):
    claim: ClaimOut


class CanonOut(Shape):
    text: str
    version: int


class IssueOut(Shape):
    kind: str
    severity: str
    claim: str
    sentence: str


class Verdict(Shape):
    """A draft is consistent when nothing in it had to be corrected. Issues of low severity are only listed."""

    consistent: bool
    issues: list[IssueOut]
    corrected: str

    @classmethod
    def of(cls, guard: Guard, draft: str) -> Self:
        corrected = guard.correct(draft)
        issues = []
        for found in guard.findings:
            issue = IssueOut(kind=found.kind, severity=found.severity, claim=found.claim.text, sentence=found.sentence)
            issues.append(issue)
        consistent = not any(found.is_high for found in guard.findings)
        return cls(consistent=consistent, issues=issues, corrected=corrected)
