"""Refusals. The API, the pages and the commands each turn them into their own kind of answer."""

from engines.errors import KithError


class InvalidError(KithError):
    """The request cannot be right, however often it is made."""


class TooLargeError(InvalidError):
    pass


class NotFoundError(KithError):
    """There is no such thing, or it is someone else's."""


class ForbiddenError(KithError):
    pass


class TooManyError(KithError):
    """It will work again after a while."""


class UsageError(KithError):
    """A command was called wrongly."""
