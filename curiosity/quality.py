"""Whether a question is worth asking."""

import re

from core.models import User
from core.search import meaning
from curiosity.leads import Lead, touches
from curiosity.models import Preferences, Question
from engines.text.cleaning import fold
from engines.text.language import language_of
from engines.text.sentences import split_sentences
from engines.text.terms import adds_details, overlap
from ucm import recall

MAX_WORDS = 99
# `benchmarks/questions.py --pairs` chose this.
REPEAT = 0.7
GROUNDED = 0.25
ANSWERED_BY_FACT = 0.8

# These are matched against folded text.
OPEN = re.compile(
    r"(?:^|[,;:—–] ?|\band )(?:why|how(?! (?:many|much|often|long|old|far|about)\b)|in what ways?|"
    r"what(?:'s| is| was)? (?:it |do |did |does |has |have |would |made|makes|dr[ae]w|led|got|keeps|first|inspired|sparked|the (?:story|best|hardest))|"
    r"como|por ?que|o que|de que (?:forma|modo|maneira))"
)
CLOSED = re.compile(r"(?:do|does|did|is|are|was|were|have|has|can|could|will|would|should)\b")
SPEAKS_AS_PERSON = re.compile(r"\b(?:my|(?:do|did|can|should|have|am|would) i|meu|minha)\b")


def flaw(user: User, question: str, lead: Lead) -> str:
    """Why the question must be dropped, if it must."""
    asking = [fold(sentence) for sentence in split_sentences(question) if sentence.endswith("?")]
    if not asking or len(question.split()) > MAX_WORDS or not all(map(_is_open, asking)):
        return "was not an open question"
    if SPEAKS_AS_PERSON.search(fold(question)) or language_of(question) != lead.language:
        return "was not put to you, in your language"
    if adds_details(question, f"{lead.words} {user.username}") or not _is_grounded(question, lead):
        return "was not about what you said"
    if touches(question, Preferences.of(user).avoided):
        return "touched a topic to avoid"
    earlier = Question.objects.filter(user=user).values_list("text", flat=True)
    if meaning.closest(question, list(earlier)) >= REPEAT:
        return "had been asked before"
    return "was already answered by a fact" if _is_known(user, question, lead) else ""


def _is_open(sentence: str) -> bool:
    return bool(OPEN.search(sentence)) and not CLOSED.match(sentence)


def _is_grounded(question: str, lead: Lead) -> bool:
    return overlap(question, lead.words) > 0 and meaning.closest(question, [lead.words]) >= GROUNDED


def _is_known(user: User, question: str, lead: Lead) -> bool:
    if lead.angle:  # Those ask about a fact on purpose.
        return False
    facts = [fact.text for fact in recall.recall(user, question, k=3)]
    explains = [text for text in facts if re.search(r"\b(?:because|porque)\b", text) and overlap(question, text) >= 0.6]
    return bool(explains) or any(
        overlap(question, text) == 1 for text in facts if meaning.closest(question, [text]) >= ANSWERED_BY_FACT
    )
