"""Requests to remember and to forget, said in the chat."""

from core.errors import ForbiddenError, InvalidError, NotFoundError
from core.forgetting.finding import MAX_ABOUT, find
from core.inference import runtime
from core.models import Message
from core.talk import reading
from engines.judge import Remark
from engines.reader import TELLING, Part, Request, Tag
from engines.text.cleaning import clip
from engines.text.terms import content_words
from ucm import facts, thresholds
from ucm.models import UserFact
from ucm.weighing import as_sentence

# A request with no subject and no more words than these, such as “forget what I just said”, points back.
POINTS_BACK = 3


def asks_to_remember(sentence: str) -> bool:
    return reading.skim(sentence).request == Request.REMEMBER


def asks_to_forget(message: Message) -> bool:
    return reading.request_in(message) == Request.FORGET


def subjects_to_forget(message: Message) -> list[str]:
    if not asks_to_forget(message):
        return []
    if named := reading.skim(message.text).tagged(Tag.ABOUT):
        return [part.text for part in named]
    before = message.conversation.messages.by_person().filter(pk__lt=message.pk).last()
    points_back = len(content_words(message.text)) <= POINTS_BACK
    return [clip(before.text if before and points_back else message.text, MAX_ABOUT)]


def matching(message: Message) -> list[UserFact]:
    """The facts among what a request to forget finds."""
    found = []
    for about in subjects_to_forget(message):
        for item in find(message.user, about).sure:
            if isinstance(item, UserFact):
                found.append(item)
    return found


def to_remember(message: Message) -> list[Part]:
    """The statements that a message asks Kith to keep."""
    if reading.request_in(message) != Request.REMEMBER:
        return []
    read = reading.skim(message.text)
    return read.tagged(Tag.ABOUT) or read.own(*TELLING)


def tells_more(message: Message) -> bool:
    """Whether a message tells something besides what it asks Kith to keep."""
    kept = to_remember(message)
    for clause in reading.read(message.text).own(*TELLING):
        is_kept = any(clause.overlaps(statement) for statement in kept)
        if not is_kept:
            return True
    return False


def quote_for(statement: Part, message: Message) -> str:
    return reading.skim(message.text).sentence_with(statement)


def carry_out(message: Message) -> str:
    """Act on a request to remember at once, and return what the model must know in order to answer truthfully."""
    # A message is withheld once its fact is forgotten, and may still be answered again.
    if message.withheld or not message.learn or reading.request_in(message) != Request.REMEMBER:
        return ""
    if message.conversation.off_record:
        return "You cannot keep that, because this conversation is off the record."
    secrets = reading.skim(message.text).tagged(Tag.SECRET)
    notes = []
    for statement in to_remember(message):
        if not any(statement.overlaps(secret) for secret in secrets):
            notes.append(_keep(message, statement))
    if secrets:
        notes.append(f"You could not keep that. {facts.NO_SECRETS}")
    return " ".join(dict.fromkeys(notes))


def _keep(message: Message, part: Part) -> str:
    text, quote, project = as_sentence(part.text), quote_for(part, message), message.project
    if project and runtime.judge().weigh_fact(Remark(quote, project=project.name), text).project < thresholds.PROJECT:
        project = None
    try:
        facts.remember(message.user, facts.Statement(text, project, message.at, message=message, quote=quote))
    except ForbiddenError:
        return "You cannot keep that, because they have switched off learning facts."
    except (InvalidError, NotFoundError) as refusal:
        return f"You could not keep that. {refusal}"
    return "You have saved that."
