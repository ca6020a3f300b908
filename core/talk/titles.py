"""A conversation is named after its first words, until the person renames it."""

from core.memory_lock import slow
from core.talk import reading
from engines.text.cleaning import clip

LENGTH, READ = 60, 200


def title_from(text: str) -> str:
    return clip(reading.without_secrets(text[:READ]), LENGTH)


@slow
def titles_from(texts: tuple[str, ...]) -> list[str]:
    """In one step, so that a change that names many conversations starts again only once."""
    return [title_from(text) for text in texts]
