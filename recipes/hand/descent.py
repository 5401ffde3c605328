"""A long run of gradient descent, which keeps a checkpoint and resumes from it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jax
import numpy as np
import optax

from pdmcore.training.network.architecture import Weights
from pdmcore.training.network.optimiser import optimiser
from recipes import checkpoints

_BATCH = 16  # examples whose maps stay in the cache; a step sums the gradients of several
_WARM_UP_STEPS = 100
_LAST_RATE_SHARE = 0.01
_CHECKPOINT_EVERY = 500  # steps


@dataclass(frozen=True, kw_only=True)
class Course:
    """The rate holds for `steady_steps`, and then falls evenly until `steps`."""

    rate: float
    steady_steps: int
    steps: int


def descend(
    layers: list[Weights],
    loss: Callable[[list[Weights], Any], jax.Array],
    draw: Callable[[np.random.Generator], Any],
    course: Course,
    checkpoint: Path,
    *,
    until: int | None = None,
) -> list[Weights]:
    """The layers after the course, or after `until` of its steps.

    `draw` gives each step's examples, which `loss` reads.
    """
    rule = optimiser(
        rate=course.rate,
        warm_up_steps=_WARM_UP_STEPS,
        steady_steps=course.steady_steps,
        steps=course.steps,
        last_share=_LAST_RATE_SHARE,
    )

    differentiate = jax.jit(jax.value_and_grad(loss))

    @jax.jit
    def step(layers: list[Weights], state: Any, gradients: list[Any]) -> tuple[list[Weights], Any]:
        mean = jax.tree.map(lambda *parts: sum(parts) / len(parts), *gradients)
        updates, state = rule.update(mean, state, layers)
        return optax.apply_updates(layers, updates), state

    done, state = 0, rule.init(layers)
    if checkpoint.exists():
        done, layers, state = checkpoints.load(checkpoint)
    last = until or course.steps
    while done < last:
        rng = np.random.default_rng([3, done])
        losses = []
        for _ in range(min(_CHECKPOINT_EVERY, last - done)):
            results = [differentiate(layers, batch) for batch in _batches(draw(rng))]
            layers, state = step(layers, state, [gradients for _, gradients in results])
            losses.append(np.mean([value for value, _ in results]))
        done += len(losses)
        checkpoints.save(checkpoint, jax.device_get((done, layers, state)))
        print(
            f"{checkpoint.stem}: step {done} of {course.steps}, loss {np.mean(losses):.4f}",
            flush=True,
        )
    return layers


def _batches(examples: Any) -> list[Any]:
    """Deals out a named tuple of arrays, so that each batch has examples of every kind."""
    count = len(examples[0]) // _BATCH
    return [examples._make(field[first::count] for field in examples) for first in range(count)]
