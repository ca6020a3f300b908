"""A small model skips facts and garbles others, so some are taken straight from the person's words."""

from core import runtime
from engines.text.terms import overlap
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
        if not _is_covered(clause.text, statements):
            statement = weigh(heard, as_sentence(clause.text))
            if statement and statement.confidence >= thresholds.OWN_WORDS:
                statements.append(statement)
    return statements


def _is_covered(clause: str, known: list[Statement]) -> bool:
    related = " ".join(each.text for each in known if overlap(each.text, clause))
    if not related:
        return False
    return overlap(clause, related) >= COVERED or runtime.judge().implies(related, clause) >= thresholds.IMPLIES
