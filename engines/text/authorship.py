"""Released names for parts of a reading. Kith itself asks `core.talk.reading`."""

from engines.reader import TELLING, Request, read_alone


def own_words(text: str) -> str:
    """Without code, secrets, and whatever is pasted, quoted or play."""
    return read_alone(text).own_words


def asks_for_text(text: str) -> bool:
    """Whether the answer will be in someone else's voice: a story, a letter, a translation."""
    return read_alone(text).request == Request.TEXT


def self_statements(text: str) -> list[str]:
    """The stretches in which the writer speaks of themselves, such as “I'm vegan” amid a request."""
    return [part.text for part in read_alone(text).own(*TELLING)]


def split_clauses(sentence: str) -> list[str]:
    """What tells something about the writer, apart from what stands around it."""
    edges: set[int] = set()
    for part in read_alone(sentence).tagged(*TELLING):
        edges.update((part.start, part.end))
    cuts = sorted(edges)
    clauses = []
    for start, end in zip([0, *cuts], [*cuts, None], strict=True):
        clause = sentence[start:end].strip(" ,;")
        if any(map(str.isalnum, clause)):
            clauses.append(clause)
    return clauses
