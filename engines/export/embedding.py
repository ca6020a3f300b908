"""Script: `embedding.py SOURCE TARGET` exports an embedding model's token states. It needs torch."""

import sys
from pathlib import Path

import torch
from transformers import AutoModel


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


if __name__ == "__main__":
    export(*map(Path, sys.argv[1:]))
