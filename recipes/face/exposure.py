"""Hard light and poor cameras, beyond the mild changes that every training makes for itself.

The ranges only aim at variety; none is finely tuned.
"""

import cv2
import numpy as np

from pdmcore._base.arrays import Array
from recipes.face.painting import mottle, shade

_SHADOWED_SHARE = 0.12
_DIM_SHARE = 0.05
_BURNT_SHARE = 0.05
_COARSE_SHARE = 0.14
_SHAKEN_SHARE = 0.07
_NOISY_SHARE = 0.25
_COMPRESSED_SHARE = 0.25


def exposed(scene: Array, rng: np.random.Generator) -> Array:
    """A grey photograph, in bytes, of a scene of floats."""
    image = scene.copy()
    if rng.random() < _SHADOWED_SHARE:
        blots = mottle(image, rng.uniform(40, 200), rng)
        edges = rng.uniform(1, 12) * (blots - blots[len(blots) // 2, len(blots) // 2]) + 0.5
        shade(image, edges.clip(0, 1), rng.uniform(0.15, 0.6))
    exposure = rng.random()
    if exposure < _DIM_SHARE:
        image *= rng.uniform(0.18, 0.45)
    elif exposure > 1 - _BURNT_SHARE:
        image = np.minimum(image * rng.uniform(1.3, 2.2), 255)
    if rng.random() < _SHAKEN_SHARE:
        image = _shaken(image, rng)
    size = image.shape[::-1]
    if rng.random() < _COARSE_SHARE:
        zoom = rng.uniform(0.28, 0.7)
        image = _recorded(cv2.resize(image, None, None, zoom, zoom, cv2.INTER_AREA), rng)
        # Pixel centres stay where they were only if the sizes are undone by the same factor.
        back = np.array([[zoom, 0, (zoom - 1) / 2], [0, zoom, (zoom - 1) / 2]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(image, back, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return _recorded(image, rng)


def _shaken(image: Array, rng: np.random.Generator) -> Array:
    kernel = np.zeros((11, 11), np.float32)
    x, y = rng.integers(-4, 5, 2).tolist()
    cv2.line(kernel, (5 - x, 5 - y), (5 + x, 5 + y), (1,))
    return cv2.filter2D(image, -1, kernel / kernel.sum())


def _recorded(image: Array, rng: np.random.Generator) -> Array:
    if rng.random() < _NOISY_SHARE:
        image = image + rng.uniform(1, 5) * rng.standard_normal(image.shape, np.float32)
    pixels = image.clip(0, 255).astype(np.uint8)
    if rng.random() < _COMPRESSED_SHARE:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(25, 85))]
        return np.asarray(cv2.imdecode(cv2.imencode(".jpg", pixels, quality)[1], 0))
    return pixels
