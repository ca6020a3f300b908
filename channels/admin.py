from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from channels import outbox
from channels.models import Channel, Delivery
from core.admin.base import OwnedAdmin


@admin.register(Channel)
class ChannelAdmin(OwnedAdmin[Channel]):
    """They are added on the Channels page, which says whose servers will see the text."""

    can_add = False
    readonly_fields = ["label", "kind", "error"]
    list_display = ["label", "kind", "include_text", "error"]


@admin.register(Delivery)
class DeliveryAdmin(OwnedAdmin[Delivery]):
    can_add = can_change = False
    actions = ["retry"]
    fields = list_display = ("created_at", "channel", "message", "status", "attempts", "run_at", "error")
    list_filter = ["status"]
    list_select_related = ["channel", "message"]
    ordering = ["-pk"]

    @admin.action(description="Try again now")
    def retry(self, request: HttpRequest, queryset: QuerySet[Delivery]) -> None:
        self.message_user(request, f"To be tried again: {outbox.retry(queryset)}.")
