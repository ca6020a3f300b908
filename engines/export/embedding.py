"""Script: `embedding.py SOURCE TARGET BITS` exports an embedding model's token states. It needs torch."""

import sys
import tempfile
from pathlib import Path

import onnx
import torch
from onnxruntime.quantization import quantize_dynamic
from transformers import AutoModel

WORDS_BYTES = 50_000_000  # Only the table of word vectors is larger.


class TokenStates(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, source: Path) -> None:
        super().__init__()
        self.model = AutoModel.from_pretrained(
            source, attn_implementation="eager", dtype=torch.float32, trust_remote_code=False
        )

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> torch.Tensor:
        return self.model(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state


def export(source: Path, target: Path) -> None:
    inputs = ["input_ids", "attention_mask"]
    sample = torch.arange(10, 18)[None]
    torch.onnx.export(
        TokenStates(source).eval(),
        (sample, torch.ones_like(sample)),
        target,
        input_names=inputs,
        output_names=["token_states"],
        dynamic_axes={name: {1: "tokens"} for name in (*inputs, "token_states")},
        opset_version=17,
        dynamo=False,
    )


def export_in_8_bits(source: Path, target: Path) -> None:
    with tempfile.TemporaryDirectory(dir=target.parent) as folder:
        exact = Path(folder) / "exact.onnx"
        export(source, exact)
        # Without the reduced range, sums overflow on x86 processors that lack VNNI.
        quantize_dynamic(exact, target, op_types_to_quantize=["MatMul", "Gather"], per_channel=True, reduce_range=True)
    # A file of its own is mapped, not read, so only the words in use take memory, once for all processes.
    onnx.save(onnx.load(target), target, save_as_external_data=True, location="words", size_threshold=WORDS_BYTES)


if __name__ == "__main__":
    source, target, bits = sys.argv[1:]
    write = export_in_8_bits if bits == "8" else export
    write(Path(source), Path(target))
