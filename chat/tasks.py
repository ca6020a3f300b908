from functools import partial

from chat import prompt, replies, tools
from chat.turn import answer
from core.background import jobs
from core.inference import llm
from core.memory_lock import change_memory
from core.models import Conversation, Message, User
from core.talk import announcements, reading
from engines import reader
from engines.errors import KithError
from engines.llm.request import Request, turn
from reminders import clock

# What a reminder may ask for. None of these changes anything.
LOOKS_UP = (reader.Request.AGENDA, reader.Request.PROFILE, reader.Request.MEMORY, reader.Request.TEXT)


@jobs.handles(clock.ANSWER_JOB)
def answer_reminder(message_id: int) -> jobs.Store | None:
    """Answer a reminder that carries a request, as a turn. If that fails, its own words go out meanwhile."""
    row = Message.objects.filter(pk=message_id)
    message = row.first()
    if message is None:
        return None
    try:
        request = reading.skim(message.text).request
        change_memory(message.user_id, partial(row.update, request=request if request in LOOKS_UP else ""))
        reply = replies.reply_for(message)
        list(answer(reply))
    except KithError:
        announcements.send_out(message)
        raise
    return partial(announcements.send_out, reply)


@jobs.handles("warm")
def warm_prompt(user_id: int) -> None:
    """Have a local model read the start of the next prompt while the person is still reading or typing."""
    user = User.objects.get(pk=user_id)
    if llm.profile().worth_warming:
        known = prompt.background(user, Conversation.objects.filter(user=user).first())
        # The tools' descriptions stand at the top of the prompt too.
        offered = tools.declared() if llm.profile().offers_tools else []
        llm.warm(user, Request(known.followed_by([turn("user", ".")]), max_tokens=1, tools=offered))
