from ninja import Query, Router
from pydantic import Field

from core.access.api_auth import Caller
from core.schemas import Page, Shape, Success
from interests import graph, suggestions
from interests.schemas import Interests, Suggestions

router = Router(by_alias=True)


class HowMany(Shape):
    n: int = Field(5, ge=1, le=1000)


class Feedback(Shape):
    engaged: bool


@router.get("/interests", response=Interests)
def list_interests(request: Caller, page: Query[Page]) -> Interests:
    """The graph, heaviest concept first, with today's weights."""
    return Interests.of(request.auth, page.rows)


@router.get("/interests/suggestions", response=Suggestions)
def suggest(request: Caller, wanted: Query[HowMany]) -> Suggestions:
    """A fresh draw of topics. Asking counts as nothing; feedback does."""
    return Suggestions.of(suggestions.suggest(request.auth, wanted.n))


@router.post("/interests/{concept_id}/feedback", response=Success)
def give_feedback(request: Caller, concept_id: str, body: Feedback) -> Success:
    """Say whether the person took up a suggestion."""
    suggestions.feedback(graph.require(request.auth, concept_id), body.engaged)
    return Success()
