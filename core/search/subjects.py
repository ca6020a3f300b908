"""What a text is about, apart from how it is put.

To an embedding model, "I can't stand olives" is nearer to "I can't stand jazz" than to "What should I cook?".
So the directions of liking, disliking and asking (`stances.txt`) are taken out of its vectors, and what is
left is placed among the areas of life (`areas.txt`). Both are worked out anew for each model.
"""

from pathlib import Path

import numpy as np

from core.search.words import Words
from engines.embedder import Embedder
from engines.encoder import Floats

# Lower values put a text in fewer areas.
SPREAD = 0.07


class Subjects:
    def __init__(self, embedder: Embedder) -> None:
        self.dimension = embedder.dimension
        known_words = embedder.words()
        self.words = Words(*known_words) if known_words else None
        self._stances = np.linalg.qr(embedder.constants(_lines("stances.txt")).T).Q.T
        self.titles: list[str] = []
        area_words: list[str] = []
        starts = []
        for line in _lines("areas.txt"):
            title, listed = line.split(": ")
            self.titles.append(title)
            starts.append(len(area_words))
            area_words += listed.split(", ")
        words = self.of(embedder.constants(area_words))
        self._areas = _unit(np.add.reduceat(_unit(words - words.mean(axis=0)), starts))

    def of(self, vectors: Floats) -> Floats:
        return _unit(vectors - vectors @ self._stances.T @ self._stances)

    def areas(self, subjects: Floats) -> Floats:
        """Vectors whose product is 1 for two subjects that lie in the same areas."""
        return _unit(np.exp(np.einsum("...j,kj->...k", subjects, self._areas) / (2 * SPREAD)))


_by_model: dict[str, Subjects] = {}


def subjects_for(embedder: Embedder) -> Subjects:
    """Kept by the model's name, so that the model itself can be closed."""
    if embedder.name not in _by_model:
        _by_model[embedder.name] = Subjects(embedder)
    return _by_model[embedder.name]


def _lines(name: str) -> list[str]:
    return Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()


def _unit(vectors: Floats) -> Floats:
    unit: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), np.float32(1e-9))
    return unit
