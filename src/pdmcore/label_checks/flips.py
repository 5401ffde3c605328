"""Labels that are measured from the wrong edge of the image, or whose sides are exchanged."""

from collections.abc import Iterator

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.data.dataset import Dataset
from pdmcore.label_checks import evidence
from pdmcore.label_checks.evidence import CLEAR_LEAD, EdgeTemplate, LabelledImage
from pdmcore.label_checks.order import MANY_POINTS
from pdmcore.shape.alignment import find_mirrored, fit_pose
from pdmcore.shape.oddness import RARE_SHARE

UPSIDE_DOWN = (
    "the labels look upside down, as they fit the images only with y measured from the other "
    "edge. Load them with y_up=True (--y-up), or if they were read with y up, as TPS is, with "
    "y_up=False (--no-y-up)"
)

# Labels that are turned over must reach this share of the usual agreement to be believed.
_FITS = 0.6
# Labels lie on their object if, as they are, they reach this share of the usual agreement.
_ON_OBJECT = 1 / 3


def is_upside_down(images: list[LabelledImage], mean: Array) -> bool:
    """Whether these samples lie on their objects only with y measured from the other edge."""
    if len(images) < 2:
        return False
    turned_over = [labelled.flipped(axis=1) for labelled in images]
    given = EdgeTemplate.best_of(images, mean)
    other = EdgeTemplate.best_of(turned_over, mean)
    if other.median_agreement < given.median_agreement + CLEAR_LEAD:
        return False
    # A still background agrees with itself too, but no better under its own labels than others.
    return _gain_from_own_images(other, turned_over) > _gain_from_own_images(given, images)


def _gain_from_own_images(template: EdgeTemplate, images: list[LabelledImage]) -> float:
    """How much better the labels agree on their own images than on each other's."""
    half = len(images) // 2
    exchanged = []
    for own, other in zip(images, images[half:] + images[:half], strict=True):
        stretch = np.divide(other.image.shape[1::-1], own.image.shape[1::-1])
        exchanged.append(LabelledImage(other.image, own.points * stretch))
    mismatched = EdgeTemplate.of(exchanged, template.mean, upright=template.upright)
    return template.median_agreement - mismatched.median_agreement


def flipped_samples(data: Dataset, mean: Array, *, symmetric: bool) -> Iterator[tuple[int, str]]:
    """Explains the shapes that are mirror images of the others, unless their objects are too."""
    pose = fit_pose(data.shapes, mean, None)
    reflected = np.asarray(pose.mirrored)
    minority = reflected if reflected.mean() <= 0.5 else ~reflected
    if not minority.any():
        return
    is_rare = np.count_nonzero(minority) <= max(1, RARE_SHARE * len(data))
    # Shapes that merely bend to either side are in the minority, but are not mirrored.
    mirrored = find_mirrored(np.where(np.isnan(data.shapes), pose.apply(mean), data.shapes))
    images = evidence.spread_images(data, np.flatnonzero(~minority))
    template = EdgeTemplate.best_of(images, mean) if len(images) >= 2 else None
    has_sides = symmetric and (is_rare or len(mean) >= MANY_POINTS)
    # In a set of both hands a flipped label may be of either, so each is looked at.
    doubted = minority if is_rare or has_sides else np.ones(len(data), bool)

    for index in np.flatnonzero(doubted).tolist():
        axis, on_object = _ask_image(template, evidence.labelled_image(data, index))
        if axis:
            yield (
                index,
                f"its {axis} looks flipped: measured from the other edge, it fits the image",
            )
        elif mirrored[index] and has_sides:
            yield index, "left and right look swapped, or an axis is flipped"
        elif mirrored[index] and is_rare and not on_object:
            yield index, "it is a mirror image of the others: an axis is flipped, or sides swapped"


def _ask_image(
    template: EdgeTemplate | None, labelled: LabelledImage | None
) -> tuple[str | None, bool]:
    """The axis that the image shows to be flipped, and whether the labels fit it as they are."""
    if template is None or labelled is None or template.median_agreement < CLEAR_LEAD:
        return None, False
    given = template.agreement(labelled)
    flipped = {name: template.agreement(labelled.flipped(axis)) for axis, name in enumerate("xy")}
    best = max(flipped, key=flipped.__getitem__)
    if flipped[best] > max(given + CLEAR_LEAD, _FITS * template.median_agreement):
        return best, False
    return None, given > _ON_OBJECT * template.median_agreement
