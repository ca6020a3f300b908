"""Lines turns up as they were said, and cuts the line into sittings."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from engines.encoder import Floats

Integers = NDArray[np.int64]

# Turns less than this many seconds apart belong to one sitting.
GAP = 3600
# A long sitting drifts, so only this many turns are taken to share a topic.
STRETCH = 48
# A caller that names no conversation gets a new one for each message or exchange.
LOOSE = 2


class Sittings:
    """`rows` are a snapshot's rows in order. Every other array here is by place in that order."""

    def __init__(self, rows: Integers, threads: Integers, times: Integers, projects: Integers) -> None:
        _, members, sizes = np.unique(threads, return_inverse=True, return_counts=True)
        threads = np.where(sizes[members] <= LOOSE, -projects, threads)
        order = np.lexsort((times, threads))
        self.rows = rows[order]
        breaks = (np.diff(threads[order]) != 0) | (np.diff(times[order]) > GAP) | (np.diff(projects[order]) != 0)
        self._numbers = np.concatenate([[0], np.cumsum(breaks)])
        self.turns = np.arange(len(rows)) - np.concatenate([[0], np.flatnonzero(breaks) + 1])[self._numbers]

    def earlier(self, values: Floats, distance: int) -> Floats:
        """Each turn's value from `distance` turns before it, or after it if negative. 0 beyond its sitting."""
        return np.roll(values, distance) * self._reaches[distance]

    def best(self, values: Floats) -> Floats:
        """The highest value in each turn's stretch of its sitting."""
        starts = self._stretches
        return np.repeat(np.maximum.reduceat(values, starts), np.diff(starts, append=len(values)))

    @cached_property
    def _reaches(self) -> dict[int, NDArray[np.bool_]]:
        reaches = {}
        for far in (1, 2):
            reaches[far] = self.turns >= far
            reaches[-far] = np.roll(reaches[far], -far)
        return reaches

    @cached_property
    def _stretches(self) -> Integers:
        return np.flatnonzero(self.turns % STRETCH == 0)
