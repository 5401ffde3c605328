"""A few hypotheses of where the hand is and which colours are its skin, the likeliest first."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.opencv import cv2
from pdmcore.autolabel.hands.silhouette import RADIUS
from pdmcore.autolabel.kernels import k_curvature
from pdmcore.autolabel.photo import Pyramid, View
from pdmcore.autolabel.skin import THUMBNAIL, SkinRule, generous_rule, skin_rules
from pdmcore.autolabel.skin_model import SkinModel

_MOST_HYPOTHESES = 3  # this bounds the time of a refusal
_REGIONS = 3  # two hands and a face
_LEAST_RADIUS = 10  # pixels; in a smaller palm a finger is under four pixels wide
_LEAST_DEPTH = 3  # the least radius of a palm, in samples of the thumbnail
_REACH = (4.0, 6.0)  # radii from the centre that are always shown, and ever shown
_MOST_CAST = 1.4  # the gain on a channel that undoes tungsten light
_DUPLICATE_IOU = 0.95  # two patches that overlap more than this are the same patch
_OTHER_OBJECT_IOU = 0.3  # two patches that overlap less than this lie on different objects
_RETRY_SHARE = 0.9  # of a failed patch's score, which another patch on that object needs
_OTHER_OBJECT_SHARE = 0.4  # of a failed patch's score, which a patch on another object needs
_TIP_SHARPNESS = 0.8  # the k-curvature of a 74° corner
_WEAK = 0.125  # the share of a boundary that may lack an edge: the wrist and the valleys


@dataclass(frozen=True)
class Hypothesis:
    """A `view` at the standard size, a `seed` (x, y) deep in its skin, and the `rule` for skin.

    `own_colours` is False if the view has been white-balanced.
    """

    view: View
    seed: Array
    rule: SkinRule
    own_colours: bool


@dataclass(frozen=True, eq=False)
class _Patch:
    """A region of the thumbnail that is skin by `rule`, once the channels have their `gains`."""

    boundary: Array
    solid: Array
    centre: Array
    radius: float
    rule: SkinRule
    gains: Array


def hypotheses(photo: Array, skin: SkinModel) -> Iterator[Hypothesis]:
    """Yields the largest patch of the likeliest skin, then the best-scoring other patches."""
    pyramid = Pyramid(photo)
    thumbnail = pyramid.thumbnail(THUMBNAIL)
    patches = _patches(thumbnail, skin)
    tried = list(islice(patches, 1))
    if not tried:
        return
    yield _hypothesis(tried[0], thumbnail, pyramid)
    edges = cv2.morphologyEx(thumbnail.pixels, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    scores = {patch: _score(patch, edges) for patch in (*tried, *patches)}
    for patch in sorted(scores, key=scores.__getitem__, reverse=True):
        if not any(_is_redundant(other, patch, scores) for other in tried):
            yield _hypothesis(patch, thumbnail, pyramid)
            tried.append(patch)
        if len(tried) == _MOST_HYPOTHESES:
            return


def _patches(thumbnail: View, skin: SkinModel) -> Iterator[_Patch]:
    """The largest patches under each rule for skin."""
    least_depth = max(_LEAST_DEPTH, _LEAST_RADIUS / thumbnail.step)
    for pixels, gains, rule in _rules(thumbnail.pixels, skin):
        found, _ = cv2.findContours(rule.mask(pixels), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
        for boundary in sorted(found, key=cv2.contourArea, reverse=True)[:_REGIONS]:
            if cv2.contourArea(boundary) < np.pi * least_depth**2:
                break
            solid = cv2.drawContours(np.zeros(pixels.shape[:2], np.uint8), [boundary], 0, (1,), -1)
            depths = cv2.distanceTransform(
                cv2.copyMakeBorder(solid, 1, 1, 1, 1, cv2.BORDER_CONSTANT), cv2.DIST_L2, 5
            )
            _, radius, _, centre = cv2.minMaxLoc(depths[1:-1, 1:-1])
            if radius >= least_depth:
                yield _Patch(boundary[::-1, 0], solid, np.array(centre), radius, rule, gains)


def _rules(pixels: Array, skin: SkinModel) -> Iterator[tuple[Array, Array, SkinRule]]:
    """Each rule, after the pixels that it is for and the gains that they were given."""
    yield from ((pixels, np.ones(3), rule) for rule in skin_rules(pixels, skin))
    # Under a coloured light skin has its usual colour only once the background is made grey.
    background = np.median(pixels[::2, ::2], axis=(0, 1)) + 1
    gains = np.clip(background.mean() / background, 1 / _MOST_CAST, _MOST_CAST)
    balanced = cv2.transform(pixels, np.diag(gains))
    rules = [*islice(skin_rules(balanced, skin), 2), generous_rule(balanced, skin)]
    yield from ((balanced, gains, rule) for rule in rules)


def _score(patch: _Patch, edges: Array) -> float:
    """High for a patch whose boundary follows `edges` all round, and has about five sharp tips."""
    x, y = patch.boundary.T
    inside = (x > 0) & (y > 0) & (x < edges.shape[1] - 1) & (y < edges.shape[0] - 1)
    if not inside.any():
        return 0.0
    strengths = np.sort(edges[y[inside], x[inside]].sum(axis=1))
    sharp = k_curvature(patch.boundary.astype(float), round(patch.radius / 2)) > _TIP_SHARPNESS
    tips = np.count_nonzero(sharp[1:] > sharp[:-1])
    return float(strengths[int(_WEAK * len(strengths))] / (2 + abs(tips - 5)))


def _is_redundant(tried: _Patch, patch: _Patch, scores: dict[_Patch, float]) -> bool:
    """Whether `patch` repeats one that was `tried` and failed, or scores well below it."""
    shared = np.count_nonzero(tried.solid & patch.solid)
    overlap = shared / np.count_nonzero(tried.solid | patch.solid)
    share = _OTHER_OBJECT_SHARE if overlap < _OTHER_OBJECT_IOU else _RETRY_SHARE
    return bool(overlap > _DUPLICATE_IOU or scores[patch] < share * scores[tried])


def _hypothesis(patch: _Patch, thumbnail: View, pyramid: Pyramid) -> Hypothesis:
    radius = patch.radius * thumbnail.step
    centre = thumbnail.to_photo(patch.centre)
    corners = thumbnail.to_photo(np.array([patch.boundary.min(axis=0), patch.boundary.max(axis=0)]))
    # A ring or a small thumbnail may have cut fingers off the patch.
    reach = radius * np.clip(np.abs(corners - centre) / radius + 0.5, *_REACH)
    view = pyramid.window(centre - reach[0], centre + reach[1], radius / RADIUS)
    balanced = View(cv2.transform(view.pixels, np.diag(patch.gains)), view.matrix)
    return Hypothesis(balanced, view.from_photo(centre), patch.rule, bool((patch.gains == 1).all()))
