"""Whether a message bears out a fact, in which words, and where the fact applies."""

import re

from core import runtime
from core.models import Message
from engines.judge import Remark
from engines.text.authorship import split_clauses
from engines.text.secrets import has_secret
from engines.text.sentences import split_sentences
from engines.text.terms import adds_details, overlap, passage_terms
from ucm import thresholds
from ucm.facts import Statement
from ucm.models import MAX_LENGTH

ERRAND = re.compile(
    r"(?!.*\b(?:always|never|every|whenever|all)\b)(?:help me|draft|explain|convert|find|suggest|here (?:is|are)) ",
    re.IGNORECASE,
)
# A short fact that ends like this means nothing without its message.
DANGLING = re.compile(r"\b(?:there|it|them|that|got the \w+)(?: now| too)?\W*$", re.IGNORECASE)
EVERYWHERE = re.compile(
    r"\b(?:every (?:conversation|chat|project)|all (?:my )?(?:projects|conversations)|not just this|todos os projetos)\b",
    re.IGNORECASE,
)


def weigh(message: Message, remarks: list[Remark], text: str) -> Statement | None:
    """A candidate with the words that it rests on, and how sure the judge is. None if it is plainly unfit."""
    remark = max(remarks, key=lambda each: overlap(text, each.text))
    is_one_word = text.isascii() and len(text.split()) < 2  # Some scripts have no spaces.
    if is_one_word or len(text) > MAX_LENGTH - 40 or text.endswith("?"):
        return None
    if DANGLING.search(text) and len(passage_terms(text)) <= 2:
        return None
    if ERRAND.match(text) or has_secret(text) or _invents(text, remark):
        return None
    verdict = runtime.judge().weigh_fact(remark, text)
    sentence = max(split_sentences(remark.text), key=lambda each: overlap(text, each))
    return Statement(
        text=text,
        project=message.project if verdict.project >= thresholds.PROJECT and not EVERYWHERE.search(sentence) else None,
        at=message.at,
        confidence=verdict.keep,
        message=message,
        quote=sentence if overlap(text, sentence) >= overlap(text, remark.text) > 0 else remark.text,
        clause=max(split_clauses(sentence), key=lambda each: overlap(text, each), default=""),
    )


def _invents(text: str, remark: Remark) -> bool:
    """A small model copies its examples, and the companion's own words. Of those only a question can ground a fact."""
    asked = " ".join(sentence for sentence in split_sentences(remark.prompt) if sentence.endswith("?"))
    is_grounded = overlap(text, f"{remark.project} {asked} {remark.text}")
    return not is_grounded or adds_details(text, f"{remark.project} {remark.prompt} {remark.text}")
