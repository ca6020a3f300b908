"""Whether a question is worth asking."""

from core.inference import runtime
from core.models import User
from core.search import meaning
from curiosity.leads import Lead, touches
from curiosity.models import Preferences, Question
from engines.judge.tasks import Task
from engines.text.language import language_of
from engines.text.sentences import is_question, split_sentences
from engines.text.terms import adds_details, overlap
from ucm import recall

MAX_WORDS = 99
# `benchmarks/questions.py --pairs` chose this.
REPEAT = 0.7
GROUNDED = 0.25
# A fact answers a question if it is this close in meaning, and holds this share of its words.
ANSWERED_BY_FACT, SHARED_WORDS = 0.7, 1


def flaw(user: User, question: str, lead: Lead) -> str:
    """Why the question must be dropped, if it must."""
    forms = set()
    for sentence in split_sentences(question):
        if is_question(sentence):
            forms.add(runtime.judge().label(Task.QUESTION, sentence))
    if not forms or "closed" in forms or len(question.split()) > MAX_WORDS:
        return "was not an open question"
    if "as-person" in forms or language_of(question) != lead.language:
        return "was not put to you, in your language"
    if adds_details(question, f"{lead.words} {user.username}") or not _is_grounded(question, lead):
        return "was not about what you said"
    if touches(question, Preferences.of(user).avoided):
        return "touched a topic to avoid"
    earlier = Question.objects.filter(user=user).values_list("text", flat=True)
    if meaning.closest(question, list(earlier)) >= REPEAT:
        return "had been asked before"
    return "was already answered by a fact" if _is_known(user, question, lead) else ""


def _is_grounded(question: str, lead: Lead) -> bool:
    return overlap(question, lead.words) > 0 and meaning.closest(question, [lead.words]) >= GROUNDED


def _is_known(user: User, question: str, lead: Lead) -> bool:
    if lead.angle:  # Those ask about a fact on purpose.
        return False
    for fact in recall.recall(user, question, k=3):
        is_near = meaning.closest(question, [fact.text]) >= ANSWERED_BY_FACT
        if is_near and overlap(question, fact.text) >= SHARED_WORDS:
            return True
    return False
