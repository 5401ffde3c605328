"""A method that trains at once, for tests of what surrounds training."""

from dataclasses import dataclass

import numpy as np

from pdmcore import Pose, ShapeModel


@dataclass
class MeanFitter:
    """Puts the mean shape in the box, nudged by the image so that the pixels matter."""

    shape_model: ShapeModel

    @classmethod
    def train(cls, data, *, n_modes=None):
        return cls(ShapeModel.train(data, n_modes=n_modes))

    def fit(self, image, *, box):
        corners = np.reshape(box, (2, 2))
        scale = np.ptp(corners, axis=0).max() / np.ptp(self.shape_model.mean, axis=0).max()
        centre = corners.mean(axis=0) + image.mean() / 255
        return self.shape_model.instance([], Pose.from_angle(scale, 0, centre))
