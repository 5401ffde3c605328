"""Calibrating confidence and uncertainty, on fits that the model was not trained for.

Each version of the model fits the fold that it has not seen, from good starts and bad ones, with
parts covered, and on pictures with no object. What the experts then say is regressed on what was so.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy.optimize import nnls
from scipy.special import expit

from pdmcore import _core
from pdmcore.arrays import Array
from pdmcore.fit import Fit
from pdmcore.model_file import Tensors
from pdmcore.train.backgrounds import background, scattered
from pdmcore.train.examples import FOLDS
from pdmcore.train.experts import train_experts
from pdmcore.train.relighting import relight
from pdmcore.train.session import Session
from pdmcore.train.space import as_complex, as_pairs, transformed
from pdmcore.train.starts import box_starts

# A fit is right if its error is within this many times the usual, held to this range of the size.
_TOLERANCE, _TOLERANCE_RANGE = 2.3, (0.025, 0.08)
# The coarse panel sees the object this many samples wide. The fine one sees it as the last step
# does, so that they can share its cells, unless that is outside this range.
_COARSE_WIDTH, _FINE_WIDTHS = 28, (44, 128)
_SCENES, _STARTS = 720, 3
_LARGEST_VIEW = 280  # pixels across the object
_POINT_CUES = 3


def train_judge(
    session: Session, finest: float, colour: bool, build: Callable[[int, Tensors], _core.Model]
) -> tuple[list[Tensors], float]:
    """The judge of each version, and the error below which a fit counts as right, in model units.

    `build(version, judge)` makes a model that tries one start only. `finest` is its finest scale.
    """
    space = session.space
    fine = float(np.clip(finest, *np.divide(_FINE_WIDTHS, space.extent)))
    coarse = _COARSE_WIDTH / space.extent
    panels = [
        train_experts(session, fine, np.arange(space.n_points), covers=True),
        train_experts(session, coarse, space.spread_points(4 / coarse, 24), covers=False),
    ]
    blank = {"weights": np.zeros(3 * len(panels) + 2), "usual_errors": np.zeros(space.n_points), "error_weights": np.zeros(_POINT_CUES + 1)}
    judges = [blank | {"panels": [panel.tensors(version) for panel in panels]} for version in range(FOLDS + 1)]
    models = [build(fold, judges[fold]) for fold in range(FOLDS)]
    samplers = [space.sampler(judge=judge) for judge in judges[:FOLDS]]

    rows, distances, kinds = [], [], []
    for kind, fold, image, starts, truth in _scenes(session, min(1.4 * finest, _LARGEST_VIEW / space.extent), colour):
        points = np.array([_fit(models[fold], image, start) for start in space.points(starts)])
        rows.append(samplers[fold].cues(image, space.states(points)))
        distances.append(abs(points - truth) / abs(space.states(points)[:, :2].copy().view(np.complex64)))
        kinds += [kind] * len(points)
    cues, point_cues = np.split(np.concatenate(rows).astype(float), [len(blank["weights"])], axis=1)
    errors, kind_of = np.concatenate(distances), np.array(kinds)

    plain = errors[kind_of == "plain"]
    tolerance = float(np.clip(_TOLERANCE * np.median(plain.mean(axis=1)), *np.multiply(_TOLERANCE_RANGE, space.extent)))
    right = errors.mean(axis=1) < tolerance
    weights = _logistic(cues, right)
    usual = np.minimum(plain, 2 * tolerance).mean(axis=0)

    columns = np.dstack([point_cues.reshape(len(cues), -1, _POINT_CUES), np.zeros(errors.shape)])
    columns[..., 0], columns[..., -1] = usual, 1 - expit(cues @ weights)[:, None]
    learned = {"weights": weights, "usual_errors": usual, "error_weights": _error_weights(columns, errors, kind_of, right, space.extent)}
    DEBUG.update(locals())
    return [judge | learned for judge in judges], tolerance


DEBUG = {}


def _fit(model: _core.Model, image: Array, start: Array) -> Array:
    values = model.fit(image, False, None, as_pairs(start), (), None, None, False, False)
    return as_complex(Fit(values, len(start), 0).points)


def _scenes(session: Session, scale: float, colour: bool) -> Iterator[tuple[str, int, Array, Array, Any]]:
    """Each scene's kind, fold, image, start states and true points."""
    examples, space, rng = session.examples, session.space, session.rng
    kinds = np.resize(["plain", "plain", "covered", "plain", "astray", "empty", "covered", "empty"], _SCENES)
    for kind, index in zip(kinds, np.resize(rng.permutation(len(examples)), _SCENES), strict=True):
        fold = int(examples.fold[index])
        if kind == "empty":
            image = relight(background(examples.thumbnails, rng), 100, rng)
            yield kind, fold, image, scattered(space, image, _STARTS, rng), 1e9
            continue
        radii = (0.04, 0.14) if rng.random() < 0.6 else (0.14, 0.35)
        covers = [examples.random_cover(index, radii, rng) for _ in range(rng.integers(1, 3) * (kind == "covered"))]
        view = examples.draw(index, scale, 0.5, rng=rng, covers=covers, colour=colour)
        starts = box_starts(space, np.tile(examples.points[index], (_STARTS, 1)), np.full(_STARTS, session.turns[index]), rng)
        if kind == "astray":
            turn = np.exp(rng.normal(0, 0.3, _STARTS) + 1j * rng.normal(0, 0.9, _STARTS))
            starts = transformed(starts, turn, 0.2 * space.extent * as_complex(rng.normal(size=(_STARTS, 2))))
        yield kind, fold, view.image, view.place(starts), examples.points[index] * view.zoom + view.shift


def _logistic(cues: Array, right: Array) -> Array:
    """Logistic regression by Newton's method, with a unit prior on the standardised weights."""
    centre = np.append(cues[:, :-1].mean(axis=0), 0)
    spread = np.append(cues[:, :-1].std(axis=0) + 1e-6, 0.1)
    inputs = (cues - centre) / spread
    weights = np.zeros(cues.shape[1])
    for _ in range(25):
        chance = expit(inputs @ weights)
        hessian = (inputs.T * (chance * (1 - chance))) @ inputs + np.eye(len(weights))
        weights += np.linalg.solve(hessian, inputs.T @ (right - chance) - weights)
    weights /= spread
    weights[-1] -= weights @ centre
    return weights


def _error_weights(columns: Array, errors: Array, kinds: Array, right: Array, extent: float) -> Array:
    """How a point's cues, and the fit's doubt, add up to its expected error."""
    seen = kinds != "empty"
    clipped = np.minimum(errors[seen], 0.3 * extent)
    weight = 1 / np.sqrt(np.maximum(clipped.mean(axis=1, keepdims=True), np.median(clipped)))
    return np.asarray(nnls((columns[seen] * weight[..., None]).reshape(-1, columns.shape[-1]), (clipped * weight).ravel())[0])
