"""What a study of model error advises, in figures and in sentences."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Gain:
    """How much more labels should lower the model error, in the labels' units.

    Attributes:
        more: the number of further labelled shapes.
        estimate: the expected fall in the error.
        low: a lower bound on that fall.
        high: an upper bound on that fall.
    """

    more: int
    estimate: float
    low: float
    high: float


@dataclass(frozen=True)
class Advice:
    """The modes that an acceptable error takes, and whether more labels would help.

    `str()` gives it in sentences. The verdict is a rule of thumb. It compares what twice the labels
    would take off the error with what the last of the chosen modes takes off.

    "label more"
        Twice the labels would gain more than that mode, and so would save one. It is also the
        verdict when no number of modes reaches the limit.
    "unknown"
        The estimated gain is smaller but its upper bound is not, or the study has only one
        training size.
    "enough"
        Even the upper bound is smaller: the error curves of the training sizes have met.
    "non-linear"
        The curves have met, but the modes number more than a third of the coordinates (a threshold
        that is kept between 5 and 12). The deformation is probably non-linear, or the limit is
        below the labels' noise. More labels cure neither.

    Attributes:
        measure: "mean" or "max", the kind of error that is limited.
        limit: the acceptable error, in the labels' units.
        n_modes: the fewest modes that are enough, or None if no number is.
        error: the error with `n_modes` modes. If that is None, the lowest that any number reaches.
        gain: what more labels would bring; None from a study of one training size.
        verdict: one of the four above.
    """

    measure: str
    limit: float
    n_modes: int | None
    error: float
    gain: Gain | None
    verdict: str

    def __str__(self) -> str:
        name = "maximal" if self.measure == "max" else "mean"
        goal = f"the {name} model error within {self.limit:g}"
        if self.n_modes is None:
            text = f"No number of modes keeps {goal}: the lowest reachable is {self.error:.3g}."
        else:
            modes = "1 mode keeps" if self.n_modes == 1 else f"{self.n_modes} modes keep"
            text = f"{modes} {goal} (estimated: {self.error:.3g})."
        if self.gain is None:
            return text
        gain = self.gain
        text += (
            f" {gain.more} more labels should lower it by about {gain.estimate:.2g}"
            f" ({gain.low:.2g} to {gain.high:.2g})."
        )
        if self.verdict == "non-linear":
            return text + (
                " The curves have met and the count is still high: the deformation is probably"
                " non-linear, or the limit is below the labels' own noise, and more labels will"
                " not help."
            )
        if self.verdict == "enough":
            return text + " The curves have met: there are enough labels."
        if self.verdict == "unknown":
            return text + " Whether more labels would help is not clear: try more splits."
        return text + " The curves have not met: more labels would help."
