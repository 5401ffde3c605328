"""The notches in an outline, and the seams that lead inwards from them where fingers touch.

Skin colour does not part fingers that touch. But they leave a notch at the end of the shorter one,
and from it a nearly straight dark line runs to their valley.
"""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d, median_filter, uniform_filter1d

from pdmcore._base.arrays import Array
from pdmcore._base.opencv import cv2
from pdmcore.autolabel import kernels
from pdmcore.autolabel.hands.silhouette import RADIUS, Silhouette
from pdmcore.autolabel.photo import sample

# The k of the k-curvature, and its least value.
_NOTCH = (8, 0.15)  # a turn of 17° within a third of a finger's width
_WEB = (30, 0.25)  # the thumb's web is rounder than a notch, and needs a larger k
_MOST_NOTCHES = 18
_STEP = 2.0  # samples
_STEPS = round(2.2 * RADIUS / _STEP)  # a little longer than any finger
_PLAY = np.radians(24)  # how far a seam may point outside the angle of its notch's two sides
_TURN = np.radians(2.5)  # between the straight lines that are tried as seams
_ASIDE = np.array([0.0, -3.0, 3.0])  # samples beside the notch at which the lines start
_ACROSS = np.arange(-6.0, 7.0)  # samples from the best line in which the seam is followed
_WANDER = 2.5  # the deviation of a seam from its best straight line, in samples
_CLEAR = 0.2  # log luma: a line that is this much darker than both its banks is surely a seam
_HOLE = 0.8  # the darkness, in units of _CLEAR, given to a hole in the skin: a gap or a highlight
_DEEPEST = 3.0  # in units of _CLEAR: a line that is darker still attracts the path no more
_LASTING = 9  # steps over which darkness is averaged, so that a crease does not attract the path
# The evidence that a seam needs to be cut at all: much at a round web, little at the end of a slit.
_SHARPNESSES = (0.85, 0.97)
_START_COSTS = (6.0, 2.0)
_CRAMPED_COST = 3.0  # of a step that would leave a sliver too thin for a finger
_OUTWARDS = np.arange(0.5, 8)  # samples from a seam at which the skin may begin
_RING_STEPS = 13  # twice the breadth of a ring, which must not be taken for a gap


@dataclass(frozen=True)
class Notch:
    """A concave corner at the outline's point `mouth`, and the likeliest seam from it.

    The seam would follow `path` (n, 2), whose first point is the mouth. `evidence` (n,) is the
    support for its ending at each point, and it does so at the point `end`: 0 for an open valley.
    """

    mouth: int
    path: Array
    evidence: Array
    end: int

    @property
    def valley(self) -> Array:
        """Where the seam ends, (x, y)."""
        return np.asarray(self.path[self.end])

    def banks(self, skin: Array) -> tuple[Array, Array]:
        """The edges (n, 2) of the `skin` along the seam: the way in, and the way back out."""
        heading = self.path[-1] - self.path[0]
        right = _to_the_right(heading / np.hypot(*heading))
        edges = []
        for side in (right, -right):
            rays = self.path[:, None] + _OUTWARDS[:, None] * side
            clear = np.cumprod(1 - sample(skin, rays) / 255, axis=1).sum(axis=1)
            clear = gaussian_filter1d(median_filter(clear, _RING_STEPS, mode="nearest"), 1.5)
            edges.append((self.path + (clear[:, None] + _OUTWARDS[0]) * side)[1 : self.end])
        return edges[0], edges[1][::-1]


def find_notches(shape: Silhouette, outline: Array) -> list[Notch]:
    """The sharpest notches of a closed clockwise `outline` (n, 2), in its order."""
    fine, broad = (-kernels.k_curvature(outline, k) for k, _ in (_NOTCH, _WEB))
    corners, webs = _peaks(fine, *_NOTCH), _peaks(broad, *_WEB)
    webs &= ~maximum_filter1d(corners, _NOTCH[0] + 1, mode="wrap")
    mouths = np.flatnonzero(corners | webs)
    mouths = np.sort(mouths[np.argsort(-np.maximum(fine, broad)[mouths])][:_MOST_NOTCHES])
    return _Furrows(shape).follow(outline, mouths, fine[mouths]) if len(mouths) else []


def _peaks(concavity: Array, k: int, least: float) -> Array:
    highest = maximum_filter1d(concavity, k + 1, mode="wrap")
    return np.asarray((concavity == highest) & (concavity > least))


class _Furrows:
    """The maps that show dark lines in a silhouette."""

    def __init__(self, shape: Silhouette) -> None:
        levels = (np.log(np.arange(256) + 10) / _CLEAR).astype(np.float32)
        light = cv2.LUT(cv2.cvtColor(shape.pixels, cv2.COLOR_BGR2GRAY), levels)
        self._banks = cv2.copyTo(cv2.blur(light, (5, 5)), shape.solid)
        self._floor = cv2.GaussianBlur(light, (3, 3), 0)
        darkened = cv2.min(self._floor, cv2.blur(light, (15, 15)) - np.float32(_HOLE))
        cv2.copyTo(darkened, cv2.subtract(shape.solid, shape.skin), self._floor)
        # A straight line may miss a real seam by a sample.
        self._wide_floor = cv2.erode(self._floor, np.ones((3, 3), np.uint8))
        self._room = cv2.distanceTransform(shape.solid, cv2.DIST_L2, 3)

    def follow(self, outline: Array, mouths: Array, sharpness: Array) -> list[Notch]:
        """Takes the best straight line from each notch, and bends it onto its furrow."""
        starts, steps = (one[:, None] for one in self._best_lines(outline, mouths))
        right = _to_the_right(steps / _STEP)
        lines = starts + np.arange(_STEPS)[:, None] * steps
        strips = lines[:, :, None] + _ACROSS[:, None] * right[:, None]
        to_bank = kernels.BANK_STEPS * _STEP * right[:, None]
        banks = np.minimum(*(_read(self._banks, strips + side) for side in (to_bank, -to_bank)))
        depths = np.clip(banks - _read(self._floor, strips), 0, _DEEPEST)
        lasting = uniform_filter1d(depths, _LASTING, axis=1)
        weights = lasting * lasting * lasting * np.exp(-0.5 * (_ACROSS / _WANDER) ** 2)
        shifts = gaussian_filter1d(weights @ _ACROSS / (weights.sum(axis=2) + 0.01), 2.0)
        paths = lines + shifts[..., None] * right
        paths[:, 0] = outline[mouths]

        on_path = np.abs(_ACROSS - shifts[..., None]) <= 1
        gains = np.minimum((depths * on_path).max(axis=2), 1) - kernels.STEP_COST
        needed = np.minimum(kernels.LEAST_ROOM, kernels.ROOM_A_STEP * (np.arange(_STEPS) - 3))
        gains[sample(self._room, paths) < needed] = -_CRAMPED_COST
        gains[:, 0] = 0
        gains[:, 1] = -np.interp(sharpness, _SHARPNESSES, _START_COSTS)
        return [
            Notch(mouth, path, evidence, int(evidence.argmax()))
            for mouth, path, evidence in zip(mouths.tolist(), paths, gains.cumsum(1), strict=True)
        ]

    def _best_lines(self, outline: Array, mouths: Array) -> tuple[Array, Array]:
        """Their starts and steps (n, 2). A seam carries on a side of its notch, or runs between."""
        sides = outline[(mouths + 2 * _NOTCH[0] * np.array([[-1], [1]])) % len(outline)]
        first, last = np.angle((outline[mouths] - sides) @ (1, 1j))
        openings = np.maximum((last - first + np.pi / 2) % (2 * np.pi) - np.pi / 2, 0)
        turns = np.arange(-_PLAY, openings.max() + _PLAY, _TURN)
        notches, taken = np.nonzero(turns < openings[:, None] + _PLAY)
        angles = first[notches] + turns[taken]
        headings = np.column_stack([np.cos(angles), np.sin(angles)])
        starts = outline[mouths[notches], None] + _ASIDE[:, None] * _to_the_right(headings)[:, None]
        starts = starts.reshape(-1, 2)
        steps = np.repeat(_STEP * headings, len(_ASIDE), axis=0)
        maps = self._wide_floor, self._banks, self._room
        scores = kernels.line_scores(*maps, starts, steps, _STEPS)
        own = np.repeat(notches, len(_ASIDE)) == np.arange(len(mouths))[:, None]
        best = np.where(own, scores, -1).argmax(axis=1)
        return starts[best], steps[best]


def _to_the_right(headings: Array) -> Array:
    return np.asarray(headings[..., ::-1] * (-1, 1))


def _read(picture: Array, strips: Array) -> Array:
    return sample(picture, strips.reshape(len(strips), -1, 2)).reshape(strips.shape[:-1])
