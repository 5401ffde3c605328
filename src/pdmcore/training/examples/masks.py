"""Cutting an object out of its picture, so that examples can show it on other backgrounds.

Before a fixed camera, a network would otherwise place a fingertip by what lies behind it. The
outline comes from GrabCut (Rother, Kolmogorov and Blake, 2004), which starts from the labels' hull.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree

from pdmcore._base.arrays import Array
from pdmcore._base.opencv import cv2
from pdmcore.training.examples.sources import Source
from pdmcore.training.states import as_pairs
from pdmcore.training.workers import Workers

OPAQUE = 255

# Lengths are shares of the window.
_REACH = 0.75  # from the window's middle, each way; all beyond is background
_CORE_WIDTH = 0.02  # of the lines between neighbouring points, which surely lie on the object
_ROUNDS = 3
_LEAST_PIXELS = 50  # of the object and of its background, from which their colours are learned
_COLOUR_MODEL_SIZE = (1, 65)  # as OpenCV stores one


def cut_out(sources: Sequence[Source], workers: Workers) -> list[Source]:
    """The sources with a fourth channel, which is `OPAQUE` on the object and 0 elsewhere."""
    masks = workers.map(_mask, sources)
    return [
        replace(source, image=np.dstack([source.image, mask]))
        for source, mask in zip(sources, masks, strict=True)
    ]


def _mask(source: Source) -> Array:
    reach = _REACH * abs(source.linear)
    near = tuple(
        slice(max(0, int(middle - reach)), max(0, int(middle + reach)))
        for middle in (source.centre.imag, source.centre.real)
    )
    labels = _first_guess(source)[near].copy()
    n_background = np.count_nonzero(labels == cv2.GC_PR_BGD)
    if min(n_background, labels.size - n_background) < _LEAST_PIXELS:
        return np.full(source.image.shape[:2], OPAQUE, np.uint8)
    cv2.setRNGSeed(1)  # this thread's, from which the colours' clusters start
    back, front = np.zeros((2, *_COLOUR_MODEL_SIZE))
    piece = source.image[near].copy()
    cv2.grabCut(piece, labels, (0, 0, 0, 0), back, front, _ROUNDS, cv2.GC_INIT_WITH_MASK)
    mask = np.zeros(source.image.shape[:2], np.uint8)
    mask[near] = np.isin(labels, (cv2.GC_FGD, cv2.GC_PR_FGD)) * OPAQUE
    return cv2.blur(mask, (3, 3))


def _first_guess(source: Source) -> Array:
    """GrabCut's labels. Nothing is surely background, so an arm may stay on its hand."""
    points = source.points[~np.isnan(source.points)]
    pixels = np.rint(as_pairs(points)).astype(np.int32)
    labels = np.full(source.image.shape[:2], cv2.GC_PR_BGD, np.uint8)
    cv2.fillConvexPoly(labels, cv2.convexHull(pixels), [cv2.GC_PR_FGD])
    neighbours = minimum_spanning_tree(abs(points - points[:, None])).nonzero()
    width = max(1, round(_CORE_WIDTH * abs(source.linear)))
    cv2.polylines(labels, list(pixels[np.column_stack(neighbours)]), False, [cv2.GC_FGD], width)
    return labels
