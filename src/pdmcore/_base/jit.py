"""The one place that compiles with Numba."""

from collections.abc import Callable
from importlib.util import find_spec
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Compiles on first use. On a platform that Numba has no build for, it stays plain Python.

    Numba caches beside the source, else in the user's cache folder. Where it can write to neither,
    the function is compiled once a process.
    """
    if find_spec("numba") is None:
        return function
    import numba

    options: dict[str, Any] = {"nogil": True, "fastmath": True, "error_model": "numpy"}
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:
        return cast(Function, numba.njit(**options)(function))
