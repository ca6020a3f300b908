"""The stretches of a message that may state a fact, with no secrets or pasted text in them."""

from dataclasses import dataclass

from django.db.models import Q

from core.inference import llm, runtime
from core.models import Message, User
from core.talk import reading
from engines.judge import Remark
from engines.reader import TELLING, Part, Request, Tag
from engines.text.secret_shapes import HIDDEN
from engines.text.sentences import is_question, split_sentences
from engines.text.terms import overlap
from ucm import thresholds
from ucm.changes import changed_by
from ucm.models import Person, UserFact

# The judge reads a few sentences at a time, and a very long message is mostly not about its writer.
REMARK_LENGTH, MAX_REMARKS = 280, 30
# Whom “he” stands for is looked for in this many earlier messages, and this many people are offered.
LOOKS_BACK, MAX_PEOPLE = 8, 3


@dataclass(frozen=True)
class Heard:
    """What a message tells."""

    message: Message
    language: str
    remarks: list[Remark]
    clauses: list[Part]
    named: list[str]
    """Those whom it names itself."""
    people: list[str]
    """Those spoken of lately, whom “he” or “she” may stand for."""
    changed: dict[UserFact, float]
    """The known facts that it may outdate, each with the probability."""
    needed: thresholds.ForLearning

    @property
    def words(self) -> str:
        return " ".join(remark.text for remark in self.remarks)


def hear(message: Message) -> Heard | None:
    needed = thresholds.BUILT_IN_MODEL if llm.background_profile().needs_help else thresholds.CONFIGURED_MODEL
    prompt = _prompt(message)
    read = reading.read(message.text, prompt)
    if prompt and not read.tagged(Tag.SECRET, *TELLING):  # It may have nothing to do with the question.
        prompt, read = "", reading.read(message.text)
    clauses = read.own(*TELLING)
    project = message.project.name if message.project else ""
    telling = []
    for text in _groups(read.own_words, clauses)[:MAX_REMARKS]:
        remark = Remark(text, prompt, project)
        has_clause = any(clause.text in remark.text or remark.text in clause.text for clause in clauses)
        probability = runtime.judge().states_fact(remark)
        if probability >= needed.worth_a_call or (has_clause and probability >= thresholds.TELLS_BY_ITSELF):
            telling.append(remark)
    if not telling:
        return None
    people = _people_before(message, read.people)
    return Heard(message, read.language, telling, clauses, read.people, people, changed_by(message, telling), needed)


def _prompt(message: Message) -> str:
    """The companion's words that the message answers or corrects. Any others would only distract."""
    before = message.prompted_by()
    sentences = split_sentences(before.text)[-2:] if before else []
    if reading.request_in(message) != Request.CORRECT:
        sentences = [sentence for sentence in sentences if is_question(sentence)]
    return reading.without_secrets(" ".join(sentences)) if sentences else ""


def _groups(own_words: str, clauses: list[Part]) -> list[str]:
    groups: list[str] = []
    for sentence in split_sentences(own_words):
        if HIDDEN in sentence:  # Left in, it makes the judge doubt whatever was said beside it.
            sentence = ", ".join(clause.text for clause in clauses if clause.text in sentence)
        if not any(map(str.isalnum, sentence)):
            continue
        if groups and len(groups[-1]) + len(sentence) < REMARK_LENGTH:
            groups[-1] += f" {sentence}"
        else:
            groups.append(sentence)
    return groups


def _people_before(message: Message, named: list[str]) -> list[str]:
    """The latest first, such as “sister Noor” and “dad”. `named` are those in the message itself."""
    said = Message.objects.learnable().by_person().filter(user=message.user_id, at__lte=message.at, pk__lt=message.pk)
    earlier = said.filter(Q(project=None) | Q(project=message.project_id)).order_by("-at", "-pk")
    people: dict[str, str] = {}
    for back, text in enumerate(earlier.values_list("text", flat=True)[:LOOKS_BACK]):
        for person in reversed(reading.skim(text).people):
            # A small model mixes up someone from long before with those whom the message names.
            if back == 0 or not named or overlap(person, " ".join(named)):
                people.setdefault(person.lower(), person)
        if len(people) >= MAX_PEOPLE:
            break
    latest: list[str] = []
    for person in list(people.values())[:MAX_PEOPLE]:
        if not any(overlap(person, other) == 1 for other in latest):
            latest.append(_with_relation(message.user, person))
    return latest


def _with_relation(user: User, person: str) -> str:
    """Given a bare name, a small model makes up a relation."""
    known = Person.objects.filter(user=user, name__iexact=person)
    if len(known) == 1 and known[0].relation:
        return f"{known[0].relation} {person}"
    return person
