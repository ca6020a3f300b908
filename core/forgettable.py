from django.db.models import Q

from core.forgetting.holders import Holder, register
from core.models import Conversation, Kind, Message, Summary

register(
    # What Kith said unprompted goes with the question or exploration that it shows. An attachment has a speaker.
    Holder("message", Message, ("text",), Kind.MESSAGE, spared=Q(role=Message.Role.SYSTEM, speaker="")),
    Holder("title", Conversation, ("title",)),
    Holder("summary", Summary, ("text",), Kind.SUMMARY),
)
