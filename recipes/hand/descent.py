"""A long run of gradient descent, which keeps a checkpoint and resumes from it.

Hidden filters learn by Muon (Jordan et al., 2024), which orthogonalises each layer's step.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jax
import numpy as np
import optax

from pdmcore.training.network.architecture import Weights
from recipes import checkpoints

_WARM_UP_STEPS = 100
_LAST_RATE_SHARE = 0.01
_WEIGHT_DECAY = 0.05
_ORTHOGONALISING_ROUNDS = 4
_STEP_SIZE = 0.2  # the root mean square of Muon's steps, which is about that of Adam's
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
) -> list[Weights]:
    """The layers after the course. `draw` gives each step's examples, which `loss` reads."""
    optimiser = _optimiser(course)

    @jax.jit
    def step(layers: list[Weights], state: Any, batch: Any) -> tuple[list[Weights], Any, jax.Array]:
        value, gradients = jax.value_and_grad(loss)(layers, batch)
        updates, state = optimiser.update(gradients, state, layers)
        return optax.apply_updates(layers, updates), state, value

    done, state = 0, optimiser.init(layers)
    if checkpoint.exists():
        done, layers, state = checkpoints.load(checkpoint)
    while done < course.steps:
        rng = np.random.default_rng([3, done])
        losses = []
        for _ in range(min(_CHECKPOINT_EVERY, course.steps - done)):
            layers, state, value = step(layers, state, draw(rng))
            losses.append(float(value))
        done += len(losses)
        checkpoints.save(checkpoint, jax.device_get((done, layers, state)))
        print(f"{checkpoint.stem}: step {done} of {course.steps}, loss {np.mean(losses):.4f}", flush=True)
    return layers


def _optimiser(course: Course) -> Any:
    rising = optax.linear_schedule(0, course.rate, _WARM_UP_STEPS)
    falling = optax.linear_schedule(
        course.rate, _LAST_RATE_SHARE * course.rate, course.steps - course.steady_steps
    )
    filters = optax.contrib.MuonDimensionNumbers(reduction_axis=(0, 1, 2), output_axis=3)

    def which_learn_by_muon(layers: list[Weights]) -> list[Any]:
        marks: list[Any] = [filters] * (len(layers) - 1) + [None]
        unmarked: Any = None
        return [Weights(mark, unmarked, unmarked) for mark in marks]

    return optax.contrib.muon(
        optax.join_schedules([rising, falling], [course.steady_steps]),
        ns_steps=_ORTHOGONALISING_ROUNDS,
        weight_decay=_WEIGHT_DECAY,
        adam_b2=0.99,
        consistent_rms=_STEP_SIZE,
        muon_weight_dimension_numbers=which_learn_by_muon,
    )
