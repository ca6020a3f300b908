"""What there is to ask about, drawn from all the memories."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta

import numpy as np
from django.contrib.contenttypes.models import ContentType
from django.db.models import Model, QuerySet
from django.db.models.functions import TruncDate
from django.utils import timezone

from core.inference import runtime
from core.models import Message, Owned, Source, User
from core.search import meaning
from core.talk import reading
from curiosity import people
from curiosity.models import Preferences, Question
from engines.judge import Remark
from engines.reader import Request, Tag
from engines.text.cleaning import clip
from engines.text.language import Language, language_of
from engines.text.secret_shapes import HIDDEN
from engines.text.sentences import is_question, split_sentences
from engines.text.terms import overlap, passage_terms
from interests import structure, suggestions
from interests.models import Concept
from ucm import requests
from ucm.models import UserFact

About = Question.About

RECENT, SAMPLED, CONSIDERED = timedelta(days=7), 5, 40
STALE_AFTER = timedelta(days=180)
# How close in meaning a text must be to a topic to count as being about it.
ON_TOPIC = 0.33
# A lead that is this close to one of the week's questions, or to its source, is nothing new. `benchmarks/month.py` chose it.
SAME_SUBJECT = 0.5
# How often an interest, a bridge or an old fact comes before the week's messages.
FROM_AFAR = 0.3


@dataclass(frozen=True)
class Lead:
    about: str
    seeds: Sequence[tuple[Owned, str]]  # Each memory, and the words of it that the model is shown.
    priority: int = Question.Priority.NORMAL
    angle: str = ""  # Without one, a template gives it.
    is_slight: bool = False  # It tells nothing lasting about the person, or nothing new.

    @property
    def words(self) -> str:
        return " ".join(words for _, words in self.seeds)

    @property
    def language(self) -> Language:
        return language_of(self.words)

    @property
    def is_dull(self) -> bool:
        """Small talk, a request or a dislike is little reason to start a conversation."""
        if self.is_slight or self.about not in (About.MEMORY, About.INTEREST):
            return self.is_slight
        read = reading.read(self.words)
        only_dislikes = bool(read.tagged(Tag.DISLIKES)) and not read.tagged(Tag.LIKES)
        only_asks = all(is_question(each) for each in split_sentences(self.words))
        return only_dislikes or only_asks or read.request != Request.NONE

    def is_outdated(self) -> bool:
        """Whether a fact behind it has ended or been corrected since it was drawn."""
        message_ids, facts = [], []
        for seed, _ in self.seeds:
            if isinstance(seed, Message):
                message_ids.append(seed.pk)
            elif isinstance(seed, UserFact):
                facts.append(seed)
        if Message.objects.filter(pk__in=message_ids, outdated=True).exists():
            return True
        return not all(UserFact.objects.active().filter(pk=fact.pk, text=fact.text).exists() for fact in facts)


def leads(user: User, rng: np.random.Generator) -> Iterator[Lead]:
    """Best first, and none on a topic to avoid."""
    wishes = Preferences.of(user)
    near, far = [*_memories(user, wishes, rng)], [*_interests(user, rng), *_stale_facts(user)]
    far = [far[place] for place in rng.permutation(len(far))]
    ordinary = far[:1] + near + far[1:] if rng.random() < FROM_AFAR else near + far
    lately = _asked_lately(user)
    for place, lead in enumerate(ordinary):
        if meaning.closest(lead.words, lately) >= SAME_SUBJECT:
            ordinary[place] = replace(lead, is_slight=True)
    ordinary.sort(key=lambda lead: (not touches(lead.words, wishes.preferred), lead.is_dull))
    muted = list(Concept.objects.filter(user=user, muted=True).values_list("label", flat=True))
    best_first = [*_events(user), *_conflicts(user), *_people(user), *ordinary]
    return _allowed(best_first, wishes, muted)


def _asked_lately(user: User) -> list[str]:
    """The week's questions, and the words that they were about."""
    this_week = Question.objects.filter(user=user, asked_at__gt=timezone.now() - RECENT)
    lately = []
    for text, quote in this_week.values_list("text", "sources__quote"):
        if text:
            lately.append(text)
        if quote:
            lately.append(quote)
    return lately


def _allowed(candidates: list[Lead], wishes: Preferences, muted: list[str]) -> Iterator[Lead]:
    for lead in candidates:
        if touches(lead.words, wishes.avoided):
            continue
        if not any(overlap(label, lead.words) == 1 for label in muted):
            yield lead


def touches(text: str, topics: Sequence[str]) -> bool:
    return any(overlap(topic, text) == 1 for topic in topics) or meaning.closest(text, topics) >= ON_TOPIC


def _memories(user: User, wishes: Preferences, rng: np.random.Generator) -> Iterator[Lead]:
    """A sample of the week's messages, which favours those that tell most about the person."""
    said = Message.objects.usable().by_person().filter(user=user, project=None, conversation__off_record=False)
    recent = said.filter(outdated=False, at__gt=timezone.now() - RECENT).order_by("-at")
    asked = _asked_about(user).filter(message__isnull=False).values("message")
    candidates = []
    for message in recent.exclude(pk__in=asked)[:CONSIDERED]:
        words = _worth_asking_about(message)
        if len(passage_terms(words)) >= 2 and HIDDEN not in words and not requests.asks_to_forget(message):
            candidates.append((message, words))
    draws, telling = {}, []
    for message, words in candidates:
        draw = runtime.judge().states_fact(Remark(words))
        if touches(words, wishes.preferred):
            draw += 1
        draws[message, words] = draw
        if draw >= 0.5 or len(passage_terms(words)) >= 4:
            telling.append((message, words))
    for seed in sorted(telling, key=lambda seed: -draws[seed] - 0.6 * rng.random())[:SAMPLED]:
        yield Lead(About.MEMORY, [seed], is_slight=draws[seed] < 0.5)


def _worth_asking_about(message: Message) -> str:
    """A name, a standing instruction or a remark about the companion is nothing to wonder about."""
    read = reading.read(message.text)
    standing = read.tagged(Tag.STANDING)
    sentences = []
    for sentence in split_sentences(read.own_words):
        if any(part.text in sentence for part in standing):
            continue
        if read.request != Request.COMPANION or any(part.text in sentence for part in read.own(Tag.FACT)):
            sentences.append(sentence)
    return clip(" ".join(sentences), 400)


def _interests(user: User, rng: np.random.Generator) -> Iterator[Lead]:
    asked = set(_asked_ids(user, Concept, About.INTEREST))
    for suggestion in suggestions.suggest(user, 3, rng):
        if suggestion.concept.pk not in asked and (seed := _interest(suggestion.concept)):
            yield Lead(About.INTEREST, [seed])
    bridged = set(_asked_ids(user, Concept, About.BRIDGE))
    for bridge in structure.bridges(structure.network(user), 3) if user.profile.interests else []:
        seeds = list(filter(None, map(_interest, (bridge.one, bridge.other))))
        if len(seeds) == 2 and not {bridge.one.pk, bridge.other.pk} <= bridged:
            angle = f"Ask how {bridge.one} and {bridge.other} connect for them."
            yield Lead(About.BRIDGE, seeds, Question.Priority.LOW, angle)


def _interest(concept: Concept) -> tuple[Concept, str] | None:
    """A question goes to a general conversation, so words that were said inside a project stay out of it."""
    general = concept.sources.filter(message__project=None, message__withheld=False, message__outdated=False)
    if source := general.last():
        return concept, source.quote
    return (concept, f"I'm interested in {concept}.") if concept.by_hand else None


def _events(user: User) -> Iterator[Lead]:
    today = timezone.localdate(timezone=user.profile.zone)
    passed = (
        _facts(user, About.EVENT)
        .exclude(occasion=UserFact.Occasion.GONE)
        .filter(happened_on__range=(today - RECENT, today - timedelta(1)))
    )
    # Several facts may name one event.
    asked = UserFact.objects.filter(pk__in=_asked_ids(user, UserFact, About.EVENT), happened_on__isnull=False)
    passed = passed.exclude(happened_on__in=asked.values("happened_on")).order_by("pk")
    for fact in passed.filter(happened_on__gt=TruncDate("said_at", tzinfo=user.profile.zone))[:2]:
        yield Lead(About.EVENT, [(fact, fact.text)], Question.Priority.HIGH, "That day has passed. Ask how it went.")


def _people(user: User) -> Iterator[Lead]:
    this_month = _asked_about(user, about=About.OCCASION, asked_at__gt=timezone.now() - 4 * RECENT)
    general = UserFact.objects.filter(user=user, project=None)
    for event in people.near_occasions(user, general.exclude(pk__in=this_month.values("origin_id"))):
        angle = f"That is this {event.first:%A}. Ask how they mean to mark it."
        yield Lead(About.OCCASION, [(event.fact, event.fact.text)], angle=angle)
    for person, fact in people.missed(user, _facts(user, About.PERSON)):
        angle = f"That was long ago. Ask how {person.called} is getting on."
        yield Lead(About.PERSON, [(fact, fact.text)], angle=angle)


def _conflicts(user: User) -> Iterator[Lead]:
    # The other fact may have been moved into a project since, or have run out.
    general = UserFact.objects.filter(user=user, project=None).active()
    for fact in _facts(user, About.CONFLICT).filter(conflicts_with__in=general)[:2]:
        seeds = [(fact, fact.text)]
        if other := fact.conflicts_with:
            seeds.insert(0, (other, other.text))
        yield Lead(About.CONFLICT, seeds, Question.Priority.HIGH, "These may conflict. Ask how things stand now.")


def _stale_facts(user: User) -> Iterator[Lead]:
    old = _facts(user, About.STALE).filter(confirmed_at__lt=timezone.now() - STALE_AFTER)
    for fact in old.filter(pinned=False, standing=False).order_by("confirmed_at")[:2]:
        yield Lead(About.STALE, [(fact, fact.text)], Question.Priority.LOW, "That was long ago. Ask how it is now.")


def _facts(user: User, about: str) -> QuerySet[UserFact]:
    facts = UserFact.objects.filter(user=user, project=None).active()
    return facts.exclude(pk__in=_asked_ids(user, UserFact, about)) if user.profile.learns_facts else facts.none()


def _asked_ids(user: User, model: type[Model], about: str) -> list[int]:
    sources = _asked_about(user, about=about).filter(origin_type=ContentType.objects.get_for_model(model))
    return list(filter(None, sources.values_list("origin_id", flat=True)))


def _asked_about(user: User, **lookup: object) -> QuerySet[Source]:
    questions = Question.objects.filter(user=user, **lookup)
    return Source.objects.filter(content_type=ContentType.objects.get_for_model(Question), object_id__in=questions)
