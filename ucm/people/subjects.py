"""A fact about one person never replaces a fact about another, or about the speaker."""

from itertools import product

from engines.text.cleaning import fold
from ucm.models import Mention, UserFact
from ucm.people import roles
from ucm.people.figures import Figure, figures_in
from ucm.people.spelling import are_alike


def is_about_someone_else(later: UserFact, earlier: UserFact) -> bool:
    """Whether the later fact is about someone whom the earlier one does not concern."""
    subject = later.mentions.filter(is_subject=True).select_related("person").first()
    if subject is None:
        return False
    if earlier.mentions.filter(person=subject.person).exists():
        return False
    if later.mentions.filter(person__in=earlier.mentions.filter(is_subject=True).values("person")).exists():
        return False
    other = _subject_of(earlier)
    if other is None:
        return subject.person.role not in roles.DECIDING
    return not _may_be_one(subject, other, earlier)


def _subject_of(fact: UserFact) -> Figure | None:
    """From its words, since a fact from before an upgrade may not have been read for people yet."""
    for figure in figures_in(fact.text):
        if figure.is_subject:
            return figure
    return None


def _may_be_one(subject: Mention, other: Figure, earlier: UserFact) -> bool:
    """A name may have been misspelt, and “my boss is Ann” does give way to “my boss is Bo”."""
    if subject.relation and other.relation and roles.agree(subject.role, other.role):
        names_the_role = [f"{subject.relation} {name}" for name in subject.names]
        if subject.fact and not any(words in subject.fact.text for words in names_the_role):
            return True
    pairs = list(product(subject.names, other.names))
    if any(fold(name) == fold(other_name) for name, other_name in pairs):
        return not earlier.mentions.exists()  # Else they are known to be namesakes.
    return any(are_alike(name, other_name) for name, other_name in pairs)
