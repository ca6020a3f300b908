"""Claims that a sentence breaks by its form and not by what it says: an emoji, an exclamation mark, a language.

The form is plain to see. Whether a claim refuses it is for the judge.
"""

import re
from collections.abc import Iterator, Sequence

from abm import thresholds
from core.inference import runtime
from core.memory_lock import slow
from core.search.meaning import closeness
from engines.text.language import NAMES, guess

EMOJI = re.compile(r" ?[\U0001f300-\U0001faff\u2600-\u27bf][\u200d\ufe0f]*")
NO_EMOJIS, NO_EXCLAMATIONS = "I don't use emojis.", "I don't use exclamation marks."
# A shorter sentence does not show its language.
ENOUGH_LETTERS, SURE_OF_LANGUAGE = 25, 0.9


def broken_by(sentence: str, claims: Sequence[str]) -> set[str]:
    broken: set[str] = set()
    for rule in _rules_broken_by(sentence):
        broken.update(_stating(rule, tuple(claims)))
    return broken


def mended(claim: str, sentence: str) -> str | None:
    """The sentence without its emojis, if they are what the claim has against it."""
    return EMOJI.sub("", sentence) if EMOJI.search(sentence) and _stating(NO_EMOJIS, (claim,)) else None


def _rules_broken_by(sentence: str) -> Iterator[str]:
    if EMOJI.search(sentence):
        yield NO_EMOJIS
    if "!" in sentence:
        yield NO_EXCLAMATIONS
    if len(sentence) >= ENOUGH_LETTERS and (code := guess(sentence, SURE_OF_LANGUAGE)):
        for other, name in NAMES.items():
            if other != code:
                yield f"I always answer in {name.title()}."


@slow
def _stating(rule: str, claims: tuple[str, ...]) -> list[str]:
    stating = []
    for claim, how_close in zip(claims, closeness(rule, claims), strict=True):
        is_near = how_close >= thresholds.NEAR_RULE
        if is_near and (claim == rule or runtime.judge().implies(claim, rule) >= thresholds.STATES_RULE):
            stating.append(claim)
    return stating
