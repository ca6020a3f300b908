"""What to bring to mind for a message. Reading the prompt is what takes the time, so it is little."""

from collections import Counter

from django.db.models import Sum
from django.db.models.functions import Length

from chat import overviews, wording
from chat.prompt import Background
from core.inference import llm
from core.models import Kind, Message, Passage, Source
from core.search import parsing
from core.search.query import Hit, Query
from core.talk import reading
from curiosity.models import Note
from engines.llm.request import count_tokens
from engines.reader import Request
from engines.text.sentences import is_question, split_sentences
from engines.text.terms import passage_terms
from ucm import recall as fact_recall

# How relevant each kind must be by itself. `benchmarks/recall.py` chose the first three.
RELEVANT: dict[str, float] = {
    Kind.FACT: 0.25,
    Kind.MESSAGE: 0.35,
    Kind.DOCUMENT: 0.26,
    Kind.NOTE: 0.45,
    Kind.SUMMARY: 0.4,
}
# A question that gathers takes this many of each kind, and messages that are only this relevant.
GATHERED, LOOSELY_RELEVANT = 14, 0.22
# A question in a long conversation takes this many more from its beginning, at that lower bar too.
FROM_THE_BEGINNING = 3
CHARACTERS_A_TOKEN = 3


def recall(message: Message, known: Background) -> list[Passage]:
    """What the prompt does not hold already."""
    profile, request = llm.profile(), reading.request_in(message)
    if profile.needs_help and not message.project and request == Request.COMPANION:
        return []  # Asked about its dog, it would take the person's for its own.
    replied_to = message.reply_to.text[:300] if message.reply_to and not message.reply_to.withheld else ""
    query = Query(message.user, f"{replied_to} {message.text}".strip(), message.project)
    query.leave_out(message)
    gathers = _gathers(query, request)

    overview = overviews.facts_for(message)
    facts = overview or _facts(query, gathers)
    wording.load_items(message.user, facts)
    replayed = {earlier.message.pk for earlier in known.past}
    covered = {message.pk} | replayed | _source_ids(facts)
    found, beginning = list(facts), []
    if not overview:
        hits = _messages_near(query, covered, gathers)
        beginning = _from_the_beginning(message, hits)
        found += [*beginning, *_said(hits, request, gathers), *_summed_up(query), *_findings(query)]

    seen = set(known.texts)
    if profile.needs_help:  # It overlooks what stands at the top of its prompt.
        seen -= set(known.at_the_top)
    if overview or (gathers and profile.needs_help):  # A list is whole only if it stands in one place.
        seen -= {passage.text for passage in facts}
    chosen, room = [], profile.gathering_tokens if gathers or overview or beginning else profile.memory_tokens
    for passage in found:
        if passage.text not in seen and (cost := count_tokens(wording.words(passage, message.text)) + 5) <= room:
            chosen.append(passage)
            seen.add(passage.text)
            room -= cost
    return chosen + _files(query, known, request)


def _gathers(query: Query, request: Request) -> bool:
    """“Which books have I mentioned?” and “What does Mum take?” want a whole list, and not the best few."""
    if request == Request.MEMORY:
        asked = parsing.among_messages(query.text, (), query.user.profile.zone)
        if asked.anything or asked.is_broad:
            return True
    return (request == Request.MEMORY or is_question(query.text)) and bool(query.followed.about_them)


def _facts(query: Query, gathers: bool) -> list[Passage]:
    count = GATHERED if gathers else llm.profile().recalled_facts
    hits = [hit for _, hit in fact_recall.ranked(query, count)]
    best = max((hit.relevance for hit in hits), default=0)
    theirs = query.followed.about_them
    kept = []
    for hit in hits:
        if hit.relevance >= best / 2 or hit.passage.pk in theirs:
            kept.append(hit)
    return _relevant(kept)


def _source_ids(facts: list[Passage]) -> set[int]:
    """A recalled fact says what its message did, in fewer words."""
    ids = [passage.object_id for passage in facts]
    sources = Source.objects.filter(content_type=facts[0].content_type_id, object_id__in=ids) if facts else []
    return {source.message_id for source in sources if source.message_id}


def _messages_near(query: Query, covered: set[int], gathers: bool) -> list[Hit]:
    if not query.user.profile.recall:
        return []
    hits = []
    for hit in query.search([Kind.MESSAGE], (5 * GATHERED if gathers else 12) + len(covered)):
        if hit.relevance >= LOOSELY_RELEVANT and hit.passage.object_id not in covered and _tells(hit.passage.text):
            hits.append(hit)
    wording.load_items(query.user, [hit.passage for hit in hits])
    return hits


def _from_the_beginning(message: Message, hits: list[Hit]) -> list[Passage]:
    """What the person said in this very conversation, and would be in the prompt if that had more room."""
    if not message.conversation.history_from or not is_question(message.text):
        return []
    passages = []
    for hit in hits:
        passage = hit.passage
        is_own = passage.thread == message.conversation_id and passage.speaker == Message.Role.USER
        if is_own and not wording.is_outdated(passage):
            passages.append(passage)
    return passages[:FROM_THE_BEGINNING]


def _said(hits: list[Hit], request: Request, gathers: bool) -> list[Passage]:
    passages = [hit.passage for hit in hits] if gathers else _relevant(hits)
    if llm.profile().needs_help:  # It believes whatever it reads, its own old guesses and outdated words included.
        passages = [passage for passage in passages if _may_be_believed(passage, request)]
    return _from_many_sittings(passages)[:GATHERED] if gathers else passages[: llm.profile().recalled_messages]


def _may_be_believed(passage: Passage, request: Request) -> bool:
    if wording.is_outdated(passage):
        return False
    wants_own = request == Request.QUOTE
    return wants_own or passage.speaker != Message.Role.ASSISTANT


def _from_many_sittings(passages: list[Passage]) -> list[Passage]:
    """The best of each conversation and day comes before the second best of any."""
    taken: Counter[object] = Counter()
    places = {}
    for passage in passages:
        sitting = passage.thread, passage.at.date()
        places[passage] = taken[sitting]
        taken[sitting] += 1
    return sorted(passages, key=places.__getitem__)


def _summed_up(query: Query) -> list[Passage]:
    return _relevant(query.search([Kind.SUMMARY], 2)) if query.user.profile.recall else []


def _findings(query: Query) -> list[Passage]:
    """A question's notes only list memories, which are recalled in their own right."""
    findings = []
    for passage in _relevant(query.search([Kind.NOTE], 4)):
        if isinstance(passage.item, Note) and not passage.item.question_id:
            findings.append(passage)
    return findings[:1]


def _files(query: Query, known: Background, request: Request) -> list[Passage]:
    """The passages that bear most on the message and, if the whole project fits, all that the prompt lacks of it."""
    if query.project is None:
        return []
    best = _relevant(query.search([Kind.DOCUMENT], llm.profile().recalled_file_passages))
    if request == Request.COMPANION or parsing.about(query.text).is_small_talk:
        return best
    whole = Passage.objects.filter(user=query.user, project=query.project, kind=Kind.DOCUMENT)
    if whole.aggregate(size=Sum(Length("text"), default=0))["size"] > CHARACTERS_A_TOKEN * llm.profile().project_tokens:
        return best
    in_prompt = {passage.pk for passage in best}
    for earlier in known.past:
        for passage in earlier.passages:
            in_prompt.add(passage.pk)
    rest = whole.exclude(pk__in=in_prompt).defer("embedding", "terms")
    return [*rest.order_by("pk"), *best]


def _relevant(hits: list[Hit]) -> list[Passage]:
    return [hit.passage for hit in hits if hit.relevance >= RELEVANT[hit.passage.kind]]


def _tells(text: str) -> bool:
    """An earlier asking of the same question is the best match for it, and no help."""
    statements = [sentence for sentence in split_sentences(text) if not sentence.endswith("?")]
    return any(len(passage_terms(statement)) > 1 for statement in statements)
