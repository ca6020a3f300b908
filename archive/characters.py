"""A companion is one character, so a second card takes the first one's place, once the person has said so."""

from abm.cards import Card, claims_in
from abm.comparison import same_words
from abm.models import ABMItem
from abm.persona import persona_of
from abm.portable import adopt_card, drop_card
from archive.guessing import ChoiceNeededError
from archive.models import Format, Trace
from core.models import User
from core.transfer.ledger import Ledger


def require_no_other(user: User, card: Card) -> None:
    if _of_other_cards(user, card):
        question = f"Your companion is {persona_of(user).name} from another card, so say that this one replaces it."
        raise ChoiceNeededError(question, Format.CARD)


def take_on(ledger: Ledger, card: Card) -> None:
    drop_card(ledger, _of_other_cards(ledger.user, card))
    adopt_card(ledger, card)


def _of_other_cards(user: User, card: Card) -> list[ABMItem]:
    """The claims that earlier cards gave, and this one does not."""
    made = Trace.objects.filter(
        batch__user=user, batch__format=Format.CARD, model=ABMItem._meta.label, after__isnull=True
    )
    earlier = ABMItem.objects.filter(user=user, pk__in=made.values("object_id"), aspect="").active()
    card = card.data or card
    given = [text for _, text in claims_in(card, card.name or persona_of(user).name)]
    others = []
    for claim in earlier:
        if not any(same_words(claim.text, text) for text in given):
            others.append(claim)
    return others
