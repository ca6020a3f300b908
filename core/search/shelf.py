"""One person's passages of one kind, as arrays. A shelf never changes, so threads can share it."""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from engines.encoder import Floats
from engines.text.dates import mentions_time
from engines.text.terms import passage_terms

Integers = NDArray[np.int64]

TERM = np.dtype("<u4")
TELLS_TIME = "<time>"
# Turns less than this many seconds apart belong to one sitting.
SITTING_GAP = 3600
# New vectors are joined to the last block while it is small, so that one new message copies little.
BLOCK = 2048


def term_code(term: str) -> int:
    return zlib.crc32(term.encode())


def pack_terms(text: str) -> bytes:
    terms = passage_terms(text) + [TELLS_TIME] * mentions_time(text)
    return np.array([term_code(term) for term in terms], dtype=TERM).tobytes()


class Row(NamedTuple):
    id: int
    project: int | None
    thread: int | None
    at: datetime
    speaker: str
    terms: bytes
    vector: bytes | None  # As pgvector sends it: four bytes of header, then big-endian halves.


def _empty(dtype: Any) -> Any:
    return field(default_factory=lambda: np.zeros(0, dtype))


@dataclass(frozen=True)
class Shelf:
    dimension: int
    revision: int = -1
    ids: Integers = _empty(np.int64)
    projects: Integers = _empty(np.int64)  # 0 is general.
    threads: Integers = _empty(np.int64)
    times: Integers = _empty(np.int64)
    speakers: Integers = _empty(np.int64)
    lengths: Integers = _empty(np.int64)
    embedded: NDArray[np.bool_] = _empty(np.bool_)
    alive: NDArray[np.bool_] = _empty(np.bool_)
    terms: NDArray[np.uint32] = _empty(TERM)  # Every passage's, end to end.
    blocks: tuple[Floats, ...] = ()
    names: frozenset[str] = frozenset()

    def extended(self, rows: Sequence[Row], revision: int) -> Self:
        """With these rows, each in place of any earlier version of itself."""
        if not rows:
            return replace(self, revision=revision)
        columns = {
            "ids": [row.id for row in rows],
            "projects": [row.project or 0 for row in rows],
            "threads": [row.thread or -row.id for row in rows],
            "times": [int(row.at.timestamp()) for row in rows],
            "speakers": [term_code(row.speaker) for row in rows],
            "lengths": [len(row.terms) // TERM.itemsize for row in rows],
            "embedded": [row.vector is not None for row in rows],
            "alive": [True] * len(rows),
            "terms": np.frombuffer(b"".join(row.terms for row in rows), TERM),
        }
        old = self.without(row.id for row in rows)
        joined: dict[str, Any] = {name: np.concatenate([getattr(old, name), new]) for name, new in columns.items()}
        names = self.names | {row.speaker for row in rows}
        return replace(self, revision=revision, blocks=self._blocks_with(rows), names=names, **joined)

    def without(self, ids: Iterable[int]) -> Self:
        return replace(self, alive=self.alive & ~np.isin(self.ids, list(ids)))

    def similarity(self, vector: Floats) -> Floats:
        # Not a matrix product: BLAS would start threads that then spin beside the language model.
        return np.concatenate([np.einsum("ij,j->i", block, vector) for block in self.blocks])

    def counts(self, terms: Iterable[str]) -> tuple[Integers, Integers]:
        """The rows that hold any of these terms, and how often each does."""
        places = np.concatenate([np.flatnonzero(self.terms == term_code(term)) for term in terms])
        return np.unique(np.searchsorted(self._ends, places, side="right"), return_counts=True)

    @cached_property
    def order(self) -> Integers:
        """The living rows, thread by thread, as they were said."""
        order = np.lexsort((self.ids, self.times, self.threads))
        return order[self.alive[order]]

    @cached_property
    def sittings(self) -> Integers:
        """For each place in `order`, the number of its sitting."""
        threads, times, projects = (column[self.order] for column in (self.threads, self.times, self.projects))
        breaks = (np.diff(threads) != 0) | (np.diff(times) > SITTING_GAP) | (np.diff(projects) != 0)
        return np.concatenate([[0], np.cumsum(breaks)])

    @cached_property
    def size(self) -> int:
        return self.terms.nbytes + sum(block.nbytes for block in self.blocks)

    @cached_property
    def _ends(self) -> Integers:
        return np.cumsum(self.lengths)

    def _blocks_with(self, rows: Sequence[Row]) -> tuple[Floats, ...]:
        blank = bytes(2 * self.dimension)
        data = b"".join(row.vector[4:] if row.vector else blank for row in rows)
        block = np.frombuffer(data, ">f2").astype(np.float32).reshape(len(rows), self.dimension)
        if self.blocks and len(self.blocks[-1]) < BLOCK:
            return (*self.blocks[:-1], np.concatenate([self.blocks[-1], block]))
        return (*self.blocks, block)
