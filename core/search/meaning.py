"""Closeness in meaning between texts that are not in the index, such as claims and questions."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from core.inference import runtime
from engines.encoder import Floats


def closeness(sentence: str, texts: Sequence[str]) -> Floats:
    """For each text: near 0 if it is unrelated to the sentence, and 1 if it is the same."""
    embedder = runtime.embedder()
    rows = [_vector(embedder.name, text) for text in texts]
    vectors = np.array(rows).reshape(len(texts), embedder.dimension)
    return embedder.closeness(np.einsum("ij,j->i", vectors, _vector(embedder.name, sentence)))


def closest(sentence: str, texts: Sequence[str]) -> float:
    return float(closeness(sentence, texts).max(initial=0)) if texts else 0.0


@lru_cache(maxsize=4096)
def _vector(model_name: str, text: str) -> Floats:
    """Kept by the model's name, so that the model itself can be closed."""
    vector: Floats = runtime.embedder().passages([text])[0]
    return vector
