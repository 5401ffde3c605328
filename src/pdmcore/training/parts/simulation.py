"""Fits whose truth is known, from which the judge learns.

Each fold model fits the fold that it has not seen: from good starts and bad ones, with parts
occluded, and with a part out of its usual place. The constants were chosen on splits of the
trials' training images.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum, auto

import numpy as np

from pdmcore import _core
from pdmcore._base.arrays import Array
from pdmcore.model.parts.base import Judge
from pdmcore.training.augment.displacing import displace_part
from pdmcore.training.augment.examples import Rendering
from pdmcore.training.augment.occluders import Occluder
from pdmcore.training.augment.starts import box_starts
from pdmcore.training.folds import FOLDS
from pdmcore.training.parts.search import TrainedSearch, fit_from
from pdmcore.training.parts.session import Session
from pdmcore.training.states import ShapeBasis, as_complex, linear_of, longer_side, transformed


class SceneKind(IntEnum):
    PLAIN = auto()
    OCCLUDED = auto()  # by one or two large things
    SPOTTED = auto()  # by several small ones
    DISPLACED = auto()  # one part has moved further than the shape model expects
    ASTRAY = auto()  # the start is far out


_SCENES = {
    SceneKind.PLAIN: 160,
    SceneKind.OCCLUDED: 190,
    SceneKind.SPOTTED: 60,
    SceneKind.DISPLACED: 200,
    SceneKind.ASTRAY: 90,
}
_FITS_PER_SCENE = 3
_PIXELS_PER_SAMPLE = 1.4
_LARGEST_WIDTH = 240  # pixels across the object
_MARGIN = 0.5  # as a share of the object's size

_MOST_OCCLUDERS = 2
_OCCLUDER_RADIUS_RANGE = (0.08, 0.35)  # as a share of the object's size
_MOST_SPOTS = 6
_SPOT_RADIUS_RANGE = (0.03, 0.09)

_ASTRAY_LOG_SCALE = 0.25  # a deviation
_ASTRAY_ROTATION = 0.5  # a deviation, in radians
_ASTRAY_SHIFT = 0.22  # a deviation, as a share of the object's size


@dataclass(frozen=True, kw_only=True)
class Trials:
    """One row for each fit. The fits of a scene follow each other."""

    kinds: Array  # (fits,) of SceneKind
    cues: Array  # (fits, cues, points)
    errors: Array  # (fits, points) as shares of the object's longer side; NaN with no label
    sizes: Array  # (fits,) that side, in the fit's own model units
    visible: Array  # (fits, points) whether the true point is in view


def simulate_fits(
    session: Session, search: TrainedSearch, judges: Sequence[Judge], rng: np.random.Generator
) -> Trials:
    """Runs the fits, and gathers the cues of `judges`, which must accept every fit."""
    basis = session.basis
    models = [search.build(session, fold, judges[fold]) for fold in range(FOLDS)]
    samplers = [basis.sampler(judge=judges[fold]) for fold in range(FOLDS)]
    kinds = np.repeat(list(_SCENES), [session.pared(count) for count in _SCENES.values()])
    chosen = session.examples.pick(len(kinds), rng)
    starts = _starts(session, chosen, kinds, rng, turned=search.turned_starts)
    # This is filled in place, as it runs to hundreds of megabytes for the largest shapes.
    cues = np.empty((*starts.shape[:2], len(_core.POINT_CUES), basis.n_points), np.float32)

    def run(number: int, rng: np.random.Generator) -> tuple[Array, Array, Array]:
        scene = _scene(session, search, chosen[number], kinds[number], rng)
        fold = session.sample_folds[session.examples.sample[chosen[number]]]
        in_image = basis.points(scene.rendering.place(starts[number]))
        fitted = np.array([fit_from(models[fold], scene.image, start) for start in in_image])
        states = basis.states(fitted)
        size = longer_side(scene.truth)
        cues[number] = samplers[fold].cues(scene.image, states)
        errors = np.where(scene.labelled, abs(fitted - scene.truth) / size, np.nan)
        return errors, size / abs(linear_of(states)), scene.visible

    results = session.workers.map_random(run, len(kinds), rng, "calibrating")
    errors, sizes, visible = zip(*results, strict=True)
    return Trials(
        kinds=np.repeat(kinds, _FITS_PER_SCENE),
        cues=cues.reshape(-1, *cues.shape[2:]),
        errors=np.concatenate(errors),
        sizes=np.concatenate(sizes),
        visible=np.repeat(visible, _FITS_PER_SCENE, axis=0),
    )


def label_masks(session: Session, example: int) -> tuple[Array, Array]:
    """Which of an example's points were labelled, and which of those are in view in its photo."""
    data, examples = session.data, session.examples
    sample = examples.sample[example]
    is_mirror_image = examples.source[example] >= examples.n_samples
    order = list(data.mirror) if is_mirror_image and data.mirror is not None else slice(None)
    return ~np.isnan(data.shapes[sample, order, 0]), data.visible[sample, order]


@dataclass(frozen=True, kw_only=True)
class _Scene:
    rendering: Rendering
    image: Array  # that of the rendering, after any part has been displaced
    truth: Array  # (points,) in the image, with missing labels filled in
    labelled: Array  # (points,)
    visible: Array  # (points,)


def _scene(
    session: Session, search: TrainedSearch, index: int, kind: SceneKind, rng: np.random.Generator
) -> _Scene:
    examples, basis = session.examples, session.basis
    truth = examples.points[index]
    occluders = _occluders(session, index, kind, rng)
    rendering = examples.draw(
        index,
        scale=min(_PIXELS_PER_SAMPLE * search.finest_scale, _LARGEST_WIDTH / basis.extent),
        margin=_MARGIN,
        rng=rng,
        occluders=occluders,
        colour=search.reads_colour,
    )
    labelled, visible = label_masks(session, index)
    for occluder in occluders:
        visible = visible & (occluder.depth(truth) <= 0)
    image, truth = rendering.image, rendering.to_image(truth)
    if kind == SceneKind.DISPLACED:
        image, truth = displace_part(image, truth, _mobile_point(basis, rng), rng)
    return _Scene(rendering=rendering, image=image, truth=truth, labelled=labelled, visible=visible)


def _mobile_point(basis: ShapeBasis, rng: np.random.Generator) -> int:
    """A point at random. The more it moves in the training shapes, the likelier it is."""
    variances = basis.deviations**2 @ abs(basis.modes) ** 2 + np.finfo(float).tiny
    return int(rng.choice(basis.n_points, p=variances / variances.sum()))


def _starts(
    session: Session, chosen: Array, kinds: Array, rng: np.random.Generator, *, turned: bool
) -> Array:
    """(scenes, fits, terms) in the model's frame."""
    basis, each = session.basis, np.repeat(chosen, _FITS_PER_SCENE)
    points, rotations = session.examples.points[each], session.rotations[each]
    starts = box_starts(basis, points, rotations, rng, turned=turned)
    astray = np.flatnonzero(np.repeat(kinds == SceneKind.ASTRAY, _FITS_PER_SCENE))
    log_scale = rng.normal(0, _ASTRAY_LOG_SCALE, len(astray))
    rotation = rng.normal(0, _ASTRAY_ROTATION if turned else 0, len(astray))
    shift = as_complex(rng.normal(0, _ASTRAY_SHIFT * basis.extent, (len(astray), 2)))
    starts[astray] = transformed(starts[astray], np.exp(log_scale + 1j * rotation), shift)
    return starts.reshape(len(chosen), _FITS_PER_SCENE, -1)


def _occluders(
    session: Session, index: int, kind: SceneKind, rng: np.random.Generator
) -> list[Occluder]:
    if kind == SceneKind.OCCLUDED:
        most, radius_range = _MOST_OCCLUDERS, _OCCLUDER_RADIUS_RANGE
    elif kind == SceneKind.SPOTTED:
        most, radius_range = _MOST_SPOTS, _SPOT_RADIUS_RANGE
    else:
        return []
    count = rng.integers(1, most + 1)
    return [session.examples.random_occluder(index, radius_range, rng) for _ in range(count)]
