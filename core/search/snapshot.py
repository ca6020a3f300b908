"""A snapshot of one person's index: their passages of one kind, as arrays.

It never changes, so threads can share it.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property, partial
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from core.search.marks import CODE, Mark, code
from core.search.sittings import Integers, Sittings
from core.search.subjects import Subjects
from engines.encoder import Floats

Mask = NDArray[np.bool_]

# New vectors are joined to the last block while it is small, so that one new message copies little.
BLOCK = 2048


class PassageRow(NamedTuple):
    id: int
    project: int | None
    thread: int | None
    at: datetime
    speaker: str
    terms: bytes
    vector: bytes | None  # As pgvector sends it: four bytes of header, then big-endian halves.


def _none(dtype: Any) -> Any:
    return np.zeros(0, dtype)


_integers = partial(_none, np.int64)
_mask = partial(_none, np.bool_)
_codes = partial(_none, CODE)


@dataclass(frozen=True)
class Snapshot:
    subjects: Subjects | None  # None until the embedding model is ready.
    revision: int = -1
    ids: Integers = field(default_factory=_integers)
    projects: Integers = field(default_factory=_integers)  # 0 is general.
    threads: Integers = field(default_factory=_integers)
    times: Integers = field(default_factory=_integers)
    speakers: Integers = field(default_factory=_integers)
    lengths: Integers = field(default_factory=_integers)
    marks: Integers = field(default_factory=_integers)
    new_terms: Integers = field(default_factory=_integers)
    embedded: Mask = field(default_factory=_mask)
    alive: Mask = field(default_factory=_mask)
    terms: NDArray[np.uint32] = field(default_factory=_codes)  # Every passage's, end to end.
    blocks: tuple[Floats, ...] = ()
    names: frozenset[str] = frozenset()

    def extended(self, rows: Sequence[PassageRow], revision: int) -> Self:
        """With these rows, each in place of any earlier version of itself."""
        if not rows:
            # The same arrays, so whatever was worked out from them still holds.
            same = replace(self, revision=revision)
            vars(same).update(vars(self) | {"revision": revision})
            return same
        rows = sorted(rows, key=lambda row: row.id)
        columns: dict[str, Any] = {
            "ids": [row.id for row in rows],
            "projects": [row.project or 0 for row in rows],
            "threads": [row.thread or 0 for row in rows],
            "times": [int(row.at.timestamp()) for row in rows],
            "speakers": [code(row.speaker) for row in rows],
            "lengths": [len(row.terms) // CODE.itemsize - 1 for row in rows],
            "marks": [row.terms[0] for row in rows],
            "new_terms": self._count_new_terms(rows),
            "embedded": [row.vector is not None for row in rows],
            "alive": [True] * len(rows),
            "terms": np.frombuffer(b"".join(row.terms[CODE.itemsize :] for row in rows), CODE),
        }
        old = self.keeping(~np.isin(self.ids, columns["ids"]))
        joined: dict[str, Any] = {}
        for name, new in columns.items():
            joined[name] = np.concatenate([getattr(old, name), new])
        names = self.names | {row.speaker for row in rows}
        return replace(self, revision=revision, blocks=self._blocks_with(rows), names=names, **joined)

    def keeping(self, rows: Mask) -> Self:
        return replace(self, alive=self.alive & rows)

    def similarity(self, subject: Floats) -> Floats:
        # Not a matrix product: BLAS would start threads that then spin beside the language model.
        return np.concatenate([np.einsum("ij,j->i", block, subject) for block in self.blocks])

    def shared_area(self, subject: Floats) -> Floats:
        assert self.subjects
        shared: Floats = np.einsum("ij,j->i", self._areas, self.subjects.areas(subject))
        return shared * self.embedded

    def main_areas(self) -> dict[int, str]:
        """The title of each passage's nearest area of life, by its id."""
        if self.subjects is None or not self.blocks:
            return {}
        nearest = self._areas.argmax(axis=1)
        rows = np.flatnonzero(self.alive & self.embedded)
        return {int(self.ids[row]): self.subjects.titles[nearest[row]] for row in rows}

    def counts(self, terms: Iterable[str]) -> tuple[Integers, Integers]:
        """The rows that hold any of these terms, and how often each does."""
        places = np.concatenate([np.flatnonzero(self.terms == code(term)) for term in terms])
        return np.unique(np.searchsorted(self._ends, places, side="right"), return_counts=True)

    def terms_of(self, row: int) -> NDArray[np.uint32]:
        return self.terms[self._ends[row] - self.lengths[row] : self._ends[row]]

    def marked(self, mark: Mark) -> Mask:
        marked: Mask = self.marks & mark.value != 0
        return marked

    @cached_property
    def sittings(self) -> Sittings:
        rows = np.flatnonzero(self.alive)
        rows = rows[np.argsort(self.ids[rows], kind="stable")]
        return Sittings(rows, self.threads[rows], self.times[rows], self.projects[rows])

    @cached_property
    def size(self) -> int:
        return self.terms.nbytes + sum(block.nbytes for block in self.blocks)

    @cached_property
    def _ends(self) -> Integers:
        return np.cumsum(self.lengths)

    @cached_property
    def _areas(self) -> Floats:
        assert self.subjects
        return np.concatenate([self.subjects.areas(block) for block in self.blocks])

    def _count_new_terms(self, rows: Sequence[PassageRow]) -> Integers:
        """For each row, how many of its terms no earlier one holds."""
        each_row = [np.frombuffer(row.terms, CODE)[1:] for row in rows]
        owners = np.repeat(np.arange(len(rows)), [len(terms) for terms in each_row])
        terms, first_places = np.unique(np.concatenate(each_row), return_index=True)
        # A row that was embedded since is here already, and must not count against itself.
        others = np.repeat(~np.isin(self.ids, [row.id for row in rows]), self.lengths)
        known = self.terms[np.isin(self.terms, terms) & others]
        return np.bincount(owners[first_places[~np.isin(terms, known)]], minlength=len(rows))

    def _blocks_with(self, rows: Sequence[PassageRow]) -> tuple[Floats, ...]:
        if not self.subjects:
            return ()
        blocks, blank = list(self.blocks), bytes(2 * self.subjects.dimension)
        for start in range(0, len(rows), BLOCK):
            vectors = []
            for row in rows[start : start + BLOCK]:
                vectors.append(row.vector[4:] if row.vector else blank)
            data = b"".join(vectors)
            block = self.subjects.of(np.frombuffer(data, ">f2").astype(np.float32).reshape(-1, self.subjects.dimension))
            blocks.append(np.concatenate([blocks.pop(), block]) if blocks and len(blocks[-1]) < BLOCK else block)
        return tuple(blocks)
