"""The point distribution model: a shape is `pose.apply(mean + parameters @ modes)`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pdmcore.arrays import Array
from pdmcore.errors import FormatError, InputError
from pdmcore.shape.alignment import find_mirrored, fit_pose
from pdmcore.shape.components import Components, analyse, fill_missing
from pdmcore.shape.pose import Pose
from pdmcore.shape.samples import Samples, as_points, check_alignable

RESTRICTIONS = ("sigma", "observed", "soft")
DEFAULT_VARIANCE = 0.95
# Fewer mirrored shapes than this share are more likely slips in labelling than a second handedness.
LEAST_MIRRORED_SHARE = 0.02


@dataclass(frozen=True, eq=False, repr=False)
class ShapeModel:
    """A linear model of 2-D or 3-D shape. Immutable; make one with `train`.

    Methods that take points or parameters take one shape or a batch with a leading axis.

    Attributes:
        mean: (points, dims); centred, of unit centroid size, in the labels' average orientation.
        modes: (k, points, dims); orthonormal, and orthogonal to any similarity of the mean.
        variances: (k,), of each mode's parameter, falling.
        limits: (k, 2), the lowest and highest value of each parameter.
        restriction: "sigma" or "observed" clip at the limits; "soft" yields beyond them.
        reflect: whether poses may be mirrored.
        noise_variance: what the modes leave out, per coordinate of the mean.
    """

    mean: Array
    modes: Array
    variances: Array
    limits: Array
    restriction: str
    reflect: bool
    noise_variance: float

    def __post_init__(self) -> None:
        for name in ("mean", "modes", "variances", "limits"):
            array = np.array(getattr(self, name), dtype=float, order="C")
            array.flags.writeable = False
            object.__setattr__(self, name, array)

    @classmethod
    def train(
        cls,
        data: Any,
        *,
        variance: float | None = None,
        n_modes: int | None = None,
        max_error: float | None = None,
        restriction: str = "sigma",
        sigmas: float = 3.0,
        reflect: bool | None = None,
    ) -> "ShapeModel":
        """Builds the model of a Dataset or an array (n, points, dims); NaN is a missing point."""
        samples = Samples.of(data)
        mirrored = find_mirrored(samples.shapes, reflect)
        components = analyse(samples.shapes, mirrored)
        available = len(components.variances)
        count = components.count_for(variance or DEFAULT_VARIANCE) if n_modes is None else n_modes
        if count > available:
            raise InputError(f"{count} modes were asked for, but these shapes have {available}")
        variances = components.variances[:count]
        return cls(
            components.mean,
            components.modes[:count].reshape(count, *components.mean.shape),
            variances,
            np.sqrt(variances)[:, None] * [-sigmas, sigmas],
            restriction,
            bool(mirrored.mean() >= LEAST_MIRRORED_SHARE) if reflect is None else reflect,
            components.noise_beyond(count),
        )

    @property
    def n_modes(self) -> int:
        """The number of modes."""
        return len(self.variances)

    def decompose(self, points: ArrayLike) -> tuple[Array, Pose]:
        """The parameters (k,), not restricted, and the pose that come nearest to (points, dims)."""
        shapes, single = self._batch(points)
        shapes = self._filled(shapes)
        pose = fit_pose(shapes, self.mean, None if self.reflect else False)
        offsets = (pose.invert(shapes) - self.mean).reshape(len(shapes), self.mean.size)
        parameters = offsets @ self._components.modes.T
        return (parameters[0], pose[0]) if single else (parameters, pose)

    def instance(self, parameters: ArrayLike = (), pose: Pose | None = None) -> Array:
        """The shape (points, dims) for `parameters`, of which those left off are 0."""
        points = self.mean + np.tensordot(self._parameters(parameters), self.modes, axes=1)
        return points if pose is None else pose.apply(points)

    def restrict(self, parameters: ArrayLike) -> Array:
        """Brings parameters within the limits, as the fitters do.

        Under "soft", an excess e over a limit becomes s e / (s + |e|), for a mode of deviation s.
        """
        given = self._parameters(parameters)
        clipped = np.clip(given, self.limits[:, 0], self.limits[:, 1])
        if self.restriction != "soft":
            return clipped
        excess, deviations = given - clipped, np.sqrt(self.variances)
        return np.asarray(clipped + deviations * excess / (deviations + abs(excess)))

    def project(self, points: ArrayLike) -> Array:
        """The nearest valid shape to (points, dims), in the same frame."""
        parameters, pose = self.decompose(points)
        return self.instance(self.restrict(parameters), pose)

    def complete(self, points: ArrayLike) -> Array:
        """(points, dims) with each NaN point replaced by its most likely position."""
        shapes, single = self._batch(points)
        return self._filled(shapes)[0] if single else self._filled(shapes)

    def to_arrays(self) -> dict[str, Array]:
        """The model as named numeric arrays, for a model file."""
        return {
            "mean": self.mean,
            "modes": self.modes,
            "variances": self.variances,
            "limits": self.limits,
            "restriction": np.array([RESTRICTIONS.index(self.restriction)], dtype=np.int32),
            "reflect": np.array([self.reflect], dtype=np.int32),
            "noise_variance": np.array([self.noise_variance]),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "ShapeModel":
        """The inverse of `to_arrays`."""
        try:
            count = len(arrays["variances"])
            return cls(
                arrays["mean"],
                arrays["modes"].reshape(count, *arrays["mean"].shape),
                arrays["variances"],
                arrays["limits"].reshape(count, 2),
                RESTRICTIONS[int(arrays["restriction"].item())],
                bool(arrays["reflect"].item()),
                float(arrays["noise_variance"].item()),
            )
        except (LookupError, ValueError, TypeError) as error:
            raise FormatError(f"the shape model's arrays are damaged: {error!r}") from error

    def __repr__(self) -> str:
        points, dims = self.mean.shape
        return f"<ShapeModel: {points} points in {dims}-D, {self.n_modes} modes>"

    @property
    def _components(self) -> Components:
        return Components(self.mean, self.modes.reshape(-1, self.mean.size), self.variances)

    def _filled(self, shapes: Array) -> Array:
        handedness = None if self.reflect else False
        return fill_missing(shapes, self._components, self.noise_variance, handedness)

    def _batch(self, points: ArrayLike) -> tuple[Array, bool]:
        shapes = as_points(points)
        if shapes.shape[-2:] != self.mean.shape or shapes.ndim > 3 or not shapes.size:
            raise InputError(f"this model's shapes are {self.mean.shape}, not {shapes.shape}")
        batch = shapes.reshape(-1, *self.mean.shape)
        check_alignable(batch)
        return batch, shapes.ndim == 2

    def _parameters(self, parameters: ArrayLike) -> Array:
        given = np.atleast_1d(np.asarray(parameters, dtype=float))
        spare = self.n_modes - given.shape[-1]
        if spare < 0:
            raise InputError(f"{given.shape[-1]} parameters were given for {self.n_modes} modes")
        return np.pad(given, [(0, 0)] * (given.ndim - 1) + [(0, spare)]) if spare else given
