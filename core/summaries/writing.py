"""The model writes a summary, and the judge drops each sentence that the messages do not bear out."""

from collections.abc import Sequence

from pydantic import BaseModel, Field

from core.inference import llm, prompts, runtime
from core.models import Message, User
from core.talk import reading
from engines.llm.request import Request
from engines.reader import TELLING
from engines.text.cleaning import clip, storable
from engines.text.language import language_of
from engines.text.secret_shapes import HIDDEN
from engines.text.sentences import is_question, split_sentences
from engines.text.terms import adds_details, overlap

# In characters. A reply says less that lasts, in more words.
MESSAGE_LENGTH, REPLY_LENGTH = 1000, 300
MAX_SENTENCES, SENTENCE_LENGTH = 8, 240
# A sentence is checked against this many messages, those that share most words with it.
COMPARED = 3
SUPPORTED = 0.5


class Summarised(BaseModel):
    # A server that holds the model to this ends the list. Otherwise a small one goes on until it is cut off.
    notes: list[str] = Field(json_schema_extra={"maxItems": MAX_SENTENCES})


def summarise(user: User, messages: Sequence[Message]) -> list[str]:
    said, lines, own_words = [], [], []
    for message in _worth_noting(messages):
        is_person = message.role == Message.Role.USER
        words = _words(message)
        said.append((is_person, words))
        if is_person:
            lines.append(f"Me: {words}")
            own_words.append(words)
        else:
            lines.append(f"You: {words}")
    if not lines:
        return []
    transcript = "\n".join(lines)
    language = language_of(" ".join(own_words)).title()
    prompt = prompts.dialogue("core.summaries", "summary", transcript=transcript, language=language)
    notes = llm.ask(user, "summary", Request(prompt, max_tokens=400), Summarised).notes
    sentences = []
    for note in notes:
        sentences += split_sentences(" ".join(storable(note).split()))
    distinct = list(dict.fromkeys(sentences))[:MAX_SENTENCES]
    return [sentence for sentence in distinct if _is_supported(sentence, said)]


def _worth_noting(messages: Sequence[Message]) -> list[Message]:
    """What the person told, with the replies on either side. Plain questions are left to search."""
    places = set()
    for place, message in enumerate(messages):
        if message.role == Message.Role.USER and not _only_asks(message):
            places |= {place - 1, place, place + 1}
    return [message for place, message in enumerate(messages) if place in places]


def _only_asks(message: Message) -> bool:
    read = reading.skim(message.text)
    if read.tagged(*TELLING):
        return False
    return read.mood == "errand" or all(is_question(sentence) for sentence in split_sentences(message.text))


def _words(message: Message) -> str:
    length = MESSAGE_LENGTH if message.role == Message.Role.USER else REPLY_LENGTH
    return reading.without_secrets(clip(message.text, length))


def _is_supported(sentence: str, said: list[tuple[bool, str]]) -> bool:
    if is_question(sentence) or len(sentence) > SENTENCE_LENGTH or HIDDEN in sentence:
        return False
    nearest = sorted(range(len(said)), key=lambda place: -overlap(sentence, said[place][1]))[:COMPARED]
    for place in nearest:
        for premise in _premises(sentence, said, place):
            if not overlap(sentence, premise) or adds_details(sentence, premise):
                continue
            if runtime.judge().implies(premise, sentence) >= SUPPORTED:
                return True
    return False


def _premises(sentence: str, said: list[tuple[bool, str]], place: int) -> list[str]:
    """The message in the person's voice, alone and with its neighbour: “yes, that one” needs what it answers."""

    def voiced(is_person: bool, words: str) -> str:
        sentences = split_sentences(words)
        telling = sorted(sentences, key=lambda each: -overlap(sentence, each))[:2]
        words = " ".join(each for each in sentences if each in telling)
        return words if is_person else f'You said: "{words}"'

    stretches = [said[place : place + 1], said[max(place - 1, 0) : place + 1], said[place : place + 2]]
    premises = []
    for stretch in stretches:
        premises.append(" ".join(voiced(is_person, words) for is_person, words in stretch))
    return list(dict.fromkeys(premises))
