"""How a message and what was recalled for it stand in the prompt.

Notes go above the message, in its own turn, since many chat templates drop or refuse a later system message. A small
model copies square brackets into its reply and loses track of who “they” are, so its notes are in round brackets and
in the person's voice.
"""

from collections.abc import Sequence
from datetime import timedelta

from django.contrib.contenttypes.prefetch import GenericPrefetch
from django.db.models import prefetch_related_objects
from django.utils import timezone

from core.inference import llm
from core.models import Kind, Message, Passage, User
from core.talk.reading import without_secrets
from engines.llm.profile import ModelProfile
from engines.llm.request import Turn, shorten, turn
from engines.text.cleaning import clip
from engines.text.language import NAMES, guess
from engines.text.sentences import split_sentences
from engines.text.terms import overlap
from ucm.models import UserFact
from ucm.timing import dates_of

EXCERPT = 240
# At this bar a short English request is hardly ever taken for another language.
SURE_OF_LANGUAGE = 0.6
LONG_AGO = timedelta(days=60)
OUTDATED = " (OUTDATED, no longer true)"
# A small model invents an answer unless this stands right beside the question. It judges for itself whether it applies.
NEVER_TOLD = "If it's about me and I never told you, say so."


def said(
    profile: ModelProfile,
    message: Message,
    recalled: Sequence[Passage],
    notes: Sequence[str],
    earlier: Sequence[Message],
) -> list[Turn]:
    """`earlier` are the messages before it in the prompt."""
    target = message.reply_to
    if target and (target.withheld or target.project_id not in (None, message.project_id)):
        target = None
    is_small = profile.needs_help
    language = _foreign_language(message.text) if is_small else ""
    if is_small:
        lines = _in_their_voice(message, recalled, target, is_foreign=bool(language))
    else:
        lines = _as_narrated(message, recalled, target)
    if message.outdated:
        lines.append("Part of this message is OUTDATED, and no longer true.")
    lines += filter(None, notes)
    if is_small and not lines and "?" in message.text:
        lines.append(NEVER_TOLD)
    text = shorten(message.text, profile.context // 4)
    if is_small and not language and _returns_to_english(message, earlier):
        language = "English"
    if language:  # English notes, or the conversation so far, would draw it into another language.
        text += f"\n\n(Reply to the user in {language}, in the second person.)"
    bracketed = [_bracketed(line, profile) for line in lines]
    return [turn("user", "\n".join([*bracketed, text]))]


def with_note(turns: Sequence[Turn], note: str) -> list[Turn]:
    *earlier, last = turns
    return [*earlier, turn("user", f"{last['content']}\n{_bracketed(note, llm.profile())}")]


def words(passage: Passage, said: str) -> str:
    """Of a long message or note, the part that bears most on `said`."""
    if passage.kind in (Kind.DOCUMENT, Kind.FACT, Kind.SUMMARY):
        return passage.text
    sentences = split_sentences(passage.text)
    best = max(range(len(sentences)), key=lambda place: overlap(said, sentences[place]), default=0)
    return without_secrets(clip(" ".join(sentences[best if len(passage.text) > EXCERPT else 0 :]), EXCERPT))


def telling_dates(fact: UserFact) -> str:
    """A fact's dates, where they can matter. A small model reads every token slowly, and repeats what it reads."""
    if fact.yearly_on:
        return f" (every {fact.yearly_on:%-d %B})"
    if fact.happened_on and not fact.happened_by and fact.happened_on >= fact.day_of(timezone.now()):
        return f" (that is on {fact.happened_on:%A %-d %B %Y})"
    is_old = not fact.standing and timezone.now() - fact.confirmed_at > LONG_AGO
    return f" ({dates_of(fact)})" if fact.happened_on or fact.expires_at or is_old else ""


def _foreign_language(text: str) -> str:
    code = guess(text, SURE_OF_LANGUAGE)
    return "" if code == "en" else NAMES.get(code, "").title()


def _returns_to_english(message: Message, earlier: Sequence[Message]) -> bool:
    return any(_foreign_language(each.text) for each in earlier[-4:]) and guess(message.text) == "en"


def _bracketed(note: str, profile: ModelProfile) -> str:
    return f"({note})\n" if profile.needs_help else f"[{note}]"


def _in_their_voice(
    message: Message, recalled: Sequence[Passage], target: Message | None, *, is_foreign: bool
) -> list[str]:
    """What they told it shares one note, since every token takes time to read."""
    told, lines = [], []
    for passage in recalled:
        text = words(passage, message.text)
        if passage.kind == Kind.DOCUMENT:
            lines.append(f'From my file {passage.title}: "{text}"')
        elif passage.kind == Kind.NOTE:
            lines.append(f'From your own research notes: "{text}"')
        elif passage.speaker == Message.Role.ASSISTANT:
            lines.append(f'You said earlier: "{text}"')
        elif passage.kind == Kind.FACT and isinstance(passage.item, UserFact):
            told.append(text + telling_dates(passage.item))
        elif passage.speaker in ("", Message.Role.USER):
            told.append(text)
        else:
            lines.append(f'{passage.speaker} said earlier: "{text}"')
    if told:
        # Outside English it would repeat “my brother” from a note in the first person.
        who = "the user" if is_foreign else "I"
        lines.insert(0, f'From your memory, {who} told you earlier: "{" ".join(told)}"')
    if target and not target.outdated:
        whose = "my own earlier message" if target.role == Message.Role.USER else "what you said"
        lines.append(f'I am replying to {whose}: "{clip(target.text, 400)}"')
    return lines


def _as_narrated(message: Message, recalled: Sequence[Passage], target: Message | None) -> list[str]:
    lines = [_as_note(passage, message.text) for passage in recalled]
    if target:
        whose = "their own earlier message" if target.role == Message.Role.USER else "what you said"
        mark = OUTDATED if target.outdated else ""
        lines.append(f'They are replying to {whose}{mark}: "{clip(target.text, 400)}"')
    return lines


def _as_note(passage: Passage, said: str) -> str:
    who = {"user": "they", "assistant": "you"}.get(passage.speaker, passage.speaker)
    leads: dict[str, str] = {
        Kind.DOCUMENT: f"From their file {passage.title}",
        Kind.FACT: "They told you",
        Kind.NOTE: "From your own research notes",
        Kind.SUMMARY: f"From a summary of your talk on {passage.at:%Y-%m-%d}, in their voice",
    }
    mark = OUTDATED if is_outdated(passage) else ""
    lead = leads.get(passage.kind) or f"On {passage.at:%Y-%m-%d} {who} said{mark}"
    fact = passage.item if passage.kind == Kind.FACT else None
    dates = f" ({dates_of(fact)})" if isinstance(fact, UserFact) else ""
    return f'{lead}: "{words(passage, said)}"{dates}'


def load_items(user: User, passages: Sequence[Passage]) -> None:
    """Spares a query for each message's state and each fact's dates."""
    rows = [Message.objects.only("outdated"), UserFact.objects.all()]
    told = [passage for passage in passages if passage.kind in (Kind.MESSAGE, Kind.FACT)]
    prefetch_related_objects(told, GenericPrefetch("item", rows))
    for passage in told:
        if passage.item:
            passage.item.user = user  # Dates are in their zone.


def is_outdated(passage: Passage) -> bool:
    return passage.kind == Kind.MESSAGE and isinstance(passage.item, Message) and passage.item.outdated
