from django.db import models

from core.models.conversations import Message
from core.models.sources import Derived


class ToolCall(Derived):
    """Something that Kith looked up or did for a message. It rests on that message, and on all that it touched."""

    is_bookkeeping = True
    needs_every_source = True

    message = models.ForeignKey(Message, models.CASCADE, related_name="caused_calls")
    # A change outlives the reply that it was made for, so that writing that again cannot repeat it.
    reply = models.ForeignKey(Message, models.SET_NULL, null=True, related_name="tool_calls")
    name = models.CharField(max_length=64)
    arguments = models.JSONField(default=dict)
    result = models.TextField(blank=True)
    by_model = models.BooleanField(default=False, help_text="The model called it, and not the reader.")
    is_change = models.BooleanField(default=False)
    is_undone = models.BooleanField(default=False)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name
