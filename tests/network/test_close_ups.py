"""A second pass on each point, with a network made by hand that sees a blue and a red dot."""

import cv2
import numpy as np

import pdmcore
from pdmcore import _core
from pdmcore.model.file import encode
from pdmcore.model.parts.judge import PointwiseJudge
from pdmcore.model.parts.network import Convolution, NetworkStep
from pdmcore.model.parts.whole import ModelParts

CHANNELS = 8
IN_VIEW = 5.0  # log odds


def on_whole_cells(source, output, weights, scale, offsets):
    """A convolution whose windows do not overlap."""
    return Convolution(
        input=source,
        output=output,
        is_head=int(output == "points"),
        window=weights.shape[1],
        stride=weights.shape[1],
        weights=weights,
        scales=np.full(CHANNELS, scale),
        offsets=offsets,
    )


def dot_finder(close_up):
    """Each point's heat gathers in the cells of its colour, so a pass is as exact as a cell."""
    tints = np.zeros((CHANNELS, 4, 4, 4), np.int8)
    tints[0, ..., 1] = tints[1, ..., 2] = 1
    same = np.eye(CHANNELS, dtype=np.int8)[:, None, None]
    offsets = np.where(np.arange(CHANNELS) >= 2, IN_VIEW, 0)
    hidden = on_whole_cells("image", "tints", tints, 1 / 16, np.zeros(CHANNELS))
    head = on_whole_cells("tints", "points", same, 1 / 6, offsets)
    step = NetworkStep(
        side=64,
        planes=3,
        whole_image=1,
        close_up=close_up,
        fill=None,
        iterations=1,
        trust=25.0,
        operations=(hidden, head),
    )
    pairs = np.random.default_rng(0).normal([(0, 0), (100, 0)], 1, (5, 2, 2))
    parts = ModelParts(
        shape=pdmcore.ShapeModel.train(pairs),
        steps=(step,),
        tracking_step=0,
        orientations=np.array([[1.0, 0, 0, 0, 0]]),
        retries=np.zeros((0, 5)),
        judge=PointwiseJudge.blind(n_points=2, scale=30.0, step_cues=_core.NETWORK_CUES),
    )
    about = {"contours": [], "mirror": None, "point_names": None, "training": {}}
    return pdmcore.load(encode(parts.tensors(), "network", about))


def mean_error(model):
    errors = []
    for points in np.random.default_rng(1).integers(
        [(80, 80), (360, 80)], [(260, 560), (560, 560)], (20, 2, 2)
    ):
        image = np.full((640, 640, 3), 100, np.uint8)
        for point, colour in zip(points.tolist(), [(200, 50, 100), (100, 50, 200)], strict=True):
            cv2.circle(image, point, 14, colour, -1)
        fit = model.fit(image, (100, 100, 500, 500))
        errors.append(np.linalg.norm(fit.points - points, axis=1))
    return np.mean(errors)


def test_close_ups_place_points_more_exactly_than_the_whole_image_does():
    assert mean_error(dot_finder(2.5)) < 0.75 * mean_error(dot_finder(None))
