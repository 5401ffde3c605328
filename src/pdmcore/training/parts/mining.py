"""Fits on objects, and on whatever the search mistakes for them: hard negative mining.

Fits from random places would be too easy to tell from the object, so the wrong ones here start
from the detector's own best candidates. The constants were chosen on splits of the trials'
training images.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from enum import IntEnum, auto
from typing import TypeAlias

import numpy as np

from pdmcore import _core
from pdmcore._base.arrays import Array
from pdmcore.training.augment.backgrounds import random_background, random_lines
from pdmcore.training.augment.crops import CONTEXT
from pdmcore.training.augment.examples import Rendering
from pdmcore.training.augment.occluders import Occluder
from pdmcore.training.augment.starts import box_starts
from pdmcore.training.parts.search import TrainedSearch
from pdmcore.training.parts.session import Session
from pdmcore.training.states import as_complex, as_pairs


class Scene(IntEnum):
    PLAIN = auto()  # an object, fitted from a box
    OCCLUDED = auto()  # the same, with large parts hidden
    SEARCHED = auto()  # an object and its surroundings, fitted from the detector's candidates
    MIRRORED = auto()  # the same for its mirror image, which the model is not meant to find
    EMPTY = auto()  # no object


_SCENES = {
    Scene.PLAIN: 500,
    Scene.OCCLUDED: 400,
}
_MIRRORED = 200  # however few the photos are, as nothing else is so like the object
# Each further photo brings surroundings that are worth searching.
_SEARCHED_PER_PHOTO = 0.5
_SEARCHED_RANGE = (60, 400)
_EMPTY_PER_PHOTO = 2
_EMPTY_RANGE = (300, 1000)
_LINES_SHARE = 0.2  # of the empty scenes
_CANDIDATES = 6  # fitted in each scene that is searched
_SMALLEST_IN_EMPTY = 0.2  # the smallest candidate, as a share of the picture's shorter side
_SMALLEST_NEAR_OBJECT = 0.3  # as a share of the object's size
_SMALLEST_MIRRORED = 0.7
_LEFT_RIGHT_SHARE = 0.7  # of the mirror images; the rest are flipped top to bottom

_PIXELS_PER_SAMPLE = 1.4
_LARGEST_WIDTH = 240  # pixels across the object
_MARGIN = 0.35  # round an object whose surroundings are not searched, as a share of its size
_SMALL_SHARE = 0.4  # of the objects, which are drawn smaller than the steps would like
_SMALLEST_ZOOM = 0.37
_MOST_OCCLUDERS = 2
_OCCLUDER_RADIUS_RANGE = (0.1, 0.3)  # as a share of the object's size

# A fit to a mirror image is as good as any if this share of the labels has a fitted point within
# this share of the object's size. The object is then symmetric.
_SYMMETRIC_QUANTILE = 0.9
_SYMMETRIC_WITHIN = 0.05
_SYMMETRIC_SHARE = 1 / 3  # of the mirror images; a hand's are all but never fitted so well

_Observed: TypeAlias = tuple[Array, Array, Array]  # the descriptors, cues and errors of some fits


@dataclass(frozen=True, kw_only=True)
class MinedFits:
    """One row for each fit."""

    scenes: Array  # (fits,) of Scene
    folds: Array  # (fits,)
    descriptors: Array  # (fits, values) that the judge read
    cues: Array  # (fits, cues) from the judge's experts
    errors: Array  # (fits,) the mean, as a share of the object's size; inf: no object; NaN: unknown


def mine_fits(
    session: Session,
    search: TrainedSearch,
    models: Sequence[_core.Model],
    kept: Array,
    rng: np.random.Generator,
) -> MinedFits:
    """Has each fold model, which needs a detector, work on scenes from its own fold.

    `kept` are the indices of the descriptors' values that are wanted.
    """
    counts = {scene: session.scaled(count) for scene, count in _SCENES.items()}
    n_photos = len(session.data)
    counts[Scene.SEARCHED] = int(np.clip(_SEARCHED_PER_PHOTO * n_photos, *_SEARCHED_RANGE))
    counts[Scene.EMPTY] = int(np.clip(_EMPTY_PER_PHOTO * n_photos, *_EMPTY_RANGE))
    # An object that is too round for turned starts is too like its mirror image to refuse that.
    if session.data.mirror is None and not session.basis.model.reflect and search.turned_starts:
        counts[Scene.MIRRORED] = session.pared(_MIRRORED)
    scenes = [scene for scene, count in counts.items() for _ in range(count)]
    chosen = session.examples.pick(len(scenes), rng)
    points, rotations = session.examples.points[chosen], session.rotations[chosen]
    starts = box_starts(session.basis, points, rotations, rng, turned=search.turned_starts)
    miners = [_core.Miner(model) for model in models]
    folds = session.folds[chosen]

    def mine(number: int, rng: np.random.Generator) -> MinedFits:
        miner = _SceneMiner(session, search, miners[folds[number]], rng)
        descriptors, cues, errors = miner.mine(scenes[number], chosen[number], starts[[number]])
        return MinedFits(
            scenes=np.full(len(errors), scenes[number]),
            folds=np.full(len(errors), folds[number]),
            descriptors=descriptors[:, kept],
            cues=cues,
            errors=errors,
        )

    mined = session.workers.map_random(mine, len(scenes), rng, "learning to find")
    mirrored = [fits for fits, scene in zip(mined, scenes, strict=True) if scene == Scene.MIRRORED]
    _excuse_if_symmetric(mirrored)
    columns = {
        field.name: np.concatenate([getattr(fits, field.name) for fits in mined])
        for field in fields(MinedFits)
    }
    return MinedFits(**columns)


def _excuse_if_symmetric(mirrored: list[MinedFits]) -> None:
    """An object that is found in many of its mirror images is in all of them, found or not."""
    found = [fits for fits in mirrored if np.isnan(fits.errors).any()]
    if len(found) > _SYMMETRIC_SHARE * len(mirrored):
        for fits in mirrored:
            fits.errors[:] = np.nan


class _SceneMiner:
    def __init__(
        self,
        session: Session,
        search: TrainedSearch,
        miner: _core.Miner,
        rng: np.random.Generator,
    ) -> None:
        self._session = session
        self._search = search
        self._miner = miner
        self._rng = rng

    def mine(self, scene: Scene, index: int, start: Array) -> _Observed:
        """The fits in a scene that is made from this example. `start` is a state from a box."""
        if scene == Scene.EMPTY:
            return self._in_empty()
        if scene == Scene.MIRRORED:
            return self._in_mirror_image(index)
        return self._on_object(scene, index, start)

    def _in_empty(self) -> _Observed:
        make = random_lines if self._rng.random() < _LINES_SHARE else random_background
        image = make(self._session.examples.photos.thumbnails, self._rng)
        image = np.rot90(image, int(self._rng.integers(4)))
        min_size = _SMALLEST_IN_EMPTY * min(image.shape[:2])
        _, descriptors, cues = self._miner.from_candidates(image, _CANDIDATES, min_size)
        return descriptors, cues, np.full(len(descriptors), np.inf)

    def _on_object(self, scene: Scene, index: int, start: Array) -> _Observed:
        examples, basis = self._session.examples, self._session.basis
        occluders = self._occluders(index) if scene == Scene.OCCLUDED else []
        rendering = self._draw(index, occluders, CONTEXT if scene == Scene.SEARCHED else _MARGIN)
        size = rendering.zoom * basis.extent
        if scene == Scene.SEARCHED:
            min_size = _SMALLEST_NEAR_OBJECT * size
            points, descriptors, cues = self._miner.from_candidates(
                rendering.image, _CANDIDATES, min_size
            )
        else:
            in_image = as_pairs(basis.points(rendering.place(start))[0])
            points, descriptors, cues = self._miner.from_start(rendering.image, in_image)
        distances = abs(as_complex(points) - rendering.to_image(examples.points[index]))
        return descriptors, cues, distances.mean(axis=1) / size

    def _in_mirror_image(self, index: int) -> _Observed:
        rendering = self._draw(index, [], _MARGIN)
        size = rendering.zoom * self._session.basis.extent
        labels = rendering.to_image(self._session.examples.points[index])
        height, width = rendering.image.shape[:2]
        if self._rng.random() < _LEFT_RIGHT_SHARE:
            image, labels = rendering.image[:, ::-1], width - 1 - labels.conj()
        else:
            image, labels = rendering.image[::-1], 1j * (height - 1) + labels.conj()
        points, descriptors, cues = self._miner.from_candidates(
            image, _CANDIDATES, _SMALLEST_MIRRORED * size
        )
        to_nearest = abs(as_complex(points)[:, None, :] - labels[:, None]).min(axis=2)
        is_wrong = np.quantile(to_nearest, _SYMMETRIC_QUANTILE, axis=1) > _SYMMETRIC_WITHIN * size
        # If one fit is good, the picture shows the object, and the others are only poor fits to it.
        return descriptors, cues, np.full(len(points), np.inf if is_wrong.all() else np.nan)

    def _draw(self, index: int, occluders: list[Occluder], margin: float) -> Rendering:
        largest = _LARGEST_WIDTH / self._session.basis.extent
        scale = min(_PIXELS_PER_SAMPLE * self._search.finest_scale, largest)
        if self._rng.random() < _SMALL_SHARE:
            scale *= _SMALLEST_ZOOM ** self._rng.random()
        return self._session.examples.draw(
            index,
            scale=scale,
            margin=margin,
            rng=self._rng,
            occluders=occluders,
            colour=self._search.reads_colour,
        )

    def _occluders(self, index: int) -> list[Occluder]:
        return [
            self._session.examples.random_occluder(index, _OCCLUDER_RADIUS_RANGE, self._rng)
            for _ in range(self._rng.integers(1, _MOST_OCCLUDERS + 1))
        ]
