"""The options that the three fitters' `train` methods share."""

from dataclasses import dataclass
from typing import TypedDict

from pdmcore.arguments import check_count
from pdmcore.errors import InputTypeError


class SharedOptions(TypedDict, total=False):
    """Their names and types, for `**options`."""

    variance: float | None
    n_modes: int | None
    max_error: float | None
    restriction: str
    sigmas: float
    reflect: bool | None
    detector: bool
    seed: int
    progress: bool


@dataclass(frozen=True, kw_only=True)
class Options:
    """Their defaults. `Cascade.train` says what each means."""

    variance: float | None = None
    n_modes: int | None = None
    max_error: float | None = None
    restriction: str = "soft"
    sigmas: float = 3.0
    reflect: bool | None = None
    detector: bool = True
    seed: int = 0
    progress: bool = False

    @classmethod
    def of(cls, given: SharedOptions) -> "Options":
        """Raises on an unknown name."""
        if unknown := sorted(given.keys() - SharedOptions.__annotations__):
            raise InputTypeError(f"train() has no option {unknown[0]!r}")
        check_count("seed", given.get("seed", 0), 0, 2**63 - 1)
        return cls(**given)
