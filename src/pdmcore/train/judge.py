"""Calibrating confidence and uncertainty, on fits that the model was not trained for.

Each version of the model fits the fold that it has not seen, from good starts and bad ones, with
parts covered, and on pictures with no object. What was so is regressed on what the experts say.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy.linalg import solve
from scipy.optimize import nnls
from scipy.special import expit

from pdmcore import _core
from pdmcore.arrays import Array
from pdmcore.fit import Fit
from pdmcore.model_file import Tensors
from pdmcore.train.backgrounds import background, scattered
from pdmcore.train.descriptors import DESCRIPTOR_SIZE
from pdmcore.train.examples import FOLDS
from pdmcore.train.experts import train_experts
from pdmcore.train.relighting import relight
from pdmcore.train.ridge import quantise
from pdmcore.train.session import Session
from pdmcore.train.space import as_complex, as_pairs, transformed
from pdmcore.train.starts import box_starts

# A fit is right if its error is within this many times the usual, held to this range of the size.
_TOLERANCE, _TOLERANCE_RANGE = 2.3, (0.025, 0.08)
# Within this many times that error, a fit is at least on the object.
_ON_OBJECT = 3
# The experts see the object as the last step does, so that they can share its cells, unless that is
# outside this range of samples across it.
_WIDTHS = (44, 200)
_KINDS = (
    "plain",
    "empty",
    "covered",
    "plain",
    "empty",
    "astray",
    "plain",
    "empty",
    "covered",
    "empty",
)
_SCENES, _STARTS = 750, 3
# Of this many fits in an empty scene, the judge learns from those that its experts like best.
_EMPTY_STARTS, _WARY_EMPTY_STARTS = 12, 18
_LARGEST_VIEW = 240  # pixels across the object
_CUES, _POINT_CUES = 6, 3
_MATCH_CUE, _JOINT_CUE, _ODDNESS_CUE = 0, 3, 4
_JOINT_PENALTY = 0.3  # relative to a row of descriptors' mean squared length
# A search takes the best of several tries, so each miss must count for several.
_MISS_WEIGHT, _WARY_MISS_WEIGHT = 4, 10
# Nothing vouches for a covered point: it is given this many times the largest usual error at least.
_LEAST_COVERED_ERROR = 2.5


def train_judge(
    session: Session,
    finest: float,
    colour: bool,
    build: Callable[[int, Tensors], _core.Model],
    *,
    wary: bool,
) -> tuple[list[Tensors], float]:
    """The judge of each version, and the error below which a fit counts as right, in model units.

    `build(version, judge)` makes a model. `finest` is its finest scale, and `colour` whether it
    reads colour. `wary` is for a search that bends the shape to whatever pleases experts like the
    judge's own. An odd shape then counts against it; otherwise that would only lose rare poses.
    """
    space = session.space
    scale = float(np.clip(finest, *np.divide(_WIDTHS, space.extent)))
    experts = train_experts(session, scale, np.arange(space.n_points), covers=True)
    # Sure of everything, so that a fit tries no second start.
    blank = {
        "joint": np.zeros(space.n_points * DESCRIPTOR_SIZE, np.int8),
        "joint_line": np.zeros(2),
        "weights": np.tile(np.eye(_CUES)[-1] * 30, (2, 1)),
        "usual_errors": np.zeros(space.n_points),
        "error_weights": np.zeros(_POINT_CUES + 1),
    }
    judges = [blank | {"experts": experts.tensors(version)} for version in range(FOLDS + 1)]
    models = [build(fold, judges[fold]) for fold in range(FOLDS)]
    samplers = [space.sampler(judge=judge, features=experts.part) for judge in judges[:FOLDS]]

    records = []
    for kind, fold, image, starts, truth in _scenes(
        session,
        min(1.4 * finest, _LARGEST_VIEW / space.extent),
        colour,
        _WARY_EMPTY_STARTS if wary else _EMPTY_STARTS,
    ):
        points = np.array([fit_from(models[fold], image, start) for start in space.points(starts)])
        states = space.states(points)
        seen = samplers[fold].cues(image, states)
        kept = np.argsort(-seen[:, _MATCH_CUE])[:_STARTS]
        distances = abs(points[kept] - truth) / abs(as_complex(states[kept, None, :2]))
        sampled = seen[kept], samplers[fold].features(image, states[kept])
        records.append((*sampled, distances, [kind] * _STARTS, [fold] * _STARTS))
    rows, raw, errors, kinds, folds = map(np.concatenate, zip(*records, strict=True))
    cues, point_cues = np.split(rows.astype(float), [_CUES], axis=1)

    plain = errors[kinds == "plain"]
    tolerance = float(
        np.clip(
            _TOLERANCE * np.median(plain.mean(axis=1)), *np.multiply(_TOLERANCE_RANGE, space.extent)
        )
    )
    right, on_object = (errors.mean(axis=1) < factor * tolerance for factor in (1, _ON_OBJECT))
    joints, cues[:, _JOINT_CUE] = _joint_expert(raw, on_object, right | ~on_object, folds)
    shapeless = cues * (np.arange(_CUES) != _ODDNESS_CUE)
    importance = np.where(on_object, 1, _WARY_MISS_WEIGHT if wary else _MISS_WEIGHT)
    weights = np.array(
        [
            _logistic(cues if wary else shapeless, on_object, importance),
            _logistic(shapeless, right, on_object),
        ]
    )

    usual = np.minimum(plain, 2 * tolerance).mean(axis=0)
    columns = np.dstack([point_cues.reshape(len(cues), -1, _POINT_CUES), np.zeros(errors.shape)])
    columns[..., 0], columns[..., -1] = (
        usual,
        1 - expit(cues @ weights.T).prod(axis=1, keepdims=True),
    )
    error_weights = _error_weights(
        columns[kinds != "empty"], np.minimum(errors[kinds != "empty"], 0.3 * space.extent), usual
    )
    learned = {"weights": weights, "usual_errors": usual, "error_weights": error_weights}
    return [judge | joint | learned for judge, joint in zip(judges, joints, strict=True)], tolerance


def _joint_expert(
    raw: Array, yes: Array, clear: Array, folds: Array
) -> tuple[list[Tensors], Array]:
    """Ridge regression on the `clear` rows' descriptors: each version, and held-out scores.

    It learns from finished fits, and so from the very things that a search mistakes for the object.
    """
    mean = raw.mean(axis=0, dtype=np.float32)
    centred = raw - mean
    gram = centred @ centred.T
    unit = np.float32(np.trace(gram) / len(gram) + 1)
    versions, scores = [], np.zeros(len(raw))
    for version in range(FOLDS + 1):
        seen = np.flatnonzero(clear & (folds != version))
        system = gram[np.ix_(seen, seen)] + unit * (
            1 + _JOINT_PENALTY * np.eye(len(seen), dtype=np.float32)
        )
        duals = solve(system, np.where(yes[seen], 1, -1).astype(np.float32), assume_a="pos")
        byte_weights, gain = quantise(duals @ centred[seen])
        bias = unit * duals.sum()
        scores[folds == version] = gain * (centred[folds == version] @ byte_weights) + bias
        versions.append(
            {
                "joint": byte_weights,
                "joint_line": np.array([gain, bias - gain * (mean @ byte_weights)]),
            }
        )
    return versions, scores


def fit_from(model: _core.Model, image: Array, start: Array) -> Array:
    """The points that a model under construction fits, from start points."""
    values = model.fit(image, False, None, as_pairs(start), (), None, None, False, False)
    return as_complex(Fit(values, len(start), 0).points)


def _scenes(
    session: Session, scale: float, colour: bool, empty_starts: int
) -> Iterator[tuple[str, int, Array, Array, Any]]:
    """Each scene's kind, fold, image, start states and true points."""
    examples, space, rng = session.examples, session.space, session.rng
    kinds = np.resize(_KINDS, _SCENES)
    for kind, index in zip(kinds, examples.pick(_SCENES), strict=True):
        fold = int(examples.fold[index])
        if kind == "empty":
            image = relight(background(examples.thumbnails, rng), 100, rng)
            yield kind, fold, image, scattered(space, image, empty_starts, rng), 1e9
            continue
        radii = (0.04, 0.14) if rng.random() < 0.6 else (0.14, 0.35)
        covers = [
            examples.random_cover(index, radii, rng)
            for _ in range(rng.integers(1, 3) * (kind == "covered"))
        ]
        view = examples.draw(index, scale, 0.5, rng=rng, covers=covers, colour=colour)
        starts = box_starts(
            space,
            np.tile(examples.points[index], (_STARTS, 1)),
            np.full(_STARTS, session.turns[index]),
            rng,
        )
        if kind == "astray":
            turn = np.exp(rng.normal(0, 0.3, _STARTS) + 1j * rng.normal(0, 0.9, _STARTS))
            starts = transformed(
                starts, turn, 0.2 * space.extent * as_complex(rng.normal(size=(_STARTS, 2)))
            )
        yield (
            kind,
            fold,
            view.image,
            view.place(starts),
            examples.points[index] * view.zoom + view.shift,
        )


def _logistic(cues: Array, right: Array, importance: Array) -> Array:
    """Logistic regression by Newton's method, with a unit prior on the standardised weights."""
    centre = np.append(cues[:, :-1].mean(axis=0), 0)
    spread = np.append(cues[:, :-1].std(axis=0) + 1e-6, 0.1)
    inputs = (cues - centre) / spread
    weights = np.zeros(cues.shape[1])
    for _ in range(25):
        chance = expit(inputs @ weights)
        hessian = (inputs.T * (importance * chance * (1 - chance))) @ inputs + np.eye(len(weights))
        weights += np.linalg.solve(hessian, inputs.T @ (importance * (right - chance)) - weights)
    weights /= spread
    weights[-1] -= weights @ centre
    return weights


def _error_weights(columns: Array, errors: Array, usual: Array) -> Array:
    """How a point's cues, and the fit's doubt, add up to its expected error."""
    least = np.array([0.3, 0, _LEAST_COVERED_ERROR * usual.max(), 0])
    # Gross failures would otherwise drown out the ordinary fits.
    weight = 1 / np.sqrt(np.maximum(errors.mean(axis=1, keepdims=True), np.median(errors)))
    design = (columns * weight[..., None]).reshape(-1, len(least))
    return np.asarray(least + nnls(design, (errors * weight).ravel() - design @ least)[0])
