"""The result of `estimate_model_error`, and the decisions that follow from it."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from pdmcore._base.arrays import Array
from pdmcore.errors import InputError
from pdmcore.shape.advice import Advice, Gain
from pdmcore.shape.distribution import Distribution

MEASURES = ("mean", "max")
FAST_DECAY = 1.0  # with many shapes, the excess error of a PCA falls as n^-1
SLOW_DECAY = 0.5  # with few shapes, the excess error of a PCA falls about as n^-0.5
MIDDLE_DECAY = (FAST_DECAY + SLOW_DECAY) / 2
# More modes than this share of the coordinates suggest a non-linear deformation: a rule of thumb.
HIGH_SHARE = 1 / 3
# That threshold is kept in this range. A linear object seldom has over a dozen degrees of freedom.
HIGH_RANGE = (5, 12)


def half_width(values: Array, confidence: float) -> Array:
    """Half the Student-t interval of the mean over the first axis."""
    n = len(values)
    return np.asarray(stdtrit(n - 1, (1 + confidence) / 2) * values.std(axis=0, ddof=1) / n**0.5)


@dataclass(frozen=True, eq=False, repr=False)
class ModelErrorStudy:
    """Model error by training size and number of modes, from `estimate_model_error`.

    Errors are in the labels' units. Curves are indexed `[size, k]`, where k is the number of modes,
    and 0 is the mean shape. A training set with fewer than k modes uses all that it has.

    A `measure` is "mean" or "max": each test shape's mean or largest point distance, averaged over
    the test shapes. An axis of measures has them in that order.

    Attributes:
        train_sizes: (sizes,), rising.
        split_errors: (splits, measure, size, k), each split's result.
        paired_errors: the same, on only the shapes that the split holds out at every size.
        max_error_95: `[size, k]`, the largest point distance that 95% of test shapes stay within.
        clipped_errors: (measure, k), at the largest size, with parameters held to ±3σ.
        distribution: of the held-out parameters at the largest size, with the modes numbered and
            signed as in the model of all the shapes.
        confidence: the level of the intervals, such as 0.95.
        n_coordinates: the number of points times the number of dimensions.
    """

    train_sizes: Array
    split_errors: Array
    paired_errors: Array
    max_error_95: Array
    clipped_errors: Array
    distribution: Distribution
    confidence: float
    n_coordinates: int

    @property
    def splits(self) -> int:
        """How many splits were made at each size."""
        return len(self.split_errors)

    @property
    def mean_error(self) -> Array:
        """Each test shape's mean point distance, averaged over the shapes, `[size, k]`."""
        return self.error("mean")

    @property
    def max_error(self) -> Array:
        """Each test shape's largest point distance, averaged over the shapes, `[size, k]`.

        It is an average and not a bound. `max_error_95` is nearer to one.
        """
        return self.error("max")

    def error(self, measure: str = "max") -> Array:
        """`mean_error` or `max_error`, by name."""
        return np.asarray(self.split_errors[:, _axis(measure)].mean(axis=0))

    def variance(self, measure: str = "max") -> Array:
        """The error's variance between splits, `[size, k]`."""
        return np.asarray(self.split_errors[:, _axis(measure)].var(axis=0, ddof=1))

    def interval(self, measure: str = "max") -> Array:
        """Half the width of the error's Student-t confidence interval, `[size, k]`.

        It covers the choice of splits, and not the luck of which shapes were labelled.
        """
        return half_width(self.split_errors[:, _axis(measure)], self.confidence)

    def differences(self, measure: str = "max") -> Array:
        """Each size's error less the largest size's, `[size, k]`, on the same test shapes."""
        curves = self.paired_errors[:, _axis(measure)].mean(axis=0)
        return np.asarray(curves - curves[-1])

    def limit_cost(self, measure: str = "max") -> Array:
        """What ±3σ limits add to the error, (k,), against observed ones, which clip nothing."""
        return np.asarray(self.clipped_errors[_axis(measure)] - self.error(measure)[-1])

    def modes_for(self, *, max_error: float | None = None, mean_error: float | None = None) -> int:
        """The fewest modes whose error at the largest training size is within a limit.

        Give either `max_error` or `mean_error`, in the labels' units.

        Raises:
            InputError: if no number of modes is enough. The message says what can be reached.
        """
        advice = self.advise(max_error=max_error, mean_error=mean_error)
        if advice.n_modes is None:
            raise InputError(str(advice))
        return advice.n_modes

    def gain(self, n_modes: int | None, *, more: int | None = None, measure: str = "max") -> Gain:
        """Estimates what more labels would take off the error. It takes two training sizes.

        The fall in error from about half the largest size to the largest is extrapolated as a power
        of the size, between -0.5 and -1. The bounds cover that range of powers, and the scatter
        between splits.

        Args:
            n_modes: the number of modes. None lets each model use all that it has.
            more: the number of further labelled shapes; by default half as many again.
            measure: "mean" or "max".
        """
        if len(self.train_sizes) < 2:
            raise InputError("estimating a gain takes a study of two training sizes or more")
        # A long step stands out from the scatter, but its start must have the modes in question.
        is_half_or_more = 2 * self.train_sizes >= self.train_sizes[-1]
        has_the_modes = self.train_sizes > (n_modes or 0)
        second_largest = len(self.train_sizes) - 2
        start = min([*np.flatnonzero(is_half_or_more & has_the_modes), second_largest])
        before, last = self.train_sizes[[start, -1]].astype(float)
        have = self.distribution.n_shapes
        more = (have + 1) // 2 if more is None else more
        if more < 1 or (n_modes is not None and n_modes < 0):
            raise InputError("more must be positive, and n_modes 0 or more")
        curves = self.paired_errors[:, _axis(measure)][:, [start, -1]]
        # Beyond the smaller size's modes, the step would be one of modes and not of labels.
        k = -1 if n_modes is None else min(n_modes, int(before) - 1, curves.shape[-1] - 1)
        steps = curves[:, 0, k] - curves[:, 1, k]
        step = steps.mean()
        margin = half_width(steps, self.confidence)

        def extrapolated(measured: float, power: float) -> float:
            ratio = (have**-power - (have + more) ** -power) / (before**-power - last**-power)
            return float(np.clip(measured * ratio, 0, self.error(measure)[-1, k]))

        return Gain(
            more=more,
            estimate=extrapolated(step, MIDDLE_DECAY),
            low=extrapolated(step - margin, FAST_DECAY),
            high=extrapolated(step + margin, SLOW_DECAY),
        )

    def advise(
        self,
        *,
        max_error: float | None = None,
        mean_error: float | None = None,
        more: int | None = None,
    ) -> Advice:
        """The number of modes that an acceptable error takes, and whether more labels would help.

        Args:
            max_error: the acceptable maximal error, in the labels' units.
            mean_error: the acceptable mean error, in place of `max_error`.
            more: the number of further labelled shapes for `Advice.gain`; by default half as many
                again. The verdict does not depend on it.
        """
        limit = mean_error if max_error is None else max_error
        if limit is None or (max_error is not None and mean_error is not None):
            raise InputError("give either max_error or mean_error")
        if not 0 < limit < np.inf:
            raise InputError(f"the acceptable error must be positive, not {limit}")
        measure = "mean" if max_error is None else "max"
        curve = self.error(measure)[-1]
        count = int((curve <= limit).argmax()) if curve.min() <= limit else None
        error = float(curve.min() if count is None else curve[count])
        has_several_sizes = len(self.train_sizes) > 1
        return Advice(
            measure=measure,
            limit=limit,
            n_modes=count,
            error=error,
            gain=self.gain(count, more=more, measure=measure) if has_several_sizes else None,
            verdict=self._verdict(count, measure) if has_several_sizes else "unknown",
        )

    def _verdict(self, count: int | None, measure: str) -> str:
        """The curves have met when twice the labels would be worth less than one mode."""
        if count is None:
            return "label more"
        if count == 0:
            return "enough"
        curve = self.error(measure)[-1]
        last_mode = curve[count - 1] - curve[count]
        doubled = self.gain(count, more=self.distribution.n_shapes, measure=measure)
        if doubled.estimate > last_mode:
            return "label more"
        if doubled.high > last_mode:
            return "unknown"
        is_high = count > np.clip(HIGH_SHARE * self.n_coordinates, *HIGH_RANGE)
        return "non-linear" if is_high else "enough"

    def __repr__(self) -> str:
        return f"<ModelErrorStudy: {self.splits} splits at sizes {self.train_sizes.tolist()}>"


def _axis(measure: str) -> int:
    if measure not in MEASURES:
        raise InputError(f'measure is "mean" or "max", not {measure!r}')
    return MEASURES.index(measure)
