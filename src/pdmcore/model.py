"""What every trained model can do, whichever fitter it is."""

import os
from collections.abc import Iterable
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import cached_property, partial
from typing import Any, ClassVar

import numpy as np

from pdmcore import _core
from pdmcore.arguments import (
    Detector,
    Pins,
    as_box,
    as_frame,
    as_number,
    as_pins,
    as_start,
    check_count,
)
from pdmcore.arrays import Box, PathLike
from pdmcore.batch import map_with
from pdmcore.contour import Contour
from pdmcore.errors import FormatError, InputError
from pdmcore.files import whole_file
from pdmcore.fit import Fit
from pdmcore.model_file import Contents
from pdmcore.shape.model import ShapeModel

# Each worker gets about this many batches: enough to even out, few enough to cost nothing.
_BATCHES_PER_WORKER = 8


class Model:
    """A trained fitter. Immutable, picklable, and safe to use from many threads at once.

    Get one from `Cascade.train`, `ASM.train`, `AAM.train` or `pdmcore.load`.

    Attributes:
        kind: "cascade", "asm" or "aam".
        n_points: the number of landmarks.
        contours, mirror, point_names: as in the Dataset that it was trained on.
        training: facts about its training, the held-out error in pixels among them.
    """

    kind: ClassVar[str]

    def __init__(self, file: bytes) -> None:
        """Takes the contents of a model file."""
        self._file = file
        self._core = _core.Model(file)
        try:
            self._contents = Contents(file)
            about = self._contents.about
            self.contours = [Contour(points, closed) for points, closed in about["contours"]]
            self.mirror: tuple[int, ...] | None = about["mirror"] and tuple(about["mirror"])
            self.point_names: list[str] | None = about["point_names"]
            self.training: dict[str, Any] = about["training"]
        except (LookupError, TypeError, ValueError, RecursionError) as error:
            raise FormatError(f"the model file's description is damaged: {error!r}") from error
        self._n_modes, self.n_points, _ = self._contents.group("shape")["modes"].shape

    @cached_property
    def shape_model(self) -> ShapeModel:
        """The point distribution model that the fitter drives."""
        return ShapeModel.from_arrays(self._contents.group("shape"))

    @property
    def has_detector(self) -> bool:
        """Whether `find` and the tracker can look for objects by themselves."""
        return bool(self._contents.group("detector"))

    def fit(
        self,
        image: Any,
        box: Box | None = None,
        *,
        start: Any = None,
        pinned: Pins | None = None,
        angle: float | None = None,
        rotate: bool = False,
        channels: str = "bgr",
        deadline: float | None = None,
        history: bool = False,
    ) -> Fit:
        """Finds the landmarks of one object, from either a box or a start.

        Args:
            image: an array (grey, BGR or BGRA; uint8 is read in place), a PIL image or a path.
            box: (left, top, right, bottom) in pixels, roughly round the landmarks.
            start: (points, 2) in pixels, at any rotation. NaN marks a point that is not known.
            pinned: point index -> (x, y). The fit passes through these, and the rest follow.
            angle: with a box, the object's turn in radians, clockwise, if it is known.
            rotate: with a box, try every rotation and not just those seen in training.
            channels: "bgr" or "rgb", the order of an array's colours.
            deadline: seconds allowed, after which the best result so far is returned.
            history: keep the points of each iteration, in `fit.history`.
        """
        if (box is None) == (start is None):
            raise InputError("give either box= or start=; find() needs neither")
        if start is None:
            near = box = as_box(box)
        elif angle is not None or rotate:
            raise InputError("angle= and rotate= go with a box; a start has its own rotation")
        else:
            start = as_start(start, self.n_points)
            near = (*np.fmin.reduce(start).tolist(), *np.fmax.reduce(start).tolist())
        pixels, rgb = as_frame(image, channels, near)
        pins = as_pins(pinned, self.n_points) if pinned else ()
        if deadline is not None or angle is not None:
            deadline, angle = as_number("deadline", deadline), as_number("angle", angle)
        values = self._core.fit(pixels, rgb, box, start, pins, deadline, angle, rotate, history)
        return Fit(values, self.n_points, self._n_modes)

    def find(
        self,
        image: Any,
        *,
        max_objects: int = 16,
        rotate: bool = False,
        min_size: float | None = None,
        detector: Detector | None = None,
        channels: str = "bgr",
    ) -> list[Fit]:
        """Finds and fits the objects in an image, best first; [] if there are none.

        Args:
            rotate: search every rotation, not just those seen in training.
            min_size: the longer side of the smallest object, in pixels. By default a tenth of the
                image's shorter side, or less if the training images showed smaller objects.
            detector: your own, from an image to boxes. Fitting confirms each box.
        """
        most = check_count("max_objects", max_objects, 1, _core.MAX_OBJECTS)
        pixels, rgb = as_frame(image, channels)
        boxes = None if detector is None else [as_box(box) for box in detector(pixels)]
        found = self._core.find(pixels, rgb, most, rotate, as_number("min_size", min_size), boxes)
        return [Fit(values, self.n_points, self._n_modes) for values in found]

    def fit_many(
        self,
        images: Iterable[Any],
        boxes: Iterable[Box] | None = None,
        *,
        starts: Iterable[Any] | None = None,
        jobs: int | None = None,
        executor: Executor | None = None,
        **options: Any,
    ) -> list[Fit]:
        """`fit` for each image with its box or start, in order; `options` apply to every fit.

        The work runs on `jobs` threads, by default one for each core, or on `executor`.
        """
        if (boxes is None) == (starts is None):
            raise InputError("give either boxes= or starts=, one for each image")
        key, given = ("box", boxes) if boxes is not None else ("start", starts)
        pictures, places = list(images), list(given if given is not None else ())
        if len(pictures) != len(places):
            raise InputError(f"there are {len(pictures)} images, but {len(places)} to start from")
        workers = (os.cpu_count() or 1) if jobs is None else check_count("jobs", jobs, 1, 4096)
        pairs = list(zip(pictures, places, strict=True))
        size = max(1, -(-len(pairs) // (_BATCHES_PER_WORKER * workers)))
        batches = [pairs[first : first + size] for first in range(0, len(pairs), size)]
        work = partial(self._fit_batch, key, options)
        with ThreadPoolExecutor(workers) as threads:
            return [fit for fits in map_with(work, batches, executor or threads) for fit in fits]

    def _fit_batch(self, key: str, options: dict[str, Any], pairs: list[Any]) -> list[Fit]:
        # Ready pixels cross the binding together: taking the GIL back after each of such short
        # fits would keep the threads waiting for each other.
        ready = all(isinstance(image, np.ndarray) and image.dtype == np.uint8 for image, _ in pairs)
        if key != "box" or options or not ready:
            return [self.fit(image, **{key: place}, **options) for image, place in pairs]
        frames = [as_frame(image, "bgr")[0] for image, _ in pairs]
        packed = self._core.fit_boxes(frames, [as_box(box) for _, box in pairs])
        return [Fit(values, self.n_points, self._n_modes) for values in packed]

    def to_bytes(self) -> bytes:
        """The contents of the model's file."""
        return self._file

    def save(self, path: PathLike) -> None:
        """Writes the model file, whole or not at all."""
        with whole_file(path) as draft:
            draft.write_bytes(self._file)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._file,)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.n_points} points, {self._n_modes} modes>"
