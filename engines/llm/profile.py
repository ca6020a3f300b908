"""What a model can do, and how much Kith therefore asks of it."""

from dataclasses import dataclass, replace
from enum import StrEnum

from pydantic import BaseModel, ConfigDict, Field

# A model with fewer parameters than this needs help.
CAPABLE_PARAMETERS = 6_000_000_000
SMALLEST_CONTEXT = 2048
# Every hosted model can write this many tokens at once, and some no more.
LONGEST_REPLY = 4096
LONGEST_SMALL_REPLY = 1024
# The history is sent again with each turn, which costs time or money however large the context is.
LONGEST_HISTORY, LONGEST_PAID_HISTORY = 49_152, 12_288


class Server(StrEnum):
    OLLAMA = "Ollama"
    LM_STUDIO = "LM Studio"
    LLAMA_CPP = "llama.cpp"
    VLLM = "vLLM"
    OTHER = ""


class Thinking(StrEnum):
    NEVER = "never"
    SWITCHABLE = "switchable"
    ALWAYS = "always"


class Traits(BaseModel):
    """What one source says of a model: its server, a trial or the owner. None is "it does not say"."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    context: int | None = Field(default=None, gt=0)
    tools: bool | None = None
    structured_answers: bool | None = None
    thinking: Thinking | None = None
    late_system: bool | None = None
    needs_help: bool | None = None
    costs_money: bool | None = None
    remote_host: str | None = None
    keeps_prefix: bool | None = None
    model: str | None = None
    parameters: int | None = None
    server: Server | None = None

    def updated(self, newer: "Traits") -> "Traits":
        return self.model_copy(update=newer.model_dump(exclude_none=True))


def parse_traits(text: str) -> Traits:
    """From “tools=false, context=8192”. Raises ValueError for anything else."""
    values = {}
    for pair in filter(str.strip, text.split(",")):
        name, value = pair.split("=")
        if not value.strip():
            raise ValueError("no value")
        values[name.strip()] = value.strip()
    traits = Traits.model_validate(values)
    if values.keys() & {"model", "server"} or (traits.context and traits.context < SMALLEST_CONTEXT):
        raise ValueError("out of bounds")
    return traits


@dataclass(frozen=True)
class ModelProfile:
    context: int = 4096
    tools: bool = True
    structured_answers: bool = True
    thinking: Thinking = Thinking.NEVER
    # Whether it takes a system message in mid-conversation.
    late_system: bool = True
    # A small model believes whatever it reads, so it is shown less and checked more.
    needs_help: bool = False
    costs_money: bool = False
    # The machine that text is sent to, or nothing when it stays on this one.
    remote_host: str = ""
    # Whether the server keeps the start of a prompt that it has read.
    keeps_prefix: bool = False
    model: str = ""
    parameters: int | None = None
    server: Server = Server.OTHER

    def amended(self, traits: Traits) -> "ModelProfile":
        changes = traits.model_dump(exclude_none=True)
        if traits.parameters:
            changes.setdefault("needs_help", traits.parameters < CAPABLE_PARAMETERS)
        return replace(self, **changes)

    @property
    def worth_warming(self) -> bool:
        """Whether to have it read the start of the next prompt ahead of time."""
        return self.keeps_prefix and not self.costs_money

    @property
    def keeps_one_prompt(self) -> bool:
        """Whether each call pushes the last one's prompt out. llama.cpp and LM Studio keep several."""
        return self.keeps_prefix and self.server == Server.OLLAMA

    @property
    def offers_tools(self) -> bool:
        """A small model calls a tool whenever it sees one."""
        return self.tools and not self.needs_help

    @property
    def replies_at_once(self) -> int:
        """A server that keeps one prompt's start would lose it to every other reply."""
        return 1 if self.keeps_prefix and not self.remote_host else 16

    @property
    def reply_tokens(self) -> int:
        if self.needs_help:  # It may go round in circles until it meets the limit.
            return min(self.context // 6, LONGEST_SMALL_REPLY)
        return min(self.context // 4, LONGEST_REPLY)

    @property
    def history_tokens(self) -> int:
        share = self.context * 3 // 8
        if self.needs_help:  # After a change at the top of its prompt, its server reads all of this again.
            return min(share, 1500)
        return min(share, LONGEST_PAID_HISTORY if self.costs_money else LONGEST_HISTORY)

    @property
    def memory_tokens(self) -> int:
        return 110 if self.needs_help else min(700, self.context // 5)

    @property
    def gathering_tokens(self) -> int:
        """In place of `memory_tokens`, for a question that wants a whole list."""
        return min(330 if self.needs_help else 1500, self.context // 5)

    @property
    def summary_tokens(self) -> int:
        return min(250 if self.needs_help else 2000, self.context // 12)

    @property
    def project_tokens(self) -> int:
        """A project that is no larger is given whole. It then stays in the history, and must leave room there."""
        return self.history_tokens // 2

    @property
    def recalled_facts(self) -> int:
        return 3 if self.needs_help else 8

    @property
    def recalled_messages(self) -> int:
        return 2 if self.needs_help else 6

    @property
    def recalled_file_passages(self) -> int:
        return 1 if self.needs_help else 4

    @property
    def temperature(self) -> float:
        """For a reply. A small model wanders."""
        return 0.3 if self.needs_help else 0.7

    @property
    def question_temperature(self) -> float:
        return 0.5 if self.needs_help else 0.8
