"""Testing and removing a channel of either kind."""

from channels import notifications
from channels.errors import DeliveryError
from channels.models import Channel
from channels.telegram import bot
from core import audit
from core.access import throttle

TEST = "This is a test from Kith. It works."


def send_test(channel: Channel) -> None:
    """At once and not by the queue, so that a failure is raised to whoever asked."""
    throttle.CHANNEL_TESTS.spend(channel.user_id)
    row = Channel.objects.filter(pk=channel.pk)
    try:
        if channel.kind == Channel.Kind.TELEGRAM:
            bot.call("send_message", chat_id=channel.address, text=TEST)
        else:
            notifications.notify(channel, TEST)
    except DeliveryError as error:
        row.update(error=str(error))
        raise
    row.update(error="", is_blocked=False)


def remove(channel: Channel) -> None:
    audit.record("channel_removed", channel.user, actor="person", channelId=channel.pk)
    channel.delete()
