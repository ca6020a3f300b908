"""Searches everything that Kith holds about a person for one subject."""

from dataclasses import dataclass, field

from django.db.models import Q

from core.errors import InvalidError
from core.forgetting import matching
from core.forgetting.holders import Holder, all_holders
from core.forgetting.matching import Subject
from core.models import Derived, Kind, Message, Owned, Passage, User
from core.search import scanning
from engines.text.cleaning import storable
from engines.text.terms import content_words

MAX_ABOUT = 500
# For each kind, this many rows are read for their meaning besides those that hold the subject's words.
NEAREST, UNINDEXED = 20, 100
PARTLY_WORDED, FOLLOWING = 40, 60
JUDGED, MAX_RELATED = 30, 15


@dataclass
class Findings:
    sure: list[Owned] = field(default_factory=list)
    # These may be about it, or about something near it. They go only if the person picks them.
    related: list[Owned] = field(default_factory=list)
    # Files that mention it. They are the person's own documents, and stay.
    files: list[Owned] = field(default_factory=list)

    def __add__(self, other: "Findings") -> "Findings":
        sure = list(dict.fromkeys(self.sure + other.sure))
        related = [row for row in dict.fromkeys(self.related + other.related) if row not in sure]
        return Findings(sure, related, list(dict.fromkeys(self.files + other.files)))


@dataclass(frozen=True)
class _Forgettable:
    holder: Holder
    pk: int
    text: str
    share: float


def find(user: User, about: str, *, withheld_too: bool = False) -> Findings:
    """It reads every project, and works whatever the person has switched off."""
    subject = Subject(checked_subject(about))
    candidates: list[_Forgettable] = []
    for holder in all_holders():
        candidates += _indexed(user, holder, subject) + _unindexed(user, holder, subject, withheld_too)
    sure, unsure = [], []
    for candidate in candidates:
        if candidate.share >= matching.SURE_WORDS:
            sure.append(candidate)
        else:
            unsure.append(candidate)
    implied, related = _by_meaning(subject, unsure)

    order = [holder.model for holder in all_holders()]
    plain = _rows(sure + implied)
    plain += _parts_of_it(subject, plain, unsure)
    sure_rows = sorted(plain + _replies_that_go_on(subject, plain), key=lambda row: (order.index(type(row)), row.pk))
    related_rows = [row for row in _rows(related) if row not in sure_rows]
    return Findings(sure_rows, related_rows[:MAX_RELATED], _files(user, subject))


def checked_subject(about: str) -> str:
    about = " ".join(storable(about).split())
    if not content_words(about) or len(about) > MAX_ABOUT:
        raise InvalidError(f"Say what to forget in a few words, up to {MAX_ABOUT} characters: “my asthma”.")
    return about


def _indexed(user: User, holder: Holder, subject: Subject) -> list[_Forgettable]:
    if not holder.indexed_as:
        return []
    snapshot = scanning.whole_snapshot(user.pk, holder.indexed_as)
    shares = scanning.holding_words(snapshot, subject.words, matching.RELATED_WORDS)
    ranked = sorted(shares, key=lambda pk: (-shares[pk], -pk))
    sure = sum(share >= matching.SURE_WORDS for share in shares.values())
    ids = [*ranked[: sure + PARTLY_WORDED], *scanning.nearest(snapshot, subject.about, NEAREST)]
    passages = Passage.objects.filter(user=user, pk__in=ids, object_id__in=holder.rows(user).values("pk"))
    candidates = []
    for pk, object_id, text in passages.values_list("pk", "object_id", "text"):
        candidates.append(_Forgettable(holder, object_id, text, shares.get(pk, 0)))
    return candidates


def _unindexed(user: User, holder: Holder, subject: Subject, withheld_too: bool) -> list[_Forgettable]:
    """Such as a fact that has become history, or talk that was off the record."""
    rows = holder.rows(user).filter(passages=None) if holder.indexed_as else holder.rows(user)
    if holder.model is Message and not withheld_too:
        rows = rows.filter(withheld=False)
    candidates = []
    for place, (pk, *values) in enumerate(rows.order_by("-pk").values_list("pk", *holder.fields).iterator()):
        text = "\n".join(dict.fromkeys(str(value) for value in values if value))
        share = subject.share_in(text)
        if holder.needs_every_word and share < 1:
            continue
        if text.strip() and (share >= matching.RELATED_WORDS or place < UNINDEXED):
            candidates.append(_Forgettable(holder, pk, text, share))
    return candidates


def _by_meaning(subject: Subject, candidates: list[_Forgettable]) -> tuple[list[_Forgettable], list[_Forgettable]]:
    """Those that tell the same in other words, and those that are only related, closest first."""
    read = []
    for candidate in candidates:
        closeness, sentence = subject.nearest_sentence(candidate.text)
        read.append((closeness, sentence, candidate))
    read.sort(key=lambda each: -each[0])
    implied, related = [], []
    for place, (closeness, sentence, candidate) in enumerate(read):
        is_close = closeness >= matching.RELATED_MEANING
        if is_close and place < JUDGED and subject.is_implied_by(sentence):
            implied.append(candidate)
        elif is_close or candidate.share >= matching.RELATED_WORDS:
            related.append(candidate)
    return implied, related


def _parts_of_it(subject: Subject, found: list[Owned], unsure: list[_Forgettable]) -> list[Owned]:
    """“My insomnia and the therapy” was one message, but became two facts that each hold only half of the words."""
    messages = [row for row in found if isinstance(row, Message)]
    sharing = [candidate for candidate in unsure if subject.shares_a_topic_with(candidate.text)]
    parts: list[Owned] = []
    for row in _rows(sharing):
        if isinstance(row, Derived) and row not in found and row.sources.filter(message__in=messages).exists():
            parts.append(row)
    return parts


def _replies_that_go_on(subject: Subject, found: list[Owned]) -> list[Owned]:
    """With the subject in its prompt, a model speaks of it in words of its own. Less closeness will do for those."""
    messages = [row for row in found if isinstance(row, Message)]
    firsts = {}
    for message in sorted(messages, key=lambda message: -message.pk):
        firsts[message.conversation_id] = message.pk
    later = Q(pk__in=[])
    for conversation_id, first in firsts.items():
        later |= Q(conversation=conversation_id, pk__gt=first)
    message_ids = [message.pk for message in messages]
    replies = Message.objects.usable().filter(later, role=Message.Role.ASSISTANT).exclude(pk__in=message_ids)
    going_on: list[Owned] = []
    for reply in replies[:FOLLOWING]:
        closeness, _ = subject.nearest_sentence(reply.text)
        if closeness >= matching.GOES_ON:
            going_on.append(reply)
    return going_on


def _rows(candidates: list[_Forgettable]) -> list[Owned]:
    """In the candidates' order, each once."""
    ids: dict[type[Owned], list[int]] = {}
    for candidate in candidates:
        ids.setdefault(candidate.holder.model, []).append(candidate.pk)
    stored: dict[type[Owned], dict[int, Owned]] = {}
    for model, pks in ids.items():
        stored[model] = model._base_manager.in_bulk(pks)
    rows = []
    for candidate in candidates:
        if row := stored[candidate.holder.model].get(candidate.pk):
            rows.append(row)
    return list(dict.fromkeys(rows))


def _files(user: User, subject: Subject) -> list[Owned]:
    ids = scanning.holding_words(scanning.whole_snapshot(user.pk, Kind.DOCUMENT), subject.words, matching.SURE_WORDS)
    passages = Passage.objects.filter(user=user, pk__in=ids).defer("embedding", "terms").prefetch_related("item")
    files = [passage.item for passage in passages.order_by("pk") if passage.item]
    return list(dict.fromkeys(files))
