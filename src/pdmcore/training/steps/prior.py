"""The prior step, which keeps what the start and the training set say where the image says little.

A picture of a round object barely shows its angle, nor where its landmarks lie along their
contours. So the fold models fit the photos that they have not seen, and their turns and slides are
believed only as far as they prove true.
"""

from dataclasses import replace

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.model.parts.steps import PriorStep
from pdmcore.training.folds import FINAL
from pdmcore.training.orientations import RETRY_ROTATION
from pdmcore.training.search import TrainedSearch
from pdmcore.training.session import Session
from pdmcore.training.states import POSE_TERMS, ShapeBasis, linear_of
from pdmcore.training.steps.matchers import contour_chains
from pdmcore.training.steps.validation import Validation

# A model gets the step only if its fits' own error is this share of the variance of their turns.
# Otherwise the image is the better guide.
_LEAST_TURN_PULL = 1 / 3
# A model gets the step only if that lowers the held-out error by this share.
_LEAST_GAIN = 0.04
# A fit from a turned start may keep its turn, and then win by luck. Such starts are tried only if a
# retry's turn is this many deviations, so that the image tells it plainly.
_PLAIN_TURN = 7
_LEAST_PHOTOS = 4  # with fewer, the variance of a new angle has no estimate
_TINY = 1e-12  # keeps exact fits and coincident points from dividing by zero


def with_prior(session: Session, search: TrainedSearch, validation: Validation) -> TrainedSearch:
    """The search, ending in a prior step if its held-out fits call for one."""
    n_photos = validation.n_photos
    # Where tracking starts at step 0, the prior would damp real rotation in every frame.
    if search.tracking_step == 0 or n_photos < _LEAST_PHOTOS:
        return search
    basis = session.basis
    is_photo = validation.examples < len(session.data)
    fitted = basis.states(validation.fits(search)[is_photo])
    each = validation.examples[is_photo]
    labels = session.examples.points[each]
    truth = basis.states(labels)

    # A start from a box is off by the object's own rotation, and the fit by an error of its own.
    start_errors = -session.rotations[each]
    fit_errors = np.angle(linear_of(fitted) / linear_of(truth))
    # The share of a turn's variance that is the fit's own error is the share to take back.
    fit_variance = np.square(fit_errors).mean()
    variance = np.square(start_errors).mean() + fit_variance + _TINY
    # A new object's angle follows Student's t, which is wider than the few angles that were seen.
    widening = (n_photos + 1) / (n_photos - 3)
    step = PriorStep(
        usual_angles=session.orientations[:, [1, 4]],
        turn_deviation=float(np.sqrt(widening * variance)),
        turn_pull=float(fit_variance / variance),
        shape_pull=_shape_pull(session, fitted[:, POSE_TERMS:], truth[:, POSE_TERMS:]),
    )

    pulled = _pulled(step, fitted, start_errors - fit_errors)
    before, after = (abs(basis.points(states) - labels).mean() for states in (fitted, pulled))
    if step.turn_pull < _LEAST_TURN_PULL or after > (1 - _LEAST_GAIN) * before:
        return search
    # Fold models are shown examples in the model's frame, where the usual angles do not hold.
    of_folds = replace(step, usual_angles=step.usual_angles[:0])
    return replace(
        search,
        steps=[
            (*steps, step if model == FINAL else of_folds)
            for model, steps in enumerate(search.steps)
        ],
        turned_starts=_PLAIN_TURN * step.turn_deviation < RETRY_ROTATION,
        facts={**search.facts, "turn_pull": step.turn_pull},
    )


def _shape_pull(session: Session, fitted: Array, truth: Array) -> Array:
    """The matrix from shape parameters to the untrue part of their slide along the contours."""
    basis = session.basis
    slides = _slides(basis, contour_chains(session.data.contours))
    fitted_slides, true_slides = fitted @ slides, truth @ slides
    slope = np.vdot(fitted_slides, true_slides) / (np.vdot(fitted_slides, fitted_slides) + _TINY)
    return np.asarray((1 - np.clip(slope, 0, 1)) * slides @ slides.T)


def _slides(basis: ShapeBasis, chains: Array) -> Array:
    """(modes, points on contours): how far each mode moves each point along its contour."""
    before, points, after = chains.T
    tangents = basis.mean[after] - basis.mean[before]
    return np.asarray((basis.modes[:, points] * tangents.conj()).real / (abs(tangents) + _TINY))


def _pulled(step: PriorStep, states: Array, turns: Array) -> Array:
    """The states after the step, for objects that lie as expected. `turns` lead to the starts."""
    linear = linear_of(states) * np.exp(1j * step.turn_pull * turns)
    pulled = states.copy()
    pulled[:, 0], pulled[:, 1] = linear.real, linear.imag
    pulled[:, POSE_TERMS:] -= states[:, POSE_TERMS:] @ step.shape_pull
    return pulled
