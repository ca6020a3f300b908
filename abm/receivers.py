from collections.abc import Sequence
from typing import Any

from django.dispatch import receiver

from abm import canon, claims
from abm.models import ABMItem, Canon
from core.models import Reason
from core.signals import about_to_be_forgotten, lost_a_source


@receiver(about_to_be_forgotten, sender=ABMItem)
def take_claims_out_of_their_chains(items: Sequence[ABMItem], reason: Reason, **kwargs: Any) -> None:
    for claim in items:
        claims.leave_chain(claim, restore=reason == Reason.CONSEQUENCE)


@receiver(lost_a_source, sender=Canon)
def let_another_claim_take_the_place(item: Canon, **kwargs: Any) -> None:
    canon.rebuild(item.user)
