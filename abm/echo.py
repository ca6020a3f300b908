"""Echo-Trace: turns of phrase that the person took well, offered to the model as inspiration."""

import re
from collections.abc import Iterable, Iterator

from django.db.models import F

from abm.comparison import same_words
from abm.models import Echo
from abm.voice import OwnVoice, manner_of
from core.memory_lock import changes_memory, slow
from core.models import Message, User
from core.talk import reading
from engines.text.language import language_of
from engines.text.sentences import stream_sentences

Category = Echo.Category

MAX_PATTERNS, MAX_WORDS = 50, 12
THUMB, CARRIED_ON, REGENERATED = 2.0, 0.5, 1.0
OFFER_FROM = 0.7

# What the mood of a message calls for.
CALLS_FOR = {
    "greeting": Category.GREETING,
    "farewell": Category.FAREWELL,
    "complaint": Category.APOLOGY,
    "sad": Category.EMPATHY,
    "laughing": Category.HUMOUR,
    "excited": Category.ENTHUSIASM,
    "new-subject": Category.TRANSITION,
    "puzzled": Category.EXPLANATION,
    "errand": Category.CONFIRMATION,
    "bored": Category.QUESTION,
}


@changes_memory
def collect(reply: Message) -> None:
    """Keep a reply's short stock phrases. One with a name or number in it belongs to its moment."""
    phrases = _categorised(reply.text)
    for text, category in phrases.items():
        echo, created = Echo.objects.get_or_create(user=reply.user, text=text, defaults={"category": category})
        if created:
            echo.cite(reply, text)
            # The person may have reacted before this ran.
            _count(reply.user, [text], THUMB * reply.rating)
            carried_on = reply.conversation.messages.filter(pk__gt=reply.pk).exists()
            _count(reply.user, [text], CARRIED_ON if carried_on else 0.0)
    # The newest are spared, or a full set would never let in a phrase that has yet to be tried.
    own = Echo.objects.filter(user=reply.user)
    ranked = sorted(own, key=lambda echo: (echo.text in phrases, echo.score, echo.pk), reverse=True)
    surplus = [echo.pk for echo in ranked[MAX_PATTERNS:]]
    own.filter(pk__in=surplus).delete()


@changes_memory
def react(reply: Message, weight: float, *, undo: bool = False) -> None:
    """Count what the person did after a reply: for its phrases if `weight` is positive, against them if not."""
    if weight and not reply.conversation.off_record:
        _count(reply.user, _phrases(reply.text), weight, undo)


def inspiration(user: User, said: str) -> Echo | None:
    """The best-liked phrase that fits what the person just said, in their language."""
    category = CALLS_FOR.get(reading.skim(said).mood)
    if not category:
        return None
    liked = []
    for echo in Echo.objects.filter(user=user, category=category):
        if echo.score >= OFFER_FROM and language_of(echo.text) == language_of(said):
            liked.append(echo)
    return max(liked, key=lambda echo: echo.score, default=None)


def without_offered_phrase(sentences: Iterable[str], said: Message) -> Iterator[str]:
    """A reply without the very phrase that was offered for it, unless that is all there is to it."""
    offered, parroted, spoke = inspiration(said.user, said.text), "", False
    for sentence in sentences:
        if offered and same_words(sentence, offered.text):
            parroted = sentence
        elif spoke := spoke or bool(sentence.strip()):
            yield sentence
    if parroted and not spoke:
        yield parroted


def _count(user: User, texts: list[str], weight: float, undo: bool = False) -> None:
    field = "successes" if weight > 0 else "failures"
    if undo:
        at_least, change = abs(weight), -abs(weight)
    else:
        at_least, change = 0.0, abs(weight)
    echoes = Echo.objects.filter(user=user, text__in=texts, **{f"{field}__gte": at_least})
    echoes.update(**{field: F(field) + change})


@slow
def _categorised(reply: str) -> dict[str, str]:
    categories = {}
    for text in _phrases(reply):
        manner = manner_of(text)
        if manner in Category.values:
            categories[text] = manner
    return categories


def _phrases(reply: str) -> list[str]:
    voice = OwnVoice()
    sentences = []
    for sentence in stream_sentences([reply]):
        if words := voice.words(sentence):
            sentences.append(words)
    ends = dict.fromkeys([*sentences[:2], *sentences[-1:]])
    return [text for text in ends if _is_stock_phrase(text)]


def _is_stock_phrase(text: str) -> bool:
    is_short = 1 < len(text.split()) <= MAX_WORDS and len(text) < 100
    return is_short and not re.search(r"\d| (?!I\b)[A-ZÀ-Þ]", text)


unparroted = without_offered_phrase  # Its name in release 0.1.0.
