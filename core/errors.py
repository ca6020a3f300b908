"""Refusals. The API, the pages and the commands each turn them into their own kind of answer."""

import errno

from django.db import OperationalError

from engines.errors import KithError

# What can go wrong with no bug in Kith, and so gets a sentence and not a traceback.
EXPECTED = (KithError, OSError, OperationalError)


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


def explain(error: Exception) -> str:
    """One of `EXPECTED`, with its cause and cure."""
    if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT) or "No space left on device" in str(error):
        return "The disk is full, so free some space and run this again."
    if isinstance(error, OperationalError):
        cause = str(error).splitlines()[0].rpartition("failed: ")[2].removeprefix("FATAL:").strip(" .")
        return f"The database could not be used ({cause}), so check that it is running and DATABASE_URL is right."
    if isinstance(error, OSError):
        return f"{error.filename or 'A file'} could not be used ({error.strerror}), so check it and try again."
    return str(error)
