"""The language in which Kith itself speaks to a person. Its words are in core/locale."""

from collections.abc import Iterable
from contextlib import AbstractContextManager

from django.conf import settings
from django.utils import translation

from core.models import Message
from engines.text.language import NAMES, guess

LOOKS_BACK = 5


def language_among(texts: Iterable[str]) -> str:
    """As Django names it. The first text that shows its language decides, since “ok” shows none."""
    code = next(filter(None, map(guess, texts)), "en")
    if code == "en" or code not in NAMES:
        return settings.LANGUAGE_CODE
    return "zh-hans" if code == "zh" else code


def language_at(message: Message) -> str:
    """That of the person's last words up to this message."""
    said = Message.objects.by_person().filter(conversation=message.conversation_id, pk__lte=message.pk)
    return language_among(said.order_by("-pk").values_list("text", flat=True)[:LOOKS_BACK])


def speaking_at(message: Message) -> AbstractContextManager[None]:
    return translation.override(language_at(message))
