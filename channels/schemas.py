from typing import Self

from channels.models import Channel
from core.models import User
from core.schemas import Shape


class ChannelOut(Shape):
    """`url` is masked. `error` says why the last try failed."""

    id: int
    kind: str
    url: str
    include_text: bool
    error: str | None

    @classmethod
    def of(cls, channel: Channel) -> Self:
        return cls(
            id=channel.pk,
            kind=channel.kind,
            url=channel.label,
            include_text=channel.include_text,
            error=channel.error or None,
        )


class OneChannel(Shape):
    channel: ChannelOut


class Channels(Shape):
    channels: list[ChannelOut]

    @classmethod
    def of(cls, user: User) -> Self:
        return cls(channels=[ChannelOut.of(channel) for channel in Channel.objects.filter(user=user)])


class TelegramLink(Shape):
    url: str
    code: str
