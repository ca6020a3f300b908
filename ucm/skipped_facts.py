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
# With this share, the rest may only have been put in other words.
REWORDED = 0.5


def clauses_left(heard: Heard, found: list[Statement], refused: list[Statement]) -> list[str]:
    """Where the reader is unsure of a clause, its whole sentence."""
    left = []
    for clause in heard.clauses:
        if _is_done_with(clause.text, found, refused, heard):
            continue
        if clause.probability >= thresholds.WHOLE_CLAUSE:
            left.append(clause.text)
        else:
            left += _sentences_with(clause.text, heard)
    return list(dict.fromkeys(left))


def clauses_of_nobody(heard: Heard, found: list[Statement], refused: list[Statement]) -> list[str]:
    """Those that surely tell a fact, which the model copied out and the judge refused, as for want of a name."""
    left = []
    for clause in heard.clauses:
        was_copied = any(overlap(statement.text, clause.text) == 1 for statement in refused)
        if clause.probability >= thresholds.SURELY_TELLS and was_copied and not is_covered(clause.text, found, heard):
            left.append(clause.text)
    return left


def complete(heard: Heard, found: list[Statement], refused: list[Statement]) -> list[Statement]:
    """What the model found, with what it should have."""
    statements = list(found)
    for clause in heard.clauses:
        if _is_done_with(clause.text, statements, refused, heard):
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


def _is_done_with(clause: str, found: list[Statement], refused: list[Statement], heard: Heard) -> bool:
    if is_covered(clause, found, heard):
        return True
    return _rest_is_trivial(clause, found, refused) or _is_only_reworded(clause, found)


def _rest_is_trivial(clause: str, found: list[Statement], refused: list[Statement]) -> bool:
    """Of “I bike everywhere leave me alone”, the fact has been found and the judge has refused the rest."""
    if not any(overlap(statement.text, clause) >= COVERED for statement in found):
        return False
    worded = " ".join(statement.text for statement in [*found, *refused])
    return overlap(clause, worded) >= COVERED and not adds_details(clause, worded)


def _is_only_reworded(clause: str, found: list[Statement]) -> bool:
    """“Bday is nov 3” adds nothing to the model's sentence, whereas one more item of a list does."""
    related = _related_to(clause, found)
    if overlap(clause, related) < REWORDED or adds_details(clause, related):
        return False
    return runtime.judge().relate(related, clause).extends < thresholds.MAY_EXTEND


def _related_to(clause: str, statements: list[Statement]) -> str:
    """Those that share a word with it, as one text."""
    return " ".join(statement.text for statement in statements if overlap(statement.text, clause))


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
    related = _related_to(clause, known)
    if not related or adds_details(clause, related):
        return False
    return overlap(clause, related) >= COVERED or runtime.judge().implies(related, clause) >= thresholds.IMPLIES
