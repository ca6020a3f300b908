"""A small model skips facts and garbles others, so some are taken straight from the person's words."""

from dataclasses import replace

from core.inference import runtime
from engines.text.sentences import split_sentences
from engines.text.terms import adds_details, overlap
from ucm import thresholds
from ucm.facts import Statement
from ucm.remarks import Heard
from ucm.weighing import as_sentence, weigh

# A clause counts as said already when this share of its words is.
COVERED = 0.75


def complete(heard: Heard, found: list[Statement]) -> list[Statement]:
    """What the model found, with what it should have."""
    statements = list(found)
    for clause in heard.clauses:
        if _is_covered(clause.text, statements):
            continue
        wordings = [clause.text]
        if adds_details(clause.text, " ".join(each.text for each in statements)):
            # “She's called Tilly” means nothing without the rest of its sentence, and the name would be lost.
            wordings += [
                each for remark in heard.remarks for each in split_sentences(remark.text) if clause.text in each
            ]
        weighed = filter(None, (weigh(heard, as_sentence(words)) for words in wordings))
        if statement := next((each for each in weighed if each.confidence >= thresholds.OWN_WORDS), None):
            statements.append(replace(statement, is_as_typed=True))
    return statements


def _is_covered(clause: str, known: list[Statement]) -> bool:
    related = " ".join(each.text for each in known if overlap(each.text, clause))
    if not related or adds_details(clause, related):
        return False
    return overlap(clause, related) >= COVERED or runtime.judge().implies(related, clause) >= thresholds.IMPLIES
