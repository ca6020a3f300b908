"""The known facts that a message may outdate. “He's doubled the tablets” means little without them."""

from core.inference import runtime
from core.models import Kind, Message
from core.search.query import Query
from engines.judge import Remark
from ucm import thresholds
from ucm.models import UserFact

MAX_CHANGED = 2


def changed_by(message: Message, remarks: list[Remark]) -> dict[UserFact, float]:
    """The likeliest first."""
    probabilities: dict[UserFact, float] = {}
    for remark in remarks:
        for fact in _near(message, remark.text):
            probabilities[fact] = max(
                probabilities.get(fact, 0), runtime.judge().relate(fact.text, remark.text).replaces
            )
    likeliest = sorted(probabilities, key=probabilities.__getitem__, reverse=True)[:MAX_CHANGED]
    return {fact: probabilities[fact] for fact in likeliest if probabilities[fact] >= thresholds.CHANGES}


def _near(message: Message, text: str) -> list[UserFact]:
    hits = Query(message.user, text, message.project, follows_people=False).search(
        [Kind.FACT], thresholds.MAY_BE_CHANGED, floor=0
    )
    earlier = UserFact.objects.active().filter(confirmed_at__lte=message.at).exclude(sources__message=message)
    return list(earlier.filter(pk__in=[hit.passage.object_id for hit in hits]))
