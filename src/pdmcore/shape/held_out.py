"""One split of the model-error study: build a model on some shapes and measure it on the others."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import linear_sum_assignment

from pdmcore._base.arrays import Array
from pdmcore.errors import InputError
from pdmcore.shape.alignment import centroid_sizes, fill_from_mean, fit_pose, nearest_rotation
from pdmcore.shape.components import FILLING_ROUNDS, Components, analyse
from pdmcore.shape.pca import principal_components
from pdmcore.shape.residuals import errors_by_count
from pdmcore.shape.splits import nested_splits

ALIGNMENTS = ("procrustes", "anchor", "none")
# Test shapes kept from each split for percentiles: 30 splits pool 15,000 whatever the set's size.
KEPT_FOR_PERCENTILES = 500
# Within a split, missing points are re-estimated once: each further round costs a decomposition.
SPLIT_FILLING_ROUNDS = 1
SIGMAS = 3.0  # the customary limit, whose cost the paper's figure 13 shows


@dataclass(frozen=True, eq=False)
class Aligner:
    """Shapes (n, points, dims), and the way to bring any of them into a model's frame."""

    shapes: Array
    mirrored: Array
    alignment: str
    anchor: int

    def __post_init__(self) -> None:
        if self.alignment not in ALIGNMENTS:
            raise InputError(f"alignment is one of {', '.join(ALIGNMENTS)}, not {self.alignment!r}")
        if not 0 <= self.anchor < self.shapes.shape[1]:
            raise InputError(f"there is no point {self.anchor} to anchor the shapes at")
        if self.alignment != "procrustes" and np.isnan(self.shapes).any():
            raise InputError(
                "shapes with missing points need the procrustes alignment; "
                "ShapeModel.complete can fill them in first"
            )

    def model_of(self, indices: Array, *, rounds: int = FILLING_ROUNDS) -> Components:
        """The model of those shapes alone, with missing points estimated `rounds` times."""
        if self.alignment == "procrustes":
            shapes, unseen = self.shapes[indices], self.unseen_in(indices)
            if unseen.any():
                shapes[:, unseen] = self._filled[indices][:, unseen]
            return analyse(shapes, self.mirrored[indices], rounds=rounds)
        aligned, _ = self._by_itself(indices)
        mean = aligned.mean(axis=0)
        unit = centroid_sizes(aligned).mean()
        modes, variances = principal_components((aligned - mean).reshape(len(indices), -1) / unit)
        return Components(mean, modes, variances * unit**2)

    def unseen_in(self, indices: Array) -> Array:
        """The points that none of those shapes has. Their model takes them from the set's mean."""
        return np.asarray(np.isnan(self.shapes[indices, :, 0]).all(axis=0))

    @cached_property
    def _filled(self) -> Array:
        return fill_from_mean(self.shapes, self.mirrored)

    def offsets(self, indices: Array, model: Components) -> tuple[Array, Array]:
        """Those shapes less the model's mean, and the scale (n,) that undoes their alignment."""
        if self.alignment != "procrustes":
            aligned, scales = self._by_itself(indices)
            return aligned - model.mean, scales
        filled = model.fill(self.shapes[indices], self.mirrored[indices])
        pose = fit_pose(filled, model.mean, self.mirrored[indices])
        return pose.invert(filled) - model.mean, np.asarray(pose.scale)

    def _by_itself(self, indices: Array) -> tuple[Array, Array]:
        shapes = self.shapes[indices]
        if self.alignment == "none":
            return shapes, np.ones(len(shapes))
        sizes = centroid_sizes(shapes)
        return (shapes - shapes[:, [self.anchor]]) / sizes[:, None, None], sizes


@dataclass(frozen=True, eq=False)
class SplitResult:
    """What one split measured. The axis of length 2 is the mean error, then the maximal error.

    Attributes:
        errors: (2, sizes, k + 1), averaged over each size's test shapes.
        paired: the same, over the test shapes of the largest size, which every size holds out.
        clipped: (2, k + 1), at the largest size with parameters held to 3 standard deviations.
        maxima: for each size, (k + 1, some shapes): single shapes' maximal errors.
        scores: for each of the final model's modes that has a match, its held-out parameters.
    """

    errors: Array
    paired: Array
    clipped: Array
    maxima: list[Array]
    scores: dict[int, Array]


def measure_split(
    aligner: Aligner, groups: Array, sizes: Array, final: Components, seed: int, split: int
) -> SplitResult:
    """Measures split number `split` at each training size. `final` is only used to name modes."""
    pairs = nested_splits(groups, sizes, seed, split)
    counts = np.arange(min(len(final.variances), sizes[-1] - 1) + 1)
    # Every size's test set ends with the largest size's.
    n_common = len(pairs[-1][1])
    errors, paired, maxima = [], [], []
    for train, test in pairs:
        try:
            model = aligner.model_of(train, rounds=SPLIT_FILLING_ROUNDS)
        except InputError as error:
            raise InputError(f"a training size of {len(train)} is too small: {error}") from error
        offsets, scales = aligner.offsets(test, model)
        scores = offsets.reshape(len(test), -1) @ model.modes.T
        unscored = np.isnan(aligner.shapes[test, :, 0]) | aligner.unseen_in(train)
        weights = np.where(unscored, 0.0, scales[:, None])
        means, largest = errors_by_count(offsets, scores, model.modes, weights)
        # A model with fewer modes than a count uses all that it has.
        rows = np.minimum(counts, len(model.modes))
        errors.append(_averages(means, largest, rows))
        paired.append(_averages(means[:, -n_common:], largest[:, -n_common:], rows))
        step = math.ceil(len(test) / KEPT_FOR_PERCENTILES)
        maxima.append(largest[:, ::step][rows])
    # What follows concerns the largest size, which is the loop's last.
    deviations = np.sqrt(model.variances)
    clipped = np.clip(scores, -SIGMAS * deviations, SIGMAS * deviations)
    is_rotated = aligner.alignment == "procrustes"
    return SplitResult(
        errors=np.stack(errors, axis=1),
        paired=np.stack(paired, axis=1),
        clipped=_averages(*errors_by_count(offsets, clipped, model.modes, weights), rows),
        maxima=maxima,
        scores=_matched(scores / deviations, model, final, is_rotated=is_rotated),
    )


def _averages(means: Array, largest: Array, rows: Array) -> Array:
    """(2, rows): those rows of the two kinds of error (k + 1, n), averaged over the shapes."""
    return np.array([means.mean(axis=1)[rows], largest.mean(axis=1)[rows]], dtype=float)


def _matched(
    scores: Array, model: Components, final: Components, *, is_rotated: bool
) -> dict[int, Array]:
    """Gives each column of `scores` the number and the sign of the final model's nearest mode."""
    modes = model.modes
    if is_rotated:
        rotation, _ = nearest_rotation(final.mean.T @ model.mean)
        modes = (modes.reshape(-1, len(rotation)) @ rotation.T).reshape(modes.shape)
    cosines = final.modes[: len(modes)] @ modes.T
    matched = {}
    for final_mode, mode in zip(*linear_sum_assignment(-abs(cosines)), strict=True):
        sign = np.copysign(1, cosines[final_mode, mode])
        matched[int(final_mode)] = (sign * scores[:, mode]).astype(np.float32)
    return matched
