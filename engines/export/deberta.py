"""The judge's network, and a script: `deberta.py SOURCE TARGET ADAPTER` exports it. It needs torch.

This is DeBERTa-v3 cut down for short inputs. The stock one projects all 512 relative positions in every
layer of every call, which costs more than the text does. Here they are projected once and sliced.
"""

import sys
import tempfile
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

Weights = dict[str, Tensor]

LAYERS, HEADS, WIDTH = 12, 12, 768
REACH = 128  # Up to this distance DeBERTa gives each relative position its own embedding.
SCALE = (3 * WIDTH / HEADS) ** -0.5
RANK, ADAPTER_GAIN = 16, 2
WORDS_BYTES = 50_000_000  # Only the table of word vectors is larger.
FROZEN_LAYERS = 4  # Training goes no deeper than this, which saves a fifth of its time.
MIDDLE_LAYER, TAGGER_WIDTH = 8, 256


class Adapted(nn.Module):  # type: ignore[misc]
    """A frozen linear layer plus a trainable low-rank change (LoRA)."""

    def __init__(self, weights: Weights, name: str) -> None:
        super().__init__()
        self.register_buffer("weight", weights[f"{name}.weight"].float())
        self.register_buffer("bias", weights[f"{name}.bias"].float())
        outputs, inputs = self.weight.shape
        self.down = nn.Parameter(torch.randn(RANK, inputs) * (3 * inputs) ** -0.5)
        self.up = nn.Parameter(torch.zeros(outputs, RANK))

    def forward(self, states: Tensor) -> Tensor:
        rows = states.flatten(0, -2)
        change = functional.linear(rows @ self.down.T, self.up * ADAPTER_GAIN, self.bias)
        frozen = rows.to(self.weight.dtype) @ self.weight.T  # Training may hold it in bfloat16.
        return (change + frozen).unflatten(0, states.shape[:-1])

    def merged(self) -> nn.Linear:
        linear = nn.Linear(*self.weight.T.shape)
        linear.load_state_dict({"weight": self.weight + ADAPTER_GAIN * self.up @ self.down, "bias": self.bias})
        return linear


def _norm(weights: Weights, name: str) -> nn.LayerNorm:
    norm = nn.LayerNorm(WIDTH, eps=1e-7)
    norm.load_state_dict({part: weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias")})
    return norm.requires_grad_(False)


def _by_head(states: Tensor) -> Tensor:
    return states.reshape(states.shape[0], -1, HEADS, WIDTH // HEADS).transpose(1, 2)


class Layer(nn.Module):  # type: ignore[misc]
    def __init__(self, weights: Weights, name: str, positions: Tensor) -> None:
        super().__init__()
        self.query = Adapted(weights, f"{name}.attention.self.query_proj")
        self.key = Adapted(weights, f"{name}.attention.self.key_proj")
        self.value = Adapted(weights, f"{name}.attention.self.value_proj")
        self.mix = Adapted(weights, f"{name}.attention.output.dense")
        self.widen = Adapted(weights, f"{name}.intermediate.dense")
        self.narrow = Adapted(weights, f"{name}.output.dense")
        self.attention_norm = _norm(weights, f"{name}.attention.output")
        self.output_norm = _norm(weights, f"{name}.output")
        self.register_buffer("position_keys", _by_head(self.key(positions[None])).detach().contiguous())
        self.register_buffer("position_queries", _by_head(self.query(positions[None])).detach().contiguous())

    def forward(self, states: Tensor, window: slice, offsets: Tensor, wanted: slice) -> Tensor:
        """New states for the `wanted` tokens. `offsets` holds each pair's relative position in `window`."""
        key, value = _by_head(self.key(states)), _by_head(self.value(states))
        states, offsets = states[:, wanted], offsets[:, :, wanted]
        query = _by_head(self.query(states))
        to_positions = query @ self.position_keys[:, :, window].transpose(2, 3)
        from_positions = self.position_queries[:, :, window] @ key.transpose(2, 3)
        scores = query @ key.transpose(2, 3) + to_positions.gather(3, offsets) + from_positions.gather(2, offsets)
        attended = ((scores * SCALE).softmax(3) @ value).transpose(1, 2).flatten(2)
        states = self.attention_norm(states + self.mix(attended))
        return self.output_norm(states + self.narrow(functional.gelu(self.widen(states))))


class Network(nn.Module):  # type: ignore[misc]
    """Token ids to the logits of every task, and of every token's tags. A batch's rows are of one length."""

    def __init__(self, weights: Weights, outputs: int, tags: int) -> None:
        super().__init__()
        # The vocabulary is two thirds of the model, so it is held in int8, with a scale for each word.
        words = weights["deberta.embeddings.word_embeddings.weight"].float()
        self.register_buffer("word_scales", words.abs().amax(1, keepdim=True) / 127)
        self.register_buffer("words", (words / self.word_scales).round().to(torch.int8))
        self.word_norm = _norm(weights, "deberta.embeddings")
        positions = _norm(weights, "deberta.encoder")(weights["deberta.encoder.rel_embeddings.weight"].float())
        positions = positions[len(positions) // 2 - REACH :][: 2 * REACH]
        self.layers = nn.ModuleList(Layer(weights, f"deberta.encoder.layer.{n}", positions) for n in range(LAYERS))
        self.layers[:FROZEN_LAYERS].requires_grad_(False)
        self.pooler = Adapted(weights, "pooler.dense")
        self.heads = nn.Linear(WIDTH, outputs)
        # The base model's top layers know little but inference, so the new tasks also read a middle one.
        self.gist = nn.Sequential(nn.LayerNorm(2 * WIDTH), nn.Linear(2 * WIDTH, TAGGER_WIDTH), nn.GELU())
        self.gist_heads = nn.Linear(2 * TAGGER_WIDTH, outputs, bias=False)
        self.tags = nn.Linear(TAGGER_WIDTH, tags)

    def forward(self, input_ids: Tensor) -> tuple[Tensor, Tensor]:
        batch, length = input_ids.shape
        states = self.word_norm(self.words[input_ids].float() * self.word_scales[input_ids])
        places = torch.arange(length)
        window = slice(REACH - length, REACH + length)
        offsets = (places[:, None] - places + length).expand(batch, HEADS, length, length)
        for number, layer in enumerate(self.layers[:-1], 1):
            states = layer(states, window, offsets, slice(None))
            if number == MIDDLE_LAYER:
                middle = states
        first = self.layers[-1](states, window, offsets, slice(1))[:, 0]
        gists = self.gist(torch.cat([middle, states], 2))
        whole = torch.cat([gists.mean(1), gists.amax(1)], 1)
        return self.heads(functional.gelu(self.pooler(first))) + self.gist_heads(whole), self.tags(gists)

    def adapter(self) -> Weights:
        return {name: value.detach().half() for name, value in self.named_parameters() if value.requires_grad}


def export(source: Path, target: Path, adapter: Path) -> None:
    import onnx
    from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer

    learned = load_file(adapter)
    network = Network(load_file(source / "model.safetensors"), len(learned["heads.bias"]), len(learned["tags.bias"]))
    network.load_state_dict(network.state_dict() | learned)
    for name, module in list(network.named_modules()):
        if isinstance(module, Adapted):
            network.set_submodule(name, module.merged())
    with tempfile.TemporaryDirectory(dir=target.parent) as folder:
        exact = Path(folder) / "exact.onnx"
        torch.onnx.export(
            network.eval(),
            (torch.arange(10, 18)[None],),
            exact,
            input_names=["input_ids"],
            output_names=["logits", "tags"],
            dynamic_axes={"input_ids": {1: "tokens"}, "tags": {1: "tokens"}},
            opset_version=17,
            dynamo=False,
        )
        # With one scale for a whole layer's activations, this model's few huge ones would drown the rest.
        quantizer = MatMulNBitsQuantizer(str(exact), bits=8, block_size=128, is_symmetric=True, accuracy_level=4)
        quantizer.process()
        # A file of its own is mapped, not read, so only the words in use take memory, once for all processes.
        onnx.save(
            quantizer.model.model, target, save_as_external_data=True, location="words", size_threshold=WORDS_BYTES
        )


if __name__ == "__main__":
    export(*map(Path, sys.argv[1:]))
