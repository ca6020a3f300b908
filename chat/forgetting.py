"""“Forget that …” in the chat. Kith itself says what it found and what it did, and the model never sees the request."""

from collections.abc import Collection, Sequence
from functools import partial

from django.db.models import QuerySet
from django.utils.translation import gettext, gettext_noop

from core.errors import InvalidError
from core.forgetting import plans, subjects, withhold
from core.forgetting.finding import Findings, find
from core.forgetting.holders import key_of
from core.memory_lock import changes_memory
from core.models import ForgetChoice, Message
from core.talk import reading
from core.talk.languages import speaking_at
from engines.reader import Request
from engines.text.cleaning import clip
from engines.text.sentences import is_question
from engines.text.terms import first_word, overlap
from ucm import requests

State = ForgetChoice.State
LISTED = 10
NOT_YET = "Nothing has been forgotten yet. They can confirm it with the Forget button under your earlier message."
# A yes cannot be taken back, so the reader must be this sure of it.
SURE_YES = 0.8

FOUND = gettext_noop("This is what I hold on that. Shall I forget it?")
ONLY_RELATED = gettext_noop(
    "I hold nothing that is plainly about that. Tick any of these that you meant, and I will forget it."
)
NOTHING = gettext_noop("I hold nothing about that, so there is nothing to forget.")
IN_FILES = gettext_noop("These files mention it, and stay until you delete them: {}.")
FORGOTTEN = gettext_noop("Forgotten. I will not search it, learn from it or bring it up.")
KEPT = gettext_noop("All right. I have forgotten nothing.")


def respond(message: Message, reply: Message, offer: Message | None) -> str:
    """Kith's own reply to a request to forget, or to the yes or no that follows one. Nothing for any other message."""
    if message.role != Message.Role.USER:
        return ""
    request = reading.request_in(message)
    if offer and _agrees(message, offer) and _choices(offer, State.TICKED).exists():
        _confirm_in_words(offer, message, reply, _find(offer, withheld_too=True))
        return _in_their_language(FORGOTTEN, offer)
    if offer and request == Request.NO:
        close(offer)
        return _in_their_language(KEPT, offer)
    return _offer(reply) if request == Request.FORGET else ""


def listing(reply: Message) -> str:
    """An offer's ticks as text, for a terminal or a program. It is never stored, since it quotes what was found."""
    ticked = [choice.item for choice in _choices(reply, State.TICKED).prefetch_related("item") if choice.item]
    lines = [f"\n- {clip(str(item), 80)}" for item in ticked[:LISTED]]
    if len(ticked) > LISTED:
        lines.append(f"\n- (+{len(ticked) - LISTED})")
    return "".join(lines)


def open_offer_before(message: Message) -> Message | None:
    """The offer that a message can answer: the one that it replies to, or that came just before it."""
    is_open = ForgetChoice.objects.filter(user=message.user_id, state__in=[State.TICKED, State.UNTICKED]).exists()
    if not is_open:  # Nearly always, and this query is the cheapest.
        return None
    earlier = message.conversation.messages.filter(pk__lt=message.pk).exclude(role=Message.Role.SYSTEM)
    candidate_id = message.reply_to_id or earlier.values_list("pk", flat=True).last()
    open_offers = Message.objects.filter(forget_choices__state__in=[State.TICKED, State.UNTICKED])
    return open_offers.filter(pk=candidate_id).first() if candidate_id else None


@changes_memory
def tick(offer: Message, ids: Collection[int]) -> None:
    """These choices, and no others."""
    choices = offer.forget_choices.exclude(state=State.WITHHELD)
    choices.filter(pk__in=ids).update(state=State.TICKED)
    choices.exclude(pk__in=ids).update(state=State.UNTICKED)


def plan_of(offer: Message) -> plans.Plan:
    """What the offer's button would do: forget what is ticked or, after that, delete the messages."""
    if _choices(offer, State.WITHHELD).exists():
        return plans.preview(offer.user, partial(delete_messages, offer))
    return plans.preview(offer.user, partial(_forget, offer, _find(offer, withheld_too=True)))


def confirm(offer: Message) -> None:
    _confirm_by_click(offer, _find(offer, withheld_too=True))


@changes_memory
def delete_messages(offer: Message) -> None:
    """Those that were forgotten, with the request itself."""
    subjects.delete_messages(offer.user, list(_choices(offer, State.WITHHELD).values_list("object_id", flat=True)))


@changes_memory
def close(offer: Message) -> None:
    offer.forget_choices.all().delete()


def _offer(reply: Message) -> str:
    try:
        findings = _find(reply)
    except InvalidError as refusal:
        return str(refusal)
    _store_choices(reply, findings)
    if findings.sure:
        statement = _in_their_language(FOUND, reply)
    else:
        statement = _in_their_language(ONLY_RELATED if findings.related else NOTHING, reply)
    if findings.files:
        statement += " " + _in_their_language(IN_FILES, reply).format(", ".join(map(str, findings.files)))
    return statement


def _find(offer: Message, *, withheld_too: bool = False) -> Findings:
    findings = Findings()
    for about in _subjects(offer):
        findings += find(offer.user, about, withheld_too=withheld_too)
    return findings


@changes_memory
def _store_choices(reply: Message, findings: Findings) -> None:
    """A new offer takes the place of any other in its conversation."""
    withhold(Message.objects.filter(pk__in=[reply.pk, reply.reply_to_id], withheld=False))  # If it was read only now.
    ForgetChoice.objects.filter(reply__conversation=reply.conversation).exclude(state=State.WITHHELD).delete()
    choices = []
    for item in findings.sure:
        choices.append(ForgetChoice(item=item, state=State.TICKED))
    for item in findings.related:
        choices.append(ForgetChoice(item=item, state=State.UNTICKED))
    _save(reply, choices)


@changes_memory
def _confirm_by_click(offer: Message, findings: Findings) -> None:
    if not _choices(offer, State.TICKED).exists():
        raise InvalidError("Nothing is ticked, so tick what you want forgotten.")
    _carry_out(offer, findings, stated_in=offer)
    Message.objects.filter(pk=offer.pk).update(text=_in_their_language(FORGOTTEN, offer))


@changes_memory
def _confirm_in_words(offer: Message, answer: Message, reply: Message, findings: Findings) -> None:
    withhold(Message.objects.filter(pk__in=[answer.pk, reply.pk]))  # A yes may name the subject once more.
    _carry_out(offer, findings, stated_in=reply)


def _carry_out(offer: Message, findings: Findings, stated_in: Message) -> None:
    forgotten = _forget(offer, findings)
    close(offer)
    requests_made = {offer.reply_to_id, stated_in.reply_to_id} - {None}
    messages = Message.objects.filter(pk__in=forgotten | requests_made)
    choices = [ForgetChoice(item=message, state=State.WITHHELD) for message in messages]
    _save(stated_in, choices)


def _forget(offer: Message, findings: Findings) -> set[int]:
    """What is ticked, and whatever plainly bears on the subject and has come up since the offer was made."""
    states = {}
    for choice in offer.forget_choices.prefetch_related("item"):
        if choice.item:
            states[key_of(choice.item)] = choice.state
    for item in findings.sure:
        states.setdefault(key_of(item), State.TICKED)
    keys = [key for key, state in states.items() if state == State.TICKED]
    return subjects.forget_chosen(offer.user, ". ".join(_subjects(offer)), keys)


def _subjects(offer: Message) -> list[str]:
    return requests.subjects_to_forget(offer.reply_to) if offer.reply_to else []


def _agrees(answer: Message, offer: Message) -> bool:
    """A yes, which may name the subject again: “Yes, forget my asthma”. The bare request only renews the offer."""
    read = reading.skim(answer.text)
    if read.request_probability < SURE_YES or is_question(answer.text):
        return False
    if read.request != Request.FORGET:
        return read.request == Request.YES
    if not read.about:
        return True
    subject = " ".join(_subjects(offer))
    is_same_subject = overlap(read.about, subject) == overlap(subject, read.about) == 1
    return is_same_subject and reading.skim(first_word(answer.text)).request == Request.YES


def _save(reply: Message, choices: Sequence[ForgetChoice]) -> None:
    for choice in choices:
        choice.user_id, choice.reply = reply.user_id, reply
    ForgetChoice.objects.bulk_create(choices)


def _choices(offer: Message, state: str) -> QuerySet[ForgetChoice]:
    return ForgetChoice.objects.filter(reply=offer, state=state)


def _in_their_language(statement: str, offer: Message) -> str:
    with speaking_at(offer):
        return gettext(statement)
