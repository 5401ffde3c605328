"""What every trained model can do, whichever fitter it is."""

import inspect
import math
import os
from collections.abc import Iterable
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import cached_property, partial
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from pdmcore import _core, ready
from pdmcore._base.arrays import ImageLike, PathLike
from pdmcore._base.batch import map_with
from pdmcore._base.boxes import bounding_box
from pdmcore._base.checks import as_number, check_count
from pdmcore._base.files import whole_file
from pdmcore._base.warnings import warn
from pdmcore.data.contour import Contour
from pdmcore.errors import FormatError, InputError, InputTypeError
from pdmcore.model.arguments import (
    Detector,
    Pins,
    as_box,
    as_flag,
    as_frame,
    as_list,
    as_pins,
    as_start,
    detected_boxes,
)
from pdmcore.model.file import Contents, Exact, encode
from pdmcore.model.fit import Finds, Fit, FitLayout
from pdmcore.shape.model import ShapeModel

# Each worker gets about this many batches: enough to even out, few enough to cost nothing.
_BATCHES_PER_WORKER = 8
_MOST_JOBS = 4096  # threads; more is surely a mistake
# The most objects that `find` gives unless it is told otherwise.
_DEFAULT_MAX_OBJECTS = 16


class Model:
    """A trained fitter. Immutable, picklable, and safe to use from many threads at once.

    Get one from `pdmcore.load`, `pdmcore.train`, or a fitter's own `train`. A fit releases the GIL.

    Attributes:
        kind: "cascade", "network", "asm" or "aam".
        n_points: the number of landmarks.
        has_depth: whether its fits have a `depth`.
        attribute_names: the keys of its fits' `attributes`.
        contours: which points form curves.
        mirror: the order of the points after a left-right flip, or None.
        point_names: the name of each point, or None.
        training: facts about its training. "choice" says why `pdmcore.train` took this fitter.
            "like_these" and "new_subject" are the figures on held-out pictures of the same
            subjects, and of other subjects or videos. Each is None or a dict, in pixels: what was
            "held_out"; with no box, the share "found" and its "found_error"; from boxes, "error",
            "median", "failures" and "variance_share"; and the median "object_size". Labels with
            scales add "error_scaled", "found_error_scaled" and "scale_unit". "held_out_error" and
            the other keys that begin so repeat the stricter of the two, and are all that a file of
            format 1 or 2 has.
        credits: what must go with it to others, such as the licences of its sources; or "".
    """

    kind: ClassVar[str]

    def __init__(self, file: bytes | Contents) -> None:
        """Takes the contents of a model file."""
        self._contents = file if isinstance(file, Contents) else Contents(file)
        self._file = self._contents.file
        self._core = _core.Model(self._contents.checked)
        try:
            about = self._contents.about
            self.contours = [Contour(points, closed) for points, closed in about["contours"]]
            self.mirror = None if about["mirror"] is None else tuple(map(int, about["mirror"]))
            self.point_names: list[str] | None = about["point_names"]
            self.training: dict[str, Any] = about["training"]
            self.credits = str(about.get("credits", ""))
        except (LookupError, TypeError, ValueError, RecursionError) as error:
            raise FormatError(f"the model file's description is damaged: {error!r}") from error
        n_modes, self.n_points, _ = self._contents.group("shape")["modes"].shape
        self.has_depth = self._core.has_depth()
        self.attribute_names = tuple(
            name.decode(errors="replace") for name in self._core.attributes()
        )
        self._layout = FitLayout(self.n_points, n_modes, self.has_depth, self.attribute_names)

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
        image: ImageLike,
        box: ArrayLike | None = None,
        *,
        start: ArrayLike | None = None,
        pinned: Pins | None = None,
        angle: float | None = None,
        rotate: bool = False,
        channels: str = "bgr",
        deadline: float | None = None,
        history: bool = False,
    ) -> Fit:
        """Finds the landmarks of one object, from either a box or a start.

        Args:
            image: an array (grey, BGR or BGRA), which is read in place; a PIL image or a path.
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
        if rotate is not False or history is not False:  # a fit is short enough for checks to count
            rotate = as_flag("rotate", rotate)
            history = as_flag("history", history)
        if deadline is not None or angle is not None:
            deadline = as_number("deadline", deadline)
            angle = as_number("angle", angle)
        sides = points = None
        if start is None:
            near = sides = as_box(box)
        elif angle is not None or rotate:
            raise InputError("angle= and rotate= go with a box; a start has its own rotation")
        else:
            points = as_start(start, self.n_points)
            near = bounding_box(points)
        pixels, rgb = as_frame(image, channels, near)
        pins = () if pinned is None else as_pins(pinned, self.n_points)
        # Keywords would take the binding a microsecond.
        values = self._core.fit(pixels, rgb, sides, points, pins, deadline, angle, rotate, history)
        return Fit(values, self._layout)

    def find(
        self,
        image: ImageLike,
        *,
        max_objects: int | None = None,
        rotate: bool = False,
        min_size: float | None = None,
        min_confidence: float | None = None,
        detector: Detector | None = None,
        channels: str = "bgr",
        deadline: float | None = None,
    ) -> Finds:
        """Finds and fits the objects in an image, best first; [] if there are none.

        Args:
            max_objects: the most to give. The list's `truncated` says whether there were more. By
                default 16, with a warning if there were.
            rotate: search every rotation, not just those seen in training.
            min_size: the longer side of the smallest object, in pixels. By default a tenth of the
                image's shorter side, or less if the training images showed smaller objects.
            min_confidence: give the fits with at least this confidence; 0 gives the best guesses,
                however poor. By default, those with a chance of 0.7 that they lie on an object.
            detector: your own, from an image to boxes. Fitting confirms each box.
            deadline: seconds allowed, after which those found so far are given, and the list is
                `truncated`. Large objects are looked for first.
        """
        limit = _DEFAULT_MAX_OBJECTS if max_objects is None else max_objects
        pixels, rgb = as_frame(image, channels)
        found, truncated = self._core.find(
            pixels,
            rgb=rgb,
            max_objects=check_count("max_objects", limit, 1, _core.MAX_OBJECTS),
            rotate=as_flag("rotate", rotate),
            min_size=as_number("min_size", min_size),
            min_confidence=as_number("min_confidence", min_confidence),
            candidates=None if detector is None else detected_boxes(detector, pixels),
            deadline=as_number("deadline", deadline),
        )
        if truncated and len(found) == limit and max_objects is None:
            warn(
                f"there are more than {limit} objects, and only the best {limit} are given: "
                f"set max_objects=, up to {_core.MAX_OBJECTS}"
            )
        return Finds((Fit(values, self._layout) for values in found), truncated)

    def fit_many(
        self,
        images: Iterable[ImageLike],
        boxes: Iterable[ArrayLike] | None = None,
        *,
        starts: Iterable[ArrayLike] | None = None,
        jobs: int | None = None,
        executor: Executor | None = None,
        **options: Any,
    ) -> list[Fit]:
        """`fit` for each image with its box or start, in order; `options` apply to every fit.

        The work runs on `jobs` threads, by default one for each core, or on `executor`.
        """
        if (boxes is None) == (starts is None):
            raise InputError("give either boxes= or starts=, one for each image")
        if executor is not None and not hasattr(executor, "submit"):
            raise InputTypeError(f"executor must be an Executor, not {type(executor).__name__}")
        if unknown := options.keys() - _FIT_OPTIONS:
            raise InputTypeError(
                f"fit_many has no option {min(unknown)!r}; it has {', '.join(sorted(_FIT_OPTIONS))}"
            )
        key = "box" if starts is None else "start"
        places = as_list("boxes", boxes) if starts is None else as_list("starts", starts)
        pictures = as_list("images", images)
        if len(pictures) != len(places):
            raise InputError(f"there are {len(pictures)} images, but {len(places)} to start from")
        workers = (
            (os.cpu_count() or 1) if jobs is None else check_count("jobs", jobs, 1, _MOST_JOBS)
        )
        pairs = list(zip(pictures, places, strict=True))
        size = max(1, math.ceil(len(pairs) / (_BATCHES_PER_WORKER * workers)))
        batches = [pairs[first : first + size] for first in range(0, len(pairs), size)]
        work = partial(self._fit_batch, key, options)
        with ThreadPoolExecutor(workers) as threads:
            return [fit for fits in map_with(work, batches, executor or threads) for fit in fits]

    def _fit_batch(self, key: str, options: dict[str, Any], pairs: list[Any]) -> list[Fit]:
        # Ready pixels cross the binding together: taking the GIL back after each of such short
        # fits would keep the threads waiting for each other.
        frames = [image for image, _ in pairs]
        ready = all(isinstance(a, np.ndarray) and a.dtype == np.uint8 for a in frames)
        if key != "box" or options or not ready:
            return [self.fit(image, **{key: place}, **options) for image, place in pairs]
        packed = self._core.fit_boxes(frames, [as_box(box) for _, box in pairs])
        return [Fit(values, self._layout) for values in packed]

    def published(self, credits: str | None = None) -> Self:
        """The same fitter, fit to be passed on: it does not tell which pictures it learned from.

        It has no fingerprints of them, and no names of their groups.

        Args:
            credits: text to store in its file, in place of the `credits` that it has.
        """
        if not isinstance(credits, str | None):
            raise InputTypeError(f"credits must be text, not {type(credits).__name__}")
        old = self._contents.about
        about = old | {"training": _anonymous(self.training)}
        if credits is not None:
            about["credits"] = credits
        if about == old:
            return self
        return type(self)(encode(Exact(self._contents.group()), self.kind, about))

    def to_bytes(self) -> bytes:
        """The contents of the model's file."""
        return self._file

    def save(self, path: PathLike) -> None:
        """Writes the model file, whole or not at all."""
        ready.refuse_as_output(path)
        with whole_file(path) as draft:
            draft.write_bytes(self._file)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._file,)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.n_points} points, {self._layout.n_modes} modes>"


def _anonymous(training: dict[str, Any]) -> dict[str, Any]:
    """A training's facts, without those that identify its pictures."""
    facts = {
        name: _anonymous(value) if isinstance(value, dict) else value
        for name, value in training.items()
        if name != "fingerprints"
    }
    if "held_out" in facts:  # The groups' names end the sentence, in brackets.
        facts["held_out"] = str(facts["held_out"]).partition(" (")[0]
    return facts


_FIT_OPTIONS = set(inspect.signature(Model.fit).parameters) - {"self", "image", "box", "start"}
