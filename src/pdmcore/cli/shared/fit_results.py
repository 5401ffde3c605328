"""The fits that `pdmcore fit` made, as a set of labels, as JSON and in one line."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from pdmcore.cli.shared.fit_targets import Target
from pdmcore.data.dataset import Dataset
from pdmcore.data.label_set import LabelSet
from pdmcore.io.formats import Format
from pdmcore.model.fit import Fit
from pdmcore.model.model import Model
from pdmcore.tracks.rows import rounded_attributes

# The core computes in 32-bit floats, so further decimals of a pixel would be noise.
_DECIMALS = 4
# A point is labelled as in view if that is more likely than not.
_VISIBLE_FROM = 0.5


class Found(NamedTuple):
    """One object."""

    target: Target
    name: str
    fit: Fit


def named(target: Target, fits: list[Fit]) -> list[Found]:
    """The objects of one image. Several are numbered from 1."""
    if len(fits) == 1:
        return [Found(target, target.name, fits[0])]
    return [Found(target, f"{target.name}_{number}", fit) for number, fit in enumerate(fits, 1)]


def as_dataset(model: Model, found: list[Found], *, with_visibility: bool) -> Dataset:
    """The fits as labels, with the model's scheme and what the inputs said of each sample."""
    targets = [one.target for one in found]
    groups = [target.group for target in targets]
    visible = [one.fit.visibility >= _VISIBLE_FROM for one in found]
    return Dataset(
        [target.image for target in targets],
        np.round([one.fit.points.astype(float) for one in found], _DECIMALS),
        visible=visible if with_visibility else None,
        contours=model.contours,
        mirror=model.mirror,
        point_names=model.point_names,
        names=[one.name for one in found],
        scales=[target.scale for target in targets],
        units=[target.unit for target in targets],
        groups=None if None in groups else groups,
        confidences=[round(one.fit.confidence, _DECIMALS) for one in found],
    )


def as_labels(data: Dataset, found: list[Found], kind: Format) -> LabelSet:
    """What is written of `as_dataset`: that, with depth and attributes if the format has room.

    The shapes stay 2-D, so that the file still serves wherever labels on pictures do.
    """
    labels = data.as_labels()
    if kind.holds_attributes:
        for sample, (_, _, fit) in zip(labels.samples, found, strict=True):
            sample.depth = None if fit.depth is None else fit.depth.round(_DECIMALS)
            sample.attributes = rounded_attributes(fit.attributes)
    return labels


def as_record(found: Found) -> dict[str, object]:
    """One fit, for JSON."""
    record: dict[str, object] = {
        "name": found.name,
        "image": str(found.target.image if isinstance(found.target.image, Path) else found.target),
        "confidence": round(found.fit.confidence, _DECIMALS),
        "points": found.fit.points.astype(float).round(_DECIMALS).tolist(),
        "uncertainty": found.fit.uncertainty.astype(float).round(_DECIMALS).tolist(),
        "visibility": found.fit.visibility.astype(float).round(_DECIMALS).tolist(),
    }
    if found.fit.depth is not None:
        record["depth"] = found.fit.depth.round(_DECIMALS).tolist()
    if found.fit.attributes:
        record["attributes"] = rounded_attributes(found.fit.attributes)
    return record


def summary(data: Dataset, failed: int) -> str:
    """How many were fitted, and which one to look at first."""
    confidences = np.array(data.confidences)
    return (
        f"{len(data)} fitted, {failed} failed; median confidence {np.median(confidences):.2f}, "
        f"lowest {confidences.min():.2f} for {data.describe(int(confidences.argmin()))}"
    )
