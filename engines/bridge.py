"""Embeds text in other languages into the English search model's space. docs/judge.md says why, and how it is fitted."""

from pathlib import Path

import numpy as np

from engines import pieces
from engines.encoder import Encoder, Floats

MODEL = "sentence-transformers/paraphrase-multilingual-mpnet-base-v2"
MATRIX = Path(__file__).with_name("bridge.npy")
GRAPH, VOCABULARY = "model.onnx", "pieces.model"
MAX_TOKENS = 256


def build(cache: Path, target: Path) -> None:
    from engines import export, hub

    source = hub.download(MODEL, ["tokenizer.json", "config.json", "model.safetensors"], cache)
    export.embedding_model(source, target / GRAPH, cache, in_8_bits=True)
    pieces.convert(source / "tokenizer.json", target / VOCABULARY)
    (source / "model.safetensors").unlink()  # 1.1 GB that nothing reads again.


class Multilingual:
    """The multilingual model by itself."""

    def __init__(self, folder: Path) -> None:
        self._encoder = Encoder(folder / GRAPH)
        self._vocabulary = pieces.Vocabulary(folder / VOCABULARY)

    def embed(self, text: str) -> Floats:
        words = self._vocabulary
        ids = [words.id_of("<s>"), *words.ids(text)[: MAX_TOKENS - 2], words.id_of("</s>")]
        vector: Floats = self._encoder.run(ids)[0].mean(axis=0)
        return vector / np.linalg.norm(vector)


class LanguageBridge:
    def __init__(self, folder: Path) -> None:
        self._model = Multilingual(folder)
        self._matrix = np.load(MATRIX).astype(np.float32)

    def embed(self, text: str) -> Floats:
        vector: Floats = np.einsum("i,ij->j", self._model.embed(text), self._matrix)
        return vector
