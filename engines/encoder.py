"""A transformer on onnxruntime."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from engines import memory

Floats = NDArray[np.float32]


class Encoder:
    """Open one only after any fork: onnxruntime's threads do not survive it."""

    def __init__(self, graph: Path) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        # Spinning threads would take a core from the language model after every call.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        self._inputs = [tensor.name for tensor in self._session.get_inputs()]
        memory.give_back()

    def run(self, token_ids: Sequence[int]) -> list[Floats]:
        """Each output for one text. On a CPU, batches gain less than their padding costs."""
        return [batch[0] for batch in self.run_all([token_ids])]

    def run_all(self, texts: Sequence[Sequence[int]]) -> list[Floats]:
        """Each output for texts of one length."""
        ids = np.array(texts, dtype=np.int64)
        columns = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        outputs: list[Floats] = self._session.run(None, {name: columns[name] for name in self._inputs})
        return outputs
