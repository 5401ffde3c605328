"""Where the hand may be, and which colours are its skin: a few guesses, the likeliest first."""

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

_MOST_READINGS = 3  # this bounds the time of a refusal
_REGIONS = 3  # two hands and a face
_LEAST_RADIUS = 10  # pixels; in a smaller palm a finger is under four pixels wide
_LEAST_DEPTH = 3  # the same radius, in samples of the thumbnail
_REACH = (4.0, 6.0)  # radii from the centre that are always shown, and ever shown
_MOST_CAST = 1.4  # the gain on a channel that undoes tungsten light
_SAME = 0.95  # the overlap at which two regions are one
_OTHER_OBJECT = 0.3  # the overlap below which they are of different things
# The least promise worth a try, as a share of that of a patch that has failed.
_SAME_OBJECT_HOPE = 0.9
_OTHER_OBJECT_HOPE = 0.4
_TIP_SHARPNESS = 0.8  # the k-curvature of a 74° corner
_WEAK = 0.125  # the share of a boundary that is let off having an edge: the wrist, and the valleys


@dataclass(frozen=True)
class Reading:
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


def readings(photo: Array, skin: SkinModel) -> Iterator[Reading]:
    """Yields the largest patch of the likeliest skin, then the most promising other patches."""
    pyramid = Pyramid(photo)
    thumbnail = pyramid.thumbnail(THUMBNAIL)
    patches = _patches(thumbnail, skin)
    tried = list(islice(patches, 1))
    if not tried:
        return
    yield _reading(tried[0], thumbnail, pyramid)
    edges = cv2.morphologyEx(thumbnail.pixels, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    promises = {patch: _promise(patch, edges) for patch in (*tried, *patches)}
    for patch in sorted(promises, key=promises.__getitem__, reverse=True):
        if not any(_outdoes(other, patch, promises) for other in tried):
            yield _reading(patch, thumbnail, pyramid)
            tried.append(patch)
        if len(tried) == _MOST_READINGS:
            return


def _patches(thumbnail: View, skin: SkinModel) -> Iterator[_Patch]:
    """The largest patches under each idea of what is skin."""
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


def _promise(patch: _Patch, edges: Array) -> float:
    """High for a patch whose boundary follows `edges` all round, and has about five sharp tips."""
    x, y = patch.boundary.T
    inside = (x > 0) & (y > 0) & (x < edges.shape[1] - 1) & (y < edges.shape[0] - 1)
    if not inside.any():
        return 0.0
    strengths = np.sort(edges[y[inside], x[inside]].sum(axis=1))
    sharp = k_curvature(patch.boundary.astype(float), round(patch.radius / 2)) > _TIP_SHARPNESS
    tips = np.count_nonzero(sharp[1:] > sharp[:-1])
    return float(strengths[int(_WEAK * len(strengths))] / (2 + abs(tips - 5)))


def _outdoes(tried: _Patch, patch: _Patch, promises: dict[_Patch, float]) -> bool:
    """Whether the failure of one patch leaves no hope for another."""
    shared = np.count_nonzero(tried.solid & patch.solid)
    overlap = shared / np.count_nonzero(tried.solid | patch.solid)
    hope = _OTHER_OBJECT_HOPE if overlap < _OTHER_OBJECT else _SAME_OBJECT_HOPE
    return bool(overlap > _SAME or promises[patch] < hope * promises[tried])


def _reading(patch: _Patch, thumbnail: View, pyramid: Pyramid) -> Reading:
    radius = patch.radius * thumbnail.step
    centre = thumbnail.to_photo(patch.centre)
    corners = thumbnail.to_photo(np.array([patch.boundary.min(axis=0), patch.boundary.max(axis=0)]))
    # A ring or a small thumbnail may have cut fingers off the patch.
    reach = radius * np.clip(np.abs(corners - centre) / radius + 0.5, *_REACH)
    view = pyramid.window(centre - reach[0], centre + reach[1], radius / RADIUS)
    balanced = View(cv2.transform(view.pixels, np.diag(patch.gains)), view.matrix)
    return Reading(balanced, view.from_photo(centre), patch.rule, bool((patch.gains == 1).all()))
