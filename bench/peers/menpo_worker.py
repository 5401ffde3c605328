"""menpofit's fitters, run in an environment of their own: menpofit_peer.py starts this.

It answers each pickled request on standard input with a pickled reply.
"""

import pickle
import sys
import time
import warnings

import numpy as np
from menpo.feature import igo
from menpo.image import Image
from menpo.shape import PointCloud, bounding_box
from menpofit.aam import HolisticAAM, LucasKanadeAAMFitter, PatchAAM
from menpofit.clm import CLM, ActiveShapeModel, GradientDescentCLMFitter

MODEL = {"holistic_features": igo, "diagonal": 150, "scales": (0.25, 0.5, 1.0)}
MODES = [3, 8, 20]


def as_image(shape, pixels):
    return Image(np.frombuffer(pixels, np.uint8).reshape(shape) / 255)


def train(kind, samples, path):
    images = []
    for shape, pixels, points in samples:
        image = as_image(shape, pixels)
        image.landmarks["labels"] = PointCloud(np.array(points)[:, ::-1])
        images.append(image.crop_to_landmarks_proportion(0.3))
    if kind == "ASM":
        fitter = GradientDescentCLMFitter(
            CLM(images, **MODEL), gd_algorithm_cls=ActiveShapeModel, n_shape=MODES
        )
    else:
        fitter = LucasKanadeAAMFitter(
            (HolisticAAM if kind == "AAM" else PatchAAM)(images, **MODEL), n_shape=MODES
        )
    with open(path, "wb") as file:  # noqa: PTH123
        pickle.dump(fitter, file)


def fit(fitter, shape, pixels, box):
    image, start = as_image(shape, pixels), bounding_box((box[1], box[0]), (box[3], box[2]))
    begun = time.perf_counter()
    result = fitter.fit_from_bb(image, start, max_iters=30)
    return result.final_shape.points[:, ::-1].tolist(), time.perf_counter() - begun


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    replies, sys.stdout = sys.stdout.buffer, sys.stderr
    loaded = None
    while sys.stdin.buffer.peek(1):
        verb, *given = pickle.load(sys.stdin.buffer)
        try:
            if verb == "load":
                with open(given[0], "rb") as stored:  # noqa: PTH123
                    loaded, reply = pickle.load(stored), None
            else:
                reply = train(*given) if verb == "train" else fit(loaded, *given)
        except Exception as error:
            reply = RuntimeError(f"menpofit raised {type(error).__name__}")
        pickle.dump(reply, replies)
        replies.flush()
