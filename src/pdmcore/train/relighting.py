"""Random changes of light, focus and noise, and things that cover part of an object."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from pdmcore.arrays import Array
from pdmcore.opencv import cv2

_LEVELS = np.arange(256, dtype=np.float32) / 255
_NOISE_SIDE = 1024


def relight(image: Array, object_size: float, rng: np.random.Generator) -> Array:
    """A uint8 image under other light and another camera. `object_size` is in its pixels."""
    gamma, contrast, lift, shade, blur, noise, grey, amount = rng.random(8)
    gain = 1.15 - 0.75 * contrast**2
    curve = (_LEVELS ** (2 ** (1.2 * gamma - 0.6)) * gain + 0.6 * lift * (1 - gain)) * 255
    if image.ndim == 2:
        image = cv2.LUT(image, curve.clip(0, 255).astype(np.uint8))
    else:
        if grey < 0.1:
            image = cv2.transform(image, np.tile([0.25, 0.5, 0.25], (3, 1)))
        tint = 1 if grey < 0.1 else rng.normal(1, 0.04, 3)
        curves = curve[:, None, None] * np.ones(3) * tint
        image = cv2.LUT(image, curves.clip(0, 255).astype(np.uint8))
    if shade < 0.3:
        light = rng.integers(70, 160, (4, 4), np.uint8)
        light = cv2.resize(light, image.shape[1::-1], interpolation=cv2.INTER_LINEAR)
        image = cv2.multiply(
            image, light if image.ndim == 2 else cv2.merge([light] * 3), scale=1 / 128
        )
    if blur < 0.2 and (sigma := 0.012 * object_size * blur / 0.2) > 0.4:
        image = cv2.GaussianBlur(image, (0, 0), sigma)
    if noise < 0.4 and max(image.shape) < _NOISE_SIDE:
        top, left = (int(amount * (_NOISE_SIDE - side)) for side in image.shape[:2])
        grain = _grain(image.shape[2:])[top : top + image.shape[0], left : left + image.shape[1]]
        weight = 5 * noise / 0.4 / 32
        image = cv2.addWeighted(image, 1, grain, weight, -128 * weight)
    return image


@cache
def _grain(channels: tuple[int, ...]) -> Array:
    values = np.random.default_rng(0).standard_normal(
        (_NOISE_SIDE, _NOISE_SIDE, *channels), np.float32
    )
    return (values * 32 + 128).clip(0, 255).astype(np.uint8)


@dataclass(frozen=True)
class Cover:
    """A flat or textured patch, round or square, in the model's frame."""

    centre: complex
    half: complex  # half its width and height
    seed: int

    @classmethod
    def over(cls, point: complex, radius: float, rng: np.random.Generator) -> "Cover":
        """A cover of about this radius that hides `point`."""
        half = radius * complex(*rng.uniform(0.75, 1.33, 2))
        return cls(
            point + 0.3 * radius * complex(*rng.uniform(-1, 1, 2)), half, int(rng.integers(2**31))
        )

    def depth(self, points: Array) -> Array:
        """How far under it points lie: 1 at its centre, 0 at its edge, and negative beyond."""
        offsets = points - self.centre
        x, y = abs(offsets.real) / self.half.real, abs(offsets.imag) / self.half.imag
        return np.asarray(1 - (np.maximum(x, y) if self.seed % 2 else np.hypot(x, y)))

    def paint(self, image: Array, zoom: float, shift: complex) -> None:
        """Draws it in place, on an image that shows the model's z at zoom * z + shift."""
        low, high = ((self.centre + sign * self.half) * zoom + shift for sign in (-1, 1))
        left, top = max(0, round(low.real)), max(0, round(low.imag))
        piece = image[top : max(top, round(high.imag) + 1), left : max(left, round(high.real) + 1)]
        if not piece.size:
            return
        rng = np.random.default_rng(self.seed)
        detail = rng.choice([1, 1, 1, 3, 6, 24])
        pattern = rng.normal(rng.uniform(0, 255), rng.uniform(10, 70), (detail, detail))
        fill = cv2.resize(pattern, piece.shape[1::-1], interpolation=cv2.INTER_LINEAR)
        if image.ndim == 3:
            fill = fill[..., None] * rng.uniform(0.7, 1.3, 3)
        y, x = np.ogrid[top : top + piece.shape[0], left : left + piece.shape[1]]
        under = self.depth((x + 1j * y - shift) / zoom) > 0
        piece[under] = fill[under].clip(0, 255)
