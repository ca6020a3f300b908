from ninja import Router

from channels import notifications, upkeep
from channels.models import Channel
from channels.schemas import ChannelOut, Channels, OneChannel, TelegramLink
from channels.telegram import linking
from core.access.api_auth import Caller
from core.http import owned
from core.schemas import Shape, Success

router = Router(by_alias=True)


class ChannelIn(Shape):
    url: str
    include_text: bool = False


@router.get("/channels", response=Channels)
def list_channels(request: Caller) -> Channels:
    return Channels.of(request.auth)


@router.post("/channels", response=OneChannel)
def add_channel(request: Caller, body: ChannelIn) -> OneChannel:
    """Be notified at an Apprise address. With `includeText`, that service's servers see reminders and questions."""
    return OneChannel(channel=ChannelOut.of(notifications.add(request.auth, body.url, include_text=body.include_text)))


@router.post("/channels/telegram/link", response=TelegramLink)
def link_telegram(request: Caller) -> TelegramLink:
    """An address that links a Telegram chat. Telegram's servers then see all that is said there."""
    code = linking.code_for(request.auth)
    return TelegramLink(url=linking.address_for(code), code=code)


@router.post("/channels/{channel_id}/test", response=Success)
def test_channel(request: Caller, channel_id: str) -> Success:
    upkeep.send_test(owned(Channel, request.auth, pk=channel_id))
    return Success()


@router.delete("/channels/{channel_id}", response=Success)
def remove_channel(request: Caller, channel_id: str) -> Success:
    upkeep.remove(owned(Channel, request.auth, pk=channel_id))
    return Success()
