"""Released names for parts of a reading. Kith itself asks `core.talk.reading`."""

from engines.reader import read_alone
from engines.text.secret_shapes import HIDDEN

__all__ = ["HIDDEN", "has_secret", "redact"]


def redact(text: str) -> str:
    return read_alone(text).without_secrets


def has_secret(text: str) -> bool:
    return HIDDEN in redact(text)
