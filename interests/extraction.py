"""Finds the topics in a person's own words. The reader marks them, the model names them, and each must be there."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from pydantic import BaseModel, field_validator

from core.inference import llm, prompts
from core.models import Message, User
from core.talk import reading
from engines.llm.request import Request, shorten
from engines.reader import Part, Tag
from engines.text.cleaning import clip, storable
from engines.text.dates import mentions_time
from engines.text.secret_shapes import HIDDEN
from engines.text.sentences import split_sentences
from engines.text.terms import overlap, passage_terms
from interests.models import Concept
from interests.names import COMMON_ALIASES, occurs_in, slug_of

MAX_TOPICS, MAX_WORDS = 6, 4
READING_TOKENS = 500
# The reader's word is enough for a topic that a small model missed.
SURELY_LIKED = 0.8


class Topic(BaseModel):
    name: str
    category: str = ""


class Topics(BaseModel):
    topics: list[Topic]

    @field_validator("topics", mode="before")
    @classmethod
    def _bare_names(cls, topics: object) -> object:
        if not isinstance(topics, list):
            return topics
        shaped: list[object] = []
        for topic in topics:
            if isinstance(topic, str):  # Servers that cannot enforce a schema often send just the names.
                shaped.append({"name": topic})
            else:
                shaped.append(topic)
        return shaped


@dataclass(frozen=True)
class Clause:
    """A sentence in the person's own words."""

    message: Message
    text: str

    @cached_property
    def slug(self) -> str:
        return _slug(self.text)


@dataclass(frozen=True)
class TopicMention:
    name: str
    category: str
    clause: Clause


@dataclass
class Marks:
    """What the reader marked in some messages."""

    liked: list[Part] = field(default_factory=list)
    disliked_slugs: list[str] = field(default_factory=list)
    no_topics: set[str] = field(default_factory=set)
    news: list[str] = field(default_factory=list)

    def add(self, part: Part) -> None:
        if part.tag == Tag.LIKES:
            self.liked.append(part)
        elif part.tag == Tag.DISLIKES:
            self.disliked_slugs.append(_slug(part.text))
        elif part.tag in (Tag.NAME, Tag.KIN):
            self.no_topics.add(_slug(part.text))
        elif part.tag == Tag.PASSING:
            self.news.append(part.text)


def mentions(user: User, messages: Sequence[Message]) -> list[TopicMention]:
    readings = {message: reading.read(message.text) for message in messages}
    clauses = []
    for message in messages:
        for text in split_sentences(readings[message].own_words):
            clauses.append(Clause(message, text))
    marks = Marks()
    for read in readings.values():
        for part in read.own(*Tag):
            marks.add(part)
    disliked = "-".join(marks.disliked_slugs)
    # What is named only in passing news, such as a meeting, starts no interest.
    passing = _slug_of_passing_news(marks)
    new = []
    for topic, spellings in _new(user, clauses, marks.liked):
        if not occurs_in(spellings[0], passing):
            new.append((topic, spellings))
    found = []
    for topic, spellings in [*_known(user), *new]:
        if any(occurs_in(slug, disliked) or slug in marks.no_topics for slug in spellings):
            continue
        for clause in clauses:
            if any(occurs_in(slug, clause.slug) for slug in spellings):
                found.append(TopicMention(topic.name, topic.category, clause))
    return found


def disliked_in(message: Message) -> list[str]:
    return [part.text for part in reading.read(message.text).own(Tag.DISLIKES)]


def _slug(text: str) -> str:
    return "-".join(map(slug_of, text.split()))


def _slug_of_passing_news(marks: Marks) -> str:
    slugs = []
    for text in marks.news:
        if not _holds_any(text, marks.liked):
            slugs.append(_slug(text))
    return "-".join(slugs)


def _holds_any(text: str, parts: list[Part]) -> bool:
    return any(part.text in text for part in parts)


def _known(user: User) -> Iterator[tuple[Topic, list[str]]]:
    """A topic that is in the graph needs no model to be noticed, unless its name is as short as Go's."""
    for label, slug, aliases in Concept.objects.filter(user=user).values_list("label", "slug", "aliases"):
        common = [alias for alias, name in COMMON_ALIASES.items() if slug_of(name) == slug]
        spellings = []
        for spelling in (slug, *aliases, *common):
            if len(spelling) > 2 or not spelling.isascii():
                spellings.append(spelling)
        yield Topic(name=label), spellings


def _new(user: User, clauses: list[Clause], liked: list[Part]) -> Iterator[tuple[Topic, list[str]]]:
    if llm.background_profile().needs_help:
        topics = _named_by_small_model(user, clauses, liked)
    else:
        topics = _named_by_model(user, clauses)
    for topic in topics[:MAX_TOPICS]:
        name, slug = " ".join(storable(topic.name).split()), slug_of(topic.name)
        is_stray = mentions_time(name) or not any(map(str.isalpha, name)) or slug == slug_of(HIDDEN)
        if slug and not is_stray and len(name.split()) <= MAX_WORDS and len(name) <= 60:
            yield Topic(name=name, category=clip(storable(topic.category).lower(), 40)), [slug]


def _named_by_small_model(user: User, clauses: list[Clause], liked: list[Part]) -> list[Topic]:
    """It lists every noun that it is given, so only what the reader has marked counts."""
    showing_interest = [clause for clause in clauses if _holds_any(clause.text, liked)]
    marked = " ".join(part.text for part in liked)
    named = [topic for topic in _named_by_model(user, showing_interest) if overlap(topic.name, marked)]
    names = " ".join(topic.name for topic in named)
    missed = []
    for part in liked:
        if part.probability >= SURELY_LIKED and not overlap(part.text, names):
            missed.append(part.text)
    for name in dict.fromkeys(missed):
        named.append(Topic(name=name))
    return named


def _named_by_model(user: User, clauses: list[Clause]) -> list[Topic]:
    sentences = []
    for clause in clauses:
        has_ending = clause.text[-1] in ".!?。！？"
        sentences.append(clause.text if has_ending else f"{clause.text}.")
    words = " ".join(sentences)
    if len(passage_terms(words)) < 2:
        return []
    request = Request(prompts.dialogue("interests", "topics", words=shorten(words, 2 * READING_TOKENS)), 160)
    return llm.ask(user, "interests", request, Topics).topics
