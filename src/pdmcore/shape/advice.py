"""What a study of model error advises, in figures and in sentences."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Gain:
    """How far `more` labels should lower the error: an estimate between `low` and `high`."""

    more: int
    estimate: float
    low: float
    high: float


@dataclass(frozen=True)
class Advice:
    """The answer to "I can accept this error". `str()` gives it in sentences.

    Attributes:
        measure: "mean" or "max"; `limit` is the acceptable error.
        n_modes: the fewest modes that are enough, or None if no number is.
        error: the error with that many; without, the lowest that any number reaches.
        gain: what more labels would bring; None from a study of one training size.
        verdict: "label more", "enough", "non-linear", or "unknown" when the study cannot tell.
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
