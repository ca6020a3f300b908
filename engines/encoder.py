"""A small transformer on onnxruntime, with its tokenizer."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from engines import memory

Floats = NDArray[np.float32]


class Encoder:
    """Open one only after any fork: onnxruntime's threads do not survive it."""

    def __init__(self, graph: Path, tokenizer: Path, max_tokens: int) -> None:
        import onnxruntime
        import tokenizers

        options = onnxruntime.SessionOptions()
        # Spinning threads would take a core from the language model after every call.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        self._inputs = [tensor.name for tensor in self._session.get_inputs()]
        settings = tokenizers.Tokenizer.from_file(str(tokenizer))
        settings.padding, settings.truncation = None, tokenizers.Truncation(max_tokens)
        self._tokenizer = settings.compile()
        del settings
        memory.give_back()

    def run(self, text: str | tuple[str, str]) -> Floats:
        """The first output for one text or pair. On a CPU, batches gain less than their padding costs."""
        encoding = self._tokenizer.encode(text)
        columns: dict[str, Sequence[int]] = {
            "input_ids": encoding.ids,
            "attention_mask": encoding.attention_mask,
            "token_type_ids": encoding.type_ids,
        }
        feed = {name: np.array([columns[name]], dtype=np.int64) for name in self._inputs}
        output: Floats = self._session.run(None, feed)[0][0]
        return output
