"""Train the judge's adapter: see docs/judge.md."""

import argparse
import random
import time
from collections import defaultdict
from pathlib import Path
from statistics import fmean

import tokenizers
import torch
from safetensors.torch import load_file, save_file
from torch.nn import functional

from engines.export.deberta import Network, Weights
from engines.judge.tasks import MAX_TOKENS, Task
from training import examples
from training.examples import Example

Batch = list[tuple[list[int], Example]]

BATCH_SIZE = 16
WARM_UP = 0.03
LABEL_SMOOTHING = 0.03
SECONDS_BETWEEN_CHECKS = 240
# The base model's verdict that each label starts from: 0 is contradiction, 1 entailment and 2 neutral.
HEAD_SEEDS = {
    Task.WEIGH_FACT: [2, 1, 1],
    Task.RELATE: [0, 1, 2],
    Task.CONTRADICTS: [2, 0],
    Task.INFERENCE: [0, 1, 2],
}


def new_network(weights: Weights) -> Network:
    network = Network(weights, sum(len(task.value) for task in Task))
    with torch.no_grad():
        network.heads.weight.zero_()
        network.heads.bias.zero_()
        for task, rows in HEAD_SEEDS.items():
            # Halved, because the base model is sure of much that is wrong here.
            network.heads.weight[task.outputs] = weights["classifier.weight"][rows] / 2
    return network


def batches(items: list[Example], vocabulary: Path, rng: random.Random) -> list[Batch]:
    """Shuffled batches of mixed tasks and equal length, so that nothing is padded."""
    settings = tokenizers.Tokenizer.from_file(str(vocabulary))
    settings.padding, settings.truncation = None, tokenizers.Truncation(MAX_TOKENS)
    tokenizer = settings.compile()
    by_length: dict[int, Batch] = defaultdict(list)
    for example in rng.sample(items, len(items)):
        ids = list(tokenizer.encode(example.query.text).ids)
        by_length[len(ids)].append((ids, example))
    cut = [rows[n : n + BATCH_SIZE] for rows in by_length.values() for n in range(0, len(rows), BATCH_SIZE)]
    return rng.sample(cut, len(cut))


def scored(network: Network, batch: Batch) -> list[tuple[Task, torch.Tensor, bool]]:
    """Each example's task, its loss, and whether its label came first."""
    results = []
    for outputs, (_, example) in zip(network(torch.tensor([ids for ids, _ in batch])), batch, strict=True):
        task = example.query.task
        logits, label = outputs[task.outputs], torch.tensor(task.value.index(example.label))
        loss = functional.cross_entropy(logits, label, label_smoothing=LABEL_SMOOTHING)
        results.append((task, loss, bool(logits.argmax() == label)))
    return results


def report(network: Network, held_out: list[Batch]) -> str:
    with torch.no_grad():
        results = [result for batch in held_out for result in scored(network, batch)]
    accuracies = [
        f"{task.name.lower()} {fmean(hits):.0%}"
        for task in Task
        if (hits := [hit for asked, _, hit in results if asked is task])
    ]
    return f"held-out loss {fmean(float(loss) for _, loss, _ in results):.3f}, {', '.join(accuracies)}"


def train(network: Network, options: argparse.Namespace, rng: random.Random) -> None:
    """The rate follows the clock and not the steps, so a run on a busy machine still ends well and on time."""
    vocabulary = options.base / "tokenizer.json"
    held_out = batches(examples.own(random.Random(0), held_out=True), vocabulary, rng)
    parameters = [parameter for parameter in network.parameters() if parameter.requires_grad]
    optimizer = torch.optim.AdamW(parameters, betas=(0.9, 0.98), fused=True)
    started = checked = time.monotonic()
    queue: list[Batch] = []
    seen = 0
    while (elapsed := (time.monotonic() - started) / 60 / options.minutes) < 1:
        if not queue:
            epoch = examples.own(rng) + examples.public(options.data, rng, options.public)
            queue = batches(epoch, vocabulary, rng)
            print(f"An epoch of {len(epoch):,} examples", flush=True)
        batch = queue.pop()
        optimizer.param_groups[0]["lr"] = options.rate * min(elapsed / WARM_UP, 1, 2 * (1 - elapsed))
        (torch.stack([loss for _, loss, _ in scored(network, batch)]).sum() / BATCH_SIZE).backward()
        torch.nn.utils.clip_grad_norm_(parameters, 1.0, foreach=True)
        optimizer.step()
        optimizer.zero_grad()
        seen += len(batch)
        if time.monotonic() - checked > SECONDS_BETWEEN_CHECKS:
            save_file(network.adapter(), options.output)
            print(f"{elapsed:.0%}, {seen:,} examples: {report(network, held_out)}", flush=True)
            checked = time.monotonic()
    save_file(network.adapter(), options.output)
    print(f"Done, {seen:,} examples: {report(network, held_out)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("base", type=Path, help="the base model's folder")
    parser.add_argument("data", type=Path, help="the folder that holds public/")
    parser.add_argument("output", type=Path, help="where to save the adapter, as training goes")
    parser.add_argument("--minutes", type=float, default=60)
    parser.add_argument("--rate", type=float, default=7e-4)
    parser.add_argument("--public", type=int, default=4000, help="public examples in each epoch")
    parser.add_argument("--resume", type=Path, help="an adapter to start from")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    torch.manual_seed(options.seed)
    torch.set_flush_denormal(True)
    network = new_network(load_file(options.base / "model.safetensors"))
    if options.resume:
        network.load_state_dict(network.state_dict() | load_file(options.resume))
    train(network, options, random.Random(options.seed))


if __name__ == "__main__":
    main()
