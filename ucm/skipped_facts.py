"""A small model skips facts and garbles others, so some are taken straight from the person's words."""

from dataclasses import replace

from core.inference import runtime
from engines.text.sentences import split_sentences
from engines.text.terms import adds_details, overlap
from ucm import thresholds
from ucm.comparison import Effect, effect_of
from ucm.facts import Statement
from ucm.remarks import Heard
from ucm.weighing import as_sentence, weigh

# A clause counts as said already when this share of its words is.
COVERED = 0.75


def clauses_left(heard: Heard, found: list[Statement]) -> list[str]:
    """Where the reader is unsure of a clause, its whole sentence."""
    left = []
    for clause in heard.clauses:
        if is_covered(clause.text, found, heard):
            continue
        if clause.probability >= thresholds.WHOLE_CLAUSE:
            left.append(clause.text)
        else:
            left += _sentences_with(clause.text, heard)
    return list(dict.fromkeys(left))


def complete(heard: Heard, found: list[Statement], refused: list[Statement]) -> list[Statement]:
    """What the model found, with what it should have."""
    statements = list(found)
    for clause in heard.clauses:
        if is_covered(clause.text, statements, heard) or _rest_is_trivial(clause.text, found, refused):
            continue
        wordings = [clause.text]
        stated = " ".join(statement.text for statement in statements)
        if adds_details(clause.text, stated):
            # “She's called Tilly” means nothing without the rest of its sentence, and the name would be lost.
            wordings += _sentences_with(clause.text, heard)
        for words in wordings:
            statement = weigh(heard, as_sentence(words))
            if statement and statement.confidence >= thresholds.OWN_WORDS:
                statements.append(replace(statement, is_as_typed=True))
                break
    return statements


def _rest_is_trivial(clause: str, found: list[Statement], refused: list[Statement]) -> bool:
    """Of “I bike everywhere leave me alone”, the fact has been found and the judge has refused the rest."""
    if not any(overlap(statement.text, clause) >= COVERED for statement in found):
        return False
    worded = " ".join(statement.text for statement in [*found, *refused])
    return overlap(clause, worded) >= COVERED and not adds_details(clause, worded)


def _sentences_with(clause: str, heard: Heard) -> list[str]:
    sentences = []
    for remark in heard.remarks:
        for sentence in split_sentences(remark.text):
            if clause in sentence:
                sentences.append(sentence)
    return sentences


def _tells_same_change(clause: str, statement: Statement, heard: Heard) -> bool:
    """“They've stopped her statin” adds nothing to “My mum no longer takes atorvastatin”."""
    if adds_details(clause, statement.text):
        return False
    for old in heard.changed:
        is_changed_by_clause = runtime.judge().relate(old.text, clause).replaces >= thresholds.CHANGES
        if is_changed_by_clause and effect_of(statement.text, old.text) == Effect.REPLACES:
            return True
    return False


def is_covered(clause: str, known: list[Statement], heard: Heard) -> bool:
    if any(_tells_same_change(clause, statement, heard) for statement in known):
        return True
    texts = []
    for statement in known:
        if overlap(statement.text, clause):
            texts.append(statement.text)
    related = " ".join(texts)
    if not related or adds_details(clause, related):
        return False
    return overlap(clause, related) >= COVERED or runtime.judge().implies(related, clause) >= thresholds.IMPLIES
