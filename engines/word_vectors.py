"""A vector for each English word that the search model knows whole. “Hobbies” then finds a message that says “skiing”."""

import json
from pathlib import Path

import numpy as np

from engines.encoder import Encoder, Floats
from engines.text.terms import stem

STEMS, VECTORS = "stems.txt", "vectors.npy"
BATCH = 256
SHORTEST_WORD = 3


def build(graph: Path, tokenizer: Path, target: Path) -> None:
    vocabulary: dict[str, int] = json.loads(tokenizer.read_text(encoding="utf-8"))["model"]["vocab"]
    # The vocabulary goes from common words to rare ones, so the commonest word of each stem stands for it.
    token_ids: dict[str, int] = {}
    for word in sorted(vocabulary, key=vocabulary.__getitem__):
        if word.isascii() and word.isalpha() and len(word) >= SHORTEST_WORD:
            token_ids.setdefault(stem(word, "english"), vocabulary[word])

    encoder = Encoder(graph)
    texts = [[vocabulary["[CLS]"], token_id, vocabulary["[SEP]"]] for token_id in token_ids.values()]
    batches = [encoder.run_all(texts[start : start + BATCH])[0] for start in range(0, len(texts), BATCH)]
    vectors = _unit(np.concatenate(batches).mean(axis=1))
    vectors = _unit(vectors - vectors.mean(axis=0))
    rarity = np.log(np.arange(len(vectors)) + 2)

    target.mkdir()
    (target / STEMS).write_text("\n".join(token_ids), encoding="utf-8")
    np.save(target / VECTORS, (vectors * rarity[:, None]).astype(np.float16))


def load(folder: Path) -> tuple[list[str], Floats]:
    """The stems, and a vector for each that is the longer the rarer the word."""
    return (folder / STEMS).read_text(encoding="utf-8").splitlines(), np.load(folder / VECTORS, mmap_mode="r")


def _unit(vectors: Floats) -> Floats:
    unit: Floats = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return unit
