"""Thinking of a question, and putting it in the chat."""

from dataclasses import dataclass

import numpy as np
from django.utils import timezone
from pydantic import BaseModel

from abm import canon
from abm.guard import guard_for
from core import audit
from core.forgetting import still_stand
from core.inference import llm, prompts
from core.memory_lock import changes_memory
from core.models import User
from core.talk import conversations
from curiosity import pacing, quality, templates
from curiosity.leads import Lead, leads
from curiosity.models import Preferences, Question, Template
from engines.llm.request import Request
from engines.text.cleaning import storable
from engines.text.sentences import stream_sentences

MAX_DRAFTS = 3
PLAIN_ANGLE = "Ask why or how."


class Drafted(BaseModel):
    question: str


@dataclass(frozen=True)
class Draft:
    text: str
    lead: Lead
    template: Template | None


def ask(user: User, *, invited: bool = True) -> str:
    """Ask one question if there is a good one, and say what happened."""
    # The person may come back while others are being served, or while the model thinks.
    if reason := pacing.reason_for_silence_now(user, invited=invited):
        return reason
    draft = compose(user, invited=invited)
    return pacing.reason_for_silence_now(user, invited=invited, drafted=True) or pose(user, draft)


def compose(user: User, *, invited: bool = True) -> Draft | str:
    """A question, or the reason why there is none."""
    if reason := pacing.reason_not_to_ask(user):
        return reason
    rng = np.random.default_rng()
    anything_goes = (
        invited or not Preferences.of(user).back_off or not Question.objects.filter(user=user).pending().exists()
    )
    found = []
    for lead in leads(user, rng):
        if anything_goes or not lead.is_dull:
            found.append(lead)
            if len(found) == MAX_DRAFTS:
                break
    flaw = ""
    for lead in (found * MAX_DRAFTS)[:MAX_DRAFTS]:
        template = None if lead.angle else templates.pick(user, Template.Purpose.QUESTION, rng)
        text = _draft(user, lead, lead.angle or (template.instruction if template else PLAIN_ANGLE))
        if not (flaw := quality.flaw(user, text, lead) or _out_of_character(user, text)):
            return Draft(text, lead, template)
    return f"No draft was good enough: the last {flaw}." if flaw else "There is nothing new to ask about."


@changes_memory
def pose(user: User, draft: Draft | str) -> str:
    if isinstance(draft, str):
        return draft
    if not still_stand(seed for seed, _ in draft.lead.seeds):
        return "What the question was about has been forgotten."
    if draft.lead.is_outdated():
        return "What the question was about is no longer true."
    if Question.objects.filter(user=user, text=draft.text).exists():
        return "That question has just been asked."
    question = Question.objects.create(
        user=user,
        message=conversations.announce(user, draft.text),
        text=draft.text,
        about=draft.lead.about,
        priority=draft.lead.priority,
        template=draft.template,
        asked_at=timezone.now(),
        trust_level=user.profile.trust_level,
        autonomy_mode=user.profile.autonomy_mode,
    )
    for seed, words in draft.lead.seeds:
        question.cite(seed, words)
    details = {"questionId": question.key, "trust": question.trust_level, "autonomy": question.autonomy_mode}
    audit.record("curiosity_question_asked", user, actor="curiosity-service", **details)
    return "Asked a question."


def _draft(user: User, lead: Lead, angle: str) -> str:
    said = "\n".join(f'They said: "{words}"' for _, words in lead.seeds)
    messages = prompts.dialogue(
        "curiosity", f"question_{lead.language}", canon=canon.current(user).text, said=said, angle=angle
    )
    request = Request(messages, 150, llm.background_profile().question_temperature)
    text = llm.ask(user, "question", request, Drafted).question
    return " ".join(storable(text).split())


def _out_of_character(user: User, text: str) -> str:
    guard = guard_for(user)
    if any(guard.objection(sentence) for sentence in stream_sentences([text])):
        return "went against the companion's own words"
    return ""
