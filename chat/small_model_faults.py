"""Mends a habit of small models as they write, before the guard reads the draft."""

from collections.abc import Iterable, Iterator

from abm.models import ABMItem
from core.inference import llm
from core.models import Message
from core.talk import reading
from engines.reader import Request
from engines.text.sentences import split_sentences


def mended(draft: Iterable[str], message: Message) -> Iterable[str]:
    # A letter for them may rightly end in a question.
    if not llm.profile().needs_help or reading.request_in(message) == Request.TEXT:
        return draft
    opening = _unwanted_opening(message)
    return draft if opening is None else _without_closing_question(draft, opening)


def _unwanted_opening(message: Message) -> str | None:
    """Having closed one reply with “Did you…?” it would close every later one so, even when asked to stop."""
    if ABMItem.objects.filter(user=message.user, aspect="questions").active().exists():
        return ""
    before = message.prompted_by()
    asked = before and before.text.rstrip().endswith("?") and split_sentences(before.text)[-1]
    return " ".join(asked.split()[:2]) if asked else None


def _without_closing_question(draft: Iterable[str], opening: str) -> Iterator[str]:
    held = ""
    for place, sentence in enumerate(draft):
        if held:
            yield held
        held = sentence if place and sentence.rstrip().endswith("?") and sentence.startswith(opening) else ""
        if not held:
            yield sentence
