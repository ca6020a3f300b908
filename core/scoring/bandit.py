"""Thompson sampling, for interests and for prompt templates. `benchmarks/suggestions.py` chose the numbers."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from django.db import models
from numpy.typing import ArrayLike, NDArray

Prior = tuple[float, float]
EVEN: Prior = (1.0, 1.0)
# Each result weakens the evidence against it, so that a change of taste is followed within a few rounds.
KEPT = 0.85


class Arm(models.Model):
    alpha = models.FloatField(default=1, editable=False)
    beta = models.FloatField(default=1, editable=False)

    class Meta:
        abstract = True


A = TypeVar("A", bound=Arm)


def updated(alpha: float, beta: float, won: bool) -> tuple[float, float]:
    return (alpha + 1, 1 + (beta - 1) * KEPT) if won else (1 + (alpha - 1) * KEPT, beta + 1)


def draw(alpha: ArrayLike, beta: ArrayLike, rng: np.random.Generator, prior: Prior = EVEN) -> NDArray[np.float64]:
    """One sample for each arm. Stored counts start at 1 and 1, and `prior` takes the place of that start."""
    wins = np.maximum(np.asarray(alpha, float) - 1, 0)
    losses = np.maximum(np.asarray(beta, float) - 1, 0)
    return np.asarray(rng.beta(wins + prior[0], losses + prior[1]))


def choose(arms: Sequence[A], rng: np.random.Generator) -> A:
    alphas = [arm.alpha for arm in arms]
    betas = [arm.beta for arm in arms]
    return arms[int(draw(alphas, betas, rng).argmax())]
