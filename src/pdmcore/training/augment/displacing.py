"""Moving one part of an object a long way, as when a finger bends or a thumb swings out."""

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.opencv import cv2
from pdmcore.training.states import longer_side

_DISTANCE_RANGE = (0.12, 0.35)  # as a share of the object's size: about the tolerance, and beyond
_REACH = 0.65  # the deviation of the region that moves, over the distance; under 0.61 it would fold
_INVERSION_ITERATIONS = 40  # the warp is nearly as steep as it can be, so they converge slowly


def displace_part(
    image: Array, points: Array, moved: int, rng: np.random.Generator
) -> tuple[Array, Array]:
    """The image and its points, after a smooth warp that drags the point `moved` some way off."""
    distance = rng.uniform(*_DISTANCE_RANGE) * float(longer_side(points))
    move = distance * np.exp(2j * np.pi * rng.random())
    target = points[moved] + move

    def share(coordinates: Array, centre: float) -> Array:
        return np.asarray(np.exp(-0.5 * ((coordinates - centre) / (_REACH * distance)) ** 2))

    # The new z shows the old z − move × a Gaussian round the target.
    x = np.arange(image.shape[1], dtype=np.float32)
    y = np.arange(image.shape[0], dtype=np.float32)[:, None]
    shares = share(x, float(target.real)) * share(y, float(target.imag))
    old_x = (x - float(move.real) * shares).astype(np.float32, copy=False)
    old_y = (y - float(move.imag) * shares).astype(np.float32, copy=False)
    warped = cv2.remap(image, old_x, old_y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)

    new = points
    for _ in range(_INVERSION_ITERATIONS):
        new = points + move * share(new.real, target.real) * share(new.imag, target.imag)
    return warped, new
