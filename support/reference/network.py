"""A slow, plain twin of the crop that the core gives a network."""

import numpy as np


def crop(image):
    """The bytes (side, side, 3) of a BGR picture: grey, blue less grey and red less grey."""
    grey = image @ np.array([0.25, 0.5, 0.25])
    planes = np.dstack([grey, 2 * (image[..., 0] - grey), 2 * (image[..., 2] - grey)])
    return np.clip(64 + 20 * (planes - planes.mean(axis=(0, 1))) / (grey.std() + 4), 0, 127)
