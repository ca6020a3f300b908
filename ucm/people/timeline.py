"""What Kith knows of someone, in order of time, each line with the person's own words."""

from dataclasses import dataclass

from core.models import Message
from core.talk.reading import without_secrets
from engines.text.cleaning import clip, fold
from engines.text.sentences import split_sentences
from ucm.models import Mention, Person, UserFact

# Older messages are left out, but never a fact.
MAX_MESSAGES = 100


@dataclass(frozen=True)
class TimelineEntry:
    mention: Mention
    quote: str
    message: Message | None
    fact: UserFact | None = None


def lines_of(person: Person) -> list[TimelineEntry]:
    lines = []
    in_facts = person.mentions.exclude(fact=None).select_related("fact").prefetch_related("fact__sources__message")
    for mention in in_facts:
        assert mention.fact
        lines.append(_line_for_fact(mention, mention.fact))
    quoted = [line.message.pk for line in lines if line.message]
    in_messages = person.mentions.filter(fact=None).exclude(message__in=quoted).select_related("message")
    for mention in in_messages.reverse()[:MAX_MESSAGES]:
        assert mention.message
        lines.append(TimelineEntry(mention, _sentence_with(mention, mention.message.text), mention.message))
    return sorted(lines, key=lambda line: (line.mention.at, line.mention.pk))


def _line_for_fact(mention: Mention, fact: UserFact) -> TimelineEntry:
    for source in fact.sources.all():
        if source.message:
            return TimelineEntry(mention, source.quote, source.message, fact)
    return TimelineEntry(mention, "", None, fact)


def _sentence_with(mention: Mention, text: str) -> str:
    word = fold(mention.names[0] if mention.names else mention.relation)
    quote = text
    for sentence in split_sentences(text):
        if word in fold(sentence):
            quote = sentence
            break
    return clip(without_secrets(quote), 240)
