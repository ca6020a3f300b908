from django.db.models import Q

from abm.models import ABMItem, Echo, GuardIssue
from abm.persona import KITHS_OWN_WORDS
from core.forgetting.holders import Holder, register

# Kith wrote these itself, and they say nothing of the person.
KITHS_OWN = Q(aspect__in=["name", "tools"]) | Q(text__in=KITHS_OWN_WORDS)

register(
    Holder("claim", ABMItem, ("text",), spared=KITHS_OWN),
    Holder("speech-pattern", Echo, ("text",)),
    Holder("guard-issue", GuardIssue, ("sentence",)),
)
