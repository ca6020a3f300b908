"""Reads the facts out of one message. The judge says whether to ask, the model words them, the judge checks."""

import re
from dataclasses import replace

from django.conf import settings
from pydantic import BaseModel, Field, create_model

from core import llm, prompts, runtime
from core.models import Message
from engines.judge import Remark
from engines.llm.request import Request, Turn, shorten
from engines.text.authorship import own_words, self_statements, split_clauses
from engines.text.cleaning import storable
from engines.text.language import language_of
from engines.text.secrets import has_secret, redact
from engines.text.sentences import split_sentences
from engines.text.terms import adds_details, overlap, passage_terms
from ucm import thresholds
from ucm.facts import Statement
from ucm.models import MAX_LENGTH

# The judge reads a few sentences at a time, and a very long message is mostly not about its writer.
REMARK_WORDS, MAX_REMARKS = 50, 30
MAX_FACTS = 12
# Words count as said already when this share of them is.
COVERED = 0.6
ERRAND = re.compile(
    r"(?!.*\b(?:always|never|every|whenever|all)\b)(?:help me|draft|explain|convert|find|suggest|here (?:is|are)) ",
    re.IGNORECASE,
)
# A short fact that ends like this means nothing without its message.
DANGLING = re.compile(r"\b(?:there|it|them|that)(?: now| too)?\W*$", re.IGNORECASE)
NAMED = re.compile(
    r"\b[Mm]y (?P<who>dog|cat|wife|husband|partner|son|daughter|brother|sister|friend|boss|cousin|aunt|uncle|niece|nephew)"
    r",? (?P<name>[A-Z][a-z]+)\b"
)
ASIDE = re.compile(r"(?P<name>[A-Z]\w+(?: [A-Z]\w+)*),? which I (?P<verb>(?:love|like|adore|hate)d?)(?=[,.!]|$)")
EVERYWHERE = re.compile(
    r"\b(?:every (?:conversation|chat|project)|all (?:my )?(?:projects|conversations)|not just this|todos os projetos)\b",
    re.IGNORECASE,
)
# The specification's prompts have the model mark a fact's scope in brackets.
SCOPE_MARK = re.compile(r"\[(?:project|context)\b[^\]]*\]|^\s*(?:[-*]|\d+[.)])\s+", re.IGNORECASE)
FIRST_PERSON = re.compile(r"\b(?:i|im|my|me|we|our|eu|meus?|minhas?|sou|tenho|\w{3,}o)\b", re.IGNORECASE)


class Found(BaseModel):
    facts: list[str]


def extract(message: Message) -> list[Statement]:
    bars = thresholds.BUILT_IN_MODEL if llm.is_built_in() else thresholds.CONFIGURED_MODEL
    remarks = [remark for remark in _remarks(message) if _may_state_fact(remark, bars)]
    if not remarks:
        return []
    found = llm.ask(message.user, "facts", Request(_prompt(message, remarks), max_tokens=250), _shape(remarks))
    texts = dict.fromkeys(SCOPE_MARK.sub("", storable(text)).strip(' "') for text in found.facts[:MAX_FACTS])
    weighed = filter(None, (_weigh(message, remarks, text) for text in texts))
    statements = [statement for statement in weighed if statement.confidence >= bars.keep]
    if not llm.is_built_in():
        return statements
    if asides := _asides(message, remarks):  # The model words these as if they were about the thing itself.
        statements = [each for each in statements if FIRST_PERSON.search(each.text)]
    statements += [aside for aside in asides if not _is_wordier(aside.text, statements)]
    return statements + _overlooked(message, remarks, statements)


def _may_state_fact(remark: Remark, bars: thresholds.Bars) -> bool:
    """A few words about the writer are easily lost in a request, so they are also judged by themselves."""
    odds = runtime.judge().states_fact
    if odds(remark) >= bars.worth_a_call:
        return True
    return any(odds(Remark(words)) >= thresholds.BURIED for words in self_statements(remark.text))


def _shape(remarks: list[Remark]) -> type[Found]:
    """The small model stops after one fact unless its grammar makes it go on. The judge drops what it pads with."""
    expected = min(sum(len(self_statements(remark.text)) for remark in remarks), 3) if llm.is_built_in() else 0
    facts = Field(json_schema_extra={"minItems": expected})
    return create_model("Found", __base__=Found, facts=(list[str], facts)) if expected > 1 else Found


def _remarks(message: Message) -> list[Remark]:
    before = message.prompted_by()
    prompt = " ".join(split_sentences(redact(before.text))[-2:]) if before else ""
    groups: list[str] = []
    for sentence in split_sentences(redact(own_words(message.text))):
        if has_secret(sentence):  # Left in, it makes the judge doubt whatever was said beside it.
            sentence = ", ".join(clause for clause in split_clauses(sentence) if not has_secret(clause))
        if not sentence:
            continue
        if groups and len(f"{groups[-1]} {sentence}".split()) <= REMARK_WORDS:
            groups[-1] += f" {sentence}"
        else:
            groups.append(sentence)
    if before and _asks_for_secret(prompt):
        return []
    return [Remark(text, prompt, message.project.name if message.project else "") for text in groups[:MAX_REMARKS]]


def _asks_for_secret(prompt: str) -> bool:
    return prompt.endswith("?") and has_secret(f"{split_sentences(prompt)[-1].rstrip('?')} is 0000")


def _prompt(message: Message, remarks: list[Remark]) -> list[Turn]:
    words = shorten(" ".join(remark.text for remark in remarks), llm.context_size() // 4)
    reply = message.replies.filter(role=Message.Role.ASSISTANT, withheld=False).last()
    project = remarks[0].project
    if settings.UCM_EXTRACTOR_LLM_PROMPT:
        instructions = prompts.fill(
            settings.UCM_EXTRACTOR_LLM_PROMPT,
            userInput=words,
            assistantResponse=shorten(redact(reply.text), 300) if reply else "",
            currentProjectName=project or "None",
        )
        return prompts.dialogue("ucm", "extract_custom", instructions=instructions)
    if project and reply and reply.used_documents:
        project += " (the talk is about its files, whose content is no fact about the person)"
    scene = {"Project": project, "Assistant": shorten(remarks[0].prompt, 80), "Person": words}
    return prompts.dialogue(
        "ucm",
        f"extract_{language_of(f'{remarks[0].prompt} {words}')}",
        scene="\n".join(f"{who}: {said}" for who, said in scene.items() if said),
    )


def _weigh(message: Message, remarks: list[Remark], text: str) -> Statement | None:
    """A candidate with the words that it rests on, and how sure the judge is. None if it is plainly unfit."""
    remark = max(remarks, key=lambda each: overlap(text, each.text))
    if not len(text.split()) + (not text.isascii()) > 1 or len(text) > MAX_LENGTH - 40 or text.endswith("?"):
        return None
    if DANGLING.search(text) and len(passage_terms(text)) <= 2:
        return None
    if ERRAND.match(text) or has_secret(text) or _invents(text, f"{remark.project} {remark.prompt} {remark.text}"):
        return None
    verdict = runtime.judge().weigh_fact(remark, text)
    sentence = max(split_sentences(remark.text), key=lambda each: overlap(text, each))
    return Statement(
        text=text,
        project=message.project if verdict.project >= thresholds.PROJECT and not EVERYWHERE.search(sentence) else None,
        at=message.at,
        confidence=verdict.keep,
        message=message,
        quote=sentence if overlap(text, sentence) >= overlap(text, remark.text) > 0 else remark.text,
        clause=max(split_clauses(sentence), key=lambda each: overlap(text, each), default=""),
    )


def _invents(text: str, said: str) -> bool:
    """A name or number that nobody said, or nothing in common at all: a small model copying its examples."""
    return adds_details(text, said) or not overlap(text, said)


def _asides(message: Message, remarks: list[Remark]) -> list[Statement]:
    """“Vertigo, which I adored” says that they adored Vertigo."""
    worded = [(each, f"I {match['verb']} {match['name']}.") for each in remarks for match in ASIDE.finditer(each.text)]
    weighed = filter(None, (_weigh(message, [remark], text) for remark, text in worded))
    return [statement for statement in weighed if statement.confidence >= thresholds.BUILT_IN_MODEL.keep]


def _overlooked(message: Message, remarks: list[Remark], found: list[Statement]) -> list[Statement]:
    """The small model skips facts and garbles others. Words that are a fact as they stand are kept as said."""
    statements: list[Statement] = []
    for remark in remarks:
        # “I live in Leeds with my dog, Pilot”: as one fact, the dog would be lost with the next move.
        for match in NAMED.finditer(remark.text):
            named = _weigh(message, [remark], f"My {match['who']} is called {match['name']}.")
            is_subject = any(each.text.startswith(f"My {match['who']}") for each in found)
            if named and not is_subject and named.confidence >= thresholds.BUILT_IN_MODEL.keep:
                statements.append(named)
        for words in [*self_statements(remark.text), *_clauses(remark)]:
            covered = " ".join(statement.text for statement in (*found, *statements))
            if not passage_terms(words) or overlap(words, covered) >= COVERED or _is_wordier(words, found + statements):
                continue
            statement = _weigh(message, [remark], words)
            if statement and statement.confidence >= thresholds.OWN_WORDS:
                text = re.sub(r"\bi\b", "I", f"{words[0].upper()}{words[1:].rstrip('.!')}.")
                statements.append(replace(statement, text=text))
    return statements


def _clauses(remark: Remark) -> list[str]:
    clauses = [clause for sentence in split_sentences(remark.text) for clause in split_clauses(sentence)]
    return list(filter(FIRST_PERSON.search, clauses))


def _is_wordier(words: str, known: list[Statement]) -> bool:
    """It holds a fact that has been found, amid chatter. A list that goes on past that fact is no chatter."""
    return any(overlap(each.text, words) >= COVERED for each in known) and not re.search(r"\balso\b", words)
