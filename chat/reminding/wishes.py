"""What a message wants of a reminder, and of which."""

from dataclasses import dataclass

from django.db.models import Q
from django.utils import timezone

from chat.tools.reminders import reminders_of
from core.models import Message, ToolCall
from core.search import meaning
from core.talk import reading
from engines.judge.tasks import ReminderWish as Wish
from engines.reader import TELLING, Reading, Request
from engines.text.cleaning import fold
from engines.text.sentences import is_question
from engines.text.terms import content_words, overlap
from engines.text.times import is_understood
from reminders.models import Reminder
from reminders.scheduling import JUST_ARRIVED

SETTING = (Wish.NOTE, Wish.REQUEST)
# To go against the kind of request that was read, or to cancel everything, the reader must be this sure.
SURE = 0.8
# To skip one time by mistake costs less than to cancel them all.
MAY_SKIP = 0.2
# A reminder is meant if its words come this close, and no other's are within the margin.
FITS, MARGIN = 0.4, 0.1
# A message that only gives a time may hold this many other words: “make it 7 please”.
WORDS_BESIDE_TIME = 2
WORDS_IN_A_CHOICE = 3


@dataclass(frozen=True)
class ReminderRequest:
    wish: Wish
    read: Reading


def wanted_by(message: Message) -> ReminderRequest | None:
    request, read = reading.request_in(message), reading.skim(message.text)
    if request in (Request.NONE, Request.NO, Request.CORRECT) and (follow_up := _as_follow_up(message, read)):
        return follow_up
    if request not in (Request.REMIND, Request.REMINDERS):
        return None

    probabilities = dict(read.wish_probabilities)
    if request == Request.REMIND:
        fitting = [wish for wish in Wish if wish in SETTING]
    else:
        fitting = [wish for wish in Wish if wish not in SETTING]
    wish = max(fitting, key=probabilities.__getitem__)
    if request == Request.REMIND and probabilities[Wish.CANCEL] >= SURE:  # “Don't remind me to…”
        wish = Wish.CANCEL
    elif request == Request.REMIND and probabilities[Wish.SKIP] >= SURE:
        wish = Wish.SKIP
    elif (
        request == Request.REMIND
        and probabilities[Wish.SNOOZE] > probabilities[wish]
        and not read.about
        and _arrived_lately(message)
    ):
        wish = Wish.SNOOZE
    elif wish == Wish.CANCEL_ALL and (read.about or probabilities[wish] < SURE):
        wish = Wish.CANCEL
    elif wish == Wish.CANCEL and read.when and probabilities[Wish.SKIP] >= MAY_SKIP:
        wish = Wish.SKIP
    return ReminderRequest(wish, read)


def said_before(message: Message) -> Message | None:
    """What Kith last said, or what the message replies to."""
    before = message.reply_to or message.conversation.messages.filter(pk__lt=message.pk).last()
    return before if before and before.role != Message.Role.USER else None


def may_follow_reminder(message: Message) -> bool:
    """Whether a reminder arrived, or a tool was called, in what Kith last said."""
    before = said_before(message)
    if before is None:
        return False
    has_either = Q(tool_calls__isnull=False) | Q(arrival__isnull=False)
    return Message.objects.filter(has_either, pk__in=[before.pk, before.reply_to_id]).exists()


def is_only_a_time(read: Reading) -> bool:
    phrase = time_in(read)
    others = [word for word in content_words(read.text) if fold(word) not in fold(phrase)]
    return bool(phrase) and not read.tagged(*TELLING) and len(others) <= WORDS_BESIDE_TIME


def time_in(read: Reading) -> str:
    """Where a time is awaited. The reader does not mark the bare number of “make it 7”."""
    if read.when or is_understood(read.text, read.language):
        return read.when or read.text
    numbers = [word for word in read.text.split() if word[0].isdigit()]
    return numbers[0] if len(numbers) == 1 and is_understood(numbers[0], read.language) else ""


def meant_by(message: Message, wanted: ReminderRequest) -> list[Reminder]:
    """The reminders that it may mean. It is clear only if there is one."""
    is_open = Q(status=Reminder.Status.PENDING)
    if wanted.wish not in (Wish.CANCEL, Wish.SKIP):  # One that has just arrived can still be put off.
        is_open |= Q(status=Reminder.Status.DELIVERED, at__gt=timezone.now() - JUST_ARRIVED)
    candidates = list(Reminder.objects.filter(is_open, user=message.user).select_related("user__profile"))
    if wanted.read.about:
        return _closest(wanted.read.about, candidates)
    before = said_before(message)
    at_hand = _reminder_in(before) if before else None
    if at_hand is None and wanted.wish == Wish.SNOOZE:
        at_hand = _arrived_lately(message)
    if at_hand:
        return [at_hand] if at_hand in candidates else []
    return candidates


def chosen_by(answer: Message, offered: list[Reminder]) -> Reminder | None:
    """The only one that shares a word with a short answer."""
    if len(content_words(answer.text)) > WORDS_IN_A_CHOICE or is_question(answer.text):
        return None
    shares = [overlap(answer.text, reminder.text) for reminder in offered]
    most = max(shares, default=0)
    if most > 0 and shares.count(most) == 1:
        return offered[shares.index(most)]
    return None


def _as_follow_up(message: Message, alone: Reading) -> ReminderRequest | None:
    """“Five more minutes” and “cancel it” mean something only after a reminder."""
    before = said_before(message)
    if before is None or _reminder_in(before) is None:
        return None
    read = reading.read(message.text, before.text)
    if read.request != Request.REMINDERS:
        return None
    # Beside a reminder the reader takes much for one, so the words must show a time or a cancellation themselves.
    if is_only_a_time(read):
        return ReminderRequest(max((Wish.MOVE, Wish.SNOOZE), key=dict(read.wish_probabilities).__getitem__), read)
    calls_off = dict(alone.calls_off_probabilities)
    if calls_off[Wish.CANCEL] + calls_off[Wish.SKIP] >= SURE:
        return ReminderRequest(max((Wish.CANCEL, Wish.SKIP), key=calls_off.__getitem__), read)
    return None


def _closest(about: str, reminders: list[Reminder]) -> list[Reminder]:
    if not reminders:
        return []
    texts = [reminder.text for reminder in reminders]
    closeness = meaning.closeness(about, texts).tolist()
    fit = {}
    for reminder, close in zip(reminders, closeness, strict=True):
        fit[reminder] = max(close, overlap(about, reminder.text))
    bar = max(FITS, max(fit.values()) - MARGIN)
    return [reminder for reminder in reminders if fit[reminder] >= bar]


def _reminder_in(said: Message) -> Reminder | None:
    """The one that arrived in a message, or that it says was set or changed."""
    if arrived := Reminder.objects.filter(arrivals__message__in=[said.pk, said.reply_to_id]).first():
        return arrived
    call = ToolCall.objects.filter(reply=said, is_change=True).last()
    touched = reminders_of(call) if call else []
    return touched[0] if len(touched) == 1 else None


def _arrived_lately(message: Message) -> Reminder | None:
    arrived = Reminder.objects.filter(user=message.user, arrivals__message__at__gt=timezone.now() - JUST_ARRIVED)
    return arrived.order_by("arrivals__message").last()
