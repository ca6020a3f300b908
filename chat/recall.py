"""What to bring to mind for a message. Reading the prompt is what takes the time, so it is little."""

from chat import wording
from chat.prompt import Background
from core import llm, reading
from core.models import Kind, Message, Passage, Source
from core.search.query import Hit, Query
from curiosity.models import Note
from engines.llm.request import count_tokens
from engines.reader import Request
from engines.text.sentences import split_sentences
from engines.text.terms import passage_terms
from ucm import recall as fact_recall
from ucm.models import UserFact

# How relevant each kind must be by itself. `benchmarks/recall.py` chose all but the last.
RELEVANT: dict[str, float] = {Kind.FACT: 0.25, Kind.MESSAGE: 0.35, Kind.DOCUMENT: 0.26, Kind.NOTE: 0.45}


def recall(message: Message, known: Background) -> list[Passage]:
    """What the prompt does not hold already."""
    user, profile, request = message.user, llm.profile(), reading.request_in(message)
    if profile.needs_help and not message.project and request == Request.COMPANION:
        return []  # Asked about its dog, it would take the person's for its own.
    replied_to = message.reply_to.text[:300] if message.reply_to and not message.reply_to.withheld else ""
    query = Query(user, f"{replied_to} {message.text}".strip(), message.project)
    wording.load_items(facts := _facts(message, query))
    covered = {message.pk, *(each.message.pk for each in known.past)} | _source_ids(facts)
    found = [*facts, *_said(query, covered, request), *_findings(query)]
    files = _relevant(query.search([Kind.DOCUMENT], profile.recalled_file_passages)) if message.project else []
    # A small model overlooks what stands at the top of its prompt.
    seen = set(known.texts) - {fact.text for fact in known.standing if profile.needs_help}
    chosen, room = [], profile.memory_tokens
    for passage in found:
        if passage.text not in seen and (cost := count_tokens(wording.words(passage, message.text)) + 5) <= room:
            chosen.append(passage)
            seen.add(passage.text)
            room -= cost
    return chosen + files


def _facts(message: Message, query: Query) -> list[Passage]:
    if message.user.profile.learns_facts and reading.request_in(message) == Request.PROFILE:
        own = UserFact.objects.filter(user=message.user).active().within(message.project)
        newest = own.order_by("-confirmed_at").prefetch_related("passages")[:30]
        return [passage for fact in newest for passage in fact.passages.all()]
    hits = [hit for _, hit in fact_recall.ranked(query, llm.profile().recalled_facts)]
    best = max((hit.relevance for hit in hits), default=0)
    return _relevant([hit for hit in hits if hit.relevance >= best / 2])


def _source_ids(facts: list[Passage]) -> set[int]:
    """A recalled fact says what its message did, in fewer words."""
    ids = [passage.object_id for passage in facts]
    sources = Source.objects.filter(content_type=facts[0].content_type_id, object_id__in=ids) if facts else []
    return {source.message_id for source in sources if source.message_id}


def _said(query: Query, covered: set[int], request: Request) -> list[Passage]:
    if not query.user.profile.recall:
        return []
    hits = query.search([Kind.MESSAGE], 12 + len(covered))
    passages = [passage for passage in _relevant(hits) if passage.object_id not in covered and _tells(passage.text)]
    wording.load_items(passages)
    if llm.profile().needs_help:  # It believes whatever it reads, its own old guesses and outdated words included.
        wants_own = request == Request.QUOTE
        passages = [
            passage
            for passage in passages
            if not wording.is_outdated(passage) and (wants_own or passage.speaker != Message.Role.ASSISTANT)
        ]
    return passages[: llm.profile().recalled_messages]


def _findings(query: Query) -> list[Passage]:
    """A question's notes only list memories, which are recalled in their own right."""
    passages = _relevant(query.search([Kind.NOTE], 4))
    return [each for each in passages if isinstance(each.item, Note) and not each.item.question_id][:1]


def _relevant(hits: list[Hit]) -> list[Passage]:
    return [hit.passage for hit in hits if hit.relevance >= RELEVANT[hit.passage.kind]]


def _tells(text: str) -> bool:
    """An earlier asking of the same question is the best match for it, and no help."""
    return any(not sentence.endswith("?") and len(passage_terms(sentence)) > 1 for sentence in split_sentences(text))
