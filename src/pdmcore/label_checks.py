"""Finding the samples whose labels look wrong, before they spoil a model.

A shape is called out of order only if putting its points in another order makes it ordinary, and
a mirrored shape is passed when its image shows a mirrored object. So an odd pose, or a left hand
among right ones, is no finding.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from pdmcore import label_evidence as evidence
from pdmcore.arrays import Array
from pdmcore.dataset import Dataset
from pdmcore.errors import InputError
from pdmcore.shape.alignment import fill_from_mean, find_mirrored, fit_pose

_FEWEST = 5  # samples from which what is ordinary can be told
_MOST_MODELLED, _MOST_MODES, _MOST_REORDERED = 500, 20, 1000  # so that time stays linear
# Oddness is a squared Mahalanobis distance over the set's median. A shape past the first figure
# is tried in other orders, and an order that is better by the second is believed. Odd but sound
# faces and fossils reach 35, a third of the last figure.
_SUSPECT, _BETTER, _UNLIKE = 3.0, 3.0, 100.0
_LABEL_NOISE = 0.01  # of a shape's size: differences below this are never a mistake
_SYMMETRIC = 0.1  # a unit mean's distance from its reflection; hands and wings are past 0.15
_RARE = 0.1  # the share up to which mirrored shapes are slips, if no image says otherwise


@dataclass(frozen=True)
class Finding:
    """One sample that looks wrong. As text it is a sentence."""

    index: int
    name: str
    problem: str

    def __str__(self) -> str:
        return f"{self.name}: {self.problem}."


def check_labels(data: Dataset) -> list[Finding]:
    """Lists the samples that look swapped, flipped, out of order or off the image, in order."""
    problems: dict[int, str] = {}
    placed = (~np.isnan(data.shapes[..., 0])).sum(axis=1)
    for index, points in enumerate(data.shapes):
        if placed[index] == 0:
            problems[index] = "all of its points are missing"
        elif placed[index] > 1 and (np.nanmin(points, axis=0) == np.nanmax(points, axis=0)).all():
            problems[index] = "its points are all in one place"
    enough = placed >= max(3, np.median(placed) / 2) if len(data) else placed
    usable = [int(at) for at in np.flatnonzero(enough) if at not in problems]
    if len(usable) >= _FEWEST:
        problems |= {
            usable[at]: why for at, why in _against_the_others(data.subset(usable)).items()
        }
    for index in np.flatnonzero(placed).tolist():
        flat = data.shapes.shape[2] == 2
        if flat and data.has_image(index) and (why := _off_image(data, index)):
            problems.setdefault(index, why)
    return [Finding(index, data.describe(index), problems[index]) for index in sorted(problems)]


def _off_image(data: Dataset, index: int) -> str | None:
    points = data.shapes[index][~np.isnan(data.shapes[index, :, 0])]
    size = np.array(data.image_size(index))
    beyond = np.maximum(-1 - points, points - size).max(axis=1)
    # A chin or a wrist may be cut off by the frame; a third of the object, or a far point, is not.
    if np.mean(beyond > 0) > 1 / 3 or beyond.max() > np.ptp(points, axis=0).max() / 4:
        return f"it is off its {size[0]}×{size[1]} image, with {(beyond > 0).sum()} points outside"
    return None


class _Ordinary:
    """What ordinary shapes are like: a Gaussian over aligned shapes, of either handedness."""

    def __init__(self, shapes: Array, mean: Array) -> None:
        self.mean = mean
        offsets = np.nan_to_num(_offsets(shapes[:_MOST_MODELLED], mean))
        _, spread, modes = np.linalg.svd(offsets, full_matrices=False)
        variances = spread**2 / len(offsets)
        kept = min(_MOST_MODES, len(offsets) // 3, mean.size // 3)
        # Few samples understate what lies outside their modes, hence the factor.
        rest = variances[kept:].sum() * (len(offsets) + kept) / (len(offsets) - kept)
        self.noise = max(rest, _LABEL_NOISE**2) / mean.size
        self.modes = modes[:kept] * np.sqrt(variances / (variances + self.noise))[:kept, None]

    def residuals(self, shapes: Array) -> tuple[Array, Array]:
        """The squared Mahalanobis distances (n,), and what the modes leave of each point."""
        offsets = _offsets(shapes, self.mean)
        missing, explained = np.isnan(offsets), np.zeros_like(offsets)
        for _ in range(20 if missing.any() else 1):
            filled = np.where(missing, explained, offsets)
            explained = filled @ self.modes.T @ self.modes
        left = filled - explained
        return (filled * left).sum(axis=1) / self.noise, left.reshape(shapes.shape)


def _offsets(shapes: Array, mean: Array) -> Array:
    aligned = fit_pose(shapes, mean, None).invert(shapes)
    return np.asarray(aligned - mean).reshape(len(shapes), -1)


def _against_the_others(data: Dataset) -> dict[int, str]:
    try:
        filled = fill_from_mean(data.shapes, None)
    except InputError:
        return {}  # the shapes cannot be aligned, and training says why
    mean = _median_shape(filled)
    distances = np.linalg.norm(_offsets(filled, mean), axis=1)
    trusted = distances <= 3 * np.median(distances)
    oddness, folds = np.empty(len(data)), np.arange(len(data)) % 10
    for _ in range(2):  # each shape is judged by a model made without it, or any suspect
        models = [_Ordinary(data.shapes[trusted & (folds != fold)], mean) for fold in range(10)]
        for fold in np.unique(folds):
            oddness[folds == fold] = models[fold].residuals(data.shapes[folds == fold])[0]
        usual = max(float(np.median(oddness)), mean.size / 4)
        trusted = oddness <= 2 * _SUSPECT * usual

    problems = {}
    twins = np.array(data.mirror) if data.mirror else _symmetry(mean)
    for index in np.flatnonzero(oddness > _SUSPECT * usual).tolist():
        model, points = models[folds[index]], data.shapes[index]
        orders, reasons = zip(*_other_orders(points, model, data, twins), strict=True)
        scores = model.residuals(points[np.array(orders)])[0]
        best = int(np.argmax(scores <= 1.05 * scores.min()))  # of equals, the plainest
        if (
            oddness[index] > _BETTER * scores[best]
            and oddness[index] - scores[best] > _SUSPECT * usual
        ):
            problems[index] = reasons[best]
        elif oddness[index] > _UNLIKE * usual:
            problems[index] = (
                "its shape is very unlike the others: points may be misplaced or out of order"
            )
    sound = np.array([at for at in range(len(data)) if at not in problems], int)
    if len(sound) >= _FEWEST:
        mirrored = _mirrored(data.subset(sound), mean, symmetric=twins is not None)
        problems |= {int(sound[at]): why for at, why in mirrored}
    return problems


def _median_shape(shapes: Array) -> Array:
    some = shapes[:: -(-len(shapes) // _MOST_MODELLED)]
    starts = [evidence.unit_shape(shape) for shape in some[:: -(-len(some) // 7)]]
    mean = min(starts, key=lambda start: np.median(np.linalg.norm(_offsets(some, start), axis=1)))
    for _ in range(2):
        mean = evidence.unit_shape(mean + np.median(_offsets(some, mean), 0).reshape(mean.shape))
    # Turned to lie as most shapes do, which is the best guess for one whose order is lost.
    turn = np.median(fit_pose(some, mean, None).rotation, axis=0)
    left, _, right = np.linalg.svd(turn)
    return np.asarray(mean @ (left @ right).T)


def _symmetry(mean: Array) -> Array | None:
    """Each point's twin, if the mean shape is its own mirror image."""
    normals = np.linalg.svd(mean, full_matrices=False)[2]
    if mean.shape[1] == 2:
        angles = np.radians(np.arange(0, 180, 2))
        normals = np.vstack([normals, np.column_stack([np.cos(angles), np.sin(angles)])])
    tree = KDTree(mean)
    matches = (tree.query(mean - 2 * np.outer(mean @ normal, normal)) for normal in normals)
    gaps, twins = min(matches, key=lambda match: float(np.linalg.norm(match[0])))
    paired = np.mean(np.asarray(twins) != np.arange(len(mean))) > 0.5
    return np.asarray(twins) if paired and np.linalg.norm(gaps) < _SYMMETRIC else None


def _other_orders(
    points: Array, model: _Ordinary, data: Dataset, twins: Array | None
) -> Iterator[tuple[Array, str]]:
    """The orders that a slip of the hand or of a script would explain, with that explanation."""
    same = np.arange(len(points))
    worst = np.argsort(-np.linalg.norm(model.residuals(points[None])[1][0], axis=1))[:6]
    for a in worst:
        for b in worst[worst > a].tolist():
            order = same.copy()
            order[[a, b]] = b, a
            sides = " (left and right)" * bool(twins is not None and twins[a] == b)
            yield order, f"points {a} and {b} look swapped{sides}, so they are out of order"
    for run in [same, *(np.array(contour.points) for contour in data.contours)][:50]:
        span = f"points {run[0]} to {run[-1]} look out of order"
        for moved, how in (
            (run[::-1], "backwards"),
            *((np.roll(run, by), "shifted") for by in (1, -1, 2, -2)),
        ):
            order = same.copy()
            order[run] = moved
            yield order, f"{span}: they are {how}"
    if len(points) <= _MOST_REORDERED:
        # Match points to their usual places, from the aligned shape and from the shape as it lies.
        for start in (
            _offsets(points[None], model.mean).reshape(points.shape) + model.mean,
            points,
        ):
            order = same
            for _ in range(3):
                order = order[
                    linear_sum_assignment(
                        cdist(model.mean, evidence.unit_shape(start), "sqeuclidean")
                    )[1]
                ]
                start = _offsets(points[None, order], model.mean).reshape(points.shape) + model.mean
            moved = order != same
            crossed = twins is not None and moved.any() and np.mean((order == twins)[moved]) > 0.5
            yield (
                order,
                "left and right look swapped" if crossed else "its points look out of order",
            )


def _mirrored(data: Dataset, mean: Array, symmetric: bool) -> Iterator[tuple[int, str]]:
    """Explains the shapes that are mirror images of the others, unless their objects are too."""
    mirrored = find_mirrored(data.shapes)
    if not mirrored.any():
        return
    rare = bool(mirrored.sum() <= max(1, _RARE * len(data)))
    look, usual = _usual_look(data, mean, np.flatnonzero(~mirrored))
    # In a set of both hands a flipped label may be of either, so each is looked at.
    for index in np.flatnonzero(mirrored | (not rare and not symmetric)).tolist():
        points, on_object = data.shapes[index], False
        if usual > evidence.CLEAR_LEAD and data.has_image(index):
            image = data.image(index)
            ways = (points, evidence.flipped(points, image, 0), evidence.flipped(points, image, 1))
            edges = np.array([evidence.edges_at(image, way, mean) for way in ways])
            given, *others = evidence.directions(edges) @ look
            if max(others) > max(given + evidence.CLEAR_LEAD, usual / 2):
                axis = "x" if others[0] > others[1] else "y"
                yield (
                    index,
                    f"its {axis} looks flipped: measured from the other edge, it fits the image",
                )
                continue
            on_object = given > usual / 3
        if mirrored[index] and symmetric:
            yield index, "left and right look swapped, or an axis is flipped"
        elif mirrored[index] and rare and not on_object:
            yield index, "it is a mirror image of the others: an axis is flipped, or sides swapped"


def _usual_look(data: Dataset, mean: Array, among: Array) -> tuple[Array, float]:
    """The usual edges round the points, and how well a sample that is right agrees with them."""
    pictured = [at for at in among.tolist() if data.has_image(at) and mean.shape[1] == 2]
    chosen = pictured[:: max(1, len(pictured) // evidence.WITNESSES)]
    if len(chosen) < 2:
        return np.empty(0), 0.0
    edges = [evidence.edges_at(data.image(at), data.shapes[at], mean) for at in chosen]
    units = evidence.directions(np.array(edges))
    agreements = (units * evidence.directions(units.sum(axis=0) - units)).sum(axis=1)
    return evidence.directions(units.sum(axis=0)), float(np.median(agreements))
