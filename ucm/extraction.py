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
from engines.text.terms import overlap
from ucm import skipped_facts
from ucm.facts import Statement
from ucm.models import UserFact
from ucm.remarks import Heard
from ucm.weighing import ends_a_fact, weigh

MAX_FACTS = 12
# The specification's prompts have the model mark a fact's scope in brackets.
SCOPE_MARK = re.compile(r"\[(?:project|context)\b[^\]]*\]|^\s*(?:[-*]|\d+[.)])\s+", re.IGNORECASE)


class Found(BaseModel):
    facts: list[str]


def extract(heard: Heard) -> list[Statement]:
    statements, refused = _worded(heard, _prompt(heard, heard.words, heard.people, list(heard.changed)))
    if not llm.background_profile().needs_help:
        return statements
    skipped = ". ".join(skipped_facts.clauses_left(heard, statements, refused))
    # With only its own message's people, “she is a vet” gets the name that it lacked, and “on warfarin” gets none.
    # A model that found nothing has mostly copied the known facts that it was shown, so now it is shown none.
    changed = list(heard.changed) if statements else []
    has_other_hints = heard.people or len(changed) < len(heard.changed)
    if skipped and (has_other_hints or overlap(heard.words, skipped) < 1):
        more, more_refused = _worded(heard, _prompt(heard, skipped, heard.named, changed))
        refused += more_refused
        _add_new(more, statements, heard)
    # “She has celiac” is mostly said of the last person spoken of, and several to choose from confuse a small model.
    nameless = ". ".join(skipped_facts.clauses_of_nobody(heard, statements, refused))
    if nameless and heard.people and not heard.named:
        more, _ = _worded(heard, _prompt(heard, nameless, heard.people[:1], []))
        of_someone = [statement for statement in more if reading.read(statement.text).people]
        _add_new(of_someone, statements, heard)
    return skipped_facts.complete(heard, statements, refused)


def _add_new(more: list[Statement], statements: list[Statement], heard: Heard) -> None:
    for statement in more:
        if not skipped_facts.is_covered(statement.text, statements, heard):
            statements.append(statement)


def _worded(heard: Heard, prompt: list[Turn]) -> tuple[list[Statement], list[Statement]]:
    """The facts that the model finds: those that the whole message bears out, and those that the judge refuses."""
    kept, refused = [], []
    for text in _ask(heard.message.user, prompt):
        statement = weigh(heard, text)
        if statement is None:
            continue
        if statement.confidence >= heard.needed.keep or ends_a_fact(statement, heard):
            kept.append(statement)
        else:
            refused.append(statement)
    return kept, refused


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


def _prompt(heard: Heard, said: str, people: list[str], changed: list[UserFact]) -> list[Turn]:
    words = shorten(said, llm.background_profile().context // 4)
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
        "Spoken of before": ", ".join(people),
        "True until now": " ".join(fact.text for fact in changed),
        "Assistant": shorten(asked, 80),
        "Person": words,
    }
    lines = []
    for label, line in scene.items():
        if line:
            lines.append(f"{label}: {line}")
    language = language_of(f"{asked} {heard.words}")
    return prompts.dialogue("ucm", f"extract_{language}", scene="\n".join(lines))
