"""Landmarks round an open hand (Vasconcelos and Tavares, section 2.1)."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from pdmcore._base.arrays import Array, ImageLike
from pdmcore._base.checks import check_count
from pdmcore._base.opencv import cv2
from pdmcore.autolabel.curves import arc_lengths, at
from pdmcore.autolabel.hands.digits import DIGITS, Digits, find_digits
from pdmcore.autolabel.hands.silhouette import (
    PARTINGS,
    RADIUS,
    Parting,
    Region,
    contrast,
    regions,
    silhouette,
    snap,
    trace,
)
from pdmcore.autolabel.hands.wrist import find_wrist
from pdmcore.autolabel.labels import Labels, Stage, named
from pdmcore.autolabel.photo import Channels, View, colour_photo
from pdmcore.autolabel.skin import THUMBNAIL, SkinRule, generous_rule, skin_rules
from pdmcore.autolabel.skin_model import HAND_SKIN, SkinModel
from pdmcore.data.contour import Contour
from pdmcore.errors import LabelError

_K = round(0.55 * RADIUS)  # of the k-curvature: a little over a finger's width
_ZONE_REACH = 0.16  # spans to each side of a tip or valley: a third of a finger's width
_MOST_CAST = 1.4  # the gain on a channel that undoes tungsten light
_FAINT = 0.15  # of the outline's median contrast
_MOST_FAINT = 0.05  # the share of the outline that may be as faint as that
_MOST_RAGGED = 1.06  # the outline's length over that of a polygon with sides of half a finger width
_KEYPOINTS = (
    "thumb_wrist",
    *(f"{digit}_{place}" for digit in DIGITS[:4] for place in ("tip", "valley")),
    "little_tip",
    "little_wrist",
)


def hand(
    image: ImageLike,
    *,
    on_curve: int = 3,
    between: int = 5,
    skin: SkinModel = HAND_SKIN,
    channels: Channels = "bgr",
    stages: list[Stage] | None = None,
) -> Labels:
    """Labels the largest open hand in a colour photo, or raises `LabelError` with the reason.

    There are `on_curve` points at each of the five tips and four valleys, `between` points in each
    of the ten gaps, and two at the wrist: 79 by default. They run from the thumb's side of the
    wrist over the thumb to the little finger, for a left hand as for a right.

    The keypoints are "thumb_wrist", "little_wrist", "thumb_tip" to "little_tip", and
    "thumb_valley" to "ring_valley", each the valley after that digit. The steps taken are appended
    to `stages`, if it is given, even when the photo is refused.
    """
    check_count("on_curve", on_curve, least=1)
    check_count("between", between, least=0)
    photo = colour_photo(image, channels)
    if stages is not None:
        stages += [Stage("photo", photo), Stage("skin probability", skin.score(photo))]
    refusal: LabelError | None = None
    shown: list[Stage] = []
    try:
        for region, rule, own_colours in _readings(photo, skin):
            for parting in PARTINGS:
                steps: list[Stage] = []
                try:
                    digits, wrist = _measure(region, rule, parting, steps)
                except LabelError as error:
                    if own_colours and len(steps) > len(
                        shown
                    ):  # report the attempt that came closest
                        refusal, shown = error, steps
                    continue
                labels = _place(digits, wrist, region.view, on_curve, between)
                shown = [*steps, Stage("landmarks", photo, [labels.points], labels.points)]
                return labels
        raise refusal or LabelError("no patch of skin is large enough to be a hand")
    finally:
        if stages is not None:
            stages += shown


def _readings(photo: Array, skin: SkinModel) -> Iterator[tuple[Region, SkinRule, bool]]:
    """Each region that could be the hand, under each idea of what is skin, the likeliest first,
    and whether it is read from the photo's own colours."""
    thumbnail = View.thumbnail(photo, THUMBNAIL)
    for rule in skin_rules(thumbnail.pixels, skin):
        yield from ((region, rule, True) for region in regions(photo, thumbnail, rule))
    # Under a coloured light skin has its usual colour only once the background is made grey.
    background = np.median(thumbnail.pixels, axis=(0, 1)) + 1
    gains = np.clip(background.mean() / background, 1 / _MOST_CAST, _MOST_CAST)
    balanced = cv2.transform(photo, np.diag(gains))
    thumbnail = View.thumbnail(balanced, THUMBNAIL)
    rules = [*islice(skin_rules(thumbnail.pixels, skin), 2), generous_rule(thumbnail.pixels, skin)]
    for rule in rules:
        yield from ((region, rule, False) for region in regions(balanced, thumbnail, rule))


def _measure(
    region: Region, rule: SkinRule, parting: Parting, steps: list[Stage]
) -> tuple[Digits, tuple[float, float]]:
    pixels = region.view.pixels
    solid = silhouette(region, rule, parting)
    steps.append(Stage("skin region", solid))
    if not solid.any():
        raise LabelError("the skin region has no fingers")
    outline = snap(trace(solid), pixels)
    steps.append(Stage("outer boundary", pixels, [outline]))
    digits = find_digits(outline, _K)
    steps.append(Stage("tips and valleys", pixels, [outline], at(digits.outline, digits.zones)))
    wrist = find_wrist(digits, solid)
    kept = digits.outline[int(wrist[0]) : int(wrist[1]) + 1]
    steps.append(Stage("wrist", pixels, [kept], at(digits.outline, np.array(wrist))))
    _check_edge(digits, kept, pixels)
    return digits, wrist


def _check_edge(digits: Digits, kept: Array, pixels: Array) -> None:
    """Refuses an outline that follows the frame, or anything but a clear and smooth edge."""
    inner = kept[round(digits.span / 2) : -round(digits.span / 2)]
    if (inner < 0.75).any() or (inner > np.array(pixels.shape[1::-1]) - 1.75).any():
        raise LabelError("part of the hand is out of the photo")
    strength = contrast(kept, pixels)
    faint = np.mean(strength < _FAINT * np.median(strength))
    coarse = at(kept, np.linspace(0, len(kept) - 1, round(4 * len(kept) / digits.span)))
    ragged = arc_lengths(kept)[-1] / arc_lengths(coarse)[-1]
    if faint > _MOST_FAINT or ragged > _MOST_RAGGED:
        raise LabelError("the hand's edge cannot be told from the background")


def _place(
    digits: Digits, wrist: tuple[float, float], view: View, on_curve: int, between: int
) -> Labels:
    lengths = arc_lengths(digits.outline)
    indices = np.arange(len(lengths))
    anchors = np.r_[wrist[0], digits.zones, wrist[1]]
    along = np.asarray(np.interp(anchors, indices, lengths))
    reach = min(_ZONE_REACH * digits.span, np.diff(along).min() / 3)
    zone = np.linspace(-reach, reach, on_curve) if on_curve > 1 else np.zeros(1)
    places: list[Array] = [along[:1]]
    groups: list[Array] = [*(zone + centre for centre in along[1:-1]), along[-1:]]
    for group in groups:
        places += [np.linspace(places[-1][-1], group[0], between + 2)[1:-1], group]
    outline = view.to_photo(digits.outline)
    points = at(outline, np.interp(np.concatenate(places), lengths, indices))
    traced = at(outline, np.linspace(*wrist, round(wrist[1] - wrist[0])))
    keypoints = named(_KEYPOINTS, at(outline, anchors))
    return Labels(points, (Contour(range(len(points))),), keypoints, traced)
