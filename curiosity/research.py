"""Notes on what is already known around a question."""

import re

from pydantic import BaseModel

from core import audit
from core.forgetting import still_stand
from core.inference import llm, prompts
from core.memory_lock import changes_memory
from core.models import Owned, User
from core.search.indexing import index
from core.talk import markdown
from curiosity.evidence import Evidence, gather
from curiosity.models import Note, Question
from engines.llm.request import Request
from engines.text.cleaning import clip, storable
from engines.text.terms import overlap, passage_terms

MIN_TOPICS, MAX_TOPICS, MAX_WORDS, MEMORIES_PER_TOPIC = 2, 3, 4, 5


class Topics(BaseModel):
    topics: list[str]


def research(question: Question) -> str:
    found: dict[str, Evidence] = {}
    problem = ""
    for topic in _topics(question):
        # A search server that has just refused is not asked again.
        found[topic] = gather(question.user, topic, limit=MEMORIES_PER_TOPIC, web=not problem)
        problem = problem or found[topic].web_problem
    if not _keep_note(question.user, question.pk, found):
        return "Something was forgotten while it was being researched."
    return f"Wrote research notes. {problem}".strip()


@changes_memory
def _keep_note(user: User, question_id: int, found: dict[str, Evidence]) -> bool:
    question = Question.objects.filter(pk=question_id).first()
    memories: list[Owned] = []
    for evidence in found.values():
        memories += evidence.memories
    if question is None or not still_stand(memories):
        return False
    note = Note.objects.create(
        user=user,
        question=question,
        title=f"Research notes: {clip(question.text, 100)}",
        text=_write_up(question, found),
        gist=_gist(found),
    )
    for memory in memories:
        note.cite(memory)
    index(user, [note])
    audit.record("curiosity_research_completed", user, actor="curiosity-researcher", questionId=question.key)
    return True


def _gist(found: dict[str, Evidence]) -> str:
    """What the person's memories say, or else what the web does."""
    clues = {}
    for evidence in found.values():
        for clue in evidence.clues:
            clues[clue.words] = clue
    remembered = [clue.words for clue in clues.values() if clue.memory]
    return clip(" / ".join(remembered) or " / ".join(clues), 240)


def _topics(question: Question) -> list[str]:
    """The words that the question took from the person, unless a configured model names better ones."""
    topics = [] if llm.background_profile().needs_help else _named_by_model(question)
    said = " ".join(question.sources.values_list("quote", flat=True))
    words = re.findall(r"\b\w{3,30}\b", question.text)
    for word in sorted(words, key=lambda word: (overlap(word, said), len(word)), reverse=True):
        if len(topics) < MIN_TOPICS and passage_terms(word) and not overlap(word, " ".join(topics)):
            topics.append(word)
    return topics[:MAX_TOPICS]


def _named_by_model(question: Question) -> list[str]:
    request = Request(prompts.dialogue("curiosity", "topics", question=question.text), 60)
    topics: list[str] = []
    for named in llm.ask(question.user, "research", request, Topics).topics:
        topic = clip(storable(named), 60)
        # A small model copies the prompt's example, or the whole question, which must not go to the web.
        if topic not in topics and overlap(topic, question.text) and len(topic.split()) <= MAX_WORDS:
            topics.append(topic)
    return topics


def _write_up(question: Question, found: dict[str, Evidence]) -> str:
    parts = [
        f"# Research Notes for Question: {question.key}",
        "## Question",
        markdown.escape(question.text),
        "## Related Memories",
    ]
    for topic, evidence in found.items():
        lines = "\n".join(clue.line for clue in evidence.clues)
        parts += [f"### Topic: {markdown.escape(topic)}", lines or "Nothing found.", evidence.web_problem]
    return "\n\n".join(filter(None, parts))
