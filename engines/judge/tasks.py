"""What the judge is asked, and in which words. Training reads this too: a change here needs a new adapter."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, StrEnum

BASE_MODEL = "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"
MAX_TOKENS = 128
PROMPT_LENGTH, PROJECT_LENGTH = 140, 40
# One character for one, so that a place in the query is a place in the text.
PLAIN = str.maketrans("‘’“”\n\r\t", "''\"\"   ")


class Request(StrEnum):
    """What a message asks of Kith. training/cases/README.md defines each."""

    NONE = "none"
    REMEMBER = "remember"
    FORGET = "forget"
    REMIND = "remind"
    REMINDERS = "reminders"
    YES = "yes"
    NO = "no"
    CORRECT = "correct"
    PROFILE = "profile"
    MEMORY = "memory"
    QUOTE = "quote"
    AGENDA = "agenda"
    COMPANION = "companion"
    TEXT = "text"
    PLAY = "play"
    SHORTER = "shorter"
    LONGER = "longer"
    NO_EMOJI = "no-emoji"
    EMOJI = "emoji"
    FORMAL = "formal"
    CASUAL = "casual"
    NO_JOKES = "no-jokes"
    JOKES = "jokes"
    NO_QUESTIONS = "no-questions"


class ReminderWish(StrEnum):
    """What a message about reminders wants. training/cases/README.md defines each."""

    NOTE = "note"
    REQUEST = "request"
    LIST = "list"
    MOVE = "move"
    SNOOZE = "snooze"
    CANCEL = "cancel"
    CANCEL_ALL = "cancel-all"
    SKIP = "skip"


class Tag(StrEnum):
    """What a stretch of a message is. The network gives every token a probability for each, in this order."""

    FACT = "fact"
    PASSING = "passing"
    STANDING = "standing"
    BORROWED = "borrowed"
    SECRET = "secret"
    ABOUT = "about"
    PAST = "past"
    AHEAD = "ahead"
    UNTIL = "until"
    EVERY = "every"
    LIKES = "likes"
    DISLIKES = "dislikes"
    NAME = "name"
    KIN = "kin"
    PLACE = "place"


class Task(Enum):
    """Each task's labels. The network's outputs are all of them, in this order."""

    STATES_FACT = ("nothing", "fact")
    WEIGH_FACT = ("junk", "general", "project")
    RELATE = ("replaces", "same", "extends", "coexists")
    CONTRADICTS = ("consistent", "contradicts")
    INFERENCE = ("entailment", "neutral", "contradiction")
    REQUEST = tuple(request.value for request in Request)
    MOOD = (
        *("none", "greeting", "farewell", "complaint", "sad", "laughing"),
        *("excited", "new-subject", "puzzled", "errand", "bored"),
    )
    CLAIM_TYPE = ("none", "C-PET", "VOICE", "POLICY", "TOOLS", "C&C-PERSONA")
    DOUBT = ("none", "life", "tool", "name", "memory", "person")
    MANNER = (
        *("none", "greeting", "farewell", "empathy", "apology", "humour", "enthusiasm"),
        *("confirmation", "transition", "explanation", "question", "introduces"),
    )
    QUESTION = ("open", "closed", "as-person")
    SAME_PERSON = ("two", "one")
    RELATION = (
        *("other", "several", "mother", "father", "sister", "brother", "daughter", "son", "child", "partner", "ex"),
        *("grandmother", "grandfather", "grandchild", "aunt", "uncle", "niece", "nephew", "cousin"),
        *("friend", "colleague", "boss", "neighbour", "housemate", "doctor", "dog", "cat", "pet"),
    )
    OCCASION = ("none", "birthday", "anniversary", "gone")
    REMINDER = tuple(wish.value for wish in ReminderWish)
    PROMISE = ("none", "reminder")
    AUTHOR = ("person", "program")
    SETTING = ("assistant", "role-play")
    INTRODUCTION = ("known", "new")
    CALLS_OFF = ("none", "cancel", "skip")

    @property
    def outputs(self) -> slice:
        tasks = list(Task)
        start = sum(len(task.value) for task in tasks[: tasks.index(self)])
        return slice(start, start + len(self.value))


@dataclass(frozen=True)
class Remark:
    """The person's words, the companion's message before them, and the name of the open project."""

    text: str
    prompt: str = ""
    project: str = ""


Query = str | tuple[str, str]


def scene(remark: Remark) -> str:
    """It ends with the remark's text, character for character."""
    context = ""
    if remark.project:
        context += f"Project: {remark.project[:PROJECT_LENGTH]} "
    if remark.prompt:
        context += f"You: {remark.prompt[-PROMPT_LENGTH:]} "
    if context:
        context += "Me: "
    return plain(context + remark.text)


def after(background: str, remark: Remark) -> Remark:
    """The remark behind what it takes for granted: whom “he” stands for, or the fact that it changes."""
    return replace(remark, text=f"{background.rstrip('.。')}… {remark.text}")


def after_people(people: Sequence[str], remark: Remark, fact: str) -> Remark:
    """The remark behind those people, such as “sister Noor”, whom the fact calls by a word that the remark lacks."""
    brought_in = []
    for person in people:
        words = person.casefold().split()
        if any(word in fact.casefold() and word not in remark.text.casefold() for word in words):
            brought_in.append(person)
    return after(" ".join(brought_in), remark) if brought_in else remark


def weigh_fact(remark: Remark, fact: str) -> Query:
    return scene(remark), f"Fact: {plain(fact)}"


def relate(old: str, new: str) -> Query:
    return plain(new), f"Still: {plain(old)}"


def contradicts(claim: str, sentence: str) -> Query:
    return plain(sentence), plain(claim)


def implies(sentence: str, statement: str) -> Query:
    return plain(sentence), plain(statement)


def is_related(text: str, name: str, relation_word: str) -> Query:
    return plain(text), plain(f"{name} is my {relation_word}.")


def is_also_called(text: str, name: str, other_name: str) -> Query:
    return plain(text), plain(f"{name} is also called {other_name}.")


def introduces(text: str, name: str) -> Query:
    return plain(text), plain(f"There is someone called {name}.")


def plain(text: str) -> str:
    return text.translate(PLAIN)
