"""Fits to whatever the search mistakes for the object: hard negative mining.

Fits from random places would be too easy to tell from the object, so these start from the
detector's own best candidates.
The constants were tuned on the training images of the data sets in support/trials.py.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self, TypeVar

import numpy as np

from pdmcore import _core
from pdmcore._base.arrays import Array
from pdmcore.training.confidence.scenes import SceneKind, drawn, examples_and_models
from pdmcore.training.examples.crops import CONTEXT
from pdmcore.training.search import TrainedSearch
from pdmcore.training.session import Session
from pdmcore.training.states import as_complex

Record = TypeVar("Record", bound=Any)

_SHAPE_CUE = 1  # among those of presence, in the core's order
_MOST_POINTS = 128  # whose descriptors presence reads; more would only overlap
_MIRRORED = 200  # scenes, however few the photos are, as nothing else is so like the object
# Each further photo brings surroundings that are worth searching.
_SEARCHED_PER_PHOTO = 0.5
_SEARCHED_RANGE = (60, 400)
_EMPTY_PER_PHOTO = 2
_EMPTY_RANGE = (300, 1000)
_LINES_SHARE = 0.2  # of the made-up empty scenes
_CANDIDATES = 6  # fitted in each scene
_SMALLEST_IN_EMPTY = 0.2  # the smallest candidate, as a share of the picture's shorter side
_SMALLEST_NEAR_OBJECT = 0.3  # the smallest candidate round an object, as a share of its size
_SMALLEST_MIRRORED = 0.7  # the smallest candidate in a mirror image, over the object's size
_MIRRORED_MARGIN = 0.35  # as a share of the object's size
_LEFT_RIGHT_SHARE = 0.7  # of the mirror images; the rest are flipped top to bottom

# A fit to a mirror image is good if this share of the labels has a fitted point near it.
_SYMMETRIC_QUANTILE = 0.9
# A fitted point is near a mirrored label within this many times the tolerance of the mean error.
_SYMMETRIC_WITHIN = 2
# An object is symmetric if this share of its mirror images gets a good fit. A hand's seldom do.
_SYMMETRIC_SHARE = 1 / 3


@dataclass(frozen=True, kw_only=True)
class MinedFits:
    """One row for each fit."""

    kinds: Array  # (fits,) of SceneKind
    folds: Array  # (fits,)
    descriptors: Array  # (fits, values) that the judge read
    cues: Array  # (fits, cues) from the judge's experts, and from the steps
    errors: Array  # (fits,) the mean, as a share of the object's size; inf: no object; NaN: unknown

    @classmethod
    def of(
        cls, seen: Mapping[str, Array], kept: Array, kind: SceneKind, fold: int, errors: Array
    ) -> Self:
        """The first of the fits that an Observer has `seen`, as many as there are errors."""
        count = len(errors)
        return cls(
            kinds=np.full(count, kind),
            folds=np.full(count, fold),
            descriptors=seen["descriptors"][:count, kept],
            cues=seen["presence_cues"][:count],
            errors=errors,
        )

    def without_shape_cue(self) -> Self:
        """The same, but silent on how unlikely each shape is.

        A tracker's start brings its shape along, whether or not the object is still there.
        """
        return replace(self, cues=self.cues * (np.arange(self.cues.shape[1]) != _SHAPE_CUE))


def joined(records: Sequence[Record]) -> Record:
    """One record of rows, from several."""
    first = records[0]
    rows = {name: np.concatenate([vars(one)[name] for one in records]) for name in vars(first)}
    return replace(first, **rows)


def kept_descriptors(session: Session) -> Array:
    """Marks those of the judge's descriptors' values that presence and the attributes read."""
    is_kept = np.zeros((session.basis.n_points, _core.DESCRIPTOR_SIZE), bool)
    is_kept[session.basis.spread_points(0, _MOST_POINTS)] = True
    return is_kept.ravel()


def mine_mistakes(
    session: Session, search: TrainedSearch, observers: Sequence[_core.Observer], tolerance: float
) -> MinedFits:
    """Searches scenes with the object and without it, and each background that was given.

    `tolerance` is the mean error of a right fit at most, as a share of the object's size.
    """
    rng, n_photos = session.generator("presence"), len(session.data)
    given = session.examples.backgrounds.given
    counts = {
        SceneKind.SEARCHED: int(np.clip(_SEARCHED_PER_PHOTO * n_photos, *_SEARCHED_RANGE)),
        SceneKind.EMPTY: int(np.clip(_EMPTY_PER_PHOTO * n_photos, *_EMPTY_RANGE)),
    }
    # An object that is too round for turned starts is too like its mirror image to refuse that.
    is_one_handed = session.data.mirror is None and not session.basis.model.reflect
    if is_one_handed and search.turned_starts and not session.whole_image:
        counts[SceneKind.MIRRORED] = _MIRRORED
    kinds = [kind for kind, count in counts.items() for _ in range(session.for_effort(count))]
    pictures: list[Array | None] = [*given, *[None] * len(kinds)]
    kinds = [SceneKind.GIVEN] * len(given) + kinds
    chosen, models = examples_and_models(session, len(kinds), rng)
    folds, kept = session.example_folds[chosen], kept_descriptors(session)

    def mine(number: int, rng: np.random.Generator) -> MinedFits:
        miner = _Miner(session, search, observers[models[number]], rng)
        if kinds[number] in (SceneKind.EMPTY, SceneKind.GIVEN):
            seen, errors = miner.in_empty(pictures[number])
        elif kinds[number] == SceneKind.MIRRORED:
            seen, errors = miner.in_mirror_image(chosen[number], _SYMMETRIC_WITHIN * tolerance)
        else:
            seen, errors = miner.round_object(chosen[number])
        return MinedFits.of(seen, kept, kinds[number], folds[number], errors)

    mined = session.workers.map_random(mine, len(kinds), rng, "learning to find")
    mirrored = [fits for fits, kind in zip(mined, kinds, strict=True) if kind == SceneKind.MIRRORED]
    _excuse_if_symmetric(mirrored)
    return joined(mined)


def _excuse_if_symmetric(mirrored: list[MinedFits]) -> None:
    """Stops the mirror images of a symmetric object from serving as negatives, in place."""
    found = [fits for fits in mirrored if np.isnan(fits.errors).any()]
    if len(found) > _SYMMETRIC_SHARE * len(mirrored):
        for fits in mirrored:
            fits.errors[:] = np.nan


@dataclass(frozen=True)
class _Miner:
    """Each method gives what the observer has seen in one scene, and each fit's error."""

    session: Session
    search: TrainedSearch
    observer: _core.Observer
    rng: np.random.Generator

    def in_empty(self, image: Array | None) -> tuple[dict[str, Array], Array]:
        if image is None:
            backgrounds = self.session.examples.backgrounds
            draw = backgrounds.draw_lines if self.rng.random() < _LINES_SHARE else backgrounds.draw
            image = np.rot90(draw(self.rng), int(self.rng.integers(4)))
        seen, points = self._search(image, _SMALLEST_IN_EMPTY * min(image.shape[:2]))
        return seen, np.full(len(points), np.inf)

    def round_object(self, index: int) -> tuple[dict[str, Array], Array]:
        scene = drawn(self.session, self.search, index, self.rng, margin=CONTEXT)
        seen, points = self._search(scene.image, _SMALLEST_NEAR_OBJECT * scene.size)
        labelled, _ = self.session.examples.masks(index)
        return seen, abs(points - scene.points)[:, labelled].mean(axis=1) / scene.size

    def in_mirror_image(self, index: int, within: float) -> tuple[dict[str, Array], Array]:
        scene = drawn(self.session, self.search, index, self.rng, margin=_MIRRORED_MARGIN)
        height, width = scene.image.shape[:2]
        if self.rng.random() < _LEFT_RIGHT_SHARE:
            image, labels = scene.image[:, ::-1], width - 1 - scene.points.conj()
        else:
            image, labels = scene.image[::-1], 1j * (height - 1) + scene.points.conj()
        seen, points = self._search(image, _SMALLEST_MIRRORED * scene.size)
        to_nearest = abs(points[:, None, :] - labels[:, None]).min(axis=2) / scene.size
        is_wrong = np.quantile(to_nearest, _SYMMETRIC_QUANTILE, axis=1) > within
        # If one fit is good, the picture shows the object, and the others are only poor fits to it.
        return seen, np.full(len(points), np.inf if is_wrong.all() else np.nan)

    def _search(self, image: Array, min_size: float) -> tuple[dict[str, Array], Array]:
        seen = self.observer.from_candidates(image, _CANDIDATES, min_size)
        return seen, as_complex(seen["points"].reshape(-1, self.session.basis.n_points, 2))
