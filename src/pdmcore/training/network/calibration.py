"""Calibrating a network's judge, on fits to pictures that the network has not seen."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from pdmcore import _core
from pdmcore._base.arrays import Array
from pdmcore._base.progress import Monitor
from pdmcore.model.fit import Fit
from pdmcore.model.model import Model
from pdmcore.model.parts.network import NetworkJudge
from pdmcore.shape.matching import FOUND_WITHIN, object_sizes
from pdmcore.training.network.examples import ExampleMaker
from pdmcore.training.network.sources import CLOSE_UP, FILL
from pdmcore.training.regress.classifiers import fit_logistic
from pdmcore.training.states import as_pairs

_BATCH = 50  # pictures drawn at a time
_PIXELS_PER_SAMPLE = 1.5
_WINDOWS = 1.5  # a picture shows this many windows, so that a fit has room to move its own
_LEAST_WEIGHT = 0.05  # of a hidden point in the cues, as in the core's judge
_LEAST_SIZE = 1e-6  # pixels, likewise
_MISS_WEIGHT = 4  # a doubtful fit is the best of four starts, so each miss counts for as many
_ERROR_RANGE = (1e-3, 0.3)  # as shares of the object's size, within which errors are regressed
_POWER_RANGE = (0.5, 3.0)


@dataclass(frozen=True, kw_only=True)
class Trials:
    """Fits, and what was so. Each array is (fits, points); lengths are shares of the size."""

    doubts: Array
    visibilities: Array
    errors: Array  # NaN for a missing point, and throughout where there is no object
    visible: Array

    @classmethod
    def of(cls, fit: Fit, labels: Array, visible: Array) -> Self:
        """One fit by a model whose judge is always sure."""
        size = max(float(object_sizes(fit.points)), _LEAST_SIZE)
        errors = np.linalg.norm(fit.points - labels, axis=1)
        return cls(
            doubts=fit.uncertainty[None] / size,
            visibilities=fit.visibility[None],
            errors=errors[None] / size,
            visible=visible[None],
        )

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """All the fits of the parts."""
        names = [field.name for field in fields(cls)]
        return cls(**{name: np.vstack([getattr(one, name) for one in parts]) for name in names})

    @property
    def mean_errors(self) -> Array:
        """(fits,): infinite where there is no object."""
        counts = np.count_nonzero(~np.isnan(self.errors), axis=1)
        totals = np.nansum(self.errors, axis=1)
        return np.where(counts > 0, totals / np.maximum(counts, 1), np.inf)

    def cues(self) -> Array:
        """(fits, cues), as the core's judge computes them."""
        weights = np.maximum(self.visibilities, _LEAST_WEIGHT)
        columns = {
            "mean_doubt": np.log(np.average(self.doubts, axis=1, weights=weights)),
            "worst_doubt": np.log((weights * self.doubts).max(axis=1)),
            "visibility": self.visibilities.mean(axis=1),
            "constant": np.ones(len(weights)),
        }
        return np.column_stack([columns[name] for name in _core.NETWORK_CUES])


def run_trials(
    model: Model,
    makers: Sequence[ExampleMaker],
    *,
    whole_image: bool,
    rng: np.random.Generator,
    monitor: Monitor,
) -> Trials:
    """Fits a model whose judge is always sure to one batch of pictures from each of `makers`.

    Each picture has a twin with no object.
    """
    windows = 1 if whole_image else _WINDOWS
    side = round(_PIXELS_PER_SAMPLE * (CLOSE_UP if whole_image else windows) * makers[0].side)
    mean = model.shape_model.mean
    centred = mean - (mean.min(axis=0) + mean.max(axis=0)) / 2
    start = centred * FILL * side / windows / object_sizes(mean) + (side - 1) / 2
    no_labels = np.full_like(mean, np.nan)
    rows = []
    for maker in monitor.each("calibrating", makers):
        pictures = maker.pictures(_BATCH, rng, side=side, windows=windows)
        for image, points, visible in zip(*pictures, strict=True):
            labels = as_pairs(points * side) + (side - 1) / 2
            rows.append(Trials.of(model.fit(image, start=start), labels, visible))
            fit = model.fit(maker.empty_picture(rng, side), start=start)
            rows.append(Trials.of(fit, no_labels, np.zeros_like(visible)))
    return Trials.joined(rows)


def calibrated_judge(trials: Trials, *, mean_limit: float, point_limit: float) -> NetworkJudge:
    """A fit is right if its mean error, and that of every visible point, are within the limits."""
    on_object = trials.mean_errors < FOUND_WITHIN
    astray = (trials.visible & (trials.errors > point_limit)).any(axis=1)
    right = (trials.mean_errors < mean_limit) & ~astray
    cues = trials.cues()
    presence = fit_logistic(cues, on_object, row_weights=np.where(on_object, 1, _MISS_WEIGHT))
    rightness = fit_logistic(cues, right, row_weights=np.where(on_object, 1, 0))

    labelled = ~np.isnan(trials.errors)
    doubts = trials.doubts[labelled]
    errors = np.clip(trials.errors[labelled], *_ERROR_RANGE)
    covariance = np.cov(np.log(doubts), np.log(errors))
    power = float(np.clip(covariance[0, 1] / (covariance[0, 0] + 1e-9), *_POWER_RANGE))
    return NetworkJudge(
        weights=np.array([presence, rightness]),
        error_gain=float(np.mean(errors / doubts**power)),
        error_power=power,
    )
