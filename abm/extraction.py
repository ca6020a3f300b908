"""Finds what a reply says about the companion itself, and which of it may be a model's slip."""

from dataclasses import dataclass

from abm import thresholds
from abm.models import MAX_LENGTH, ABMItem
from abm.voice import OwnVoice
from core.inference import llm, runtime
from core.talk import reading
from engines.judge import likeliest
from engines.judge.tasks import Task, plain
from engines.reader import Request
from engines.text.cleaning import clip
from engines.text.sentences import stream_sentences
from engines.text.terms import overlap

MAX_PER_REPLY = 5
UNASKED = "Nobody asked, and it has said so only once."
DOUBTS = {
    "name": "Only you can rename it.",
    "memory": "Kith does remember, and reads project files.",
    "tool": "Kith has no tool for this.",
    "life": "An AI has no such life.",
    "person": "It says something about you too.",
}


@dataclass(frozen=True)
class FoundClaim:
    type: str
    text: str
    confidence: float
    doubt: str


def extract(reply: str, prompt: str = "", *, in_project: bool = False) -> list[FoundClaim]:
    """`prompt` is the person's message that the reply answers."""
    request = reading.skim(prompt).request if prompt else Request.NONE
    if request == Request.TEXT:
        return []
    voice, found = OwnVoice(), []
    for sentence in stream_sentences([reply]):
        words = voice.words(sentence)
        if not words or words.endswith(("?", "？", ":")) or "…" in words:
            continue
        probabilities = runtime.judge().claim_type(words)
        confidence = 1 - probabilities.pop("none")
        kind = likeliest(probabilities)
        if confidence >= thresholds.IS_CLAIM:
            doubt = _doubt(kind, words, prompt, request)
            if in_project and not doubt:
                doubt = "It may hold only for the project that was open."
            found.append(FoundClaim(kind, clip(words, MAX_LENGTH), confidence, doubt))
    return found[:MAX_PER_REPLY]


def _doubt(kind: str, sentence: str, prompt: str, request: Request) -> str:
    """Why a claim must wait for review, if it must."""
    if request == Request.PLAY or (overlap(sentence, prompt) >= 0.8 and not prompt.rstrip().endswith("?")):
        return "It may only be repeating what it was told."
    probabilities = runtime.judge().ask(Task.DOUBT, plain(sentence))
    if 1 - probabilities.pop("none") >= thresholds.DOUBTED:
        return DOUBTS[likeliest(probabilities)]
    if kind == ABMItem.Type.TOOLS:  # What it can do comes from what is wired in.
        return DOUBTS["tool"]
    # The built-in model mirrors the person: told of chess, it is a fan too.
    return UNASKED if llm.profile().needs_help and request != Request.COMPANION else ""
