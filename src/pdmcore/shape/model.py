"""The point distribution model: a shape is `pose.apply(mean + parameters @ modes)`."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from pdmcore._base.arrays import Array
from pdmcore._base.checks import check_count
from pdmcore.errors import FormatError, InputError
from pdmcore.shape.alignment import find_mirrored, fit_pose
from pdmcore.shape.components import Components, analyse, fill_missing
from pdmcore.shape.distribution import Distribution
from pdmcore.shape.pose import Pose
from pdmcore.shape.posterior import Posterior, condition
from pdmcore.shape.samples import Samples, ShapeSet, as_points, check_alignable

RESTRICTIONS = ("sigma", "observed", "soft")
# The share of the variance that is customarily kept.
DEFAULT_VARIANCE = 0.95
# Fewer mirrored shapes than this share are more likely slips in labelling than a second handedness.
LEAST_MIRRORED_SHARE = 0.02


@dataclass(frozen=True, eq=False, repr=False)
class ShapeModel:
    """A point distribution model: a linear model of 2-D or 3-D shape. Make one with `train`.

    A shape is `pose.apply(mean + parameters @ modes)`. The model is immutable. Methods that take
    points or parameters take one shape or a batch with a leading axis, except for `posterior`.

    Attributes:
        mean: (points, dims); centred, of unit centroid size, in the labels' average orientation.
            So a pose's `scale` is about the object's centroid size.
        modes: (k, points, dims); orthonormal, and orthogonal to any similarity of the mean.
        variances: (k,), of each mode's parameter, largest first.
        limits: (k, 2), the lowest and highest value of each parameter.
        restriction: "sigma" and "observed" clip at the limits; "soft" yields beyond them.
        reflect: whether poses may be mirrored.
        noise_variance: what the modes leave out, per coordinate of the mean.
        distribution: each parameter's histogram, in standard deviations.
    """

    mean: Array
    modes: Array
    variances: Array
    limits: Array
    restriction: str
    reflect: bool
    noise_variance: float
    distribution: Distribution

    def __post_init__(self) -> None:
        for name in ("mean", "modes", "variances", "limits"):
            array = np.array(getattr(self, name), dtype=float, order="C")
            array.flags.writeable = False
            object.__setattr__(self, name, array)

    @classmethod
    def train(
        cls,
        data: ShapeSet,
        *,
        variance: float | None = None,
        n_modes: int | None = None,
        max_error: float | None = None,
        restriction: str = "sigma",
        sigmas: float = 3.0,
        reflect: bool | None = None,
        held_out: bool = False,
        groups: Sequence[Hashable] | None = None,
        seed: int = 0,
    ) -> "ShapeModel":
        """Builds the model of a set of shapes.

        The shapes are aligned by generalised Procrustes analysis, and projected onto the tangent
        space at their mean. Give at most one of `variance`, `n_modes` and `max_error`.

        Args:
            data: a Dataset or an array (n, points, dims). NaN is a missing point, which is
                estimated from the shape's other points.
            variance: keep the modes that hold this share of the variance; 0.95 by default.
            n_modes: keep this many modes.
            max_error: keep the fewest modes whose cross-validated maximal error, in the labels'
                units, is within this. See `estimate_model_error`.
            restriction: "sigma" clips each parameter at `sigmas` standard deviations. "soft" yields
                beyond those, as `restrict` describes. "observed" clips at the range seen in
                held-out and training shapes, widened by 5% on each side.
            sigmas: the limit under "sigma" and "soft", in standard deviations.
            reflect: whether poses may be mirrored. By default they may if the shapes fall into two
                clear mirror-image clusters, of which the smaller has 2% or more. A thin shape that
                bends either way is not taken for a mirrored one.
            held_out: take `distribution` from held-out shapes, not from the training shapes.
                `max_error` and "observed" imply it.
            groups: each shape's subject, in place of the Dataset's. A group is held out whole.
            seed: for the splits that hold shapes out.
        """
        _check_options(variance, n_modes, max_error, restriction, sigmas)
        samples = Samples.of(data, groups)
        mirrored = find_mirrored(samples.shapes, reflect)
        components = analyse(samples.shapes, mirrored)
        if held_out or max_error is not None or restriction == "observed":
            # The study needs SciPy and Numba, which loading a model must do without.
            from pdmcore.shape.model_error import estimate_model_error

            study = estimate_model_error(
                data, train_sizes=1, groups=groups, reflect=reflect, seed=seed
            )
            distribution = study.distribution
            if max_error is not None:
                n_modes = study.modes_for(max_error=max_error)
        else:
            scores = components.standard_scores(samples.shapes, mirrored)
            distribution = Distribution.of(list(scores.T), len(scores))
        count = components.count_for(variance or DEFAULT_VARIANCE) if n_modes is None else n_modes
        if count > len(components.variances):
            raise InputError(
                f"{count} modes were asked for, but these shapes have {len(components.variances)}"
            )
        distribution = distribution.first(count)
        variances = components.variances[:count]
        limits = distribution.limits() if restriction == "observed" else [-sigmas, sigmas]
        if reflect is None:
            reflect = bool(mirrored.mean() >= LEAST_MIRRORED_SHARE)
        return cls(
            mean=components.mean,
            modes=components.modes[:count].reshape(count, *components.mean.shape),
            variances=variances,
            limits=np.sqrt(variances)[:, None] * limits,
            restriction=restriction,
            reflect=bool(reflect),
            noise_variance=components.noise_beyond(count),
            distribution=distribution,
        )

    @property
    def n_modes(self) -> int:
        """The number of modes."""
        return len(self.variances)

    @property
    def compactness(self) -> Array:
        """The share of the training shapes' variance in the first 0 to k modes, (k + 1,)."""
        held = np.append(0.0, self.variances.cumsum())
        return np.asarray(held / (held[-1] + self.noise_variance * self.mean.size))

    def decompose(self, points: ArrayLike) -> tuple[Array, Pose]:
        """The parameters (k,) and the pose that come nearest to `points` (points, dims).

        The parameters are not restricted. A NaN point is first estimated, as by `complete`.
        """
        shapes, single = self._batch(points)
        shapes = self._filled(shapes)
        pose = fit_pose(shapes, self.mean, None if self.reflect else False)
        offsets = (pose.invert(shapes) - self.mean).reshape(len(shapes), self.mean.size)
        parameters = offsets @ self._components.modes.T
        return (parameters[0], pose[0]) if single else (parameters, pose)

    def instance(self, parameters: ArrayLike = (), pose: Pose | None = None) -> Array:
        """The shape (points, dims) for `parameters`, of which those left off are 0.

        Without a `pose` it lies in the mean's frame.
        """
        points = self.mean + np.tensordot(self._parameters(parameters), self.modes, axes=1)
        return points if pose is None else pose.apply(points)

    def restrict(self, parameters: ArrayLike) -> Array:
        """Brings parameters within the limits, as the fitters do.

        Under "soft", an excess `e` over a limit becomes `s * e / (s + abs(e))`, where `s` is the
        mode's standard deviation.
        """
        given = self._parameters(parameters)
        clipped = np.clip(given, self.limits[:, 0], self.limits[:, 1])
        if self.restriction != "soft":
            return clipped
        excess = given - clipped
        deviations = np.sqrt(self.variances)
        return np.asarray(clipped + deviations * excess / (deviations + abs(excess)))

    def project(self, points: ArrayLike) -> Array:
        """The nearest shape within the limits to `points` (points, dims), in the same frame."""
        parameters, pose = self.decompose(points)
        return self.instance(self.restrict(parameters), pose)

    def complete(self, points: ArrayLike) -> Array:
        """`points` (points, dims), with each NaN point replaced by its most likely position."""
        shapes, single = self._batch(points)
        return self._filled(shapes)[0] if single else self._filled(shapes)

    def posterior(
        self, points: ArrayLike, *, noise: float = 0.0, pose: Pose | None = None
    ) -> Posterior:
        """What is known of every point of one shape, given some of them.

        Args:
            points: (points, dims), in which the unknown points are NaN.
            noise: the standard deviation of each given coordinate, in its own units.
            pose: the shape's pose, if it is known. Otherwise it is estimated, which takes two
                points or more, and its uncertainty is part of the result.
        """
        given = as_points(points)
        if given.shape != self.mean.shape:
            raise InputError(f"this model's shapes are {self.mean.shape}, not {given.shape}")
        frame = self.decompose(given)[1] if pose is None else pose
        return condition(
            self._components,
            given,
            model_noise=self.noise_variance,
            label_noise=noise,
            pose=frame,
            pose_is_free=pose is None,
        )

    def log_probability(self, parameters: ArrayLike) -> float | Array:
        """The log density of `parameters` (k,). It is always finite.

        It follows each mode's smoothed histogram and not a Gaussian (Thimm and Luettin, equation
        6). The density is per standard deviation of each mode.
        """
        return self.distribution.log_density(self._parameters(parameters) / np.sqrt(self.variances))

    def sample(self, n: int = 1, *, seed: int = 0) -> Array:
        """`n` random shapes (n, points, dims) in the mean's frame.

        Each parameter is drawn from its own histogram in `distribution`, within the limits.
        """
        deviations = np.sqrt(self.variances)
        scores = self.distribution.sample(n, seed=seed, limits=self.limits / deviations[:, None])
        return self.instance(scores * deviations)

    def truncate(self, n_modes: int) -> "ShapeModel":
        """The model of the first `n_modes` modes alone."""
        if not 0 <= n_modes <= self.n_modes:
            raise InputError(f"{n_modes} modes were asked for, but the model has {self.n_modes}")
        return replace(
            self,
            modes=self.modes[:n_modes],
            variances=self.variances[:n_modes],
            limits=self.limits[:n_modes],
            noise_variance=self.noise_variance + self.variances[n_modes:].sum() / self.mean.size,
            distribution=self.distribution.first(n_modes),
        )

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
            "histograms": self.distribution.histograms,
            "ranges": self.distribution.ranges,
            "n_shapes": np.array([self.distribution.n_shapes], dtype=np.int32),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "ShapeModel":
        """The inverse of `to_arrays`."""
        try:
            count = len(arrays["variances"])
            return cls(
                mean=arrays["mean"],
                modes=arrays["modes"].reshape(count, *arrays["mean"].shape),
                variances=arrays["variances"],
                limits=arrays["limits"].reshape(count, 2),
                restriction=RESTRICTIONS[int(arrays["restriction"].item())],
                reflect=bool(arrays["reflect"].item()),
                noise_variance=float(arrays["noise_variance"].item()),
                distribution=Distribution(
                    histograms=arrays["histograms"].reshape(count, arrays["histograms"].shape[1]),
                    ranges=arrays["ranges"].reshape(count, 2),
                    n_shapes=int(arrays["n_shapes"].item()),
                ),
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
        return np.concatenate([given, np.zeros((*given.shape[:-1], spare))], axis=-1)


def _check_options(
    variance: float | None,
    n_modes: int | None,
    max_error: float | None,
    restriction: str,
    sigmas: float,
) -> None:
    if len([choice for choice in (variance, n_modes, max_error) if choice is not None]) > 1:
        raise InputError("choose the modes by only one of variance, n_modes and max_error")
    if variance is not None and not 0 < variance <= 1:
        raise InputError(f"variance is a share above 0 and at most 1, such as 0.95, not {variance}")
    if n_modes is not None:
        check_count("n_modes", n_modes, 0)
    if restriction not in RESTRICTIONS:
        raise InputError(f"restriction is one of {', '.join(RESTRICTIONS)}, not {restriction!r}")
    if not 0 < sigmas < np.inf:
        raise InputError(f"sigmas must be positive, not {sigmas}")
