"""dlib's shape predictor, trained as docs/explanations/measurements.md describes."""

from pathlib import Path

import cv2
import dlib
import numpy as np

SETTINGS = {
    "default": {},
    "small": {"cascade_depth": 8, "num_trees_per_cascade_level": 100, "tree_depth": 3, "nu": 0.2},
}


def grey(image):
    return image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)


def rectangle(box):
    return dlib.rectangle(*(round(side) for side in box))


def train(images, shapes, mirror, setting, seed=0):
    """Trains on grey images, mirrored if possible, with random boxes like those of the trials."""
    rng = np.random.default_rng(seed)
    samples = [(grey(image), shape) for image, shape in zip(images, shapes, strict=True)]
    if mirror is not None:
        samples += [
            (image[:, ::-1].copy(), (shape * (-1, 1) + (image.shape[1] - 1, 0))[list(mirror)])
            for image, shape in samples
        ]
    objects = []
    for _, shape in samples:
        parts = [dlib.point(round(x), round(y)) for x, y in shape]
        centre, size = (shape.min(0) + shape.max(0)) / 2, np.ptp(shape, axis=0)
        found = []
        for _ in range(max(10, 3000 // len(samples))):
            middle = centre + rng.uniform(-0.08, 0.08, 2) * size
            half = size / 2 * rng.uniform(0.9, 1.1)
            box = rectangle([*(middle - half), *(middle + half)])
            found.append(dlib.full_object_detection(box, parts))
        objects.append(found)
    options = dlib.shape_predictor_training_options()
    options.oversampling_amount = 2
    for name, value in SETTINGS[setting].items():
        setattr(options, name, value)
    return dlib.train_shape_predictor([image for image, _ in samples], objects, options)


class Dlib:
    """Timed on grey images made beforehand, and without reading its points out."""

    def __init__(self, setting):
        self.setting, self.name = setting, f"dlib {setting}"
        self.key = repr((setting, dlib.__version__, Path(__file__).read_bytes()))

    def train(self, data, path):
        images = [data.image(index) for index in range(len(data))]
        train(images, data.shapes, data.mirror, self.setting).save(str(path))

    def load(self, path):
        self.call = dlib.shape_predictor(str(path))

    def arguments(self, image, box):
        return grey(image), rectangle(box)

    def points(self, result):
        return np.array([(part.x, part.y) for part in result.parts()], float)
