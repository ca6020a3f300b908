"""Why something did not go out. No text here holds an address, a token or anyone's words."""

from engines.errors import KithError


class DeliveryError(KithError):
    """It may work later."""


class SlowDownError(DeliveryError):
    def __init__(self, seconds: float) -> None:
        super().__init__("Telegram asks Kith to slow down.")
        self.seconds = seconds


class BlockedError(DeliveryError):
    def __init__(self) -> None:
        super().__init__("The bot is blocked in Telegram, so unblock it there and write to it.")


class MessageRefusedError(DeliveryError):
    """Sending the same again will not help."""
