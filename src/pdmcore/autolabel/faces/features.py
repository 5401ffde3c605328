"""Measuring the eyes, eyebrows and mouth, in face coordinates.

Each is described by the moments of its blob in a feature map. Unlike the traced edge of a
thresholded blob, moments change smoothly from one frame of a video to the next.
"""

from dataclasses import dataclass

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.opencv import cv2
from pdmcore.autolabel.faces.patch import UNIT, XS, YS, FacePatch, blur, bump

# Positions and sizes in this file are round figures for adult faces, in eye distances.
USUAL_MOUTH = 1.16  # below the eyes
_FLOOR = 0.2  # of a blob's peak: what is below belongs to the skin round it


@dataclass(frozen=True)
class Feature:
    """A lens shape round (`x`, `y`). Its ends lie `sag` lower than its middle, and the right end
    `tilt` lower than their mean. `strength` is the height of its blob."""

    x: float
    y: float
    half_width: float
    half_height: float
    sag: float = 0.0
    tilt: float = 0.0
    strength: float = 0.0

    def line(self, along: Array) -> Array:
        """Points (n, 2) of the centre line, for `along` (n,) from -1 (left end) to 1."""
        y = self.y + self.tilt * along + self.sag * (along**2 - 0.25)
        return np.column_stack([self.x + self.half_width * along, y])

    def ring(self, angles: Array) -> Array:
        """Points (n, 2) of the outline; angle 0 is the left corner and π/2 the top."""
        along = 2 / np.pi * np.arccos(np.cos(angles)) - 1
        along = (along - np.cos(angles)) / 2  # between even steps across and even steps round
        rise = np.sign(np.sin(angles)) * self.half_height * np.maximum(1 - along**2, 0) ** 0.75
        return self.line(along) - rise[:, None] * (0, 1)


def eye(patch: FacePatch, side: int) -> Feature:
    """The eye on the image's left (`side` -1) or right (1)."""
    blob = _blob(patch.eye_map, x=side / 2, y=-0.03, across=0.27, down=0.13)
    return Feature(
        x=side / 2,
        y=0.0,
        half_width=np.clip(0.92 * blob.half_width, 0.16, 0.24),
        half_height=np.clip(0.8 * blob.half_height, 0.03, 0.1),
        sag=0.01,
        strength=blob.strength,
    )


def brow(patch: FacePatch, side: int) -> Feature:
    """The eyebrow on the image's left (`side` -1) or right (1)."""
    above_eye = np.clip((-0.14 - YS[:, None]) / 0.06, 0, 1)
    dark = patch.darkness * above_eye
    x, y = _peak(dark, x=0.53 * side, y=-0.31, across=0.08, down=0.15)
    blob = _blob(dark, x, y, across=0.42, down=0.14)
    # A faint brow, or one under hair, is pulled towards the usual one.
    usual = np.array([0.55 * side, -0.33, 0.36, 0.12, 0.01 * side])
    seen = np.array([blob.x, blob.y, blob.half_width, blob.sag, blob.tilt])
    trust = blob.strength / (blob.strength + 0.03) * np.array([0.5, 1.0, 0.4, 0.4, 0.6])
    x, y, width, sag, tilt = usual + trust * np.clip(seen - usual, -0.2, 0.2)
    return Feature(x, y, width, blob.half_height, sag, tilt, blob.strength)


def mouth(patch: FacePatch, near: Array | None = None) -> Feature:
    """The outer edge of the lips, which are sought `near` a place (x, y) if one is known."""
    lips = cv2.morphologyEx(patch.lip_map, cv2.MORPH_TOPHAT, np.ones((25, 1), np.uint8))
    lips = cv2.morphologyEx(lips, cv2.MORPH_CLOSE, np.ones((9, 1), np.uint8))  # over teeth
    evidence = lips + 0.25 * patch.darkness
    if near is None:
        x, y = _peak(evidence, x=0.0, y=USUAL_MOUTH, across=0.2, down=0.19)
        blob = _blob(evidence, x, y, across=0.6, down=0.24)
        near = np.array([blob.x, blob.y])
    blob = _blob(evidence, near[0], near[1], across=0.6, down=0.24)
    width = np.clip(blob.half_width, 0.3, 0.62)
    height = np.clip(blob.half_height, 0.07, 0.32)
    sag = np.clip(blob.sag, -0.2, 0.1)
    tilt = np.clip(blob.tilt, -0.08, 0.08)
    redness = patch.read(blur(lips, 0.15 * UNIT, 0.075 * UNIT), np.array([[[blob.x, blob.y]]]))
    return Feature(blob.x, blob.y, width, height, sag, tilt, float(redness[0, 0]))


def _peak(
    evidence: Array, x: float, y: float, *, across: float, down: float
) -> tuple[float, float]:
    """The likeliest centre of a level bar, expected near (x, y) with the given deviations."""
    bars = blur(evidence, 0.2 * UNIT, 0.06 * UNIT) * bump(XS, YS, (x, y), across, down)
    row, column = np.unravel_index(bars.argmax(), bars.shape)
    return float(XS[column]), float(YS[row])


def _blob(evidence: Array, x: float, y: float, *, across: float, down: float) -> Feature:
    """The feature with the moments of `evidence` within a soft window of the given half sizes."""
    window = np.exp(-((((XS - x) / across) ** 2 + ((YS[:, None] - y) / down) ** 2) ** 2) / 2)
    seen = evidence * window
    peak = float(blur(seen, 2.0, 1.0).max())
    weights = np.clip(seen, _FLOOR * peak, peak) - _FLOOR * peak + 1e-6 * window
    weights /= weights.sum()
    columns = weights.sum(axis=0)
    x, y = float(columns @ XS), float(weights.sum(axis=1) @ YS)
    half_width = 2 * float(np.sqrt(columns @ (XS - x) ** 2)) + 1e-6
    along = (XS - x) / half_width
    basis = np.array([along**2 - 0.25, along])
    normal = (basis * columns) @ basis.T + 1e-3 * np.eye(2)
    sag, tilt = np.linalg.solve(normal, basis @ ((YS - y) @ weights)).tolist()
    off_line = YS[:, None] - y - sag * basis[0] - tilt * along
    half_height = 2 * float(np.sqrt((weights * off_line**2).sum()))
    return Feature(x, y, half_width, half_height, sag, tilt, peak)
