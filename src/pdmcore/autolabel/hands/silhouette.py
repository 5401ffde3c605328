"""From skin colour to the outer boundary of a hand, at a standard size."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

from pdmcore._base.arrays import Array
from pdmcore._base.opencv import cv2
from pdmcore.autolabel.curves import arc_lengths, resample
from pdmcore.autolabel.kernels import DARK_LUMA
from pdmcore.autolabel.photo import sample
from pdmcore.autolabel.skin import SkinRule

RADIUS = 56  # samples in the radius of a region's largest inscribed circle, at the standard size
_RING = 0.5  # radii: the longest break in a finger that is bridged
_LEAST_PIECE = 0.06  # square radii: the area of a finger's last joint
_FINGER_WIDTH = (0.2, 0.7)  # radii
_GAP = 35  # samples: the widest gap between fingers that their shadow fills
_DULL = 0.62  # a strip is shadow below this share of the vividness on both its sides
_LUMA = (0.114, 0.587, 0.299)  # the shares of blue, green and red
_USUAL_VIVIDNESS = 100  # levels given to the skin's mean colour
_MOST_VIVIDNESS = 115  # so that skin between two red patches is not taken for dull
_SNAP = 3.0  # samples to each side of the colour boundary in which the true edge is sought


@dataclass(frozen=True)
class Silhouette:
    """BGR `pixels` at the standard size, with two uint8 masks: all their `skin`, and the one region
    that may be the hand, made `solid`."""

    pixels: Array
    skin: Array
    solid: Array


def silhouette(pixels: Array, rule: SkinRule, seed: Array) -> Silhouette:
    """The region of skin round the point `seed`, with any fingers that rings have cut off it."""
    mask = rule.mask(pixels)
    mask = cv2.subtract(mask, _shadows(pixels, mask))
    mask = cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    found, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    solid = np.zeros_like(mask)
    pieces = [piece for piece in found if cv2.contourArea(piece) > _LEAST_PIECE * RADIUS**2]
    pieces.sort(key=lambda piece: -cv2.pointPolygonTest(piece, seed.tolist(), True))
    if pieces:
        cv2.drawContours(solid, pieces, 0, (255,), -1)
    for piece in pieces[1:]:
        _rejoin(solid, piece[:, 0], seed)
    return Silhouette(pixels, mask, solid)


def _shadows(pixels: Array, mask: Array) -> Array:
    """255 on strips that are much duller than the skin on both sides of them.

    Light that has bounced off the fingers gives the gaps between them skin's hue, but less of it.
    """
    colour = np.array(cv2.mean(pixels, mask)[:3])
    hue = colour - colour.mean()
    vividness = cv2.transform(pixels, _USUAL_VIVIDNESS * hue[None] / (hue @ hue + 1))
    # As for skin's colour itself, half of the loss that shade causes is made up.
    lumas = np.maximum(np.arange(256), DARK_LUMA)
    gains = np.sqrt(colour @ _LUMA / lumas).astype(np.float32)
    gain = cv2.LUT(cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY), np.maximum(gains, 1))
    vividness = cv2.multiply(vividness, gain, dtype=cv2.CV_8U)
    skin = cv2.copyTo(np.minimum(vividness, _MOST_VIVIDNESS), mask)
    beside = cv2.morphologyEx(skin, cv2.MORPH_CLOSE, np.ones((_GAP, _GAP), np.uint8))
    return cv2.compare(vividness, cv2.convertScaleAbs(beside, alpha=_DULL), cv2.CMP_LT)


def _rejoin(solid: Array, piece: Array, palm: Array) -> None:
    """Adds `piece` to `solid` if it is a finger that points at it across a ring."""
    centre = piece.mean(axis=0)
    spreads, axes = np.linalg.eigh(np.cov(piece.T))
    along = (palm - centre) / np.linalg.norm(palm - centre)
    if spreads[1] > 2 * spreads[0]:  # long enough to have a direction of its own
        along = axes[:, 1] * np.sign(along @ axes[:, 1])
    across = along[::-1] * (1, -1)
    forward, sideways = (piece - centre) @ along, (piece - centre) @ across
    if not _FINGER_WIDTH[0] * RADIUS < np.ptp(sideways) < _FINGER_WIDTH[1] * RADIUS:
        return
    start = forward.max() - 0.15 * RADIUS
    end = (forward > start - 0.15 * RADIUS) & (forward <= start + 1)
    if not end.any():
        return
    lanes = np.linspace(sideways[end].min() + 1, sideways[end].max() - 1, 7)
    steps = start + np.arange((0.15 + _RING) * RADIUS)
    rays = centre + steps[:, None, None] * along + lanes[:, None] * across
    landed = np.flatnonzero((sample(solid, rays) > 127).sum(axis=1) >= 5)
    if len(landed):
        stop = min(landed[0] + 2, len(rays) - 1)
        bridge = np.rint([rays[0, 0], rays[0, -1], rays[stop, -1], rays[stop, 0]])
        cv2.fillConvexPoly(solid, bridge.astype(np.int32), (255,))
        cv2.fillPoly(solid, [piece], (255,))


def trace(solid: Array) -> Array:
    """The smoothed outer boundary (n, 2) of a mask, clockwise, with points one sample apart."""
    found, _ = cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    boundary = max(found, key=len)[::-1, 0].astype(float)
    return _evenly(gaussian_filter1d(boundary, 1.5, axis=0, mode="wrap"))


def snap(outline: Array, pixels: Array) -> Array:
    """Moves a closed `outline` (n, 2) onto the strongest colour edge near it."""
    normals = _normals(outline)
    offsets = np.arange(-_SNAP, _SNAP + 1.5)
    profiles = sample(pixels, outline + offsets[:, None, None] * normals)
    edges = gaussian_filter1d(
        np.diff(profiles, axis=0) ** 2 @ np.ones(3, np.float32), 2.0, mode="wrap"
    )
    middles = offsets[:-1] + 0.5
    # The traced pixels are the last ones inside, so the edge is expected half a sample out.
    weights = edges * np.exp(-0.5 * ((middles[:, None] - 0.5) / 2) ** 2)
    weights = weights * np.sqrt(weights) + 1e-6
    shifts = gaussian_filter1d(middles @ weights / weights.sum(axis=0), 1.5, mode="wrap")
    return np.asarray(outline + shifts[:, None] * normals)


def contrast(curve: Array, pixels: Array) -> Array:
    """How far apart the colours just to either side of `curve` (n, 2) are, in levels (n,)."""
    inside, outside = sample(pixels, curve + np.array([-1.5, 1.5])[:, None, None] * _normals(curve))
    return np.asarray(np.linalg.norm(outside - inside, axis=1))


def _normals(outline: Array) -> Array:
    tangents = gaussian_filter1d(outline, 2.0, axis=0, order=1, mode="wrap")
    return np.asarray(tangents[:, ::-1] * (1, -1) / (np.hypot(*tangents.T)[:, None] + 1e-9))


def _evenly(ring: Array) -> Array:
    closed = np.vstack([ring, ring[:1]])
    return resample(closed, int(arc_lengths(closed)[-1]) + 2)[:-1]
