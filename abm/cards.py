"""Character cards, read as a name and claims."""

import re
from collections.abc import Iterator
from textwrap import wrap
from typing import Any

from abm.models import MAX_LENGTH, ABMItem
from core.transfer.foreign import Foreign
from engines.text.sentences import split_sentences

Type = ABMItem.Type

CHARACTER = r"(?:\{\{char\}\}|<bot>|<char>)"
PERSON = r"(?:\{\{user\}\}|<user>)"
MARKUP = re.compile(r"\*+|__|^\s*(?:#+|-) |</?(?:b|i|u|p|br|em|strong|span|div)\b[^>]*>", re.IGNORECASE)
IRREGULAR = {"is": "am", "isn't": "am not", "has": "have", "hasn't": "haven't", "does": "do", "doesn't": "don't"}
REGULAR = (
    "adore|answer|avoid|believe|call|care|collect|dislike|enjoy|fear|hate|help|keep|know|like|live|love|make|need|own|"
    "play|prefer|read|respond|run|seem|speak|swear|take|talk|tend|think|use|want|wear|work|write"
)
UNCHANGED = r"was|had|will|won't|would|can|cannot|can't|must|should|\w+ed"
VERB = rf"(?:{'|'.join(IRREGULAR)}|(?:{REGULAR})s)(?![\w'])"
ADVERB = r"(?:(?:always|never|often|also|only|still|\w+ly) )?"

COMMENT = re.compile(r"\{\{\s*(?://|comment:|hidden_key:)(?:\{\{[^{}]*\}\}|.)*?(?:\}\}|\Z)", re.IGNORECASE | re.DOTALL)
CHOICE = re.compile(r"\{\{\s*(?:random|pick)\s*(::?)((?:[^{}]|\{\{\w+\}\})*)\}\}", re.IGNORECASE)
OTHER_MACRO = re.compile(r"\{\{(?!(?:char|user|original)\}\})[^{}]*\}\}", re.IGNORECASE)
# The parts of a card that give no claims, as the report names them.
UNUSED = {
    "first_mes": "the greeting",
    "alternate_greetings": "other greetings",
    "group_only_greetings": "greetings for groups",
    "mes_example": "example dialogue",
    "creator_notes": "the creator's notes",
    "post_history_instructions": "instructions for after the history",
    "character_book": "the lorebook",
    "assets": "pictures and other assets",
    "tags": "tags",
    "extensions": "other programs' extensions",
}


class Card(Foreign):
    name: str = ""
    description: str = ""
    personality: str = ""
    scenario: str = ""
    system_prompt: str = ""
    nickname: str = ""
    # See UNUSED.
    first_mes: Any = None
    alternate_greetings: Any = None
    group_only_greetings: Any = None
    mes_example: Any = None
    creator_notes: Any = None
    post_history_instructions: Any = None
    character_book: Any = None
    assets: Any = None
    tags: Any = None
    extensions: Any = None
    data: "Card | None" = None


def claims_in(card: Card, name: str) -> Iterator[tuple[str, str]]:
    """Types and texts, the most telling first. A long sentence is continued, not cut."""
    personality = _plain(card.personality)
    if personality and not re.search(rf"{CHARACTER}|{re.escape(name)}|[.!?] ", personality, re.IGNORECASE):
        personality = f"My personality: {personality}"
    fields = [
        (Type.VOICE, personality),
        (Type.C_PET, card.description),
        (Type.POLICY, card.system_prompt.replace("{{original}}", "")),
        (Type.C_PET, card.scenario),
    ]
    for kind, text in fields:
        for sentence in _sentences_in(text):
            for piece in wrap(_own_voice(sentence, name), MAX_LENGTH):
                yield kind, piece


def _sentences_in(text: str) -> Iterator[str]:
    for line in _plain(text).splitlines():
        without_markup = " ".join(MARKUP.sub("", line).split())
        for sentence in split_sentences(without_markup):
            if re.search(r"\w", sentence):
                yield sentence


def unknown_macros(card: Card) -> list[str]:
    """They depend on the moment or on a program's state, as `{{roll:d6}}` does, and are dropped."""
    text = "\n".join([card.personality, card.description, card.system_prompt, card.scenario])
    return OTHER_MACRO.findall(CHOICE.sub(_first_choice, COMMENT.sub("", text)))


def _plain(text: str) -> str:
    return OTHER_MACRO.sub("", CHOICE.sub(_first_choice, COMMENT.sub("", text))).strip()


def _first_choice(macro: re.Match[str]) -> str:
    """A claim must hold for good, so it cannot be drawn anew."""
    separator = "::" if macro[1] == "::" else r"(?<!\\),"
    return re.split(separator, macro[2])[0].replace("\\,", ",").strip()


def _own_voice(sentence: str, name: str) -> str:
    """“Pip loves rain” becomes “I love rain”. With a verb that it does not know, the name stays."""
    text = re.sub(CHARACTER, lambda _: name, sentence.replace("’", "'"), flags=re.IGNORECASE)
    subject = rf"^(?:{re.escape(name)}|She|He)"
    if re.match(rf"{subject} {ADVERB}(?:{VERB}|(?:{UNCHANGED})\b)", text):
        text = re.sub(rf"((?:^I|\band|\bbut) {ADVERB})({VERB})", _conjugate, re.sub(subject, "I", text))
        text = re.sub(rf"\b{re.escape(name)} ({VERB})", lambda match: f"I {_first_person(match[1])}", text)
        text = re.sub(r"\bits\b", "my", text)
    text = re.sub(rf"{subject}'s\b", "My", text)
    text = re.sub(rf"{PERSON}'s\b", "your", text, flags=re.IGNORECASE)
    # "You is" would be wrong, so as the subject of such a verb they stay in the third person.
    text = re.sub(rf"{PERSON}(?= {VERB})|^{PERSON}(?= \w+s\b)", "the person I talk with", text, flags=re.IGNORECASE)
    text = re.sub(PERSON, "you", text, flags=re.IGNORECASE)
    return text[0].upper() + text[1:]


def _conjugate(match: re.Match[str]) -> str:
    return match[1] + _first_person(match[2])


def _first_person(verb: str) -> str:
    return IRREGULAR.get(verb, verb.removesuffix("s"))
