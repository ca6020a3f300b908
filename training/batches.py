"""Examples as tensors, and what the network's answers to them cost."""

import random
from collections import defaultdict
from dataclasses import dataclass

import torch
from torch.nn import functional

from engines.judge.tasks import Tag, Task
from engines.judge.tokens import token_ids
from engines.pieces import Vocabulary
from training.example import TrainingExample

BATCH_SIZE = 16
LABEL_SMOOTHING = 0.02
TAG_WEIGHT = 0.12  # For each token and tag, against 1 for a label.


@dataclass(frozen=True)
class Batch:
    """Of mixed tasks and equal length, so that nothing is padded."""

    ids: list[list[int]]
    examples: list[TrainingExample]


def shuffled(examples: list[TrainingExample], vocabulary: Vocabulary, rng: random.Random) -> list[Batch]:
    by_length = defaultdict(list)
    for example in rng.sample(examples, len(examples)):
        ids = token_ids(vocabulary, example.query)
        by_length[len(ids)].append((ids, example))
    batches = []
    for rows in by_length.values():
        for start in range(0, len(rows), BATCH_SIZE):
            cut = rows[start : start + BATCH_SIZE]
            batches.append(Batch([ids for ids, _ in cut], [example for _, example in cut]))
    return rng.sample(batches, len(batches))


def label_loss(logits: torch.Tensor, task: Task, label: str) -> torch.Tensor:
    wanted = torch.tensor(task.value.index(label))
    return functional.cross_entropy(logits[task.outputs], wanted, label_smoothing=LABEL_SMOOTHING)


def wanted_tags(example: TrainingExample, vocabulary: Vocabulary, length: int) -> tuple[torch.Tensor, torch.Tensor]:
    """For each token and tag, whether it applies; and for each tag, whether that is known."""
    wanted = torch.zeros(length, len(Tag))
    pieces = vocabulary.pieces(str(example.query))[: length - 2]
    for column, tag in enumerate(Tag):
        for covered in example.marks.get(tag, []):
            for row, piece in enumerate(pieces, 1):
                if piece.start < covered.stop and covered.start < piece.end:
                    wanted[row, column] = 1
    return wanted, torch.tensor([tag in example.marks for tag in Tag])


def loss(batch: Batch, logits: torch.Tensor, tags: torch.Tensor, vocabulary: Vocabulary) -> torch.Tensor:
    parts = []
    for row, example in enumerate(batch.examples):
        parts += [label_loss(logits[row], task, label) for task, label in example.labels.items()]
        if example.marks:
            wanted, known = wanted_tags(example, vocabulary, tags.shape[1])
            each = functional.binary_cross_entropy_with_logits(tags[row], wanted, reduction="none")
            parts.append(TAG_WEIGHT * each[:, known].sum())
    return torch.stack(parts).sum() / BATCH_SIZE
