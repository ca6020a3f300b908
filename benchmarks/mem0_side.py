"""mem0's half of `search_speed`, run in an environment of its own. It reads and prints JSON."""

import json
import sys
import time
from pathlib import Path
from unittest.mock import patch

from mem0 import Memory
from mem0.embeddings.base import EmbeddingBase
from mem0.utils.factory import EmbedderFactory, LlmFactory

from engines.embedder import Embedder


class SameEmbedder(EmbeddingBase):  # type: ignore[misc]
    def __init__(self, embedder: Embedder) -> None:
        super().__init__()
        self._embedder = embedder

    def embed(self, text: str, memory_action: str | None = None) -> list[float]:
        vector = self._embedder.query(text) if memory_action == "search" else self._embedder.passages([text])[0]
        numbers: list[float] = vector.tolist()
        return numbers


def main() -> None:
    given = json.load(sys.stdin)
    embedder = Embedder(given["model"], Path(given["cache"]))
    store = {"connection_string": given["database"], "embedding_model_dims": embedder.dimension}
    # With `infer=False` it never calls a language model, so it is given none.
    with (
        patch.object(EmbedderFactory, "create", return_value=SameEmbedder(embedder)),
        patch.object(LlmFactory, "create"),
    ):
        memory = Memory.from_config({"vector_store": {"provider": "pgvector", "config": store}})
    for turn_id, text in given["turns"]:
        memory.add(text, user_id="one", metadata={"turn": turn_id}, infer=False)
    answers = []
    for question in given["questions"]:
        started = time.perf_counter()
        results = memory.search(question, top_k=10, filters={"user_id": "one"})["results"]
        answers.append((time.perf_counter() - started, [each["metadata"]["turn"] for each in results]))
    print(json.dumps(answers))


if __name__ == "__main__":
    main()
