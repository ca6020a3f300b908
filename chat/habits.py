"""Mends two habits of the built-in model as it writes, before the guard reads it."""

import re
from collections.abc import Iterable, Iterator, Sequence

from core import llm
from core.models import Kind, Message, Passage
from engines.text.authorship import asks_for_text
from engines.text.sentences import split_sentences
from engines.text.terms import overlap

SECOND_PERSON = {"i am": "you are", "i was": "you were", "i'm": "you're", "i": "you", "my": "your", "me": "you"}
FIRST_PERSON = re.compile(rf"\b(?ai:{'|'.join(SECOND_PERSON)})\b")
# A sentence repeats a fact when each holds this share of the other's words.
REPEATS = 0.6


def mended(draft: Iterable[str], message: Message, recalled: Sequence[Passage]) -> Iterable[str]:
    if not llm.is_built_in() or asks_for_text(message.text):  # A letter for them is rightly in their voice.
        return draft
    facts, before = [passage.text for passage in recalled if passage.kind == Kind.FACT], message.prompted_by()
    return _out_of_the_rut((_turned_round(sentence, facts) for sentence in draft), before.text if before else "")


def _turned_round(sentence: str, facts: Sequence[str]) -> str:
    """It may read a fact back as its own. “My sister lives in Lisbon” then means “Your sister…”."""
    plain = sentence.replace("’", "'")
    as_its_own = FIRST_PERSON.match(plain) and not re.search(r"\byou|\b(?:too|also)\b", plain)
    if not (as_its_own and any(min(overlap(plain, fact), overlap(fact, plain)) >= REPEATS for fact in facts)):
        return sentence
    turned = FIRST_PERSON.sub(lambda match: SECOND_PERSON[match[0].lower()], plain)
    return turned[0].upper() + turned[1:]


def _out_of_the_rut(draft: Iterable[str], last_reply: str) -> Iterator[str]:
    """Having closed one reply with “Did you find…?”, it would close every later one so."""
    rut = split_sentences(last_reply)[-1].split()[:2] if last_reply.rstrip().endswith("?") else None
    held = ""
    for place, sentence in enumerate(draft):
        if held:
            yield held
        held = sentence if place and sentence.rstrip().endswith("?") and sentence.split()[:2] == rut else ""
        if not held:
            yield sentence
