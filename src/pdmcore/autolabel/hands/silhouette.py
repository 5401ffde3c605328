"""From skin colour to the outer boundary of a hand, at a standard size."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

from pdmcore._base.arrays import Array
from pdmcore._base.opencv import cv2
from pdmcore.autolabel.curves import arc_lengths, resample
from pdmcore.autolabel.photo import View, sample
from pdmcore.autolabel.skin import SkinRule

RADIUS = 56  # samples in the radius of a region's largest inscribed circle, at the standard size
_LEAST_RADIUS = 10  # pixels; in a smaller palm a finger is under four pixels wide
_REACH = 6.0  # radii from the palm's centre; finger tips are within about 3.5
_REGIONS = 3  # two hands and a face
_RING = 0.5  # radii: the longest break in a finger that is bridged
_LEAST_PIECE = 0.06  # square radii: the area of a finger's last joint
_FINGER_WIDTH = (0.2, 0.7)  # radii
_NAIL = 21  # samples: the length of a nail
_RARE = 1  # of every fourth sample of the background, how many may share a nail's colour
_SNAP = 3.0  # samples to each side of the colour boundary in which the true edge is sought


@dataclass(frozen=True, kw_only=True)
class Parting:
    """A way to part fingers: a strip of skin colour is cut out if it is narrow and dark."""

    width: int
    """The strip is narrower than this many samples."""
    darkness: float
    """It is darker than this share of what lies on both sides of it."""


PARTINGS = (
    Parting(width=7, darkness=0.62),  # the line where fingers meet
    Parting(width=35, darkness=0.75),  # a whole gap filled with shadow
    Parting(width=1, darkness=0.0),  # nothing
)
"""In the order tried."""


@dataclass(frozen=True)
class Region:
    """A patch of skin: a `view` round it at the standard size, and a `seed` (x, y) deep inside."""

    view: View
    seed: Array


def regions(photo: Array, thumbnail: View, rule: SkinRule) -> Iterator[Region]:
    """Yields the largest patches of skin, largest first."""
    found, _ = cv2.findContours(
        rule.mask(thumbnail.pixels), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
    )
    for boundary in sorted(found, key=cv2.contourArea, reverse=True)[:_REGIONS]:
        left, top, width, height = cv2.boundingRect(boundary)
        solid = np.zeros((height + 2, width + 2), np.uint8)
        cv2.drawContours(solid, [boundary], 0, (1,), -1, offset=(1 - left, 1 - top))
        _, depth, _, (x, y) = cv2.minMaxLoc(cv2.distanceTransform(solid, cv2.DIST_L2, 5))
        radius = depth * thumbnail.step
        if radius < _LEAST_RADIUS or depth < 3:
            continue
        centre = thumbnail.to_photo(np.array([x + left - 1, y + top - 1]))
        low, high = thumbnail.to_photo(np.array([[left, top], [left + width, top + height]]))
        # A ring or a small thumbnail may have cut fingers off the patch.
        low = np.maximum(
            np.minimum(low - radius / 2, centre - 4 * radius), centre - _REACH * radius
        )
        high = np.minimum(
            np.maximum(high + radius / 2, centre + 4 * radius), centre + _REACH * radius
        )
        view = View.window(photo, low, high, radius / RADIUS)
        yield Region(view, view.from_photo(centre))


def silhouette(region: Region, rule: SkinRule, parting: Parting) -> Array:
    """The region as a solid mask, uint8."""
    mask = rule.mask(region.view.pixels)
    mask |= _nails(region.view.pixels, mask)
    red = cv2.extractChannel(region.view.pixels, 2)
    beside = cv2.morphologyEx(red, cv2.MORPH_CLOSE, np.ones((parting.width,) * 2, np.uint8))
    mask &= cv2.compare(red, cv2.convertScaleAbs(beside, alpha=parting.darkness), cv2.CMP_GE)
    mask = cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    found, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    solid = np.zeros_like(mask)
    pieces = [piece for piece in found if cv2.contourArea(piece) > _LEAST_PIECE * RADIUS**2]
    pieces.sort(key=lambda piece: -cv2.pointPolygonTest(piece, region.seed.tolist(), True))
    if pieces:
        cv2.drawContours(solid, pieces, 0, (255,), -1)
    for piece in pieces[1:]:
        _rejoin(solid, piece[:, 0], region.seed)
    return solid


def _nails(pixels: Array, mask: Array) -> Array:
    """Patches beside the skin that are bright, not cold in colour, and unlike the background."""
    near = cv2.dilate(mask, np.ones((_NAIL, _NAIL), np.uint8)) > 0
    colours = cv2.cvtColor(pixels, cv2.COLOR_BGR2YCrCb)
    luma, red, blue = (np.asarray(plane, np.uint16) for plane in cv2.split(colours))
    bins = (luma // 32 * 64 + red // 4) * 64 + blue // 4
    in_background = np.bincount(bins[::2, ::2][~near[::2, ::2]], minlength=8 * 64 * 64)
    bright = luma > 0.8 * cv2.mean(colours, mask)[0]
    warm = (red > 130) & (blue < 132)
    nails = near & (mask == 0) & bright & warm
    nails[nails] = in_background[bins[nails]] <= _RARE
    marked = np.where(nails, np.uint8(255), np.uint8(0))
    return cv2.morphologyEx(marked, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))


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
