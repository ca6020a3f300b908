"""“Remember that …” and “Forget that …”, said in the chat."""

import re

from core.errors import ForbiddenError, InvalidError
from core.models import Message
from core.search.query import Query
from engines.text.sentences import split_sentences, without_code
from ucm import facts, recall
from ucm.models import UserFact

POLITE = r"\s*(?:(?:please|pls|ok|okay|also|and|oh|por favor)[, ]+)*"
REMEMBER = re.compile(
    POLITE + r"(?:(?:remember|don['’]?t forget|keep in mind)"
    r"(?: that\b(?! (?:time|day|night|one|thing)\b)|(?: this)?:|,? (?=i\b|my\b))"
    r"|(?:lembr[ae](?:-te|-se)?|não (?:te |se )?esqueças?)(?: de)? que\b)[:,\s]*(?=.*\w)(?P<rest>[^?]+)",
    re.IGNORECASE,
)
FORGET = re.compile(
    POLITE
    + r"(?:(?:can|could) you (?:please )?)?(?:forget(?: that\b|:| what i (?:said|told you) about| about (?=my\b)| (?=i\b|my\b))"
    r"|esque(?:ce|ça)(?: que\b| o que (?:eu )?(?:te )?(?:disse|falei) sobre))\s*(?P<rest>\w.*)",
    re.IGNORECASE | re.DOTALL,
)
FOR_THIS_PROJECT = re.compile(r"\b(?:(?:for|in|on) this|n?est[ea]|here|aqui)\b", re.IGNORECASE)
MATCHES_SHOWN = 5
# Told only how things stand, a small model says that it has forgotten already, or that it cannot.
SAY = 'Reply with this, in their language: "{}"'


def is_request(message: Message) -> bool:
    """Whether the message is nothing but requests."""
    return asks_to_forget(message) or all(map(asks_to_remember, split_sentences(message.text)))


def asks_to_remember(sentence: str) -> bool:
    return bool(REMEMBER.fullmatch(sentence))


def asks_to_forget(message: Message) -> bool:
    return message.role == Message.Role.USER and bool(FORGET.fullmatch(message.text))


def matching(message: Message) -> list[UserFact]:
    """The facts that a request to forget may mean. None is forgotten until the person confirms."""
    match = FORGET.fullmatch(message.text)
    if not match:
        return []
    hits = recall.ranked(Query(message.user, match["rest"], message.project), MATCHES_SHOWN)
    return [fact for fact, hit in hits if hit.relevance >= max(0.3, 0.6 * hits[0][1].relevance)]


def carry_out(message: Message) -> str:
    """Act on a request at once, and return what the model must know in order to answer truthfully."""
    if asks_to_forget(message):
        if matching(message):
            return SAY.format("I can forget that. Please confirm it first, under your message.")
        return SAY.format("I hold no fact like that, so there is nothing to forget.")
    # A message is withheld once its fact is forgotten, and may still be answered again.
    sentences = [] if message.withheld else split_sentences(without_code(message.text))
    notes = [_keep(message, match) for match in map(REMEMBER.fullmatch, sentences) if match]
    return " ".join(dict.fromkeys(notes))


def _keep(message: Message, request: re.Match[str]) -> str:
    if message.conversation.off_record:
        return "You cannot keep that, because this conversation is off the record."
    text = request["rest"].strip()
    project = message.project if FOR_THIS_PROJECT.search(text) else None
    statement = facts.Statement(text[:1].upper() + text[1:], project, message.at, message=message, quote=request[0])
    try:
        facts.remember(message.user, statement)
    except ForbiddenError:
        return "You cannot keep that, because they have switched off learning facts."
    except InvalidError as refusal:
        return f"You could not keep that. {refusal}"
    return "You have saved that."
