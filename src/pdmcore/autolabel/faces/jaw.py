"""Tracing the lower edge of the face, from ear to ear.

Skin colour alone cannot part the chin from the neck, so the edge is the expected value over all
smooth curves near the usual jaw, each weighted by the colour edges that it follows.
"""

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.opencv import cv2
from pdmcore.autolabel.curves import resample
from pdmcore.autolabel.faces.features import USUAL_MOUTH, Feature
from pdmcore.autolabel.faces.patch import FacePatch, blur, lightness

# Half of a usual jaw, from the level of the eyes to the chin, for a mouth at `USUAL_MOUTH`.
_HALF = np.array([[1.13, 0.0], [1.11, 0.6], [0.93, 1.2], [0.55, 1.66], [0.28, 1.83], [0.0, 1.87]])
_TURN = 0.9  # as a head turns, its outline moves this many times as far as its mouth, the other way
_RAYS = 41  # profiles across the jaw
_OFFSETS = np.linspace(-0.4, 0.4, 33)  # eye distances along each ray
_USUAL_SIGMA = 0.32  # the standard deviation of a jaw from the usual jaw
_GUIDED_SIGMA = 0.08  # the deviation from the ready model's jaw: about twice that model's error
_STEP_SIGMA = 0.025  # the deviation of the jaw's offset from one ray to the next
_EDGE_WEIGHT = 2.0  # the log likelihood that the strongest edge on a ray adds
_CLEAR = 0.08  # log luma a step: beyond it, a bright wall behind an ear makes no better an edge
_BEHIND = 0.025  # an edge counts for less behind another: it is then of an ear, hair or a collar


def trace_jaw(patch: FacePatch, mouth: Feature, near: Array | None = None) -> Array:
    """Points (41, 2) in face coordinates, evenly spaced from the image's left to its right.

    They are sought `near` a curve (n, 2) if one is known, and otherwise near the usual jaw.
    """
    usual = _usual_jaw(mouth) if near is None else _from_eye_level(near)
    sigma = _USUAL_SIGMA if near is None else _GUIDED_SIGMA
    normals = np.gradient(usual, axis=0)[:, ::-1] * (-1, 1)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)

    rays = usual[:, None] + _OFFSETS[:, None] * normals[:, None]
    chroma = cv2.cvtColor(patch.view.pixels, cv2.COLOR_BGR2YCrCb)[..., 1:] / np.float32(40)
    profiles = patch.read(np.dstack([lightness(patch.view.pixels), chroma]), rays)
    edges = np.linalg.norm(np.gradient(blur(profiles, 0.8, 0.8), axis=1), axis=2)
    edges = _CLEAR * np.tanh(edges / _CLEAR)
    edges /= edges.max(axis=1, keepdims=True) + 0.02
    evidence = _EDGE_WEIGHT * (edges - _BEHIND * np.cumsum(edges**2, axis=1))
    offsets = _expected_path(np.exp(evidence - 0.5 * (_OFFSETS / sigma) ** 2))
    return resample(usual + offsets[:, None] * normals, _RAYS)


def _usual_jaw(mouth: Feature) -> Array:
    usual = resample(np.vstack([_HALF * (-1, 1), _HALF[-2::-1]]), _RAYS)
    depth = usual[:, 1] / _HALF[-1, 1]
    usual[:, 1] += depth * (0.9 * (mouth.y - USUAL_MOUTH) + 0.5 * (mouth.half_height - 0.14))
    usual[:, 0] += mouth.x * (depth**2 * (_TURN + 0.7) - _TURN)
    return usual


def _from_eye_level(jaw: Array) -> Array:
    """A `jaw` (n, 2) whose ends are moved to the level of the eyes, where the usual jaw's are."""
    below = jaw[jaw[:, 1] > 0]
    return resample(np.vstack([jaw[0] * (1, 0), below, jaw[-1] * (1, 0)]), _RAYS)


def _expected_path(likelihoods: Array) -> Array:
    """The mean offset on each ray of a Markov chain, by the forward-backward algorithm."""
    step = np.exp(-0.5 * ((_OFFSETS - _OFFSETS[:, None]) / _STEP_SIGMA) ** 2)
    belief = likelihoods.copy()
    for order in (range(_RAYS), range(_RAYS - 1, -1, -1)):
        message = np.ones(len(_OFFSETS))
        for ray in order:
            belief[ray] *= message
            message = step @ (message * likelihoods[ray])
            message /= message.sum()
    return np.asarray(belief @ _OFFSETS / belief.sum(axis=1))
