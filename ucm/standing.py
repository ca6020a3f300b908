"""Which facts belong in every prompt: a name, a form of address, a standing instruction."""

from core.talk import reading
from engines.reader import Tag


def is_standing(text: str) -> bool:
    return bool(reading.read(text).tagged(Tag.STANDING))
