"""The models that Kith offers to serve, and which of them suits a machine."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # The settings read this module, and must stay quick to load.
    from engines.local_model.speed import Speed

CHOICE_FILE = "built_in.json"
# Beside the weights, memory must hold the model's context, the rest of Kith and the person's other programs.
OTHER_MEMORY = 4_000_000_000
# The longest wait for a reply's first sentence that still feels like a conversation.
PATIENCE_SECONDS = 6


@dataclass(frozen=True)
class Model:
    name: str
    title: str
    size: int
    description: str

    @property
    def gigabytes(self) -> float:
        return self.size / 1e9

    def fits(self, memory: int) -> bool:
        return self.size + OTHER_MEMORY <= memory


SMALLER = Model(
    "HuggingFaceTB/SmolLM2-1.7B-Instruct",
    "SmolLM2 1.7B",
    1_020_000_000,
    "The quickest. It is made for English only, and sometimes takes your life for its own.",
)
DEFAULT = Model(
    "HuggingFaceTB/SmolLM3-3B",
    "SmolLM3 3B",
    1_870_000_000,
    "The one that Kith is tuned for. It also answers in Portuguese, Spanish, French and German.",
)
LARGER = Model(
    "Qwen/Qwen3-8B-GGUF:Q4_K_M",
    "Qwen3 8B",
    5_030_000_000,
    "A larger model, for a fast machine or a GPU. Kith has not been measured with it.",
)
MODELS = [SMALLER, DEFAULT, LARGER]


def title_of(name: str) -> str:
    for model in MODELS:
        if model.name == name:
            return model.title
    return name


def suited_to(speed: "Speed", memory: int) -> Model:
    """The largest that fits and answers in good time."""
    for model in reversed(MODELS):
        if model.fits(memory) and speed.scaled_to(model.size).first_sentence_seconds <= PATIENCE_SECONDS:
            return model
    return SMALLER
