"""Checks of plain arguments, with errors that name the argument."""

from collections.abc import Iterable
from numbers import Real

import numpy as np

from pdmcore.errors import InputError


def as_number(name: str, value: object) -> float | None:
    """The value as a float, or None if it is None. Raises if it is not a number."""
    if value is not None and not isinstance(value, float | Real):
        raise InputError(f"{name} must be a number, not {value!r}")
    return None if value is None else float(value)


def check_count(name: str, value: object, least: int, most: int | None = None) -> int:
    """The value as an int. Raises unless it is a whole number from `least` to `most`."""
    if isinstance(value, int | np.integer) and least <= value and (most is None or value <= most):
        return int(value)
    limits = f"of at least {least}" if most is None else f"from {least} to {most}"
    raise InputError(f"{name} must be a whole number {limits}, not {value!r}")


def check_choice(name: str, value: object, choices: Iterable[str]) -> None:
    """Raises unless the value is one of `choices`."""
    if value not in list(choices):
        raise InputError(f"{name} must be one of {', '.join(choices)}; not {value!r}")
