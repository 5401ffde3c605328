"""Proposing pairs of eyes in a skin region, by correlation with a sketch of a face."""

from functools import cache

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.opencv import cv2
from pdmcore.autolabel.faces.patch import EYES, blur, bump, lightness
from pdmcore.autolabel.photo import View

_UNIT = 12  # samples between the eyes during the search
_XS = np.arange(-10, 11) / _UNIT
_YS = np.arange(-6, 18) / _UNIT
_TILTS = (-30, -15, 0, 15, 30)  # degrees
_SCALE_STEP = 1.17  # from one size searched to the next
_LEAST_MATCH = 0.3  # the correlation with the sketch that a pair needs to be looked at
_MARGIN = 4  # samples round a view, so that its filters have something to read
_SAME_PAIR = 0.18  # eye distances within which two proposals count as one

# A face drawn by eye as blots in face coordinates, once for each cue: x, y, the deviations across
# and down, and the strength. Each blot is mirrored about the middle.
_SHADING = (
    (0.48, -0.02, 0.20, 0.10, -1.0),  # eye
    (0.50, -0.30, 0.22, 0.07, -0.25),  # brow
    (0.00, -0.50, 0.40, 0.15, 0.15),  # forehead
    (0.00, 0.10, 0.09, 0.30, 0.22),  # the ridge of the nose
    (0.62, 0.40, 0.20, 0.20, 0.5),  # cheek
    (0.12, 0.75, 0.13, 0.08, -0.3),  # nostril
    (0.20, 1.14, 0.20, 0.10, -0.4),  # mouth
)
_UPRIGHT_EDGES = (
    (0.20, 0.00, 0.10, 0.15, 0.9),  # the root of the nose
    (0.55, 0.00, 0.20, 0.07, 0.6),  # iris
    (0.00, -0.45, 0.25, 0.15, -0.25),  # forehead
    (0.57, 0.42, 0.13, 0.22, -0.6),  # cheek
    (0.17, 0.60, 0.12, 0.20, 0.3),  # the side of the nose
)
_LEVEL_EDGES = (
    (0.52, 0.04, 0.18, 0.10, 1.0),  # eyelids
    (0.47, -0.30, 0.20, 0.12, 0.75),  # brow
    (0.00, 0.15, 0.12, 0.20, -0.1),  # the ridge of the nose
    (0.00, 0.76, 0.17, 0.11, 0.25),  # the base of the nose
    (0.18, 1.12, 0.22, 0.16, 0.5),  # lips
)


def propose(photo: Array, box: Array, smallest: float, largest: float, count: int) -> list[Array]:
    """Up to `count` distinct pairs of eyes (2, 2), best first, in `box` (two corners), whose
    distance apart is between `smallest` and `largest` pixels."""
    found: list[tuple[float, Array]] = []
    distance = largest
    while distance >= smallest:
        view = View.window(photo, box[0] - distance / 2, box[1] + distance / 2, distance / _UNIT)
        light = np.pad(lightness(view.pixels), _MARGIN, mode="edge")
        height, width = light.shape
        distance /= _SCALE_STEP
        if height < len(_YS) or width < len(_XS):
            continue
        for tilt in _TILTS:
            turn = cv2.getRotationMatrix2D((width / 2, height / 2), tilt, 1)
            upright = cv2.warpAffine(light, turn, (width, height), borderMode=cv2.BORDER_REPLICATE)
            _, best, _, corner = cv2.minMaxLoc(_match(_cues(upright)))
            if best > _LEAST_MATCH:
                eyes = corner + (EYES - (_XS[0], _YS[0])) * _UNIT
                found.append((best, view.to_photo((eyes - turn[:, 2]) @ turn[:, :2] - _MARGIN)))
    pairs: list[Array] = []
    for _, eyes in sorted(found, key=lambda one: -one[0]):
        apart = np.linalg.norm(eyes[1] - eyes[0])
        if all(np.abs(eyes - other).max() > _SAME_PAIR * apart for other in pairs):
            pairs.append(eyes)
    return pairs[:count]


def likeness(light: Array, origin: Array, unit: float) -> tuple[float, float]:
    """For upright log luma with the eyes `unit` apart round `origin`: its correlation with the
    sketch, and with its own mirror image."""
    step = unit / _UNIT
    corner = origin + (np.array([_XS[0], _YS[0]]) * _UNIT - _MARGIN) * step
    view = View.of(
        light,
        np.column_stack([step * np.eye(2), corner]),
        (len(_XS) + 2 * _MARGIN, len(_YS) + 2 * _MARGIN),
    )
    cues = [cue[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN] for cue in _cues(view.pixels)]
    return float(_match(cues)[0, 0]), float(_match(cues, [cv2.flip(c, 1) for c in cues])[0, 0])


def _cues(light: Array) -> list[Array]:
    """Shading, and the strength of upright and of level edges, relative to the contrast nearby,
    so that hair and the face's outline do not outweigh the eyes."""
    across = np.abs(cv2.Sobel(light, cv2.CV_32F, 1, 0, ksize=1))
    down = np.abs(cv2.Sobel(light, cv2.CV_32F, 0, 1, ksize=1))
    contrast = cv2.blur(cv2.blur(across + down, (7, 7)), (7, 7)) + 0.05
    shading = light - cv2.blur(cv2.blur(light, (7, 7)), (7, 7))
    return [shading / contrast, *(np.sqrt(blur(edges, 0.7) / contrast) for edges in (across, down))]


def _match(cues: list[Array], templates: list[Array] | None = None) -> Array:
    pairs = zip(cues, templates or _sketch(), strict=True)
    return np.asarray(
        np.mean([cv2.matchTemplate(*pair, cv2.TM_CCOEFF_NORMED) for pair in pairs], 0)
    )


@cache
def _sketch() -> list[Array]:
    sketch = np.zeros((3, len(_YS), len(_XS)), np.float32)
    for cue, blots in zip(sketch, (_SHADING, _UPRIGHT_EDGES, _LEVEL_EDGES), strict=True):
        for x, y, across, down, strength in blots:
            cue += strength * bump(_XS, _YS, (x, y), across, down)
    return list(sketch + sketch[..., ::-1])
