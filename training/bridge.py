"""Fit engines/bridge.npy: see docs/judge.md. It runs in Kith's own environment."""

import argparse
import random
from pathlib import Path

import numpy as np

from engines import bridge, embedder
from engines.encoder import Floats
from training import marked

RIDGE = 0.1
# The second step: how sharp the contest between facts is, how fast it learns, and how hard it is held to the first.
SHARPNESS, RATE, HOLD, STEPS = 15, 0.3, 0.3, 40


def english_sentences() -> list[str]:
    messages = [marked.unmark(fields[2])[0] for fields in marked.read("messages") if fields[0] == "en"]
    facts = [text for fields in marked.read("updates") if fields[0] == "en" for text in fields[2:]]
    replies = [fields[4] for fields in marked.read("replies") if fields[0] == "en"]
    bearings = [text for fields in marked.read("bearings") if fields[0] == "en" for text in fields[1:]]
    return sorted({*messages, *facts, *replies, *bearings})


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return scaled


def by_regression(sources: Floats, targets: Floats) -> Floats:
    """Both models read the same English. The multilingual one then carries the map over to its other languages."""
    smoothed = sources.T @ sources + RIDGE * np.eye(sources.shape[1], dtype=np.float32)
    return np.linalg.solve(smoothed, sources.T @ targets).astype(np.float32)


def by_contest(start: Floats, facts: Floats, requests: Floats) -> Floats:
    """Move each request nearer to its own fact than to the others."""
    matrix, own = start.copy(), np.eye(len(facts), dtype=np.float32)
    for _ in range(STEPS):
        mapped = [facts @ matrix, requests @ matrix]
        left, right = map(unit, mapped)
        weights = np.exp(SHARPNESS * right @ left.T)
        error = SHARPNESS * (weights / weights.sum(axis=1, keepdims=True) - own) / len(facts)
        slope = HOLD * (matrix - start)
        for inputs, vectors, pull in zip((facts, requests), mapped, (error.T @ right, error @ left), strict=True):
            along = unit(vectors) * (pull * unit(vectors)).sum(axis=1, keepdims=True)
            slope += inputs.T @ ((pull - along) / np.linalg.norm(vectors, axis=1, keepdims=True))
        matrix -= RATE * slope
    return matrix


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache", type=Path, help="Kith's cache")
    parser.add_argument("--sentences", type=int, default=6000)
    options = parser.parse_args()
    folder = embedder.prepare(embedder.MULTILINGUAL, options.cache)
    embedder.prepare(embedder.ENGLISH, options.cache)
    multilingual = bridge.Multilingual(folder / embedder.BRIDGE)

    def embed(texts: list[str]) -> Floats:
        return np.array([multilingual.embed(text) for text in texts])

    sentences = english_sentences()
    sentences = random.Random(0).sample(sentences, min(options.sentences, len(sentences)))
    start = by_regression(embed(sentences), embedder.Embedder(embedder.ENGLISH, options.cache).passages(sentences))
    pairs = list(marked.read("bearings"))
    matrix = by_contest(start, embed([fact for _, fact, _ in pairs]), embed([request for _, _, request in pairs]))
    np.save(bridge.MATRIX, matrix.astype(np.float16))


if __name__ == "__main__":
    main()
