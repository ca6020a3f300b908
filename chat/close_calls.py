"""What a new message asks of Kith. Where the reader is unsure that it would change memory, a capable model decides."""

from typing import Literal

from pydantic import BaseModel

from core.inference import llm, prompts
from core.memory_lock import slow
from core.models import User
from core.talk import reading
from engines.errors import KithError, NotReadyError
from engines.llm.request import Request as ModelRequest
from engines.llm.request import shorten
from engines.reader import Request

UNSURE_FROM, UNSURE_TO = 0.35, 0.7


class Asked(BaseModel):
    request: Literal["remember", "forget", "none"]


@slow
def settled_request(user: User, text: str) -> str:
    """Nothing while the judge is being set up. The message is stored whatever becomes of the models."""
    try:
        read = reading.skim(text)
    except NotReadyError:
        return ""
    changes_memory = read.likeliest_request in (Request.REMEMBER, Request.FORGET)
    if not changes_memory or not UNSURE_FROM <= read.request_probability < UNSURE_TO or llm.profile().needs_help:
        return read.request
    messages = prompts.dialogue("chat", "request", message=shorten(read.without_secrets, 300))
    try:
        return llm.foreground(user, "close call").ask(ModelRequest(messages, max_tokens=20), Asked).request
    except KithError:
        return read.request
