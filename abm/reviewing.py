"""The review card of a claim."""

from functools import partial

from django.http import HttpRequest, HttpResponse

from abm import claims
from abm.models import ABMItem
from core.admin import reviewing
from core.admin.base import person
from core.admin.reviewing import Answer, Card
from core.memory_lock import changes_memory


def next_card(request: HttpRequest) -> HttpResponse:
    return reviewing.next_card(request, ABMItem.objects.filter(user=person(request)).to_review(), _card_for)


def _card_for(claim: ABMItem) -> Card:
    accept, reject = partial(claims.mark_right, claim), partial(claims.retire, claim, ABMItem.Status.REJECTED)
    old = ABMItem.objects.filter(user=claim.user_id, text=claim.opposed_text).active().first()
    if old is None:
        answers = {
            "right": Answer("Yes", "It stands.", accept),
            "wrong": Answer("No", "It is marked wrong, and will not be learned again.", reject),
        }
        return Card("Is this true of your companion?", {claim.reason: claim}, answers)
    answers = {
        "this": Answer("The new one", "The new one stands, and the old one is history.", accept),
        "other": Answer("The old one", "The old one stands, and the new one is marked wrong.", reject),
        "both": Answer("Both", "Both stand.", partial(claims.keep_both, claim)),
        "neither": Answer("Neither", "Both are marked wrong.", partial(_reject_both, claim, old)),
    }
    return Card("Which is true of your companion?", {"New": claim, "Old": old}, answers)


@changes_memory
def _reject_both(new: ABMItem, old: ABMItem) -> None:
    for claim in (new, old):
        claims.retire(claim, ABMItem.Status.REJECTED)
