"""Lets an app above carry what Kith says unprompted to wherever the person is."""

from collections.abc import Callable

from core.models import Message

Listener = Callable[[Message], None]
_listeners: list[Listener] = []


def listen(listener: Listener) -> Listener:
    _listeners.append(listener)
    return listener


def send_out(message: Message) -> None:
    """Listeners only queue it, in the caller's transaction."""
    if not message.conversation.off_record:
        for listener in _listeners:
            listener(message)
