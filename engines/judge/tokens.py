"""A query as the network takes it."""

from engines.judge.tasks import MAX_TOKENS, Query
from engines.pieces import Vocabulary


def token_ids(vocabulary: Vocabulary, query: Query) -> list[int]:
    """What does not fit is cut from the end, of the longer text first."""
    opening, closing = vocabulary.id_of("[CLS]"), vocabulary.id_of("[SEP]")
    if isinstance(query, str):
        return [opening, *vocabulary.ids(query)[: MAX_TOKENS - 2], closing]
    first, second = map(vocabulary.ids, query)
    room = MAX_TOKENS - 3
    first = first[: max(room // 2, room - len(second))]
    return [opening, *first, closing, *second[: room - len(first)], closing]
