"""How well the fold models do on the photos that they have not seen, for `model.training`."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from pdmcore import _core
from pdmcore._base.arrays import Array
from pdmcore.model.fit import Fit
from pdmcore.shape.matching import match_finds, physical_scale
from pdmcore.training.augment.crops import samples_by_photo
from pdmcore.training.folds import FOLDS
from pdmcore.training.parts.search import TrainedSearch, fit_from_boxes
from pdmcore.training.parts.session import Session
from pdmcore.training.states import longer_side

Facts: TypeAlias = dict[str, float | str | list[float | None] | None]

_FITS = 400  # in all; the mean error is then known to a few percent
_MOST_FITS_PER_PHOTO = 5
_SEARCHED_PHOTOS = 120  # each is decoded again; the share found is then known to 3% or so
_MOST_FINDS = 16  # the default of `find`


def measure_from_boxes(
    session: Session, search: TrainedSearch, models: Sequence[_core.Model], tolerance: float
) -> Facts:
    """The errors of fits from boxes like those of `evaluate`. `tolerance` is in model units."""
    rng = session.generator("held-out boxes")
    samples = np.sort(rng.permutation(len(session.data))[:_FITS])
    each = min(_MOST_FITS_PER_PHOTO, _FITS // len(samples))

    def errors_of(number: int, rng: np.random.Generator) -> Array:
        sample = int(samples[number])
        model = models[session.sample_folds[sample]]
        fitted = fit_from_boxes(session, search, model, sample, each, rng)
        distances = abs(fitted - session.examples.points[sample])
        is_labelled = ~np.isnan(session.data.shapes[sample, :, 0])
        return np.asarray(distances[:, is_labelled].mean(axis=1))

    errors = np.array(session.workers.map_random(errors_of, len(samples), rng, "measuring"))
    pixels_per_unit = np.asarray(session.examples.poses.scale)[samples]
    in_pixels = errors * pixels_per_unit[:, None]
    facts: Facts = {
        "held_out_error": float(in_pixels.mean()),
        "held_out_error_by_fold": [
            _mean_or_none(in_pixels[session.sample_folds[samples] == fold]) for fold in range(FOLDS)
        ],
        "held_out_median": float(np.median(in_pixels)),
        "held_out_failures": np.count_nonzero(errors > tolerance) / errors.size,
        "object_size": float(np.median(session.basis.extent * pixels_per_unit)),
    }
    if (physical := physical_scale(session.data)) is not None:
        scales, unit = physical
        facts["held_out_error_scaled"] = float((in_pixels * scales[samples, None]).mean())
        facts["scale_unit"] = unit
    return facts


def measure_with_no_box(
    session: Session, models: Sequence[_core.Model], samples: Array | None = None
) -> Facts:
    """The share of objects that `find` gives in whole photos, and the error of those.

    With `samples`, only the photos that hold some of them are searched.
    """
    photos = samples_by_photo(session.data)
    if samples is not None:
        wanted = set(samples.tolist())
        photos = [own for own in photos if not wanted.isdisjoint(own)]
    chosen = session.generator("held-out photos").permutation(len(photos))[:_SEARCHED_PHOTOS]
    searched = [photos[photo] for photo in sorted(chosen)]

    def errors_of(samples: list[int]) -> Array:
        return _find_errors(session, models[int(session.sample_folds[samples[0]])], samples)

    errors = np.concatenate(session.workers.map(errors_of, searched, "measuring with no box"))
    found = ~np.isnan(errors)
    facts: Facts = {
        "held_out_found": np.count_nonzero(found) / len(found),
        "held_out_found_error": _mean_or_none(errors[found]),
    }
    if (physical := physical_scale(session.data)) is not None:
        scales, _ = physical
        scaled = errors * scales[np.concatenate(searched)]
        facts["held_out_found_error_scaled"] = _mean_or_none(scaled[found])
    return facts


def _find_errors(session: Session, model: _core.Model, samples: list[int]) -> Array:
    """For each object of one photo, its find's mean error in pixels; NaN if it is not found."""
    packed_fits, _ = model.find(
        session.data.image(samples[0]),
        rgb=False,
        max_objects=min(max(_MOST_FINDS, len(samples)), _core.MAX_OBJECTS),
        rotate=False,
        min_size=None,
        min_confidence=None,
        candidates=None,
    )
    finds = np.array([Fit(values, session.basis.n_points, 0).points for values in packed_fits])
    labels = session.data.shapes[samples]
    matches = match_finds(labels, finds, longer_side(session.examples.shapes[samples]))
    errors = np.full(len(samples), np.nan)
    for row in np.flatnonzero(matches >= 0):
        errors[row] = np.nanmean(np.linalg.norm(finds[matches[row]] - labels[row], axis=1))
    return errors


def _mean_or_none(values: Array) -> float | None:
    return float(values.mean()) if values.size > 0 else None
