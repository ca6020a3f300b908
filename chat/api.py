import json
from collections.abc import Iterator
from contextlib import closing, suppress

from django.http import StreamingHttpResponse
from ninja import Query, Router
from pydantic import BaseModel

from chat import about, turn
from chat.schemas import Answered, replied_to
from core.access.api_auth import Caller, WritingBearer
from core.background import jobs
from core.errors import NotFoundError
from core.models import Message
from core.schemas import Shape
from core.talk.projects import find_project
from engines.errors import KithError

WEBHOOK_SESSION = "webhook"

router = Router(by_alias=True)


class ChatIn(Shape):
    message: str
    session_id: str | None = None
    reply_to_question_id: str | None = None
    project: str | None = None
    request_id: str | None = None
    off_record: bool = False


class WebhookIn(BaseModel):
    user_id: str
    message: str


class WebhookOut(Shape):
    response: str


class LineOut(Shape):
    text: str
    fact_ids: list[int]


class SectionOut(Shape):
    title: str
    lines: list[LineOut]


class ProfileOut(Shape):
    sections: list[SectionOut]


@router.get("/profile", response=ProfileOut)
def profile(request: Caller) -> ProfileOut:
    """What Kith knows, by area of life. It is put together from facts, people and interests, with no model."""
    sections = []
    for section in about.sections(request.auth):
        lines = []
        for line in section.lines:
            fact_ids = [fact.pk for fact in line.facts]
            lines.append(LineOut(text=line.text, fact_ids=fact_ids))
        sections.append(SectionOut(title=section.title, lines=lines))
    return ProfileOut(sections=sections)


@router.post("/persona_chat", response=Answered)
def chat(request: Caller, body: ChatIn) -> Answered | StreamingHttpResponse:
    """One turn. With `Accept: text/event-stream` it comes as `token` frames, and then `answer` or `error`."""
    user = request.auth
    said = turn.Utterance(
        body.message,
        body.session_id,
        find_project(user, body.project),
        replied_to(user, body.reply_to_question_id),
        body.request_id,
        body.off_record,
    )
    reply = turn.accept(user, said)
    if "text/event-stream" in request.headers.get("Accept", ""):
        return StreamingHttpResponse(
            _frames(reply), content_type="text/event-stream", headers={"X-Accel-Buffering": "no"}
        )
    list(turn.answer(reply))
    return Answered.of(reply)


@router.get("/persona_chat", response=Answered, auth=WritingBearer())
def chat_by_get(request: Caller, said: Query[ChatIn]) -> Answered | StreamingHttpResponse:
    """The same, for clients that can only GET. Give a `requestId`, so that reconnecting starts no second turn."""
    return chat(request, said)


@router.post("/webhook", response=WebhookOut)
def webhook(request: Caller, body: WebhookIn) -> WebhookOut:
    """One turn, in a conversation of its own. `user_id` is the token's own username."""
    if body.user_id.casefold() != request.auth.username.casefold():
        raise NotFoundError("`user_id` must be the name of the token's own account.")
    reply = turn.accept(request.auth, turn.Utterance(body.message, WEBHOOK_SESSION))
    return WebhookOut(response="".join(turn.answer(reply)).strip())


def _frames(reply: Message) -> Iterator[str]:
    with closing(turn.answer(reply)) as sentences:
        try:
            for sentence in sentences:
                yield _frame("token", sentence)
        except GeneratorExit:  # The caller hung up. The reply is finished all the same, for when they ask again.
            with suppress(KithError):
                list(sentences)
            raise
        except Exception as error:  # The status has been sent, so this is the only way left to say it.
            yield _frame("error", jobs.explain(error))
        else:
            yield _frame("answer", Answered.of(reply).model_dump(by_alias=True))


def _frame(kind: str, data: object) -> str:
    return f"data: {json.dumps({'type': kind, 'data': data})}\n\n"
