"""Train the judge's adapter: see docs/judge.md."""

import argparse
import os
import random
import time
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file

from engines import pieces
from engines.export.deberta import Adapted, Network, Weights
from engines.judge.tasks import Tag, Task
from training import batches, lives, marked, people, public, rows
from training.example import TrainingExample

WARM_UP = 0.02
# The heads start from nothing, so they learn faster than the layers.
HEADS, HEAD_RATE = ("heads", "gist", "tags"), 2
SECONDS_BETWEEN_SAVES = 120
# The base model's verdict that each label starts from: 0 is entailment, 1 neutral and 2 contradiction.
HEAD_SEEDS = {
    Task.WEIGH_FACT: [1, 0, 0],
    Task.RELATE: [2, 0, 0, 1],
    Task.CONTRADICTS: [1, 2],
    Task.INFERENCE: [0, 1, 2],
    Task.SAME_PERSON: [1, 0],
}


def new_network(weights: Weights) -> Network:
    network = Network(weights, sum(len(task.value) for task in Task), len(Tag))
    with torch.no_grad():
        network.heads.weight.zero_()
        network.heads.bias.zero_()
        network.gist_heads.weight.zero_()
        network.tags.bias.fill_(-3)  # Most tokens have no tag.
        for task, seeds in HEAD_SEEDS.items():
            # Halved, because the base model is sure of much that is wrong here.
            network.heads.weight[task.outputs] = weights["classifier.weight"][seeds].float() / 2
    return network


def resume(network: Network, adapter: Weights) -> None:
    """Tasks and tags that were added since, at the end of their lists, start from nothing."""
    weights = network.state_dict()
    for name, learned in adapter.items():
        weights[name][: len(learned)] = learned


def draw(options: argparse.Namespace, rng: random.Random) -> list[TrainingExample]:
    """Every stressed case, with a fresh share of the rest."""
    cases = [*marked.examples(rng), *lives.examples(rng), *people.examples(rng)]
    others = list(rows.examples(rng))
    stressed = [example for pattern in options.stress for example in marked.examples(rng, files=pattern)]
    return [
        *stressed,
        *rng.sample(cases, int(len(cases) * options.marked)),
        *rng.sample(others, int(len(others) * options.share)),
        *public.examples(options.data, rng, options.public),
    ]


def train(network: Network, options: argparse.Namespace, worker: int) -> None:
    """The rate follows the clock and not the steps, so a run on a busy machine still ends well and on time."""
    vocabulary = pieces.Vocabulary(options.base / "pieces.model")
    learned = {name: value for name, value in network.named_parameters() if value.requires_grad}
    heads = [value for name, value in learned.items() if name.startswith(HEADS)]
    layers = [value for name, value in learned.items() if not name.startswith(HEADS)]
    optimizer = torch.optim.AdamW([{"params": layers}, {"params": heads}], betas=(0.9, 0.98), fused=True)
    rng = random.Random(options.seed)  # The workers draw alike, and each takes its own batches.
    started = saved = time.monotonic()
    queue: list[batches.Batch] = []
    seen, losses = 0, []
    while (elapsed := (time.monotonic() - started) / 60 / options.minutes) < 1:
        if not queue:
            queue = batches.shuffled(draw(options, rng), vocabulary, rng)[worker :: options.workers]
            print(f"Worker {worker}: a round of {len(queue):,} batches", flush=True)
        batch = queue.pop()
        rate = options.rate * min(elapsed / WARM_UP, 1, (1 - elapsed) / options.cooling)
        optimizer.param_groups[0]["lr"], optimizer.param_groups[1]["lr"] = rate, rate * HEAD_RATE
        logits, tags = network(torch.tensor(batch.ids))
        loss = batches.loss(batch, logits, tags, vocabulary)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(learned.values(), 1.0, foreach=True)
        optimizer.step()
        optimizer.zero_grad()
        seen += len(batch.ids)
        losses.append(loss.item())
        if worker == 0 and time.monotonic() - saved > SECONDS_BETWEEN_SAVES:
            save_file(network.adapter(), options.output)
            print(f"{elapsed:.0%}: {seen:,} examples a worker, loss {sum(losses) / len(losses):.3f}", flush=True)
            saved, losses = time.monotonic(), []


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("base", type=Path, help="the base model's folder")
    parser.add_argument("data", type=Path, help="the folder that holds public/")
    parser.add_argument("output", type=Path, help="where to save the adapter, as training goes")
    parser.add_argument("--minutes", type=float, default=60)
    parser.add_argument("--rate", type=float, default=5e-4)
    parser.add_argument("--cooling", type=float, default=0.6, help="the last part of the run, in which the rate falls")
    parser.add_argument("--marked", type=float, default=1, help="the share of the other .txt cases in each round")
    parser.add_argument("--share", type=float, default=0.5, help="of the .jsonl cases in each round")
    parser.add_argument("--public", type=int, default=2500, help="public examples in each round")
    parser.add_argument("--stress", nargs="*", default=[], help="new case files to add whole to each round")
    parser.add_argument("--resume", type=Path, help="an adapter to start from")
    parser.add_argument("--bfloat16", action="store_true", help="far faster where the processor has it")
    parser.add_argument("--workers", type=int, default=os.cpu_count())
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    torch.manual_seed(options.seed)
    torch.set_flush_denormal(True)
    # A process for each core, all changing the same weights, is half again as fast as one with threads.
    torch.set_num_threads(1)
    pieces.convert(options.base / "tokenizer.json", options.base / "pieces.model")
    network = new_network(load_file(options.base / "model.safetensors"))
    if options.resume:
        resume(network, load_file(options.resume))
    for module in network.modules():
        if options.bfloat16 and isinstance(module, Adapted):
            module.weight = module.weight.bfloat16()
    for parameter in network.parameters():
        parameter.share_memory_()
    workers = torch.multiprocessing.get_context("fork")
    running = [workers.Process(target=train, args=(network, options, n)) for n in range(options.workers)]
    for process in running:
        process.start()
    for process in running:
        process.join()
    save_file(network.adapter(), options.output)


if __name__ == "__main__":
    main()
