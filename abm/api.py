from typing import Literal

from ninja import Query, Router
from pydantic import Field

from abm import canon, claims
from abm.guard import Guard, guard_for
from abm.models import MAX_LENGTH, ABMItem
from abm.persona import persona_of
from abm.schemas import CanonOut, ClaimOut, Claims, OneClaim, Verdict
from core.access.api_auth import Caller, Cookie, ReadingBearer
from core.schemas import Page, Shape, Text
from engines.text.cleaning import clip

router = Router(by_alias=True)


class ClaimFilter(Page):
    status: ABMItem.Status | Literal["all"] = ABMItem.Status.ACTIVE


class GivenClaim(Shape):
    type: ABMItem.Type
    text: Text = Field(pattern=r"\w")


class ClaimIn(GivenClaim):
    importance: float = Field(0.8, ge=0, le=1)
    stability: float = Field(0.8, ge=0, le=1)


class DraftIn(Shape):
    draft: Text = Field(max_length=20_000)
    claims: list[GivenClaim] | None = Field(None, max_length=1000)


@router.get("/persona/claims", response=Claims)
def list_claims(request: Caller, wanted: Query[ClaimFilter]) -> Claims:
    """What the companion has said about itself, oldest first."""
    persona_of(request.auth)
    rows = ABMItem.objects.filter(user=request.auth, **({} if wanted.status == "all" else {"status": wanted.status}))
    return Claims(claims=[ClaimOut.model_validate(claim) for claim in rows[wanted.rows]])


@router.post("/persona/claims", response=OneClaim)
def add_claim(request: Caller, body: ClaimIn) -> OneClaim:
    """Add a claim, cut to 140 characters. If it goes against one that the person set down, it waits for review."""
    claim = claims.add(request.auth, body.type, body.text, body.importance, body.stability)
    return OneClaim(claim=ClaimOut.model_validate(claim))


@router.get("/persona/canon", response=CanonOut)
def read_canon(request: Caller) -> CanonOut:
    """The sentences that lead every prompt."""
    return CanonOut.model_validate(canon.current(request.auth))


@router.post("/persona/check", response=Verdict, auth=[ReadingBearer(), Cookie()])
def check_draft(request: Caller, body: DraftIn) -> Verdict:
    """Check a draft against the stored claims, or against those given. Nothing is changed."""
    if body.claims is None:
        return Verdict.of(guard_for(request.auth, always=True), body.draft)
    given = [ABMItem(type=claim.type, text=clip(claim.text, MAX_LENGTH)) for claim in body.claims]
    return Verdict.of(Guard(given), body.draft)
