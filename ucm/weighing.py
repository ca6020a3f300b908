"""Whether a message bears out a fact, in which words, and where the fact applies."""

from operator import attrgetter

from core.inference import runtime
from core.talk import reading
from engines.judge import Remark
from engines.judge.tasks import after, after_people
from engines.reader import Tag
from engines.text.language import guess
from engines.text.sentences import is_question, split_sentences
from engines.text.terms import adds_details, first_word, overlap
from ucm import thresholds
from ucm.comparison import Effect, effect_of
from ucm.facts import Statement
from ucm.models import MAX_LENGTH
from ucm.people import roles
from ucm.people.figures import role_of
from ucm.remarks import Heard

# A fact that seems to be in another language is no translation if this share of its words were said.
SAME_WORDS = 0.6
# A fact takes a clause's dates only if it holds this share of its words.
SAME_CLAUSE = 0.4


def weigh(heard: Heard, text: str) -> Statement | None:
    """A candidate with the words that it rests on, and how sure the judge is. None if it is plainly unfit."""
    remark = max(heard.remarks, key=lambda each: overlap(text, each.text))
    is_one_word = text.isascii() and len(text.split()) < 2  # Some scripts have no spaces.
    if is_one_word or len(text) > MAX_LENGTH or is_question(text) or _invents(text, remark, heard):
        return None
    if reading.read(text).tagged(Tag.SECRET) or _brings_in_people(text, heard):
        return None
    if any(effect_of(text, old.text) == Effect.REPEATS for old in heard.changed):  # Copied from the prompt.
        return None
    verdicts = [runtime.judge().weigh_fact(setting, text) for setting in _settings(remark, text, heard)]
    verdict = max(verdicts, key=attrgetter("keep"))
    if _people_from_before(text, heard) and verdict.keep < thresholds.SURE_OF_WHOM:
        return None
    sentence = max(split_sentences(remark.text), key=lambda each: overlap(text, each))
    clauses = []
    for clause in heard.clauses:
        if overlap(clause.text, text) >= SAME_CLAUSE:
            clauses.append(clause.text)
    return Statement(
        text=text,
        project=heard.message.project if verdict.project >= thresholds.PROJECT else None,
        at=heard.message.at,
        confidence=_confidence(text, verdict.keep, remark.project),
        message=heard.message,
        quote=sentence if overlap(text, sentence) >= overlap(text, remark.text) > 0 else remark.text,
        clause=max(clauses, key=lambda each: overlap(text, each), default=""),
        may_change=tuple(old.pk for old in heard.changed),
    )


def ends_a_fact(statement: Statement, heard: Heard) -> bool:
    """“I cancelled the membership” seems trivial by itself, but is worth keeping for what it ends."""
    if overlap(statement.text, statement.quote) < 1:
        return False
    for old in heard.changed:
        if overlap(statement.text, old.text) and effect_of(statement.text, old.text) == Effect.REPLACES:
            return True
    return False


def as_sentence(words: str) -> str:
    """The person's own words, with a capital and a full stop."""
    words = words[:1].upper() + words[1:]
    if not words[-1].isalnum() and words[-1] not in '"”)`%':
        return words
    return f"{words}。" if guess(words) == "zh" else f"{words}."


def _confidence(text: str, is_borne_out: float, project: str) -> float:
    """“I want to know the time” is borne out by its message, and still tells nothing when it is read by itself."""
    tells = runtime.judge().states_fact(Remark(text, project=project))
    return is_borne_out if tells >= thresholds.TELLS_BY_ITSELF else min(is_borne_out, tells)


def _settings(remark: Remark, text: str, heard: Heard) -> list[Remark]:
    """If the fact says whom “he” stands for, or takes words from one that has changed, the judge must hear of that."""
    settings = [after_people(heard.people, remark, text)]
    for old in heard.changed:
        if overlap(text, old.text):
            settings.append(after(old.text, remark))
    return settings


def _invents(text: str, remark: Remark, heard: Heard) -> bool:
    """A small model copies its examples and the companion's words, and translates."""
    changed = [old.text for old in heard.changed]
    said = " ".join([remark.project, remark.prompt, *changed, remark.text])
    shared = overlap(text, said)
    is_translated = shared < SAME_WORDS and guess(text, sure=0.9) not in ("", heard.language)
    return not shared or is_translated or adds_details(text, " ".join([*heard.people, said]))


def _brings_in_people(text: str, heard: Heard) -> bool:
    """A small model takes “we” for everyone spoken of lately, a bare name for a friend's, and “she” for a sister."""
    if len(_people_from_before(text, heard)) > 1 and len(reading.read(text).people) > 1:
        return True
    known = " ".join([*heard.people, _all_said(heard)])
    for relation in reading.read(text).tagged(Tag.KIN):
        role = role_of(relation.text)
        if overlap(relation.text, known) or role in roles.DECIDING | roles.PETS:
            continue
        possible = _roles_in(heard)
        if role not in roles.COMMON:  # By itself, “gf” may not be read as a relation.
            possible |= {role_of(first_word(person)) for person in [*heard.people, *heard.named]}
        if not any(roles.agree(role, other) for other in possible):
            return True
    return False


def _people_from_before(text: str, heard: Heard) -> list[str]:
    """Those whom a fact names, and who were only spoken of in earlier messages."""
    said = _all_said(heard)
    return [person for person in heard.people if overlap(person, text) and not overlap(person, said)]


def _all_said(heard: Heard) -> str:
    return " ".join([heard.remarks[0].prompt, *(old.text for old in heard.changed), heard.words])


def _roles_in(heard: Heard) -> set[str]:
    """So that a “mate” may become a friend."""
    found = set()
    for text in (heard.words, *heard.people):
        for relation in reading.read(text).tagged(Tag.KIN):
            found.add(role_of(relation.text))
    return found
