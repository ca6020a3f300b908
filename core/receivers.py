from collections.abc import Sequence
from typing import Any

from django.dispatch import receiver

from core import summaries
from core.models import Reason, Summary
from core.signals import about_to_be_forgotten


@receiver(about_to_be_forgotten, sender=Summary)
def summarise_again_unless_asked(items: Sequence[Summary], reason: Reason, **kwargs: Any) -> None:
    for summary in items:
        if reason == Reason.CONSEQUENCE:
            summaries.queue(summary.conversation)
        else:
            summaries.leave_gap(summary)
