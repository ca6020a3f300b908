from ninja import Query, Router

from core.access.api_auth import Caller
from core.schemas import Page
from curiosity.models import Question
from curiosity.schemas import Questions, StatusFilter

router = Router(by_alias=True)


class QuestionFilter(Page):
    status: StatusFilter = "pending"


@router.get("/curiosity/questions", response=Questions)
def list_questions(request: Caller, wanted: Query[QuestionFilter]) -> Questions:
    """Oldest first. To answer one, send its id to `persona_chat` as `replyToQuestionId`."""
    return Questions.of(Question.objects.filter(user=request.auth).with_status(wanted.status)[wanted.rows])
