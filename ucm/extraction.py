"""Reads the facts out of one message. The reader finds them, the model words them, the judge checks."""

import re

from django.conf import settings
from pydantic import BaseModel

from core.inference import llm, prompts
from core.models import Message, User
from core.talk import reading
from engines.llm.request import Request, Turn, shorten
from engines.text.cleaning import storable
from engines.text.language import language_of
from ucm import skipped_facts, thresholds
from ucm.facts import Statement
from ucm.remarks import Heard, hear
from ucm.weighing import ends_a_fact, weigh

MAX_FACTS = 12
# The specification's prompts have the model mark a fact's scope in brackets.
SCOPE_MARK = re.compile(r"\[(?:project|context)\b[^\]]*\]|^\s*(?:[-*]|\d+[.)])\s+", re.IGNORECASE)


class Found(BaseModel):
    facts: list[str]


def extract(message: Message) -> list[Statement]:
    is_small = llm.background_profile().needs_help
    needed = thresholds.BUILT_IN_MODEL if is_small else thresholds.CONFIGURED_MODEL
    heard = hear(message, needed)
    if heard is None:
        return []
    statements = []
    for text in _ask(message.user, _prompt(heard)):
        statement = weigh(heard, text)
        if statement and (statement.confidence >= needed.keep or ends_a_fact(statement, heard)):
            statements.append(statement)
    return skipped_facts.complete(heard, statements) if is_small else statements


def split(user: User, text: str) -> list[str]:
    """The things that a fact says, one by one."""
    return _ask(user, prompts.dialogue("ucm", "split", sentence=text))


def _ask(user: User, prompt: list[Turn]) -> list[str]:
    found = llm.ask(user, "facts", Request(prompt, max_tokens=300), Found)
    texts: list[str] = []
    for written in found.facts[:MAX_FACTS]:
        unmarked = SCOPE_MARK.sub("", storable(written)).strip()
        text = _unquoted(unmarked)
        if text not in texts:
            texts.append(text)
    return texts


def _unquoted(text: str) -> str:
    """A title at its end keeps its quotation marks."""
    return text.strip('"') if text.startswith('"') and text.count('"') <= 2 and text.endswith('"') else text


def _prompt(heard: Heard) -> list[Turn]:
    words = shorten(" ".join(remark.text for remark in heard.remarks), llm.background_profile().context // 4)
    reply = heard.message.replies.filter(role=Message.Role.ASSISTANT, withheld=False).last()
    project, asked = heard.remarks[0].project, heard.remarks[0].prompt
    if settings.UCM_EXTRACTOR_LLM_PROMPT:
        instructions = prompts.fill(
            settings.UCM_EXTRACTOR_LLM_PROMPT,
            userInput=words,
            assistantResponse=reading.without_secrets(shorten(reply.text, 300)) if reply else "",
            currentProjectName=project or "None",
        )
        return prompts.dialogue("ucm", "extract_custom", instructions=instructions)
    if project and reply and reply.used_documents:
        project += " (the talk is about its files, whose content is no fact about the person)"
    scene = {
        "Project": project,
        "Spoken of before": ", ".join(heard.people),
        "True until now": " ".join(fact.text for fact in heard.changed),
        "Assistant": shorten(asked, 80),
        "Person": words,
    }
    lines = []
    for who, said in scene.items():
        if said:
            lines.append(f"{who}: {said}")
    language = language_of(f"{asked} {words}")
    return prompts.dialogue("ucm", f"extract_{language}", scene="\n".join(lines))
