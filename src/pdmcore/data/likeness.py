"""Which samples are copies of each other, and which are frames of one scene."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.opencv import cv2
from pdmcore.data.signatures import Signature

# Each sample is compared closely with this many of the most alike, and with the next in order.
NEIGHBOURS = 4
# Correlations are computed for this many samples at a time, to bound the memory.
BLOCK = 512
# Signatures that correlate by this much are of copies, which reach 0.98.
SAME_DETAIL = 0.97
# Pictures that correlate by this much are of one scene. Specimens on one rig stay under 0.92.
NEXT_FRAME = 0.94
# The subjects of two copies correlate by this much even if their labels were placed afresh.
RELABELLED = 0.6
# In one scene, at least this share of the surroundings is strong detail that both pictures have.
# Rooms and desks share 0.2 to 0.4, and plain backdrops with a sleeve or a shoulder under 0.17.
SHARED_DETAIL = 0.18
# The surroundings of one scene correlate by at least this. Radiographs of two people reach 0.4.
SAME_SURROUNDINGS = 0.55
# In one sitting before a plain backdrop, this share of the surroundings is detail that both have.
SITTING_DETAIL = 0.08
# The surroundings of one sitting correlate by at least this, with no shift allowed. Frames of a
# talking head reach 0.8 to 0.95, and distinct wings under one microscope 0.7 at most.
SAME_SITTING = 0.75
# The surroundings count as at least this share of the picture, for objects that nearly fill it.
LEAST_SURROUNDINGS = 0.25
# A hand-held camera may have moved by this many cells, a tenth of the picture.
CAMERA_SHIFT = 6


class Likeness(IntEnum):
    """How two samples are alike, from the least to the most."""

    NONE = 0
    SAME_SITTING = 1
    """Little surrounds the object, such as shoulders or a sleeve, but it has not moved."""
    SAME_SCENE = 2
    COPY = 3


@dataclass(frozen=True, eq=False)
class Links:
    """Pairs (m, 2) of samples, the most alike first, and the `Likeness` (m,) of each pair."""

    pairs: Array
    likeness: Array

    def at_least(self, likeness: Likeness) -> Array:
        """The pairs that are as alike as this, or more."""
        return np.asarray(self.pairs[self.likeness >= likeness])


def link_samples(signatures: Sequence[Signature]) -> Links:
    """Compares each sample with those that are most likely to be like it."""
    pictures = np.array([signature.picture for signature in signatures])
    subjects = np.array([signature.subject for signature in signatures])
    indices = np.arange(len(signatures))
    in_order = np.column_stack([indices[:-1], indices[1:]])
    candidates = np.concatenate([in_order, _nearest(pictures), _nearest(subjects)])
    candidates = candidates[candidates[:, 0] != candidates[:, 1]]
    pairs = np.unique(np.sort(candidates, axis=1), axis=0)
    compared = [_compare(signatures[first], signatures[second]) for first, second in pairs]
    likeness = np.array([kind for kind, _ in compared])
    order = np.argsort([-correlation for _, correlation in compared], kind="stable")
    return Links(pairs[order], likeness[order])


def _compare(first: Signature, second: Signature) -> tuple[Likeness, float]:
    """How two samples are alike, and the mean correlation of their pictures and their subjects."""
    picture = float(first.picture @ second.picture)
    subject = float(first.subject @ second.subject)
    correlation = (picture + subject) / 2
    # A cropped copy has only its subject in common with the original.
    if subject >= SAME_DETAIL or (picture >= SAME_DETAIL and subject >= RELABELLED):
        return Likeness.COPY, correlation
    if picture >= NEXT_FRAME:
        return Likeness.SAME_SCENE, correlation
    return _compare_surroundings(first, second), correlation


def _nearest(vectors: Array) -> Array:
    """Pairs (m, 2) of each row with its first equal, and with the others most like it."""
    # Equal rows count once, or a photo that is listed many times would be its own only neighbour.
    first_with: dict[bytes, int] = {}
    firsts = [first_with.setdefault(row.tobytes(), index) for index, row in enumerate(vectors)]
    pairs = [np.column_stack([firsts, np.arange(len(vectors))])]
    distinct = np.unique(firsts)
    vectors = vectors[distinct]
    count = min(NEIGHBOURS, len(distinct) - 1)
    for start in range(0, len(distinct), BLOCK):
        rows = np.arange(start, min(start + BLOCK, len(distinct)))
        correlations = vectors[rows] @ vectors.T
        correlations[rows - start, rows] = -np.inf
        nearest = np.argpartition(-correlations, count - 1, axis=1)[:, :count]
        pairs.append(distinct[np.column_stack([np.repeat(rows, count), nearest.ravel()])])
    return np.concatenate(pairs)


def _compare_surroundings(first: Signature, second: Signature) -> Likeness:
    ours = first.surroundings.astype(np.float32)
    theirs = second.surroundings.astype(np.float32)
    ours_missing, theirs_missing = np.isnan(ours), np.isnan(theirs)
    common = ~(ours_missing | theirs_missing)
    area = max(int(common.sum()), LEAST_SURROUNDINGS * common.size)
    energy = float(np.linalg.norm(ours[common]) * np.linalg.norm(theirs[common]))
    if energy >= SHARED_DETAIL * area:
        ours[ours_missing] = theirs[theirs_missing] = 0
        shift = CAMERA_SHIFT
        padded = cv2.copyMakeBorder(ours, shift, shift, shift, shift, cv2.BORDER_CONSTANT)
        shared = cv2.matchTemplate(padded, theirs, cv2.TM_CCORR).max()
        if shared >= max(SHARED_DETAIL * area, SAME_SURROUNDINGS * energy):
            return Likeness.SAME_SCENE
    if ours[common] @ theirs[common] >= max(SITTING_DETAIL * area, SAME_SITTING * energy):
        return Likeness.SAME_SITTING
    return Likeness.NONE
