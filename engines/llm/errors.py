from engines.errors import KithError


class ModelError(KithError):
    """The model gave no usable answer."""


class UnavailableError(ModelError):
    """The fault is the server's or its settings', so the same request can work later."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class TooLongError(ModelError):
    """The prompt does not fit the model's context."""


class CancelledError(Exception):
    """The caller asked for the call to stop."""
