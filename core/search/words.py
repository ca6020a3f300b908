"""What a passage's words mean one by one. A sentence's own vector loses a word that is said in passing."""

import numpy as np
from numpy.typing import NDArray

from core.search.marks import CODE, code
from engines.encoder import Floats


class Words:
    def __init__(self, stems: list[str], vectors: Floats) -> None:
        codes = np.array([code(stem) for stem in stems], CODE)
        self._rows = np.argsort(codes)
        self._codes = codes[self._rows]
        self._vectors = vectors

    def similarity(self, passages: list[NDArray[np.uint32]], subject: Floats) -> Floats:
        """Of each passage, given as its terms, to the subject. Words that have no vector count for nothing."""
        similarities = np.zeros(len(passages), np.float32)
        for number, terms in enumerate(passages):
            places = np.searchsorted(self._codes, terms) % len(self._codes)
            rows = self._rows[places[self._codes[places] == terms]]
            if len(rows):
                total = self._vectors[rows].sum(axis=0, dtype=np.float32)
                similarities[number] = total @ subject / np.linalg.norm(total)
        return similarities
