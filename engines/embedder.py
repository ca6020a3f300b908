"""Sentence embeddings, of unit length."""

import json
import re
import shutil
import threading
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from engines import bridge, word_vectors
from engines.encoder import Encoder, Floats
from engines.errors import KithError
from engines.files import build_once, fingerprint
from engines.text.language import code_of

GRAPH, TOKENIZER, POOLING = "onnx/model.onnx", "tokenizer.json", "1_Pooling/config.json"
BRIDGE, WORDS = "bridge", "words"
MAX_TOKENS = 256
# The default: one model for English, and a bridge to it for other languages. A new bridge needs a new name, so that
# homes are embedded again.
MULTILINGUAL, ENGLISH = "kith-multilingual-1", "Xenova/all-MiniLM-L6-v2"
UNRELATED = [
    "The train to the coast leaves at nine.",
    "My sister adores lemon cake.",
    "How do I reverse a list in Python?",
    "Interest rates rose again.",
    "Owls hunt mostly at night.",
    "I sprained my ankle playing squash.",
]


def locate(name: str, cache: Path) -> Path:
    return cache / "embedding" / f"{Path(name).name}-{fingerprint(name)}"


def prepare(name: str, cache: Path) -> Path:
    """`name` is a hub repository or a folder, with ONNX or safetensors weights."""
    folder = build_once(locate(name, cache), lambda target: _obtain(name, cache, target))
    if name in (MULTILINGUAL, ENGLISH):
        build_once(folder / WORDS, lambda target: word_vectors.build(folder / GRAPH, folder / TOKENIZER, target))
    return folder


def _obtain(name: str, cache: Path, target: Path) -> None:
    from engines import export, hub

    if name == MULTILINGUAL:
        _obtain(ENGLISH, cache, target)
        bridge.build(cache, target / BRIDGE)
        return
    source = Path(name).expanduser()
    if not source.is_dir():
        files = hub.list_files(name)
        weights = [GRAPH] if GRAPH in files else ["model.safetensors", "config.json"]
        wanted = [file for file in (TOKENIZER, POOLING, *weights) if file in files]
        source = hub.download(name, wanted, cache)
    has_weights = (source / GRAPH).exists() or (source / "model.safetensors").exists()
    if not (source / TOKENIZER).exists() or not has_weights:
        raise KithError(f"{name} lacks a tokenizer.json or weights, so choose another KITH_EMBEDDING_MODEL.")
    (target / GRAPH).parent.mkdir(parents=True)
    for file in (GRAPH, TOKENIZER, POOLING):
        if (source / file).exists():
            (target / file).parent.mkdir(exist_ok=True)
            shutil.copyfile(source / file, target / file)
    if not (target / GRAPH).exists():
        export.embedding_model(source, target / GRAPH, cache)


class Embedder:
    def __init__(self, name: str, cache: Path) -> None:
        folder = self._folder = locate(name, cache)
        self.name = name
        self._encode = _tokenizer(folder / TOKENIZER)
        self._encoder = Encoder(folder / GRAPH)
        self._bridge: bridge.LanguageBridge | None = None
        self._opening = threading.Lock()
        pooling = json.loads((folder / POOLING).read_text()) if (folder / POOLING).exists() else {}
        self._first_token = pooling.get("pooling_mode_cls_token", False)
        # A message is embedded to be stored, and a moment later to be searched with.
        self._embed = lru_cache(maxsize=16)(self._run)
        self._is_e5 = bool(re.search(r"\be5\b", name))  # That family is trained with prefixes.

    def query(self, text: str) -> Floats:
        return self._embed(f"query: {text}" if self._is_e5 else text)

    def passages(self, texts: Sequence[str]) -> Floats:
        prefix = "passage: " if self._is_e5 else ""
        return np.array([self._embed(prefix + text) for text in texts])

    def constants(self, texts: Sequence[str]) -> Floats:
        """Vectors of texts that ship with Kith, kept beside the model so that a process need not embed them."""

        def build(target: Path) -> None:
            with target.open("wb") as file:
                np.save(file, self.passages(texts))

        vectors: Floats = np.load(build_once(self._folder / f"{fingerprint(repr(texts))}.npy", build))
        return vectors

    def words(self) -> tuple[list[str], Floats] | None:
        """Stems and their vectors, which only Kith's own search models have."""
        folder = self._folder / WORDS
        return word_vectors.load(folder) if folder.exists() else None

    @cached_property
    def dimension(self) -> int:
        return len(self._embed(""))

    @cached_property
    def baseline(self) -> float:
        """The similarity of unrelated texts, which is near 0 for some models and 0.7 for others."""
        queries = np.array([self.query(text) for text in UNRELATED])
        return float((queries @ self.passages(UNRELATED).T)[~np.eye(len(UNRELATED), dtype=bool)].mean())

    def closeness(self, similarity: Floats) -> Floats:
        """Similarity on a scale that means the same for every model: 0 is unrelated and 1 the same."""
        return (similarity - self.baseline) / (1 - self.baseline)

    def _run(self, text: str) -> Floats:
        if self.name == MULTILINGUAL and code_of(text) != "en":
            vector = self._open_bridge().embed(text)
        else:
            tokens = self._encoder.run(self._encode(text))[0]
            vector = tokens[0] if self._first_token else tokens.mean(axis=0)
        return vector / max(np.linalg.norm(vector), np.float32(1e-9))

    def _open_bridge(self) -> bridge.LanguageBridge:
        """Only now, since it holds 300 MB that a home in English never needs."""
        with self._opening:
            opened = self._bridge = self._bridge or bridge.LanguageBridge(self._folder / BRIDGE)
        return opened


def _tokenizer(path: Path) -> Callable[[str], Sequence[int]]:
    import tokenizers

    settings = tokenizers.Tokenizer.from_file(str(path))
    settings.padding, settings.truncation = None, tokenizers.Truncation(MAX_TOKENS)
    compiled = settings.compile()
    return lambda text: compiled.encode(text).ids
