"""A log says where something went wrong, and never with whose words."""

import logging
import traceback
from typing import Any

MAX_CAUSES = 5


class DiscreetFormatter(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        # A path may hold a sign-in link or the name of an interest, and its route holds neither.
        match = getattr(getattr(record, "request", None), "resolver_match", None)
        if match and record.name == "django.request":
            record.message = f"Status {getattr(record, 'status_code', 500)} at /{match.route}"
        if record.name == "django.security.DisallowedHost":
            record.message = record.message.replace("ALLOWED_HOSTS", "KITH_ALLOWED_HOSTS")
            record.exc_info = record.exc_text = None
        return super().formatMessage(record)

    def formatException(self, ei: Any) -> str:
        """An error's own text may quote a person, as PostgreSQL's and pydantic's do."""
        error, parts = ei[1], list[str]()
        for _ in range(MAX_CAUSES):
            if error is None:
                break
            parts.insert(0, "".join(traceback.format_tb(error.__traceback__)) + type(error).__name__)
            error = error.__cause__ or error.__context__
        return "\n".join(parts)
