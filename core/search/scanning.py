"""Goes through all of a person's passages of one kind, in every project, where a search gives only the best few."""

from collections.abc import Mapping

import numpy as np

from core.models import Passage
from core.search import snapshots
from core.search.query import open_subjects, subject_of
from core.search.snapshot import Snapshot

# Each word's stems, and how much the word counts.
Words = Mapping[frozenset[str], float]


def whole_snapshot(user_id: int, kind: str) -> Snapshot:
    return snapshots.current(user_id, kind, snapshots.revision_of(user_id), open_subjects())


def holding_words(snapshot: Snapshot, words: Words, least: float) -> dict[int, float]:
    """The passages that hold at least this share of the words, by id, each with its share."""
    if not words or not snapshot.alive.any():
        return {}
    shares = np.zeros(len(snapshot.ids))
    for stems, weight in words.items():
        shares[snapshot.counts(stems)[0]] += weight
    shares /= sum(words.values())
    rows = np.flatnonzero((shares >= least) & snapshot.alive)
    return {int(snapshot.ids[row]): float(shares[row]) for row in rows}


def nearest(snapshot: Snapshot, text: str, count: int) -> list[int]:
    """The ids of the passages that are closest in meaning."""
    if snapshot.subjects is None or not snapshot.alive.any():
        return []
    rows = np.argsort(-(snapshot.similarity(subject_of(text)) * snapshot.alive))[:count]
    return [int(snapshot.ids[row]) for row in rows]


def areas_of_life(user_id: int, kind: str) -> dict[int, str]:
    """Such as “Health” or “Work”, by the id of the fact or other row. One that is not yet embedded has none."""
    areas = whole_snapshot(user_id, kind).main_areas()
    passages = Passage.objects.filter(user=user_id, kind=kind).values_list("pk", "object_id")
    return {object_id: areas[pk] for pk, object_id in passages if pk in areas}
