"""What the training of every fitter starts from: checked labels, examples and a shape model."""

import warnings
from typing import Any

import numpy as np

from pdmcore import _core
from pdmcore.dataset import Dataset
from pdmcore.errors import InputError, InputTypeError
from pdmcore.label_checks import check_labels
from pdmcore.shape.model import ShapeModel
from pdmcore.train.examples import Examples
from pdmcore.train.space import Space, as_complex, as_pairs
from pdmcore.train.starts import choose_orientations
from pdmcore.training_options import Options

LEAST_SAMPLES = 5
# By default the modes leave out this share of the object's size, per point, up to this many modes.
_SHAPE_DETAIL = 0.0012
MOST_MODES = 76
_MOST_WARNINGS = 10


class Session:
    """One training run.

    Attributes:
        space: the shape model that the fitter will drive.
        detailed: one that follows the labels closely, for sampling images at them. It is the same
            unless the options limit the modes.
        orientations: the turns and mirrorings that fits start from.
        turns: how far each example was turned from the nearest of those, in radians.
    """

    def __init__(
        self,
        data: Dataset,
        options: Options,
        *,
        examples: int,
        colour: bool,
        most_modes: int = MOST_MODES,
    ) -> None:
        _check(data)
        self.data, self.options = data, options
        self.rng = np.random.default_rng(options.seed)
        chosen = self._chosen_shape_model()
        self.examples = Examples(
            data,
            count=examples,
            colour=colour,
            reflect=options.reflect,
            rng=self.rng,
            progress=options.progress,
        )
        self.detailed = Space(self._detailed_shape_model(most_modes))
        self.space = self.detailed if chosen is None else Space(self._same_handed(chosen))

        poses = self.examples.poses
        # The examples' frame and the fitter's differ by a small turn, or a half turn at a tie.
        offset = np.angle(self.examples.base.mean @ self.space.mean.conj())
        angles = poses.angle + np.where(poses.mirrored, -offset, offset)
        self.orientations, turns = choose_orientations(
            angles, poses.mirrored, self.space.model.reflect
        )
        self.turns = self.examples.of_sources(np.where(poses.mirrored, -turns, turns)) - offset

    def _shape_options(self) -> dict[str, Any]:
        return {"restriction": self.options.restriction, "sigmas": self.options.sigmas}

    def _chosen_shape_model(self) -> ShapeModel | None:
        """The model of the labels as they are, if the options ask for a particular one."""
        options = self.options
        sizes: dict[str, Any] = {
            name: getattr(options, name) for name in ("variance", "n_modes", "max_error")
        }
        if all(size is None for size in sizes.values()):
            if options.restriction != "observed":
                return None
            sizes["variance"] = 0.995
        model = ShapeModel.train(
            self.data, reflect=options.reflect, **sizes, **self._shape_options()
        )
        if model.n_modes > _core.MAX_MODES:
            raise InputError(f"a fitter can have {_core.MAX_MODES} modes, not {model.n_modes}")
        return model

    def _same_handed(self, model: ShapeModel) -> ShapeModel:
        """The model, mirrored if it took the other side of an even mix than the examples did."""
        mean, ours = as_complex(model.mean), self.examples.base.mean
        if abs(mean @ ours) <= abs(mean @ ours.conj()):
            return model
        flipped = {name: getattr(model, name) * (-1, 1) for name in ("mean", "modes")}
        return ShapeModel.from_arrays(model.to_arrays() | flipped)

    def _detailed_shape_model(self, most_modes: int) -> ShapeModel:
        """A model of the bent examples, which can follow shapes that a few labels do not span."""
        examples = self.examples
        options = self._shape_options()
        if options["restriction"] == "observed":  # that is for the labels as they are
            options["restriction"] = "soft"
        shapes = as_pairs(examples.points[:20000])
        model = ShapeModel.train(shapes, variance=1.0, reflect=False, **options)
        left_out = np.sqrt(np.cumsum(model.variances[::-1])[::-1] / shapes.shape[1])
        count = min(int((left_out > _SHAPE_DETAIL * examples.extent).sum()), most_modes)
        arrays = model.truncate(count).to_arrays()
        arrays["reflect"] = np.array([examples.base.model.reflect], np.int32)
        return ShapeModel.from_arrays(arrays)


def _check(data: Dataset) -> None:
    if not isinstance(data, Dataset):
        raise InputTypeError(f"training needs a pdmcore.Dataset, not {type(data).__name__}")
    count, points, dims = data.shapes.shape
    if count < LEAST_SAMPLES:
        raise InputError(f"training needs {LEAST_SAMPLES} labelled images or more, not {count}")
    if dims != 2:
        raise InputError("a fitter works on 2-D landmarks, and these are 3-D")
    if not 3 <= points <= _core.MAX_POINTS:
        raise InputError(
            f"a fitter needs from 3 to {_core.MAX_POINTS} points a shape, not {points}"
        )
    for index in range(count):
        if not data.has_image(index):
            data.image(index)  # raises, naming what is missing
    findings = check_labels(data)
    for finding in findings[:_MOST_WARNINGS]:
        warnings.warn(str(finding), stacklevel=5)
    if len(findings) > _MOST_WARNINGS:
        warnings.warn(f"{len(findings) - _MOST_WARNINGS} more samples look wrong", stacklevel=5)
