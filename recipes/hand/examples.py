"""What the networks learn from: renders and photographs, changed anew each time they are shown."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.shape.model import ShapeModel
from pdmcore.training.examples.masks import OPAQUE, cut_out
from pdmcore.training.examples.windows import ROUND_OBJECT, Batch, ExampleMaker
from pdmcore.training.examples.sources import Source, framed, reduced, trimmed
from pdmcore.training.states import as_complex
from pdmcore.training.workers import ONE_THREAD
from recipes.hand.photos import Photo
from recipes.hand.rig import N_JOINTS

SIDE = 64
"""Of the landmark network's crop, in samples."""

_MODES = 36  # of the 38 that there are, since a hand's joints are nearly free of each other
_SIGMAS = 30  # as for every Network
_SHAPES = 3000  # of the renders, and of the photographs, for the shape model

# The detector gives better starts than a careless box does, so windows are less far off than usual.
_NEAR = replace(ROUND_OBJECT, shift=0.042, zoom=0.1, degrees=12, grey_share=0.03)
# Renders have every pose already, so they are hardly warped.
_RENDERED = replace(_NEAR, warp=0.02, nudge=0, swapped_share=1)
_PHOTOGRAPHED = replace(_NEAR, stretch=0.07, warp=0.04, nudge=0.015, swapped_share=0.6)
_GENTLE_SHARE = 0.65  # of those changes, in the last course

_DARKENED_SHARE = 0.4  # of photographed hands, most of which are light
_DARKEST_GAIN = np.array([0.25, 0.28, 0.36])  # BGR
_SHADOWED_SHARE = 0.25
_SHADOW_SHIFT = 0.05  # a deviation, as a share of the picture's side
_SHADOW_BLUR_RANGE = (0.02, 0.15)
_SHADOW_DEPTH_RANGE = (0.1, 0.55)
_STREAKED_SHARE = 0.15
_LONGEST_STREAK = 0.08  # of the picture's side
_CUT_SHARE = 0.45  # of occlusions, which are by the picture's edge
_MOST_CUT = 0.25  # of the hand


@dataclass(frozen=True, kw_only=True)
class HandMaker(ExampleMaker):
    """Hands also cast shadows, move fast, and leave the picture."""

    is_rendered: bool  # if so, its colours are premultiplied, and it has no background of its own

    def on_background(self, cutout: Array, rng: np.random.Generator) -> Array:
        is_swapped = rng.random() < self.variety.swapped_share
        behind = self.empty_picture(rng, len(cutout)) if is_swapped else _colours(cutout)
        image = laid_over(cutout, behind, rng, is_rendered=self.is_rendered)
        return _streaked(image, rng) if rng.random() < _STREAKED_SHARE else image

    def occlude(
        self, image: Array, points: Array, window_pixels: float, rng: np.random.Generator
    ) -> Array:
        if rng.random() >= _CUT_SHARE:
            return super().occlude(image, points, window_pixels, rng)
        # Beyond a picture's edge, the core reads the nearest pixel. Mostly the wrist is cut off.
        turns = rng.choice(4, p=[0.55, 0.15, 0.15, 0.15])
        turned = np.rot90(image, turns)
        rows = ((points * (-1j) ** turns).imag + 0.5) * len(image)
        edge = rows.max() - np.ptp(rows) * rng.uniform(-_MOST_CUT / 2, _MOST_CUT)
        last = int(np.clip(edge, 0, len(image) - 1))
        turned[last:] = turned[last]
        return np.asarray(rows > last + 1)


def laid_over(
    cutout: Array, behind: Array, rng: np.random.Generator, *, is_rendered: bool
) -> Array:
    """A BGRA hand on a BGR picture, where it may cast a shadow."""
    alpha = cv2.extractChannel(cutout, 3)
    hand = _colours(cutout)
    share = cv2.cvtColor(alpha, cv2.COLOR_GRAY2BGR)
    if not is_rendered:
        darkness = rng.random() if rng.random() < _DARKENED_SHARE else 0
        hand = cv2.transform(hand, np.diag(_DARKEST_GAIN**darkness))
        hand = cv2.multiply(hand, share, scale=1 / OPAQUE)
    light = cv2.bitwise_not(share)
    if rng.random() < _SHADOWED_SHARE:
        light = cv2.multiply(light, cv2.bitwise_not(_shadow_of(share, rng)), scale=1 / OPAQUE)
    return cv2.add(hand, cv2.multiply(behind, light, scale=1 / OPAQUE))


def _colours(cutout: Array) -> Array:
    return cv2.cvtColor(cutout, cv2.COLOR_BGRA2BGR)


def _shadow_of(share: Array, rng: np.random.Generator) -> Array:
    side = len(share)
    move = np.column_stack([np.eye(2), rng.normal(0, _SHADOW_SHIFT * side, 2)])
    width = 1 + int(side * rng.uniform(*_SHADOW_BLUR_RANGE))
    blurred = cv2.blur(cv2.warpAffine(share, move, (side, side)), (width, width))
    return cv2.convertScaleAbs(blurred, alpha=rng.uniform(*_SHADOW_DEPTH_RANGE))


def _streaked(image: Array, rng: np.random.Generator) -> Array:
    """The picture, blurred by motion."""
    reach = max(1, round(_LONGEST_STREAK * len(image) / 2))
    end = rng.integers(2 * reach + 1, size=2)
    kernel = np.zeros((2 * reach + 1, 2 * reach + 1), np.float32)
    cv2.line(kernel, end.tolist(), (2 * reach - end).tolist(), [1])
    return cv2.filter2D(image, -1, kernel / kernel.sum())


def shape_model(rendered: Array, photographed: Array) -> ShapeModel:
    """The model of both kinds of labels, each (hands, joints, 2). It serves either hand."""
    shapes = np.concatenate([rendered[:_SHAPES], photographed[:_SHAPES]])
    return ShapeModel.train(shapes, n_modes=_MODES, sigmas=_SIGMAS, reflect=True)


def source_of(image: Array, joints: Array, shape: ShapeModel) -> Source:
    """A picture of one hand, under the window that the core would take."""
    points = as_complex(joints)
    visible = np.ones(N_JOINTS, bool)
    bare = Source(image=image, points=points, visible=visible, centre=0, linear=1)
    return framed(bare, points, shape)


def photographed_sources(photos: list[Photo], shape: ShapeModel) -> list[Source]:
    """Each hand of the photographs, cut out."""
    whole = [source_of(photo.image, hand, shape) for photo in photos for hand in photo.hands]
    return cut_out([reduced(trimmed(source), 0.75 * SIDE) for source in whole], ONE_THREAD)


def hand_maker(
    sources: Sequence[Source], scenery: Sequence[Array], *, is_rendered: bool
) -> HandMaker:
    """What draws examples from these sources."""
    return HandMaker(
        sources=sources,
        backgrounds=scenery,
        variety=_RENDERED if is_rendered else _PHOTOGRAPHED,
        mirror=None,
        reflect=True,
        side=SIDE,
        planes=3,
        is_rendered=is_rendered,
        favours_rare_poses=not is_rendered,
    )


def gentler(maker: HandMaker) -> HandMaker:
    """The maker with windows that are nearer and less warped, which trades reach for precision."""
    old = maker.variety
    variety = replace(
        old,
        shift=_GENTLE_SHARE * old.shift,
        zoom=_GENTLE_SHARE * old.zoom,
        degrees=_GENTLE_SHARE * old.degrees,
        stretch=_GENTLE_SHARE * old.stretch,
        warp=_GENTLE_SHARE * old.warp,
        nudge=_GENTLE_SHARE * old.nudge,
    )
    return replace(maker, variety=variety)


def decoy_batch(
    decoys: Sequence[Source], scenery: Sequence[Array], count: int, rng: np.random.Generator
) -> Batch:
    """Examples of decoys, which are taught as having no hand."""
    batch = hand_maker(decoys, scenery, is_rendered=True).batch(count, rng)
    nothing = np.zeros_like(batch.placed)
    return batch._replace(placed=nothing, visible=nothing, empty=np.ones_like(batch.empty))
