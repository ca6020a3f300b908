"""Teach the judge new tasks without changing any answer that it gives today: see docs/judge.md."""

import argparse
import random
from collections import defaultdict
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch.nn import functional

from engines import pieces
from engines.export.deberta import Network
from engines.judge.tasks import Task
from training import batches, marked
from training.example import TrainingExample
from training.train import new_network, resume

# Every ordinary message is an example of one label, which needs no more than this.
MOST_OF_A_LABEL = 450
FOLDS = 5
PENALTIES = (0.003, 0.01, 0.03, 0.1)


def examples_of(task: Task, rng: random.Random) -> list[TrainingExample]:
    """The cases that were written for the task come first, since the hard ones are among them."""
    by_label = defaultdict(list)
    for example in marked.examples(rng):
        if task in example.labels:
            by_label[example.labels[task]].append(example)
    if len(by_label) < len(task.value):
        raise SystemExit(f"The marked cases do not show every label of {task.name}, so it needs training.train.")
    chosen = []
    for examples in by_label.values():
        rng.shuffle(examples)
        examples.sort(key=lambda example: len(example.labels))
        chosen += examples[:MOST_OF_A_LABEL]
    return chosen


def read(
    network: Network, vocabulary: pieces.Vocabulary, task: Task, rng: random.Random
) -> tuple[torch.Tensor, torch.Tensor]:
    """What the two heads are given for each example, and the number of its label."""
    given: list[torch.Tensor] = []
    heads = (network.heads, network.gist_heads)
    hooks = [head.register_forward_pre_hook(lambda _, inputs: given.append(inputs[0])) for head in heads]
    features, labels = [], []
    with torch.no_grad():
        for batch in batches.shuffled(examples_of(task, rng), vocabulary, rng):
            given.clear()
            network(torch.tensor(batch.ids))
            features.append(torch.cat(given, 1))
            labels += [task.value.index(example.labels[task]) for example in batch.examples]
    for hook in hooks:
        hook.remove()
    return torch.cat(features), torch.tensor(labels)


def fit(features: torch.Tensor, labels: torch.Tensor, penalty: float) -> tuple[torch.Tensor, torch.Tensor]:
    """The weights and biases of a logistic regression."""
    mean, spread = features.mean(0), features.std(0) + 0.02
    scaled = (features - mean) / spread
    line = torch.nn.Linear(features.shape[1], int(labels.max()) + 1)
    optimizer = torch.optim.LBFGS(line.parameters(), max_iter=80, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        value = functional.cross_entropy(line(scaled), labels) + penalty * line.weight.square().sum()
        value.backward()
        return value

    optimizer.step(loss)
    weight = line.weight.detach() / spread
    return weight, line.bias.detach() - weight @ mean


def cross_validated(features: torch.Tensor, labels: torch.Tensor, penalty: float) -> torch.Tensor:
    """The label that each example gets from a fit that has not seen it."""
    guessed, fold_of = torch.zeros_like(labels), torch.arange(len(labels)) % FOLDS
    for fold in range(FOLDS):
        left_out = fold_of == fold
        weight, bias = fit(features[~left_out], labels[~left_out], penalty)
        guessed[left_out] = (features[left_out] @ weight.T + bias).argmax(1)
    return guessed


def teach(network: Network, vocabulary: pieces.Vocabulary, task: Task) -> None:
    features, labels = read(network, vocabulary, task, random.Random(0))
    guesses = {penalty: cross_validated(features, labels, penalty) for penalty in PENALTIES}
    penalty = max(guesses, key=lambda each: int((guesses[each] == labels).sum()))
    for number, label in enumerate(task.value):
        got = torch.bincount(guesses[penalty][labels == number], minlength=len(task.value)).tolist()
        print(f"{task.name} {label:<11} was taken for {dict(zip(task.value, got, strict=True))}", flush=True)
    weight, bias = fit(features, labels, penalty)
    width = network.heads.in_features
    with torch.no_grad():
        network.heads.weight[task.outputs], network.heads.bias[task.outputs] = weight[:, :width], bias
        network.gist_heads.weight[task.outputs] = weight[:, width:]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("base", type=Path, help="the base model's folder")
    parser.add_argument("adapter", type=Path, help="it is changed in place")
    parser.add_argument("tasks", nargs="+", choices=[task.name for task in Task])
    options = parser.parse_args()
    pieces.convert(options.base / "tokenizer.json", options.base / "pieces.model")
    network = new_network(load_file(options.base / "model.safetensors"))
    resume(network, load_file(options.adapter))
    for name in options.tasks:
        teach(network.eval(), pieces.Vocabulary(options.base / "pieces.model"), Task[name])
    save_file(network.adapter(), options.adapter)


if __name__ == "__main__":
    main()
