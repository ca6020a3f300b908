"""Kith's own cross-encoder, which reads messages and decides what is a fact, what replaces one, and what contradicts."""

from dataclasses import dataclass
from functools import cache as memoized
from functools import lru_cache
from pathlib import Path

import numpy as np

from engines import pieces
from engines.encoder import Encoder, Floats
from engines.files import build_once, fingerprint
from engines.judge import tasks
from engines.judge.tasks import Query, Remark, Task
from engines.judge.tokens import token_ids

__all__ = ["FactVerdict", "Judge", "Probabilities", "Relation", "Remark", "likeliest", "locate", "prepare"]

ADAPTER = Path(__file__).with_name("adapter.safetensors")
GRAPH, VOCABULARY = "model.onnx", "pieces.model"
ANSWERS_KEPT = 2048

Probabilities = dict[str, float]


@dataclass(frozen=True)
class FactVerdict:
    keep: float
    """The remark supports it, and it is a lasting fact about the person."""
    project: float
    """If it is kept, it belongs to the open project."""


@dataclass(frozen=True)
class Relation:
    replaces: float
    same: float
    """The old fact says all that the new one does."""
    coexists: float
    extends: float = 0.0
    """The new fact says all that the old one does, and more."""


def likeliest(probabilities: Probabilities) -> str:
    return max(probabilities, key=probabilities.__getitem__)


def locate(cache: Path) -> Path:
    return cache / "judge" / _version()


def prepare(cache: Path) -> Path:
    return build_once(locate(cache), lambda target: _build(cache, target))


@memoized
def _version() -> str:
    return fingerprint(ADAPTER.read_bytes())


def _build(cache: Path, target: Path) -> None:
    from engines import export, hub

    source = hub.download(tasks.BASE_MODEL, ["tokenizer.json", "model.safetensors"], cache)
    export.judge(source, target / GRAPH, cache, ADAPTER)
    pieces.convert(source / "tokenizer.json", target / VOCABULARY)


class Judge:
    """Every answer is a probability. Give it a sentence or two at a time: it reads 128 tokens at most."""

    def __init__(self, cache: Path) -> None:
        folder = locate(cache)
        self.vocabulary = vocabulary = pieces.Vocabulary(folder / VOCABULARY)
        encoder = Encoder(folder / GRAPH)
        # One run answers every question about a text, so the later ones cost nothing.
        self._run = lru_cache(ANSWERS_KEPT)(lambda query: encoder.run(token_ids(vocabulary, query)))

    def states_fact(self, remark: Remark) -> float:
        """Does the remark state any fact about its writer, or those close to them?"""
        return self.ask(Task.STATES_FACT, tasks.scene(remark))["fact"]

    def weigh_fact(self, remark: Remark, fact: str) -> FactVerdict:
        """Should `fact` be learned from the remark, and in which scope?"""
        probabilities = self.ask(Task.WEIGH_FACT, tasks.weigh_fact(remark, fact))
        keep = probabilities["general"] + probabilities["project"]
        return FactVerdict(keep, probabilities["project"] / keep if remark.project else 0.0)

    def relate(self, old: str, new: str) -> Relation:
        """What does the `new` fact about a person do to the `old` one?"""
        return Relation(**self.ask(Task.RELATE, tasks.relate(old, new)))

    def same(self, one: str, other: str) -> float:
        """In both orders, since “I have no siblings” only follows from having no family."""
        forward = self.relate(one, other).same
        return min(forward, self.relate(other, one).same) if forward >= 0.5 else forward

    def contradicts(self, claim: str, sentence: str) -> float:
        """Does the companion's `sentence` go against a `claim` that it made about itself?"""
        return self.ask(Task.CONTRADICTS, tasks.contradicts(claim, sentence))["contradicts"]

    def implies(self, sentence: str, statement: str) -> float:
        """Does it follow from the `sentence` that the `statement` holds?"""
        return self.ask(Task.INFERENCE, tasks.implies(sentence, statement))["entailment"]

    def claim_type(self, sentence: str) -> Probabilities:
        """Which kind of lasting claim, or "none", does the companion's sentence make about itself?"""
        return self.ask(Task.CLAIM_TYPE, tasks.plain(sentence))

    def label(self, task: Task, sentence: str) -> str:
        """The likeliest of a task's labels for one sentence."""
        return likeliest(self.ask(task, tasks.plain(sentence)))

    def ask(self, task: Task, query: Query) -> Probabilities:
        logits = self._run(query)[0][task.outputs].astype(np.float64)
        probabilities = np.exp(logits - logits.max())
        return dict(zip(task.value, (probabilities / probabilities.sum()).tolist(), strict=True))

    def tags(self, text: str) -> Floats:
        """A row for each of the vocabulary's pieces of the text that fit, and a column for each `Tag`."""
        probabilities: Floats = 1 / (1 + np.exp(-self._run(text)[1][1:-1]))
        return probabilities
