"""What a model keeps of its training pictures, in order to know them again.

A fingerprint is 52 bytes: the signs of fixed random projections of a `Signature` (Charikar's
SimHash), and its checksum. The share of the signs that differ between two estimates the angle
between their signatures. That is far too little to show what a picture holds.
"""

import base64
import hashlib
import math
from collections.abc import Sequence
from functools import cache

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.data.signatures import THUMBNAIL_SIDE, Signature
from pdmcore.errors import FormatError

PICTURE_BITS = 256
SUBJECT_BITS = 128
SIGN_BITS = PICTURE_BITS + SUBJECT_BITS
CHECKSUM_BITS = 32
# The picture's bits in which a copy may differ. This is a correlation of 0.976.
PICTURE_SLACK = 18
# The subject's bits in which a copy may differ. This is a correlation of 0.77, which allows for
# labels that were placed afresh, and tells apart small objects on one rig.
SUBJECT_SLACK = 28
# A larger set keeps this many fingerprints, evenly spread. They take 139 kB of the model's file.
MOST_FINGERPRINTS = 2000


def fingerprints_of(signatures: Sequence[Signature]) -> str:
    """The samples' fingerprints as one piece of text, in an order that hides the samples' own."""
    packed = np.unique(np.packbits(_bits(signatures), axis=1), axis=0)
    packed = packed[packed.any(axis=1)]  # blank pictures have none
    if len(packed) > MOST_FINGERPRINTS:
        packed = packed[np.linspace(0, len(packed) - 1, MOST_FINGERPRINTS).astype(int)]
    return base64.b64encode(packed.tobytes()).decode("ascii")


def recognise(signatures: Sequence[Signature], fingerprints: str) -> Array:
    """Marks, (n,), the samples that are among those of `fingerprints`, or are copies of them."""
    try:
        packed = np.frombuffer(base64.b64decode(fingerprints, validate=True), np.uint8)
        known = np.unpackbits(packed).reshape(-1, SIGN_BITS + CHECKSUM_BITS)
    except (TypeError, ValueError) as error:
        raise FormatError("the model's fingerprints of its pictures are damaged") from error
    recognised = []
    for bits in _bits(signatures):
        differs = known != bits
        same_picture = differs[:, :PICTURE_BITS].sum(axis=1) <= PICTURE_SLACK
        same_subject = differs[:, PICTURE_BITS:SIGN_BITS].sum(axis=1) <= SUBJECT_SLACK
        same_pixels = ~differs[:, SIGN_BITS:].any(axis=1)
        recognised.append((same_picture & (same_subject | same_pixels)).any())
    return np.array(recognised)


def _bits(signatures: Sequence[Signature]) -> Array:
    pictures = np.array([signature.picture for signature in signatures])
    subjects = np.array([signature.subject for signature in signatures])
    directions = _directions()
    projections = [pictures @ directions[:PICTURE_BITS].T, subjects @ directions[PICTURE_BITS:].T]
    checksums = np.array([[signature.checksum or 0] for signature in signatures], "<u4")
    return np.hstack([np.hstack(projections) > 0, np.unpackbits(checksums.view(np.uint8), axis=1)])


@cache
def _directions() -> Array:
    """Rows of 1 and -1. They come from a hash, as NumPy does not promise to keep its streams."""
    shape = (SIGN_BITS, THUMBNAIL_SIDE**2)
    stream = hashlib.shake_128(b"pdmcore fingerprints").digest(math.prod(shape) // 8)
    bits = np.unpackbits(np.frombuffer(stream, np.uint8)).reshape(shape)
    return np.where(bits, 1, -1).astype(np.float32)
