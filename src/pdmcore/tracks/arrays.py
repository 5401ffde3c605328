"""The objects of a whole recording, as arrays."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.io.records import Scheme

ABSENT = -1
"""The id where there is no object."""


@dataclass(kw_only=True, eq=False, repr=False)
class TrackArrays:
    """The arrays of `Tracks`, which describes them. Readers and writers need only this part."""

    times: Array
    points: Array
    confidence: Array
    uncertainty: Array
    visibility: Array
    mended: Array
    ids: Array
    depth: Array | None = None
    attributes: dict[str, Array] = field(default_factory=dict)
    names: list[str] | None = None
    scheme: Scheme = field(default_factory=Scheme)
    video: Path | None = None

    def __len__(self) -> int:
        return len(self.times)

    def __repr__(self) -> str:
        frames, objects, points, _ = self.points.shape
        return f"<Tracks: {frames} frames, {objects} objects, {points} points>"

    @property
    def point_names(self) -> list[str] | None:
        """The names of the model's points, or None if they have none."""
        return self.scheme.point_names

    @property
    def present(self) -> Array:
        """Whether there is an object, (frames, objects)."""
        return np.asarray(self.ids != ABSENT)

    @property
    def likelihood(self) -> Array:
        """The chance that each point is right and in view, (frames, objects, points)."""
        return np.asarray(self.confidence[..., None] * self.visibility)

    @property
    def object_names(self) -> list[str]:
        """The objects' `names`, or else individual1, individual2 and so on."""
        return self.names or [f"individual{at + 1}" for at in range(self.ids.shape[1])]

    def measures(self) -> list[Array]:
        """The arrays of numbers, each of which begins with (frames, objects)."""
        optional = [] if self.depth is None else [self.depth]
        usual = [self.points, self.confidence, self.uncertainty, self.visibility]
        return [*usual, *optional, *self.attributes.values()]

    def put(self, frame: int, column: int, id: int, fit: Any) -> None:
        """Enters a `Fit`, or anything else that has its fields."""
        values = [fit.points, fit.confidence, fit.uncertainty, fit.visibility]
        if self.depth is not None:
            values.append(np.nan if fit.depth is None else fit.depth)
        if self.attributes:
            values += [fit.attributes.get(name, np.nan) for name in self.attributes]
        for array, value in zip(self.measures(), values, strict=True):
            array[frame, column] = value
        self.ids[frame, column] = id
        self.mended[frame, column] = False

    def clear(self, frames: int | slice, column: int) -> None:
        """Makes an object absent."""
        for array in self.measures():
            array[frames, column] = np.nan
        self.ids[frames, column] = ABSENT
        self.mended[frames, column] = False

    def swap(self, first: int, second: int, start: int = 0) -> None:
        """Exchanges two objects, by their columns, from the frame `start` on."""
        for array in (*self.measures(), self.mended, self.ids):
            array[start:, [first, second]] = array[start:, [second, first]]
        if self.ids.max() < self.ids.shape[1]:  # Each column keeps an id of its own.
            for column in (first, second):
                self.ids[start:, column][self.present[start:, column]] = column

    def runs(self, column: int) -> Iterator[slice]:
        """Each unbroken stretch of frames in which one id is in a column."""
        ids = self.ids[:, column]
        edges = np.flatnonzero(np.diff(ids, prepend=ABSENT, append=ABSENT)).tolist()
        for start, stop in pairwise(edges):
            if ids[start] != ABSENT:
                yield slice(start, stop)

    @classmethod
    def empty(
        cls,
        frames: int,
        objects: int,
        points: int,
        *,
        has_depth: bool = False,
        attributes: Sequence[str] = (),
    ) -> Self:
        """Arrays of this size in which every object is absent."""

        def blank(*shape: int) -> Array:
            return np.full((frames, objects, *shape), np.nan, np.float32)

        return cls(
            times=np.full(frames, np.nan),
            points=blank(points, 2),
            confidence=blank(),
            uncertainty=blank(points),
            visibility=blank(points),
            mended=np.zeros((frames, objects), bool),
            ids=np.full((frames, objects), ABSENT, np.int32),
            depth=blank(points) if has_depth else None,
            attributes={name: blank() for name in attributes},
        )

    def resize(self, frames: int) -> None:
        """Cuts the arrays, or adds empty frames, in place. No view of them may be in use."""
        known = len(self)
        for array in (self.times, self.ids, self.mended, *self.measures()):
            array.resize((frames, *array.shape[1:]), refcheck=False)
        self.times[known:] = np.nan
        for column in range(self.ids.shape[1]):
            self.clear(slice(known, None), column)
