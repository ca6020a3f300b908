"""What to bring to mind for a message. Reading the prompt is what takes the time, so it is little."""

import re
from collections.abc import Iterable, Sequence

from django.db.models import prefetch_related_objects

from core import llm
from core.models import Kind, Message, Passage, Source
from core.search.query import Hit, Query
from engines.llm.request import count_tokens
from engines.text.cleaning import clip
from engines.text.secrets import redact
from engines.text.sentences import split_sentences
from engines.text.terms import overlap, passage_terms
from ucm import recall as fact_recall
from ucm.models import UserFact

# In tokens, for the built-in model and for any other.
MEMORY_TOKENS = {True: 130, False: 700}
FILE_PASSAGES = {True: 1, False: 4}
# How relevant each kind must be by itself. `benchmarks/recall.py` chose these.
RELEVANT: dict[str, float] = {Kind.FACT: 0.2, Kind.MESSAGE: 0.33, Kind.DOCUMENT: 0.2, Kind.NOTE: 0.45}
ABOUT_ME = re.compile(
    r"\b(?:know|remember|learned|sabes?|lembras?)\b.{0,20}\b(?:about me|(?:de|sobre) mim)\b|\bwho am i\b",
    re.IGNORECASE,
)
EXCERPT = 240


def recall(message: Message, shown: Sequence[Message], known: Iterable[Passage]) -> list[Passage]:
    """`shown` are the messages in the prompt, and `known` the passages that it holds already."""
    user, built_in = message.user, llm.is_built_in()
    replied_to = message.reply_to.text[:300] if message.reply_to and not message.reply_to.withheld else ""
    query = Query(user, f"{replied_to} {message.text}".strip(), message.project)
    in_prompt = {each.pk for each in (*shown, message)}
    facts = _facts(message, query)
    covered = in_prompt | _source_ids(facts)
    found = [hit.passage for hit in facts] + _said(query, covered) + _relevant(query.search([Kind.NOTE], 1))
    files = _relevant(query.search([Kind.DOCUMENT], FILE_PASSAGES[built_in])) if message.project else []
    seen = {passage.text for passage in known}
    chosen, room = [], MEMORY_TOKENS[built_in]
    for passage in found:
        if passage.text not in seen and (cost := count_tokens(line(passage, message.text))) <= room:
            chosen.append(passage)
            seen.add(passage.text)
            room -= cost
    return chosen + files


def line(passage: Passage, said: str) -> str:
    """How a passage stands in the prompt that answers `said`."""
    if passage.kind == Kind.DOCUMENT:
        return f'From their file {passage.title}: "{passage.text}"'
    if passage.kind == Kind.FACT:
        return f'They told you: "{passage.text}"'
    words = redact(_excerpt(passage.text, said))
    if passage.kind == Kind.NOTE:
        return f'From your own research notes: "{words}"'
    who = {Message.Role.USER.value: "they", Message.Role.ASSISTANT.value: "you"}.get(passage.speaker, passage.speaker)
    mark = " (OUTDATED, no longer true)" * (isinstance(passage.item, Message) and passage.item.outdated)
    return f'On {passage.at:%Y-%m-%d} {who} said{mark}: "{words}"'


def _facts(message: Message, query: Query) -> list[Hit]:
    if message.user.profile.learns_facts and ABOUT_ME.search(message.text):
        own = UserFact.objects.filter(user=message.user).active().within(message.project)
        newest = own.order_by("-confirmed_at").prefetch_related("passages")[:30]
        return [Hit(passage, 1, 1) for fact in newest for passage in fact.passages.all()]
    hits = [hit for _, hit in fact_recall.ranked(query, 4 if llm.is_built_in() else 8)]
    best = max((hit.relevance for hit in hits), default=0)
    return [hit for hit in hits if hit.relevance >= max(RELEVANT[Kind.FACT], best / 2)]


def _source_ids(facts: list[Hit]) -> set[int]:
    """A recalled fact says what its message did, in fewer words."""
    ids = [hit.passage.object_id for hit in facts]
    sources = Source.objects.filter(content_type=facts[0].passage.content_type_id, object_id__in=ids) if facts else []
    return {source.message_id for source in sources if source.message_id}


def _said(query: Query, covered: set[int]) -> list[Passage]:
    if not query.user.profile.recall:
        return []
    hits = query.search([Kind.MESSAGE], 12 + len(covered))
    passages = [passage for passage in _relevant(hits) if passage.object_id not in covered and _tells(passage.text)]
    prefetch_related_objects(passages, "item")
    # A small model believes whatever it reads, its own old guesses and outdated words included.
    if llm.is_built_in():
        passages = [
            passage
            for passage in passages
            if not getattr(passage.item, "outdated", False)
            and (
                passage.speaker != Message.Role.ASSISTANT
                or re.search(r"\b(?:you|você|tu)\b", query.text, re.IGNORECASE)
            )
        ]
    return passages[: 2 if llm.is_built_in() else 6]


def _relevant(hits: list[Hit]) -> list[Passage]:
    return [hit.passage for hit in hits if hit.relevance >= RELEVANT[hit.passage.kind]]


def _tells(text: str) -> bool:
    """An earlier asking of the same question is the best match for it, and no help."""
    return any(not sentence.endswith("?") and len(passage_terms(sentence)) > 1 for sentence in split_sentences(text))


def _excerpt(text: str, said: str) -> str:
    if len(text) <= EXCERPT:
        return " ".join(text.split())
    sentences = split_sentences(text)
    best = max(range(len(sentences)), key=lambda place: overlap(said, sentences[place]))
    return clip(" ".join(sentences[best:]), EXCERPT)
