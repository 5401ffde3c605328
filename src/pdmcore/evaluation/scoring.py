"""Measuring trials against the labels."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.boxes import bounding_boxes
from pdmcore.data.dataset import Dataset
from pdmcore.data.fingerprints import recognise
from pdmcore.errors import InputError
from pdmcore.evaluation.fits import NoBoxFits
from pdmcore.evaluation.report import Report
from pdmcore.evaluation.running import Trial
from pdmcore.shape.folds import members_of
from pdmcore.shape.matching import match_finds, object_sizes, physical_scale
from pdmcore.shape.scenes import picture_numbers, shows_one_scene

# Without `fails_above`, a fit fails beyond this share of the labels' median box diagonal. On a face
# that is near the customary 8% of the distance between the outer eye corners.
FAILING_SHARE = 0.035


class Scorer:
    """How errors are to be measured. Making one checks the options, before any work is done.

    Args:
        whole_shapes: the labels with their missing points estimated, for the objects' sizes.
        tested: the indices of the samples that will have trials.
    """

    def __init__(
        self,
        data: Dataset,
        whole_shapes: Array,
        tested: Array,
        *,
        relative_to: Sequence[int | str] | None,
        fails_above: float | None,
    ) -> None:
        self._data = data
        self._sizes = object_sizes(whole_shapes)
        if relative_to is None:
            self._unit = "px"
            self._units_a_pixel = np.ones(len(data))
        else:
            self._unit = "%"
            self._units_a_pixel = _percent_a_pixel(data, tested, relative_to)
        if fails_above is None:
            boxes = bounding_boxes(whole_shapes[tested])
            diagonals = np.linalg.norm(boxes[:, 2:] - boxes[:, :2], axis=1)
            fails_above = FAILING_SHARE * float(np.median(diagonals * self._units_a_pixel[tested]))
        if not 0 < fails_above < np.inf:
            raise InputError(f"fails_above must be positive, not {fails_above}")
        self._fails_above = float(fails_above)

    def report(self, trials: Sequence[Trial], *, fingerprints: str | None = None) -> Report:
        """The figures of the trials. `fingerprints` are of the model's training pictures."""
        trials = sorted(trials, key=lambda trial: trial.sample)
        tested = np.array([trial.sample for trial in trials])
        signatures = [trial.signature for trial in trials]
        starts = [len(trial.boxes) for trial in trials]
        model_errors = self._units_a_pixel[tested] * [trial.model_error for trial in trials]
        points = np.concatenate([trial.points for trial in trials])
        return Report(
            **self._measured(np.repeat(tested, starts), points),
            boxes=np.concatenate([trial.boxes for trial in trials]),
            model_errors=np.repeat(model_errors, starts),
            lost=np.concatenate([trial.lost for trial in trials]),
            finds=self._finds(trials, tested),
            one_scene=shows_one_scene(signatures),
            trained_on=tested[recognise(signatures, fingerprints)] if fingerprints else None,
        )

    def _finds(self, trials: Sequence[Trial], tested: Array) -> NoBoxFits | None:
        points = np.full((len(trials), *self._data.shapes.shape[1:]), np.nan)
        others = 0
        for rows in members_of(picture_numbers([trial.signature for trial in trials])):
            finds = trials[rows[0]].finds
            if finds is None:
                return None
            objects = tested[rows]
            matches = match_finds(self._data.shapes[objects], finds, self._sizes[objects])
            found = matches >= 0
            points[rows[found]] = finds[matches[found]]
            others += len(finds) - len(np.unique(matches[found]))
        return NoBoxFits(**self._measured(tested, points), others=others)

    def _measured(self, samples: Array, points: Array) -> dict[str, Any]:
        """The fields of `Fits`, for points (fits, points, 2) on those samples."""
        labels = self._data.shapes[samples]
        units_a_pixel = self._units_a_pixel[samples]
        distances = np.linalg.norm(points - labels, axis=2) * units_a_pixel[:, None]
        labelled = ~np.isnan(labels[..., 0])
        gave_no_points = (labelled & ~np.isfinite(distances)).any(axis=1, keepdims=True)
        distances[labelled & gave_no_points] = np.inf
        pixel_lengths, scale_unit = physical_scale(self._data.subset(samples)) or (None, None)
        return {
            "samples": samples,
            "names": [self._data.names[sample] for sample in samples],
            "points": points,
            "labels": labels,
            "distances": distances,
            "unit": self._unit,
            "fails_above": self._fails_above,
            "scales": None if pixel_lengths is None else pixel_lengths / units_a_pixel,
            "scale_unit": scale_unit,
        }


def _percent_a_pixel(data: Dataset, tested: Array, pair: Sequence[int | str]) -> Array:
    """For each sample, what turns pixels into percent of the distance between two points."""
    names = data.point_names or []
    count = data.shapes.shape[1]
    ends = [names.index(end) if isinstance(end, str) and end in names else end for end in pair]
    if len(ends) != 2 or any(end not in range(count) for end in ends):
        raise InputError(f"relative_to takes two points, by name or from 0 to {count - 1}: {pair}")
    lengths = np.linalg.norm(data.shapes[:, int(ends[0])] - data.shapes[:, int(ends[1])], axis=1)
    unusable = tested[~(lengths[tested] > 0)]
    if len(unusable):
        name = data.describe(int(unusable[0]))
        raise InputError(f"points {tuple(pair)} of {name} coincide or are missing")
    return np.asarray(100 / np.where(lengths > 0, lengths, np.nan))
