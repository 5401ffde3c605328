"""Weighing a network's heat maps, local experts and the shape model against each other.

The network reaches far but is coarse, and the experts are exact but short-sighted. How far to
believe each depends on the object, so held-out fits choose the weights.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from pdmcore.model.parts.network import NetworkStep
from pdmcore.training.search import TrainedSearch
from pdmcore.training.session import Session
from pdmcore.training.steps.experts import TrainedExperts, experts_at
from pdmcore.training.steps.validation import Validation

# In samples across the object. The first level's experts reach as far as the network errs.
_WIDTHS = (56, 112)
_SWEEPS = 2  # of the coordinate descent, which tries each weight in turn
# A weight is changed if that lowers the error by this share. The experts take time, too.
_LEAST_GAIN = 0.004


class _Weights(NamedTuple):
    coarse: float = 0  # on the first level's precisions; 0 leaves it out
    fine: float = 0
    least_variance: float = 0.1
    trust: float = 5
    residual: float = 0  # the deviation of a point about the model, as a share of the size


_CHOICES = {
    "coarse": (0, 0.3, 1, 3),
    "fine": (0, 0.3, 1, 3),
    "residual": (0, 0.006, 0.02, 0.06),
    "trust": (0.3, 1, 5, 25),
    "least_variance": (0.03, 0.1, 0.4),
}


def fused(
    session: Session, search: TrainedSearch, steps: Sequence[NetworkStep]
) -> tuple[TrainedSearch, TrainedExperts]:
    """The search whose `steps`, one for each model, have their weights; and the judge's experts."""
    extent = session.basis.extent
    levels = [experts_at(session, width / extent) for width in _WIDTHS]
    search = replace(search, finest_scale=levels[-1].descriptors.scale)
    validation = Validation(session, search)

    def weighed(weights: _Weights) -> TrainedSearch:
        gains = (weights.coarse, weights.fine)
        changed = [
            replace(
                step,
                trust=float(weights.trust),
                least_variance=weights.least_variance,
                slack=float(weights.residual * extent) ** 2,
                refinements=tuple(
                    level.matchers(model, gain * weights.trust)
                    for level, gain in zip(levels, gains, strict=True)
                    if gain > 0
                ),
            )
            for model, step in enumerate(steps)
        ]
        return replace(search, steps=[(step,) for step in changed])

    error = cache(lambda weights: validation.error(weighed(weights)))
    best = _Weights()
    for name in list(_CHOICES) * _SWEEPS:
        if name == "residual" and not session.may_leave_model:
            continue
        others = [best._replace(**{name: value}) for value in _CHOICES[name]]
        other = others[int(np.argmin([error(one) for one in others]))]
        if error(other) < (1 - _LEAST_GAIN) * error(best):
            best = other
    # The judge shares the cells of the last level that runs.
    experts = levels[-1] if best.fine > 0 else levels[0]
    return replace(weighed(best), finest_scale=experts.descriptors.scale), experts
