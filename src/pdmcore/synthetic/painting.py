"""Painting a posed hand: skin, shading, nails, creases, a sleeve and a shadow."""

from dataclasses import dataclass

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.opencv import cv2
from pdmcore.synthetic.anatomy import Figure

# Well-lit skin from very dark to very light, as BGR.
_TONES = np.array([[34, 44, 68], [50, 70, 108], [78, 110, 158], [122, 154, 204], [170, 192, 236]])
_SUPERSAMPLING = 4
_FRACTION_BITS = 4  # of the fixed-point coordinates that OpenCV draws with
_ROUNDNESS = 0.13  # palm widths from the outline to where the surface is flat: a finger's radius


@dataclass(frozen=True)
class Appearance:
    """Colours (BGR), the direction of the light, and the cuff's distance from the wrist."""

    skin: Array
    light: Array
    cloth: Array
    cuff: float | None

    @classmethod
    def random(cls, rng: np.random.Generator, tone: float, sleeve: bool) -> "Appearance":
        """Draws the light and the clothes for skin of the given tone, 0 (dark) to 1 (light)."""
        skin = [np.interp(tone, np.linspace(0, 1, len(_TONES)), ramp) for ramp in _TONES.T]
        light = np.r_[rng.uniform(-0.6, 0.6, 2), 1.0]
        cloth = rng.uniform(40, 190) * rng.uniform((0.8, 0.7, 0.4), (1.3, 1.0, 0.7))
        cuff = rng.uniform(0.15, 0.5)
        tint = rng.uniform(0.97, 1.03, 3)
        return cls(skin * tint, light / np.linalg.norm(light), cloth, cuff if sleeve else None)


def paint(image: Array, figure: Figure, appearance: Appearance, placement: Array) -> None:
    """Paints over `image`; `placement` (2, 3) maps the figure's coordinates to pixels."""
    unit = float(np.linalg.norm(placement[:, 0]))
    outline = figure.outline @ placement[:, :2].T + placement[:, 2]
    low = np.maximum(np.floor(outline.min(axis=0) - 0.3 * unit), 0).astype(int)
    high = np.minimum(np.ceil(outline.max(axis=0) + 0.3 * unit), image.shape[1::-1]).astype(int)
    if (high - low < 2).any():
        return
    window = image[low[1] : high[1], low[0] : high[0]]
    local = np.c_[placement[:, :2], placement[:, 2] - low]

    cover = _coverage(outline - low, window.shape[:2])
    shift = np.c_[np.eye(2), -0.12 * unit * appearance.light[:2]]
    shadow = _soften(cv2.warpAffine(cover, shift, cover.shape[::-1]), 0.1 * unit)
    window[:] = cv2.multiply(window, cv2.merge([255 - shadow // 4] * 3), scale=1 / 255)
    _lay(window, _skin(window.shape, figure, appearance, local), cover, appearance.light, unit)
    if appearance.cuff is not None:
        hem = np.linspace(-0.46, 0.46, 9)
        shape = np.c_[hem, appearance.cuff + 0.3 * hem**2]
        shape = np.vstack([shape, [[0.62, 2.0], [0.66, 12.0], [-0.66, 12.0], [-0.62, 2.0]]])
        cover = _coverage(shape @ local[:, :2].T + local[:, 2], window.shape[:2])
        _lay(window, _plain(window.shape, appearance.cloth), cover, appearance.light, unit)


def _fixed(points: Array) -> Array:
    return np.asarray(np.rint(points * 2**_FRACTION_BITS), np.int32)


def _plain(shape: tuple[int, ...], colour: Array) -> Array:
    return cv2.merge([np.full(shape[:2], min(level, 255), np.uint8) for level in colour])


def _soften(image: Array, width: float) -> Array:
    side = 2 * int(width / 2) + 1
    return cv2.blur(cv2.blur(image, (side, side)), (side, side))


def _coverage(polygon: Array, shape: tuple[int, ...]) -> Array:
    """The share of each pixel inside the polygon, 0..255."""
    fine = np.zeros((shape[0] * _SUPERSAMPLING, shape[1] * _SUPERSAMPLING), np.uint8)
    corners = _fixed((polygon + 0.5) * _SUPERSAMPLING - 0.5)
    cv2.fillPoly(fine, [corners], (255,), shift=_FRACTION_BITS)
    half = cv2.resize(fine, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return cv2.resize(half, shape[::-1], interpolation=cv2.INTER_AREA)


def _lay(window: Array, colour: Array, cover: Array, light: Array, unit: float) -> None:
    """Blends in a surface that curves away at its outline, under Lambert's law."""
    radius = _ROUNDNESS * unit
    inside = (cover > 127).astype(np.uint8)
    depth = np.minimum(cv2.distanceTransform(inside, cv2.DIST_L2, 5), 4 * radius)
    rim = np.minimum(depth, radius)
    height = _soften(0.8 * np.sqrt(rim * (2 * radius - rim)) + 0.2 * depth, 0.04 * unit)
    dx = cv2.Sobel(height, cv2.CV_32F, 1, 0, scale=1 / 8)
    dy = cv2.Sobel(height, cv2.CV_32F, 0, 1, scale=1 / 8)
    x, y, z = light.tolist()
    shade = 0.45 + 0.58 * np.maximum((z - x * dx - y * dy) / np.sqrt(1 + dx * dx + dy * dy), 0)
    lit = cv2.multiply(colour, cv2.merge([shade] * 3), dtype=cv2.CV_8U)
    weight = cover * np.float32(1 / 255)
    window[:] = cv2.blendLinear(lit, window, weight, 1 - weight)


def _skin(
    shape: tuple[int, ...], figure: Figure, appearance: Appearance, placement: Array
) -> Array:
    """The unlit colour of the back of the hand. Every mark moves with its bone."""
    unit = float(np.linalg.norm(placement[:, 0]))
    colour = _plain(shape, appearance.skin)

    def stroke(ends: list[Array], width: float, shade: Array) -> None:
        line = _fixed(np.array(ends) @ placement[:, :2].T + placement[:, 2])
        thickness = max(1, round(width * unit))
        cv2.polylines(colour, [line], False, shade.tolist(), thickness, cv2.LINE_AA, _FRACTION_BITS)

    for bone in figure.bones[1:]:
        stroke([bone[0] * (0.35, 0.25), bone[0] * (0.95, 0.85)], 0.05, appearance.skin * 1.06)
        stroke([bone[0] * (0.95, 0.86), bone[0] * (0.95, 0.88)], 0.13, appearance.skin * 1.1)
    for bone in figure.bones:
        stroke([bone[2], bone[2]], 0.15, appearance.skin * (0.88, 0.88, 0.94))
    colour = _soften(colour, 0.06 * unit)
    for bone, radii in zip(figure.bones, figure.radii, strict=True):
        along = (bone[4] - bone[3]) / np.linalg.norm(bone[4] - bone[3])
        across = 0.5 * radii[2] * along[::-1] * (-1, 1)
        for crease in (bone[2] - 0.05 * along, bone[2] - 0.01 * along, bone[3] + 0.02 * along):
            stroke(
                [crease - across, crease + 0.01 * along, crease + across], 0, appearance.skin * 0.84
            )
        nail = [bone[4] - 0.04 * along, bone[4] + 0.005 * along]
        stroke(nail, 1.15 * radii[3], appearance.skin * 0.86)
        stroke(nail, 0.95 * radii[3], 0.72 * appearance.skin + (54, 54, 70))
    return cv2.GaussianBlur(colour, (3, 3), 0)
