"""The last step, in which points may leave the shape model where the image is clear.

A shape model draws every fit towards the mean. That lowers the error where the image says little,
but it also hides part of the objects' real variation from any study of the fits.
"""

from dataclasses import replace

import numpy as np

from pdmcore.model.parts.steps import RefinementStep
from pdmcore.shape.variance import variance_share
from pdmcore.training.search import TrainedSearch
from pdmcore.training.states import as_pairs
from pdmcore.training.steps.experts import TrainedExperts
from pdmcore.training.steps.validation import Validation

_RESIDUALS = np.geomspace(0.4, 6.4, 7)  # deviations about the model, as shares of the mean error
# A tenth of the shapes' variance, if the fits lose it, counts as much as this share of their error.
_LOST_VARIANCE_COST = 0.05
_LEAST_GAIN = 0.01  # the step takes time in every fit, so it must lower the cost by this share


def with_refinement(
    search: TrainedSearch, experts: TrainedExperts, validation: Validation
) -> TrainedSearch:
    """The search, ending in a refinement step if its held-out fits are the better for one."""

    def cost(one: TrainedSearch) -> float:
        fits = validation.fits(one)
        kept = variance_share(as_pairs(fits), as_pairs(validation.labels)) or 1
        return validation.error_of(fits) * (1 + 10 * _LOST_VARIANCE_COST * max(0, 1 - kept))

    def refined(slack: float) -> TrainedSearch:
        steps = [
            (*own, RefinementStep(patches=experts.matchers(model), slack=slack))
            for model, own in enumerate(search.steps)
        ]
        return replace(search, steps=steps)

    error = validation.error(search)
    searches = [search, *(refined(float(share * error) ** 2) for share in _RESIDUALS)]
    costs = np.array([cost(one) for one in searches])
    costs[0] *= 1 - _LEAST_GAIN
    return searches[int(costs.argmin())]
